// Reflection writes to the caller's arguments only after the callee has returned.
using System;
using System.Reflection;

delegate void Few(ref int number, out string text, bool throws);
delegate void Many(ref int number, out string text, bool throws, int a, int b);

class Subject
{
    public Subject(ref int number, out string text, bool throws) => Few(ref number, out text, throws);
    public Subject(ref int number, out string text, bool throws, int a, int b) => Few(ref number, out text, throws);

    public static void Few(ref int number, out string text, bool throws)
    {
        number++;
        text = "new";
        if (throws)
            throw new InvalidOperationException();
    }

    public static void Many(ref int number, out string text, bool throws, int a, int b) => Few(ref number, out text, throws);
    public static void Optional(bool throws, int number = 5) => Few(ref number, out _, throws);
    public static void Widened(bool throws, long number) => Optional(throws);
    public static void Meddle(ref int number, object[] arguments, string other) { number++; arguments[2] = "meddled"; }
}

static class Program
{
    static void Try(string label, object[] arguments, Action<object[]> call)
    {
        arguments = [.. arguments];
        try { call(arguments); }
        catch (Exception e) { label += " " + e.GetType().Name; }
        Console.WriteLine($"{label}: {string.Join(" ", Array.ConvertAll(arguments, a => a + "/" + a?.GetType().Name))}");
    }

    static void Check(MethodInfo method, ConstructorInfo constructor, Delegate target, object[] arguments)
    {
        Try("Invoke", arguments, a => method.Invoke(null, a));
        Try("unwrapped", arguments, a => method.Invoke(null, BindingFlags.DoNotWrapExceptions, null, a, null));
        Try("constructor", arguments, a => constructor.Invoke(a));
        Try("unwrapped constructor", arguments, a => constructor.Invoke(BindingFlags.DoNotWrapExceptions, null, a, null));
        Try("Activator", arguments, a => Activator.CreateInstance(typeof(Subject), a));
        Try("DynamicInvoke", arguments, a => target.DynamicInvoke(a));
        Try("MethodInvoker", arguments, a => MethodInvoker.Create(method).Invoke(null, a.AsSpan()));
        Try("ConstructorInvoker", arguments, a => ConstructorInvoker.Create(constructor).Invoke(a.AsSpan()));
    }

    static void Main()
    {
        ConstructorInfo[] constructors = typeof(Subject).GetConstructors();
        foreach (bool throws in new[] { false, true })
        {
            Check(typeof(Subject).GetMethod("Few"), constructors[0], new Few(Subject.Few), [1, "old", throws]);
            Check(typeof(Subject).GetMethod("Many"), constructors[1], new Many(Subject.Many), [null, null, throws, null, 2]);
            Try("default", [throws, Type.Missing], a => typeof(Subject).GetMethod("Optional").Invoke(null, a));
            Try("widened", [throws, 1], a => typeof(Subject).GetMethod("Widened").Invoke(null, a));
        }
        Try("one by one", [], _ => MethodInvoker.Create(typeof(Subject).GetMethod("Few")).Invoke(null, 1, "old", false));
        Try("constructor one by one", [], _ => ConstructorInvoker.Create(constructors[0]).Invoke(1, "old", false));
        Try("bad argument", [1, 2, false], a => typeof(Subject).GetMethod("Few").Invoke(null, a));
        Try("too few", [1], a => typeof(Subject).GetMethod("Few").Invoke(null, a));
        object[] own = [1, null, "old"];
        own[1] = own;
        typeof(Subject).GetMethod("Meddle").Invoke(null, own);
        Console.WriteLine(own[0] + " " + own[2]);
    }
}
