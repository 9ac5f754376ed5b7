// An awaited async method may put its result in a task on its caller's stack. This tries to get hold of such a task, or to
// make it outlive its frame.
#pragma warning disable CS1998
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

interface ISource { Task<string> Name(int number); }

class Direct : ISource
{
    public async Task<string> Name(int number) => number % 3 == 0 ? await Program.Later("d" + number) : "d" + number;
}

// It is not async itself, and keeps the task of a method that is.
class Keeping : ISource
{
    public static readonly List<Task<string>> Kept = [];

    public Task<string> Name(int number)
    {
        Task<string> task = Program.Now("k" + number);
        Kept.Add(task);
        return task;
    }
}

record struct Wide(string A, long B, string C, decimal D);

static class Program
{
    const int Turns = 2000;
    static readonly List<object> Stolen = [];
    static readonly AsyncLocal<int> Ambient = new(change => changes += Now(1L).Result);
    static long changes;

    public static async Task<T> Now<T>(T value) => value;

    public static async Task<T> Later<T>(T value)
    {
        await Task.Yield();
        return value;
    }

    // Ends in each of the ways that an async method can.
    static async Task<long> Mixed(int number)
    {
        if (number % 5 == 1 || number % 5 == 4)
            await Task.Yield();
        if (number % 500 == 0)
            Overwrite();
        return (number % 5) switch
        {
            2 or 4 => throw new InvalidOperationException(),
            3 => throw new OperationCanceledException(),
            _ => number * 1000L,
        };
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Overwrite()
    {
        Span<long> stack = stackalloc long[2048];
        stack.Fill(-1);
        GC.Collect();
    }

    static async Task<long> Count(int depth) => depth == 0 ? 100 : await Count(depth - 1) + await Now(100L + depth);

    static async Task Endings()
    {
        (long sum, int failed, int cancelled) = (0, 0, 0);
        for (int i = 0; i < Turns; i++)
        {
            try
            {
                for (int j = 0; j < 2; j++)
                    sum += await Mixed(i);
            }
            catch (InvalidOperationException) { failed++; }
            catch (OperationCanceledException) { cancelled++; }
        }
        Console.WriteLine($"{sum} {failed} {cancelled}");
    }

    // The change handler runs after the result is set and before it is read. It calls an async method itself.
    static async Task<Wide> Changing(int number)
    {
        Ambient.Value = number + 1;
        return new("a" + number, number, new string('c', number % 7), number / 4m);
    }

    static async Task Results()
    {
        ISource[] sources = [new Direct(), new Keeping()];
        long sum = 0;
        for (int i = 0; i < Turns; i++)
        {
            foreach (ISource source in sources)
                sum += (await source.Name(i)).Length;
            Wide wide = await Changing(i);
            sum += wide.A.Length + wide.B + wide.C.Length + (long)wide.D + Ambient.Value;
            sum += await Now(5000L + i).ConfigureAwait(ConfigureAwaitOptions.ForceYielding);
            sum += await (i % 2 == 0 ? Now(7000L) : Later(9000L));
        }
        Overwrite();
        Console.WriteLine($"{sum} {changes > Turns} {Keeping.Kept.Select(task => task.Result).Distinct().Count()}");
    }

    // Each of these starts as an `await` does.
    static async Task Thefts()
    {
        for (int i = 0; i < Turns; i++)
        {
            for (int j = 0; j < 2; j++)
            {
                var awaiter = Now(100L + i).GetAwaiter();
                if (!awaiter.IsCompleted)
                    return;
                awaiter.GetResult();
                Stolen.Add(awaiter);
                await Now(200L + i).Steal();
                await Now(Now(300L + i)).Unwrap();
                Stolen.Add(await Now(Now(400L + i)));
                Task<long> named = Now(500L + i);
                await named;
                Stolen.Add(named);
            }
        }
    }

    static Task<long> Steal(this Task<long> task)
    {
        Stolen.Add(task);
        return task;
    }

    static async IAsyncEnumerable<long> Stream()
    {
        for (int i = 0; i < Turns; i++)
            for (int j = 0; j < 2; j++)
                yield return await Now(600L + i) + await Later(j);
    }

    static async Task Main()
    {
        await Endings();
        await Results();
        await Thefts();
        Overwrite();
        Console.WriteLine(Stolen.Sum(loot => loot is Task<long> task ? task.Result : ((TaskAwaiter<long>)loot).GetResult()));
        Console.WriteLine($"{await Count(500)} {await Stream().SumAsync()}");

        var builder = AsyncTaskMethodBuilder<long>.Create();
        builder.SetResult(1000);
        try { builder.SetResult(2000); }
        catch (InvalidOperationException) { Console.WriteLine($"a builder is set once: {builder.Task.Result}"); }
    }
}
