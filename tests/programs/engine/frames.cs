// Each frame of a stack leads to its method, in the image, in the engine's code, and where it was inlined.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

class Shelf<T>
{
    public Shelf() => Program.Show("constructor", Program.Caller());

    public string Put<U>(T item, U label) => Program.Caller();

    public void Fail() => throw new InvalidOperationException();

    public static void Handle() { }
}

static class Program
{
    const MethodImplOptions Kept = MethodImplOptions.NoInlining;

    public static void Show(string what, object value) => Console.WriteLine($"{what}: {value ?? "null"}");

    static string Spell(MethodBase method) => method == null ? null : $"{method.DeclaringType}: {method}";

    [MethodImpl(Kept)] public static string Caller() => Spell(new StackFrame(1).GetMethod());
    [MethodImpl(Kept)] static string Send(List<int> items) => Caller();
    [MethodImpl(Kept)] static string Send(List<string> items) => Caller();
    static string Load(int id) => Caller();
    static string Load<T>(int id) => Caller();
    [MethodImpl(MethodImplOptions.AggressiveInlining)] static string Inlined() => Caller();
    [StackTraceHidden] static string Hidden() => Spell(new StackFrame(0).GetMethod());
    [StackTraceHidden] static StackFrame HiddenPlace() => new(true);
    [StackTraceHidden, MethodImpl(Kept)] static void HiddenThrow() => throw new FormatException();
    [MethodImpl(MethodImplOptions.Synchronized)] static string Locked() => Chain(3);

    static string Chain(int count) => string.Join(" < ", new StackTrace().GetFrames().Take(count).Select(frame => frame.GetMethod().Name));

    static async Task<string> Later()
    {
        await Task.CompletedTask;
        return Caller();
    }

    static int Index(int[] numbers) => numbers[numbers.Length];
    static int Divide(int by) => 1 / by;
    static int Length(string text) => text.Length;
    static string Cast(object value) => (string)value;
    static void Store(object[] items, object item) => items[0] = item;
    static int Add(int number) => checked(number + int.MaxValue);

    static void Site(string what, Action action)
    {
        try
        {
            action();
        }
        catch (Exception error)
        {
            StackFrame[] frames = new StackTrace(error).GetFrames();
            Show(what, $"{error.Source}, {error.TargetSite == frames[0].GetMethod()}, {frames.All(frame => frame.HasMethod())}, " +
                       $"{frames[^1].GetMethod().Name}, {(error.Source == "frames" ? Spell(error.TargetSite) : "")}");
        }
    }

    static string Asker() => Assembly.GetCallingAssembly().GetName().Name;

    static (int, int) Offsets()
    {
        int first = new StackFrame().GetILOffset();
        return (first, new StackFrame().GetILOffset());
    }

    static string Spell(DiagnosticMethodInfo info) => $"{info.Name}, {info.DeclaringTypeName}, {info.DeclaringAssemblyName}";

    // ---- Code that can be freed stays while it runs, and while a trace holds it

    static Func<int> dropped;

    static Func<int> Emit(string name, int result, string callee)
    {
        var method = new DynamicMethod(name, typeof(int), [typeof(string)], typeof(Program), true);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Call, typeof(Program).GetMethod(callee, BindingFlags.Static | BindingFlags.NonPublic));
        il.Emit(OpCodes.Ldc_I4, result);
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<int>>(name);
    }

    // So that no stale reference stays on this thread's stack.
    static void OnThread(Action action)
    {
        var thread = new Thread(action.Invoke);
        thread.Start();
        thread.Join();
    }

    [MethodImpl(Kept)] static void Idle() { }

    [MethodImpl(Kept)]
    static void ReuseFreedCode()
    {
        dropped = null;
        for (int i = 0; i < 4; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        OnThread(() => Enumerable.Range(0, 20).Select(i => Emit("other", 1000 + i, "Idle")).ToList().ForEach(other => other()));
    }

    static void FreeCode()
    {
        OnThread(() => dropped = Emit("running", 42, "ReuseFreedCode"));
        OnThread(() => Show("dropped while running", dropped()));
        Exception kept = null;
        OnThread(() =>
        {
            try
            {
                Emit("thrower", 1, "HiddenThrow")();
            }
            catch (FormatException error)
            {
                kept = error;
            }
        });
        ReuseFreedCode();
        Show("kept by a trace", $"{new StackTrace(kept).GetFrame(1).GetMethod().Name}, {kept.StackTrace.Split('\n')[0].Trim()}");
    }

    static void Main(string[] args)
    {
        Show("overloads", $"{Send(new List<int>())}; {Send(new List<string>())}; {Load(1)}; {Load<long>(1)}");
        Show("generic", new Shelf<int>().Put(1, "label"));
        Show("inlined", Inlined());
        Show("hidden", Hidden());
        Show("place", $"{HiddenPlace().GetFileLineNumber()}:{HiddenPlace().GetFileColumnNumber()}");
        Show("locked", Locked());
        Show("lambda", new Func<string>(() => Chain(3))());
        Show("async", Later().Result);
        Show("one object", new StackFrame().GetMethod() == typeof(Program).Assembly.EntryPoint);
        Show("past the end", new StackFrame(100).GetMethod());
        (int first, int second) = Offsets();
        Show("offsets", 0 <= first && first < second && second < 40);

        // Only the engine has this instantiation.
        Type late = typeof(Shelf<>).MakeGenericType(Type.GetType("System.Date" + "Only".PadRight(args.Length)));
        object shelf = Activator.CreateInstance(late);
        Site("late", late.GetMethod("Fail").CreateDelegate<Action>(shelf));
        Site("early", new Shelf<string>().Fail);
        Site("hidden", HiddenThrow);
        Site("library", () => int.Parse("x"));
        Site("other library", () => new Stack<int>().Pop());
        Site("index", () => Index([]));
        Site("divide", () => Divide(args.Length));
        Site("null", () => Length(args.FirstOrDefault()));
        Site("cast", () => Cast(args));
        Site("store", () => Store(new string[1], args));
        Site("overflow", () => Add(args.Length + 1));
        Show("not thrown", new Exception().TargetSite ?? (object)new Exception().Source);

        Show("called", Asker());
        Show("called by a delegate", new Func<string>(Asker)());
        Show("invoked", typeof(Program).GetMethod("Asker", BindingFlags.Static | BindingFlags.NonPublic).Invoke(null, null));
        Show("called by the library", Task.Factory.StartNew(Asker).Result);

        Show("frame", Spell(DiagnosticMethodInfo.Create(new StackFrame())));
        Show("delegate", Spell(DiagnosticMethodInfo.Create(new Action(Shelf<int>.Handle))));
        FreeCode();
    }
}
