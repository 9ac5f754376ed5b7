// Checks native layouts through Marshal's methods, by generic argument, by Type and by object.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

struct Empty { }
struct Mixed { public byte A; public bool B; public char C; public string D; public short E; }
[StructLayout(LayoutKind.Sequential, Pack = 2, CharSet = CharSet.Unicode)]
struct Tight { public byte A; public long B; public char C; [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 3)] public string D; }
[StructLayout(LayoutKind.Explicit, Size = 21)] struct Placed { [FieldOffset(8)] public bool A; [FieldOffset(2)] public short B; }
[StructLayout(LayoutKind.Sequential)] class Base { public bool A; public byte B; }
[StructLayout(LayoutKind.Sequential)] class Child : Base { public byte C; public int D = 9; }
[StructLayout(LayoutKind.Sequential)] class NoConstructor(int a) { public int A = a; }
struct Outer { public byte A; public Base B; [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2)] public Mixed[] C; public decimal D; public DateTime E; }
[InlineArray(3)] struct Flags { bool first; }
struct Wide { public byte A; public Int128 B; }
struct Pair<T> { public T A, B; }
struct HasPair { public Pair<bool> A; public DayOfWeek B; }
[StructLayout(LayoutKind.Auto)] struct Automatic { public int A; }
struct HasArray { public int[] A; }
struct OnlyNamed { public long A; public bool B; }
class Ordinary { }

static unsafe class Program
{
    static void Show(Func<object> get)
    {
        try { Console.Write(get() + " "); }
        catch (Exception e) { Console.Write(e.GetType().Name + " "); }
    }

    static void Layout<T>(params string[] fields)
    {
        Console.Write(typeof(T).Name + ": ");
        Show(() => Marshal.SizeOf<T>());
        Show(() => Marshal.SizeOf(typeof(T)));
        foreach (string field in fields)
            Show(() => Marshal.OffsetOf<T>(field) + "=" + Marshal.OffsetOf(typeof(T), field));
        Console.WriteLine("|");
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static int SizeOf(Type type) => Marshal.SizeOf(type);

    static void Main()
    {
        Layout<bool>(); Layout<char>(); Layout<nint>(); Layout<decimal>(); Layout<Guid>(); Layout<DateTime>(); Layout<DayOfWeek>(); Layout<string>();
        Layout<Empty>(); Layout<Mixed>("B", "C", "D", "E", "F"); Layout<Tight>("B", "C", "D"); Layout<Placed>("A", "B");
        Layout<Child>("B", "C", "D"); Layout<Outer>("B", "C", "D", "E"); Layout<Flags>(); Layout<Wide>("B"); Layout<HasPair>("B");
        Layout<Pair<int>>(); Layout<Automatic>("A"); Layout<HasArray>(); Layout<Ordinary>(); Layout<int[]>(); Layout<IDisposable>();
        Console.WriteLine($"{Marshal.SizeOf<Base>(new Child())} {Marshal.SizeOf((object)new Mixed())} {Marshal.SizeOf(typeof(int*))} {Marshal.SizeOf(new Pair<int>())}");
        Console.WriteLine($"{SizeOf(typeof(OnlyNamed))} {SizeOf(typeof(ushort))}");

        byte* bytes = stackalloc byte[256];
        nint memory = (nint)bytes;
        Marshal.StructureToPtr(new Tight { A = 1, B = -2, C = '\u20ac', D = "long" }, memory, false);
        Console.WriteLine($"{Convert.ToHexString(new Span<byte>(bytes + 2, 16))} {Marshal.PtrToStructure<Tight>(memory).D}");

        var outer = new Outer { A = 1, B = new() { A = true, B = 2 }, C = [new() { D = "first" }, new() { C = 'c', D = "second" }], D = 1.5m, E = new(2020, 1, 2) };
        Marshal.StructureToPtr(outer, memory, false);
        outer.C[0].D = "changed";
        Marshal.StructureToPtr((object)outer, memory, true);
        var copy = (Outer)Marshal.PtrToStructure(memory, typeof(Outer));
        Console.WriteLine($"{copy.A} {copy.B.A} {copy.B.B} {copy.C[0].D} {copy.C[1].C} {copy.C[1].D} {copy.D} {copy.E:yyyy-MM-dd}");
        Marshal.DestroyStructure<Outer>(memory);

        Marshal.StructureToPtr<Base>(new Child { A = true, C = 3, D = 4 }, memory, false);
        Child child = Marshal.PtrToStructure<Child>(memory), filled = new();
        Marshal.PtrToStructure<Base>(memory, filled);
        Console.WriteLine($"{child.A} {child.C} {child.D} {filled.D} {Marshal.PtrToStructure<Child>(0) == null} {Marshal.PtrToStructure<int>(memory)}");
        Marshal.DestroyStructure(memory, typeof(Child));

        Flags flags = default;
        flags[2] = true;
        Marshal.StructureToPtr(flags, memory, false);
        Console.WriteLine($"{Convert.ToHexString(new Span<byte>(bytes, 12))} {Marshal.PtrToStructure<Flags>(memory)[2]}");

        Show(() => Marshal.PtrToStructure<NoConstructor>(memory));
        Show(() => Marshal.PtrToStructure<Ordinary>(memory));
        Show(() => Marshal.PtrToStructure<Pair<int>>(memory));
        Show(() => Marshal.PtrToStructure<Mixed>(0));
        Show(() => { Marshal.PtrToStructure(memory, (object)new Mixed()); return 0; });
        Show(() => { Marshal.StructureToPtr(new Ordinary(), memory, false); return 0; });
        Show(() => { Marshal.StructureToPtr(new Mixed(), 0, false); return 0; });
        Console.WriteLine("|");
    }
}
