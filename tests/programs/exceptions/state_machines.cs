// Traces name async methods and iterators as they were written.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

class Shelf<T> : IEnumerable<KeyValuePair<T, int>>
{
    IEnumerator<KeyValuePair<T, int>> IEnumerable<KeyValuePair<T, int>>.GetEnumerator()
    {
        yield return default;
        throw new Exception("explicit");
    }

    IEnumerator IEnumerable.GetEnumerator() => null;
}

static class Program
{
    static async Task<T> Inner<T>(T value, int count)
    {
        await Task.Yield();
        throw new Exception("async");
    }

    static async ValueTask Outer(string text) => await Inner(text, 1);

    static async ValueTask Outer(int number) => await Outer(number.ToString());

    static IEnumerable<int> Numbers(int first)
    {
        yield return first;
        throw new Exception("iterator");
    }

    static async IAsyncEnumerable<int> Stream()
    {
        yield return await Inner(1, 2);
    }

    // The class library's own frames depend on what was inlined.
    static async Task Try(Func<Task> body)
    {
        try { await body(); }
        catch (Exception e)
        {
            IEnumerable<string> lines = e.ToString().Split('\n').Select(line => line.Split(" in ")[0]);
            Console.WriteLine(string.Join('\n', lines.Where(line => !line.Contains("at System."))));
        }
    }

    static async Task Main()
    {
        await Try(async () => await Outer(3));
        await Try(async () => { foreach (int _ in Numbers(1)) await Task.Yield(); });
        await Try(async () => { foreach (var _ in new Shelf<string>()) await Task.Yield(); });
        await Try(async () => { await foreach (int _ in Stream()) { } });
    }
}
