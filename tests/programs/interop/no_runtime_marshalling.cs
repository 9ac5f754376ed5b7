// Checks that DisableRuntimeMarshalling passes values as they are, and refuses what would need converting.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[assembly: DisableRuntimeMarshalling]

record struct Flagged(bool Flag, char Letter);

static unsafe class Program
{
    [DllImport("peer", EntryPoint = "identity")] static extern bool ToBool(long value);
    [DllImport("peer", EntryPoint = "identity")] static extern char ToChar(long value);
    [DllImport("peer", EntryPoint = "identity")] static extern Flagged ToStruct(long value);
    [DllImport("peer", EntryPoint = "identity")] static extern void TakeText(string value);
    [DllImport("peer", EntryPoint = "identity")] static extern void TakeReference(ref int value);
    [DllImport("peer", EntryPoint = "identity")] static extern void TakeAutomatic(DateTime value);
    [DllImport("peer", EntryPoint = "identity", SetLastError = true)] static extern void SetError(int value);
    [UnmanagedCallersOnly] static char Choose(Flagged value) => value.Flag ? value.Letter : '-';

    static void Throws(Action action)
    {
        try { action(); Console.WriteLine("no exception"); }
        catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }

    static void Main()
    {
        delegate* unmanaged<Flagged, char> choose = &Choose;
        Console.WriteLine($"{ToBool(256)} {ToBool(1)} {(int)ToChar(0x20AC)} {ToStruct(0x0041_0001)} {choose(new(true, 'y'))}");
        int number = 0;
        Throws(() => TakeText(""));
        Throws(() => TakeReference(ref number));
        Throws(() => TakeAutomatic(default));
        Throws(() => SetError(0));
    }
}
