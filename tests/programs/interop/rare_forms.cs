// AsAny, ArrayWithOffset, MarshalAs on numbers, [Out] where nothing can come back, text beyond ASCII, objects of derived
// classes, builders in callbacks, and LCIDConversion.
using System;
using System.Runtime.InteropServices;
using System.Text;
using static System.Runtime.InteropServices.UnmanagedType;

[StructLayout(LayoutKind.Sequential)] class Pair { public short First = 1; public bool Second = true; }
[StructLayout(LayoutKind.Sequential)] class Triple : Pair { public bool Third = true; }
struct Letters { [MarshalAs(ByValArray, SizeConst = 2)] public char[] Text; }
struct Point { public byte X, Y; public override string ToString() => $"{X} {Y}"; }
struct Mismatched { [MarshalAs(I2)] public int Number; }
struct Matched { [MarshalAs(U4)] public int Number; [MarshalAs(U1)] public Small Kind; }
enum Small : byte { One = 1 }

static unsafe class Program
{
    const string C = "libc", Copy = "memcpy";
    [DllImport(C, EntryPoint = Copy)] static extern void FromAny(byte[] to, [MarshalAs(AsAny)] object from, nint count);
    [DllImport(C, EntryPoint = Copy, CharSet = CharSet.Unicode)] static extern void FromWide(byte[] to, [MarshalAs(AsAny)] object from, nint count);
    [DllImport(C, EntryPoint = Copy)] static extern void ToAny([MarshalAs(AsAny)] object to, byte[] from, nint count);
    [DllImport(C, EntryPoint = Copy)] static extern void ToInOut([In, Out, MarshalAs(AsAny)] object to, byte[] from, nint count);
    [DllImport(C, EntryPoint = Copy)] static extern void ToOut([Out, MarshalAs(AsAny)] object to, byte[] from, nint count);
    [DllImport(C, EntryPoint = "labs")] static extern long AddressOf([MarshalAs(AsAny)] object value);
    [DllImport(C, EntryPoint = "labs")] static extern long AnyByRef([MarshalAs(AsAny)] ref object value);

    [DllImport(C, EntryPoint = Copy)] static extern void ToPart([In, Out] ArrayWithOffset to, [In, Out] ArrayWithOffset from, nint count);
    [DllImport(C, EntryPoint = "labs")] static extern long AddressOfPart([In, Out] ArrayWithOffset part);
    [DllImport(C, EntryPoint = "labs")] static extern long PartByRef(ref ArrayWithOffset part);
    [DllImport(C, EntryPoint = "labs")] static extern long HandleByRef(ref HandleRef handle);
    [DllImport(C, EntryPoint = "strlen")] static extern long BasicText([MarshalAs(VBByRefStr)] ref string text);

    [DllImport(C, EntryPoint = "abs")] [return: MarshalAs(Error)] static extern int Unsigned([MarshalAs(U4)] int value);
    [DllImport(C, EntryPoint = "abs")] static extern int Narrowed([MarshalAs(I2)] int value);
    [DllImport(C, EntryPoint = "abs")] [return: MarshalAs(Bool)] static extern int AsBool(int value);
    [DllImport(C, EntryPoint = "labs")] static extern long NativeAsLong([MarshalAs(I8)] nint value);
    [DllImport(C, EntryPoint = "labs")] static extern long NativeAsNative([MarshalAs(SysUInt)] nint value);
    [DllImport(C, EntryPoint = "labs")] static extern long NativeAsFunction([MarshalAs(FunctionPtr)] nint value);
    [DllImport(C, EntryPoint = "labs")] static extern long PointerAsNative([MarshalAs(SysInt)] void* value);
    [DllImport(C, EntryPoint = "labs")] static extern long PointerAsArray([MarshalAs(LPArray)] byte* value);
    [DllImport(C, EntryPoint = "labs")] static extern long Function([MarshalAs(FunctionPtr)] delegate* unmanaged<void> value);
    [DllImport(C, EntryPoint = "strlen")] static extern long RefAsArray([MarshalAs(LPArray)] ref byte value);
    [DllImport(C, EntryPoint = "strlen")] static extern long Elements([MarshalAs(LPArray, ArraySubType = I4)] byte[] values);

    [DllImport(C, EntryPoint = "abs")] static extern int OutBool([Out] bool value);
    [DllImport(C, EntryPoint = "strlen")] static extern long OutText([Out] string text);

    [DllImport(C, EntryPoint = Copy, BestFitMapping = false, ThrowOnUnmappableChar = true)] static extern void Strict(byte[] to, string from, nint count);
    [DllImport(C, EntryPoint = Copy, BestFitMapping = true)] static extern void Fitting(byte[] to, string from, nint count);
    [DllImport(C, EntryPoint = "abs", BestFitMapping = false, ThrowOnUnmappableChar = true)] static extern int StrictChar(char value);

    [DllImport(C, EntryPoint = Copy)] static extern void FromChars(byte[] to, char[] from, nint count);
    [DllImport(C, EntryPoint = Copy)] static extern void ToChars([Out] char[] to, byte[] from, nint count);
    [DllImport(C, EntryPoint = Copy)] static extern void FromPair(byte[] to, Pair from, nint count);
    [DllImport(C, EntryPoint = Copy)] static extern void ToPair([In, Out] Pair to, byte[] from, nint count);
    [DllImport(C, EntryPoint = "memset"), LCIDConversion(1)] static extern void FillWithCulture(byte[] to, nint count);

