// The messages of exceptions that the JIT's runtime throws itself.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.InteropServices;

interface IRunner { void Run(); }
abstract class Abstract { public Abstract() { } }
class Needy(int number) : IRunner { public void Run() => Console.WriteLine(number); }
class Hidden { Hidden() { } }
class OneWay { public int Readable => 1; public int Writable { set { } } }
enum Color { Red }
[AttributeUsage(AttributeTargets.All, AllowMultiple = true)] class TagAttribute : Attribute;
[Tag, Tag] class Tagged;

static class Program
{
    static void Try(Action action)
    {
        try { action(); Console.WriteLine("no exception"); }
        catch (Exception e) { Console.WriteLine($"{e.GetType().Name}: {e.Message}"); }
    }

    static void Main()
    {
        IList<int> list = new int[1];
        Try(() => list.Add(1));
        Try(() => list.Insert(0, 1));
        Try(() => list.Remove(1));
        Try(() => list.RemoveAt(0));
        Try(list.Clear);
        Try(() => Array.Copy(new object[] { "", null, 1 }, new string[3], 3));
        Try(() => Array.Copy(new object[] { "", null, 1 }, new IComparable[3], 3));
        Try(() => new int[1].SetValue(1L, 0));
        Try(() => new int[1].SetValue((short)1, 0));
        Try(() => new int[1].SetValue(Color.Red, 0));
        Try(() => new Color[1].SetValue(1, 0));

        Try(() => Activator.CreateInstance(typeof(Abstract)));
        Try(() => Activator.CreateInstance(typeof(IRunner)));
        Try(() => Activator.CreateInstance(typeof(Needy)));
        Try(() => Activator.CreateInstance(typeof(Needy), "text"));
        Try(() => Activator.CreateInstance(typeof(Hidden)));
        Try(() => Activator.CreateInstance(typeof(string)));
        Try(() => Activator.CreateInstance(typeof(int[])));
        Try(() => Activator.CreateInstance(typeof(Action)));
        Try(() => Activator.CreateInstance<Needy>());
        Try(() => Activator.CreateInstance<Hidden>());
        Try(() => Activator.CreateInstance<IRunner>());

        Try(() => typeof(OneWay).GetProperty("Readable").SetValue(new OneWay(), 1));
        Try(() => typeof(OneWay).GetProperty("Writable").GetValue(new OneWay()));
        Try(() => typeof(Tagged).GetCustomAttribute<TagAttribute>());
        Try(() => NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), "no_such_function"));
        Needy nobody = null;
        Try(() => GC.KeepAlive(new Action(nobody.Run)));
    }
}
