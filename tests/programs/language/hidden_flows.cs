// Values that reach a field or a call by a way that flow inference must not overlook.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

abstract class Voice { public abstract string Say(); }
class InArray : Voice { public override string Say() => "array"; }
class InStruct : Voice { public override string Say() => "struct"; }
class ByRef : Voice { public override string Say() => "byref"; }
class Exchanged : Voice { public override string Say() => "exchanged"; }
class InHandle : Voice { public override string Say() => "handle"; }
class InFilter : Voice { public override string Say() => "filter"; }
class FromDelegate : Voice { public override string Say() => "delegate"; }
class Bound : Voice { public override string Say() => "bound"; }
class FromPointer : Voice { public override string Say() => "pointer"; }
class Frozen : Voice { public override string Say() => "frozen"; }
class Numbered<T> : Voice { public override string Say() => typeof(T).Name; }

class Cloned : Voice
{
    string text = "clone";
    public Voice Copy() => (Voice)MemberwiseClone();
    public override string Say() => text;
}

class Flags
{
    public bool ByAddress, ByThread;
    public int Atomic;
    int hidden;
    public static int Shared;
    public int Hidden => hidden;
}

[StructLayout(LayoutKind.Explicit)]
class Overlaid
{
    [FieldOffset(0)] public int Whole;
    [FieldOffset(0)] public byte Low;
}

class Early
{
    public Early() => Console.WriteLine("seen early: " + Peek());
    protected virtual int Peek() => -1;
}

class Late : Early
{
    readonly int number;
    public Late() => number = 7;
    protected override int Peek() => number;
}

class Wide { public long A, B, C, D, E; }
struct Large { public Voice Voice; public long A, B, C, D, E, F, G, H, I; }
class Refused : Exception;

static unsafe class Program
{
    static readonly Voice[] frozen = [new Frozen()];
    static readonly Func<int, int> twice = x => 2 * x;
    static Voice? exchanged;

    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "hidden")]
    static extern ref int Hidden(Flags flags);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Set<T>(out T place, T value) => place = value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Hear(Voice voice) => voice.Say();

    static string Open(Large large) => large.Voice.Say();
    static Voice Make() => new FromPointer();
    static int Echo(int number) => number;
    static void Refuse() => throw new Refused();

    static void Objects()
    {
        Voice[] array = [new InArray()];
        Set(out Voice byRef, new ByRef());
        Interlocked.Exchange(ref exchanged, new Exchanged());
        var handle = GCHandle.Alloc(new InHandle());
        Func<Voice> make = () => new FromDelegate();
        Func<string> bound = ((Voice)new Bound()).Say;
        delegate*<Voice>[] pointers = [&Make];
        Console.WriteLine(string.Join(" ", array[0].Say(), Open(new Large { Voice = new InStruct() }), byRef.Say(),
            exchanged!.Say(), ((Voice)handle.Target!).Say(), make().Say(), bound(), pointers[0]().Say(),
            frozen[0].Say(), new Cloned().Copy().Say()));
        Console.WriteLine(Hear(new Numbered<byte>()) + Hear(new Numbered<short>()) + Hear(new Numbered<int>()) +
            Hear(new Numbered<long>()) + Hear(new Numbered<char>()) + Hear(new Numbered<bool>()));
    }

    static void Fields()
    {
        var flags = new Flags();
        Set(out flags.ByAddress, true);
        Set(out Flags.Shared, 4);
        Interlocked.Increment(ref flags.Atomic);
        Hidden(flags) = 5;
        var thread = new Thread(() => flags.ByThread = true);
        thread.Start();
        thread.Join();
        Console.WriteLine($"{flags.ByAddress} {Flags.Shared} {flags.Atomic} {flags.Hidden} {flags.ByThread}");
        Console.WriteLine(new Overlaid { Whole = 0x1234 }.Low);
        _ = new Late();
    }

    static void Main()
    {
        Objects();
        Fields();
        Func<int, int> echo = Echo;
        Console.WriteLine(Echo(1) + echo(2) + twice(3));
        Voice seen = new InFilter();
        try { Refuse(); }
        catch (Refused) when (seen.Say() == "filter") { Console.WriteLine("filtered"); }
        try { Refuse(); }
        catch (Refused) { Console.WriteLine("caught"); }
        var table = new ConditionalWeakTable<object, Wide>();
        Console.WriteLine(table.GetValue(seen, _ => new Wide { E = 9 }).E);
        Action<object> loose = item => Console.WriteLine(item);
        Action<string> narrow = loose;
        narrow("variant");
    }
}
