// To tell what an unset switch would save, ilc imports its readers again, with the census that it took the first time.
// The class with a layout gives that census a list.
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.InteropServices;

[StructLayout(LayoutKind.Sequential)]
class Point
{
    public int X, Y;
}

static class Program
{
    [FeatureSwitchDefinition("Sample.Sizes")]
    static bool ShowsSizes => !AppContext.TryGetSwitch("Sample.Sizes", out bool value) || value;

    static void Main() => Console.WriteLine(ShowsSizes ? Marshal.SizeOf<Point>() : 0);
}
