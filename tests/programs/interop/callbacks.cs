// Checks delegates that native code calls, from this thread and from its own, and delegates that call native code.
using System;
using System.Runtime.InteropServices;
using System.Threading;

struct Record
{
    public bool IsOpen;
    [MarshalAs(UnmanagedType.U1)] public bool IsSmall;
    public char Grade;
    public string Name;
    [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 6)] public string Code;
    [MarshalAs(UnmanagedType.ByValArray, SizeConst = 3)] public short[] Scores;
    public float X, Y;
}

delegate int Operation(int operand);
delegate string OnTexts(string narrow, [MarshalAs(UnmanagedType.LPWStr)] string wide, bool flag, ref string changed);
delegate void OnArray([In, Out, MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 1)] bool[] flags, short count);
delegate void OnRecord(ref Record record);
[UnmanagedFunctionPointer(CallingConvention.Cdecl, CharSet = CharSet.Unicode)] delegate string WideTail(string text);
[UnmanagedFunctionPointer(CallingConvention.Cdecl, SetLastError = true)] delegate int FailWith(int error);
struct Job { public Operation Operation; public int Operand; }
struct Adder(int amount) { public int Add(int operand) => operand + amount; }

static unsafe class Program
{
    [DllImport("peer")] static extern string last_report();
    [DllImport("peer")] static extern string call_with_texts(OnTexts callback);
    [DllImport("peer")] static extern int call_with_array(OnArray callback);
    [DllImport("peer")] static extern void call_with_record(OnRecord callback);
    [DllImport("peer")] static extern int run_task(in Job job);
    [DllImport("peer")] static extern long run_on_threads(Operation operation);
    [DllImport("peer")] static extern long run_on_threads(delegate* unmanaged<int, int> operation);
    [DllImport("peer", EntryPoint = "identity")] static extern Operation Same(Operation operation);
    [DllImport("peer", EntryPoint = "identity")] static extern nint Address(Delegate operation);

    static int Run(Operation operation, int operand) => run_task(new Job { Operation = operation, Operand = operand });

    static int Factorial(int n)
    {
        string kept = n.ToString();
        if (n == 1)
            GC.Collect();
        return (n == 1 ? 1 : Run(Factorial, n - 1)) * int.Parse(kept);
    }

    static int calls;
    [ThreadStatic] static string last;

    static int Allocate(int operand)
    {
        if (Interlocked.Increment(ref calls) % 1000 == 0)
            GC.Collect();
        string previous = last ?? new string('x', operand);
        last = new string('x', operand);
        try { return calls % 100 == 0 ? throw new FormatException() : previous.Length; }
        catch (FormatException) { return previous.Length; }
    }

    [UnmanagedCallersOnly] static int AllocateDirectly(int operand) => Allocate(operand);

    static void Main()
    {
        Console.WriteLine(call_with_texts((string narrow, string wide, bool flag, ref string changed) =>
        {
            changed += " and after";
            return $"{narrow} {wide} {flag}";
        }));
        Console.WriteLine(call_with_array((flags, count) =>
        {
            for (int i = 0; i < flags.Length; i++)
                flags[i] = !flags[i];
        }));
        call_with_record((ref Record record) =>
        {
            record.Name += " " + record.Code;
            record.Scores[1] *= 10;
            record.IsOpen = false;
        });
        Console.WriteLine(last_report());

        int seen = 0;
        Operation first = n => seen = n, both = first + new Adder(5).Add;
        Console.WriteLine($"{Run(both, 3)} {seen} {Run(Math.Abs, -4)} {Run(Factorial, 6)}");
        Console.WriteLine($"{ReferenceEquals(Same(first), first)} {Same(null) == null} {Address(first) == Marshal.GetFunctionPointerForDelegate(first)}");
        for (int i = 0; i < 3000; i++)
        {
            int amount = i;
            seen += Run(n => n + amount, 1);
            if (i % 1000 == 0)
                GC.Collect();
        }
        Console.WriteLine(seen);

        Console.WriteLine($"{run_on_threads(Allocate)} {run_on_threads(&AllocateDirectly)} {calls}");

        nint peer = NativeLibrary.Load("libpeer.so"), address = NativeLibrary.GetExport(peer, "wide_tail");
        var tail = Marshal.GetDelegateForFunctionPointer<WideTail>(address);
        var fail = (FailWith)Marshal.GetDelegateForFunctionPointer(NativeLibrary.GetExport(peer, "fail_with"), typeof(FailWith));
        Console.WriteLine($"{tail("abc")} {fail(17)} {Marshal.GetLastPInvokeError()} {(tail + tail)("xy")}");
        Console.WriteLine($"{Marshal.GetFunctionPointerForDelegate(tail) == address} {Marshal.GetFunctionPointerForDelegate((Delegate)tail) == address} {tail.Target == null}");
        try { Marshal.GetFunctionPointerForDelegate<Func<int>>(() => 1); } catch (ArgumentException e) { Console.WriteLine(e.ParamName); }
        try { Marshal.GetDelegateForFunctionPointer<Func<int>>(address); } catch (ArgumentException e) { Console.WriteLine(e.ParamName); }
        try { Marshal.GetDelegateForFunctionPointer<string>(address); } catch (ArgumentException e) { Console.WriteLine(e.ParamName); }
    }
}