    delegate void Extend(StringBuilder text);
    delegate void Fill([Out, MarshalAs(LPWStr)] StringBuilder text);

    static string CallBack<T>(T callback) => Bytes(12, bytes =>
    {
        bytes[0] = (byte)'a';
        fixed (byte* buffer = bytes)
            ((delegate* unmanaged<byte*, void>)Marshal.GetFunctionPointerForDelegate(callback))(buffer);
        GC.KeepAlive(callback);
    });

    static void Try(string label, Func<object> action)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (ArgumentException e) when (!label.Contains("field")) { Console.WriteLine($"{label}: {e.Message}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name}"); }
    }

    static string Bytes(int count, Action<byte[]> fill)
    {
        var bytes = new byte[count];
        fill(bytes);
        return Convert.ToHexString(bytes);
    }

    static void Any()
    {
        (object, int, int)[] samples =
        [
            ("aé", 4, 6), (new StringBuilder("aé"), 4, 6), (new[] { 'a', 'b' }, 2, 4), (new[] { true, false }, 8, 8),
            (new short[] { 1, 2 }, 4, 4), (new[,] { { 1.0 }, { 2.0 } }, 16, 16), (new[] { Small.One }, 1, 1), (new nint[] { 3 }, 8, 8),
            (new Pair(), 2, 2), (new Point { X = 1, Y = 2 }, 2, 2), (0x01020304, 4, 4), (1.5, 8, 8),
            (new object(), 0, 0), (new string[1], 0, 0), (new Point[1], 0, 0), (new ArrayWithOffset(new byte[1], 0), 0, 0)
        ];
        foreach (var (sample, narrow, wide) in samples)
            Try(sample.GetType().Name, () => Bytes(narrow, to => FromAny(to, sample, narrow)) + " " + Bytes(wide, to => FromWide(to, sample, wide)));
        foreach (Action<object, byte[], nint> copy in new[] { ToAny, ToInOut, ToOut })
        {
            short[] numbers = [1, 2];
            object point = new Point();
            Pair pair = new();
            StringBuilder builder = new("old");
            foreach (object target in new[] { numbers, point, builder, pair })
                copy(target, [65, 66, 0, 0, 0, 0, 0, 0], target == pair ? 8 : target == point ? 2 : 4);
            Console.WriteLine($"{numbers[0]} {numbers[1]}, {point}, {builder}, {pair.First} {pair.Second}");
        }
        Try("null", () => AddressOf(null));
        Try("by reference", () => { object value = ""; return AnyByRef(ref value); });
    }

    static void Main()
    {
        Any();
        Try("part", () => Bytes(6, to => ToPart(new(to, 3), new(new short[] { 1, 0x0302 }, 2), 2)));
        Try("no part", () => AddressOfPart(default));
        Try("part by reference", () => { ArrayWithOffset part = default; return PartByRef(ref part); });
        Try("handle by reference", () => { HandleRef handle = default; return HandleByRef(ref handle); });
        Try("VBByRefStr", () => { string text = "abc"; return BasicText(ref text); });

        Try("unsigned", () => Unsigned(-3));
        Try("narrowed", () => Narrowed(-3));
        Try("as bool", () => AsBool(-3));
        Try("native as long", () => NativeAsLong(-3));
        Try("native as native", () => NativeAsNative(-3));
        Try("native as function", () => NativeAsFunction(-3));
        Try("pointer as native", () => PointerAsNative(null));
        Try("pointer as array", () => PointerAsArray(null));
        Try("function", () => Function(null));
        Try("reference as array", () => { byte zero = 0; return RefAsArray(ref zero); });
        Try("elements", () => Elements([1, 1, 0]));
        Try("mismatched field", () => Marshal.SizeOf<Mismatched>());
        Try("matched field", () => Marshal.SizeOf<Matched>());

        Try("[Out] bool", () => OutBool(true));
        Try("[Out] string", () => OutText("abc"));
        Try("strict", () => Bytes(8, to => Strict(to, "é\uD800a\u0100", 8)));
        Try("fitting", () => Bytes(8, to => Fitting(to, "é\uD800a\u0100", 8)));
        Try("from chars", () => Bytes(5, to => FromChars(to, ['é', '€'], 5)));
        Try("to chars", () => { char[] to = ['x', 'y', 'z']; ToChars(to, [0xC3, 0xA9, 65], 3); return $"{(int)to[0]} {to[1]}{to[2]}"; });
        Try("chars that do not fit", () => { int room; Marshal.StructureToPtr(new Letters { Text = ['é', 'a'] }, (nint)(&room), false); return room; });
        Try("from derived", () => Bytes(12, to => FromPair(to, new Triple(), 12))[8..]);
        Try("to derived", () => { Triple to = new(); ToPair(to, new byte[12], 12); return to.Third; });
        Try("builder that grows", () => CallBack<Extend>(text => text.Append("bcd")));
        Try("builder that is filled", () => CallBack<Fill>(text => text.Append("bcd")));
        Try("culture", () => Bytes(3, to => FillWithCulture(to, 2)));
        Try("strict char", () => StrictChar('\u0100') + " " + StrictChar('\uD800'));
    }
}
