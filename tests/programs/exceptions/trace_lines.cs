// The frames and lines of traces: through rethrows, filters, captured exceptions and the first-chance event.
using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

class Box<T>
{
    public class Lid
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public void Open<U>(T first, ref U second, int[] third, out string fourth) => throw new Exception("generic");
    }
}

static class Program
{
    // The JIT's lines are exact only in code that it does not optimise.
    const MethodImplOptions Plain = MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization;

    [MethodImpl(Plain)] static void Fail() => throw new Exception("failed");

    [MethodImpl(Plain)]
    static void Rethrow()
    {
        try { Fail(); }
        catch (Exception)
        {
            throw;
        }
    }

    [MethodImpl(Plain)]
    static void ThrowAgain()
    {
        try { Fail(); }
        catch (Exception e)
        {
            throw e;
        }
    }

    [MethodImpl(Plain)]
    static void Dispatch()
    {
        ExceptionDispatchInfo captured = null;
        try { Fail(); }
        catch (Exception e) { captured = ExceptionDispatchInfo.Capture(e); }
        captured.Throw();
    }

    [MethodImpl(Plain)]
    static void Wrap()
    {
        try { Fail(); }
        catch (Exception e) { throw new InvalidOperationException("outer", e); }
    }

    [MethodImpl(Plain)]
    static void Generic()
    {
        long second = 0;
        new Box<string>.Lid().Open("", ref second, null, out _);
    }

    [MethodImpl(Plain), StackTraceHidden] static void Hidden() => Fail();

    [MethodImpl(Plain)]
    static void Deep(int depth)
    {
        if (depth == 0) Fail();
        Deep(depth - 1);
    }

    static bool Show(string text, [CallerFilePath] string file = "")
    {
        Console.WriteLine(text.Replace(Path.GetDirectoryName(file) + "/", ""));
        return true;
    }

    [MethodImpl(Plain)]
    static void Try(Action body)
    {
        try { body(); }
        catch (Exception e) { Show(e.ToString()); }
    }

    [MethodImpl(Plain)]
    static void Main()
    {
        foreach (Action body in new Action[] { Rethrow, ThrowAgain, Dispatch, Wrap, Generic, Hidden })
            Try(body);
        try { Fail(); }
        catch (Exception e) when (Show("in the filter:\n" + e.StackTrace)) { }
        try { Deep(100); }
        catch (Exception e) { Console.WriteLine(new StackTrace(e).FrameCount + " frames"); }
        Show(new StackTrace(true).ToString());
        Console.WriteLine("line " + new StackFrame(0, true).GetFileLineNumber());

        AppDomain.CurrentDomain.FirstChanceException += (_, e) => Console.WriteLine("first chance: " + e.Exception.Message);
        try { Rethrow(); }
        catch (Exception) { Console.WriteLine("caught"); }
    }
}
