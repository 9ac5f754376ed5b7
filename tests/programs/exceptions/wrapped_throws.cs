// C# catches an object that is no exception inside a RuntimeWrappedException.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Throw(object thrown) => throw Unsafe.As<Exception>(thrown);

    static void Main()
    {
        AppDomain.CurrentDomain.FirstChanceException += (_, e) => Console.WriteLine("first chance: " + e.Exception.GetType());
        try { Throw("text"); }
        catch (Exception e) { Console.WriteLine($"{e.GetType()}: {e.Message} {e.StackTrace.Contains("Program.Throw")}"); }
        try
        {
            try { Throw(42); }
            catch { Console.WriteLine("again"); throw; }
            finally { Console.WriteLine("finally"); }
        }
        catch (RuntimeWrappedException e) when (e.WrappedException is int) { Console.WriteLine(e.WrappedException); }
    }
}
