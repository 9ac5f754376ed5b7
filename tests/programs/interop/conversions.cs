// Checks what DllImport converts: booleans, characters, strings, builders, arrays, structs, classes, handles and errors.
using System;
using System.Runtime.InteropServices;
using System.Text;

record struct Place(float X, float Y);

struct Record
{
    public bool IsOpen;
    [MarshalAs(UnmanagedType.U1)] public bool IsSmall;
    public char Grade;
    public string Name;
    [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 6)] public string Code;
    [MarshalAs(UnmanagedType.ByValArray, SizeConst = 3)] public short[] Scores;
    public Place Place;

    public override string ToString() =>
        $"{IsOpen} {IsSmall} {(int)Grade} {Name ?? "null"} {Code ?? "null"} [{string.Join(",", Scores ?? [])}] {Place}";
}

[StructLayout(LayoutKind.Sequential)] class Holder { public Record Record; }
[StructLayout(LayoutKind.Sequential)] class Plain { public short First; }
[StructLayout(LayoutKind.Sequential)] class Derived : Plain { public short Second; }
record struct Label(string Name, bool IsSet, float Weight);
struct WithObject { public object Field; }
struct WithHandle { public Ticket Ticket; }
class NoLayout { }

sealed class Ticket() : SafeHandle(-7, true)
{
    public Ticket(nint value) : this() => handle = value;
    public override bool IsInvalid => handle <= 0;
    protected override bool ReleaseHandle() { Console.WriteLine($"released {handle}"); return true; }
}

sealed class Stub() : CriticalHandle(0)
{
    public nint Value => handle;
    public override bool IsInvalid => true;
    protected override bool ReleaseHandle() => true;
}

sealed class Tagger(string cookie) : ICustomMarshaler
{
    public static ICustomMarshaler GetInstance(string cookie) { Console.WriteLine("instance " + cookie); return new Tagger(cookie); }
    public nint MarshalManagedToNative(object value) => Marshal.StringToCoTaskMemUTF8(cookie + value);
    public object MarshalNativeToManaged(nint native) => Marshal.PtrToStringUTF8(native) + cookie;
    public void CleanUpNativeData(nint native) { Console.WriteLine("clean up"); Marshal.FreeCoTaskMem(native); }
    public void CleanUpManagedData(object value) { }
    public int GetNativeDataSize() => -1;
}

static unsafe class Program
{
    const string Peer = "peer", Show = "show_bytes", Fill = "fill_bytes", Same = "identity";
    [DllImport(Peer)] static extern string last_report();
    static void Report() => Console.WriteLine(last_report());

    static void Throws(Action action)
    {
        try { action(); Console.WriteLine("no exception"); }
        catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }

    [DllImport(Peer, EntryPoint = Same)] static extern int FromBool(bool value);
    [DllImport(Peer, EntryPoint = Same)] static extern bool ToBool(long value);
    [DllImport(Peer, EntryPoint = Same)] [return: MarshalAs(UnmanagedType.I1)] static extern bool ToSmallBool(long value);
    [DllImport(Peer, EntryPoint = Same)] static extern char ToChar(long value);
    [DllImport(Peer, EntryPoint = Same, CharSet = CharSet.Unicode)] static extern char ToWideChar(long value);
    [DllImport(Peer, EntryPoint = Same)] static extern byte FromChar(char value);
    [DllImport(Peer, EntryPoint = Fill)] static extern void FillBool(out bool value, int count, int first);
    [DllImport(Peer, EntryPoint = Show)] static extern void ShowDate(ref DateTime value, int count);
    [DllImport(Peer, EntryPoint = Show)] static extern void ShowDecimal(in decimal value, int count);
    [DllImport(Peer, EntryPoint = Show)] static extern void ShowGuid([MarshalAs(UnmanagedType.LPStruct)] Guid value, int count);

    static void Scalars()
    {
        Console.WriteLine($"{FromBool(true)} {FromBool(false)} {ToBool(256)} {ToBool(1L << 32)} {ToSmallBool(256)} {ToSmallBool(2) == true}");
        Console.WriteLine($"{ToChar(0x141)} {(int)ToChar(0xE9)} {(int)ToWideChar(0x20AC)} {FromChar('x')} {FromChar('\u00e9')}");
        FillBool(out bool filled, 4, 0);
        Console.WriteLine(filled);
        var date = new DateTime(2001, 2, 3);
        ShowDate(ref date, 8); Report();
        ShowDecimal(-1.25m, 16); Report();
        ShowGuid(new Guid("00010203-0405-0607-0809-0a0b0c0d0e0f"), 16); Report();
    }

    [DllImport(Peer)] static extern string greet(string name);
    [DllImport(Peer)] static extern void replace_text(ref string text);
    [DllImport(Peer, EntryPoint = "replace_text")] static extern void MakeText(out string text);
    [DllImport(Peer, EntryPoint = "replace_text")] static extern void KeepText(in string text);
    [DllImport(Peer, CharSet = CharSet.Unicode)] static extern string wide_tail(string text);
    [DllImport(Peer, EntryPoint = Same)] static extern string NullText(long zero);
    [DllImport(Peer, EntryPoint = Show, CharSet = CharSet.Auto)] static extern void ShowAuto(string text, int count);
    [DllImport(Peer, EntryPoint = Show)] static extern void ShowWide([MarshalAs(UnmanagedType.LPWStr)] string text, int count);
    [DllImport(Peer, EntryPoint = Show)] static extern void ShowBasic([MarshalAs(UnmanagedType.BStr)] string text, int count);
    [DllImport(Peer, EntryPoint = Show)] static extern void ShowBuilder(StringBuilder text, int count);
    [DllImport(Peer, EntryPoint = Fill)] static extern void FillBuilder(StringBuilder text, int count, int first);
    [DllImport(Peer, EntryPoint = Fill)] static extern void FillInBuilder([In] StringBuilder text, int count, int first);
    [DllImport(Peer, EntryPoint = "copy_bytes", CharSet = CharSet.Unicode)] static extern void CopyWide(StringBuilder to, string from, int count);
    [DllImport(Peer, EntryPoint = "greet")]
    [return: MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Tagger), MarshalCookie = "!")]
    static extern string GreetTagged([MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Tagger), MarshalCookie = "!")] object name);

    static void Texts()
    {
        Console.WriteLine($"{greet("w\u00f6rld \U0001F600")}|{greet(null)}|{greet("")}|{wide_tail("\u20acuro\u20ac")}|{NullText(0) == null}");
        string text = "you";
        replace_text(ref text);
        KeepText(text);
        MakeText(out string made);
        Console.WriteLine($"{text}|{made}");
        ShowAuto("a\ud800", 5); Report();
        ShowWide("ab", 6); Report();
        ShowWide(null, 0); Report();
        ShowBasic("ab", 6); Report();
        ShowBuilder(null, 0); Report();
        var builder = new StringBuilder("\u00e9bcdef", 10);
        ShowBuilder(builder, 8); Report();
        FillInBuilder(builder, 2, 'x');
        Console.WriteLine(builder);
        FillBuilder(builder, 3, 'A');
        Console.WriteLine(builder);
        CopyWide(builder, "0123456789", 22);
        Console.WriteLine(builder);
        Console.WriteLine(GreetTagged(42));
    }

    [DllImport(Peer, EntryPoint = Show)] static extern void ShowArray(short[] items, int count);
    [DllImport(Peer, EntryPoint = Show)] static extern void ShowArray(byte[,] items, int count);
    [DllImport(Peer, EntryPoint = Show)] static extern void ShowArray(bool[] items, int count);
    [DllImport(Peer, EntryPoint = Show)] static extern void ShowArray(char[] items, int count);
    [DllImport(Peer, EntryPoint = Show)] static extern void ShowSmall([MarshalAs(UnmanagedType.LPArray, ArraySubType = UnmanagedType.U1)] bool[] items, int count);
    [DllImport(Peer, EntryPoint = Fill)] static extern void FillArray(byte[] items, int count, int first);
    [DllImport(Peer, EntryPoint = Fill)] static extern void FillArray(Place[] items, int count, int first);
    [DllImport(Peer, EntryPoint = Fill)] static extern void FillArray(bool[] items, int count, int first);
    [DllImport(Peer, EntryPoint = Fill)] static extern void FillOut([Out] char[] items, int count, int first);
    [DllImport(Peer, EntryPoint = Fill)] static extern void FillOut([Out] Place[] items, int count, int first);
    [DllImport(Peer)] static extern void rotate_texts([In, Out] string[] texts, int count);
    [DllImport(Peer)] static extern void make_squares([MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 1)] out int[] squares, out int count);
    [DllImport(Peer, EntryPoint = "make_squares")] static extern void MakeThree([MarshalAs(UnmanagedType.LPArray, SizeConst = 3)] out int[] squares, out int count);

    static void Arrays()
    {
        ShowArray(new short[] { 1, -2 }, 4); Report();
        ShowArray((short[])null, 0); Report();
        ShowArray(new short[0], 0); Report();
        ShowArray(new byte[,] { { 1, 2 }, { 3, 4 } }, 4); Report();
        ShowArray([true, false], 8); Report();
        ShowArray(['a', 'b'], 2); Report();
        ShowSmall([true, false, true], 3); Report();
        byte[] bytes = new byte[3];
        bool[] flags = new bool[1];
        char[] letters = new char[3];
        Place[] unmarked = new Place[1], marked = new Place[1];
        FillArray(bytes, 3, 7);
        FillArray(flags, 4, 1);
        FillArray(unmarked, 8, 60);
        FillOut(marked, 8, 60);
        FillOut(letters, 3, 'k');
        Console.WriteLine($"{string.Join(",", bytes)} {flags[0]} {new string(letters)} {unmarked[0]} {marked[0]}");
        string[] texts = ["one", null, "three"];
        rotate_texts(texts, 3);
        make_squares(out int[] squares, out _);
        MakeThree(out int[] three, out _);
        Console.WriteLine($"{string.Join("/", texts)} {string.Join(",", squares)} {string.Join(",", three)}");
    }

    [DllImport(Peer)] static extern void show_record(Record record);
    [DllImport(Peer)] static extern void change_record(ref Record record);
    [DllImport(Peer)] static extern void change_record(Holder holder);
    [DllImport(Peer, EntryPoint = "change_record")] static extern void ChangeBoth([In, Out] Holder holder);
    [DllImport(Peer, EntryPoint = "change_record")] static extern void ChangeOut(out Record record);
    [DllImport(Peer)] static extern void change_records([In, Out] Record[] records, int count);
    [DllImport(Peer)] static extern void replace_record(ref Holder holder);
    [DllImport(Peer)] static extern Label relabel(Label label);
    [DllImport(Peer, EntryPoint = Fill)] static extern void FillObject(Derived target, int count, int first);

    static void Structs()
    {
        var record = new Record { IsOpen = true, IsSmall = true, Grade = 'A', Name = "n\u00e4me", Code = "too long", Scores = [1, 2, 3, 4], Place = new(5, 6) };
        show_record(record); Report();
        Throws(() => show_record(new Record { Scores = [1] }));
        var holder = new Holder { Record = record };
        change_record(holder);
        Console.WriteLine(holder.Record);
        ChangeBoth(holder);
        Console.WriteLine(holder.Record);
        Holder replaced = holder, made = null;
        replace_record(ref replaced);
        replace_record(ref made);
        Console.WriteLine($"{replaced == holder} {replaced.Record} / {made.Record}");
        Record[] records = [record, default];
        change_records(records, 2);
        Console.WriteLine(string.Join(" / ", records));
        change_record(ref record);
        Console.WriteLine(record);
        ChangeOut(out record);
        Console.WriteLine(record);
        Console.WriteLine(relabel(new("label", false, 1.5f)));
        var derived = new Derived();
        FillObject(derived, 4, 1);
        Console.WriteLine($"{derived.First:x} {derived.Second:x}");
    }

    [DllImport(Peer, EntryPoint = Same)] static extern Ticket NewTicket(long value);
    [DllImport(Peer, EntryPoint = Same)] static extern SafeHandle NewAbstract(long value);
    [DllImport(Peer, EntryPoint = Same)] static extern Stub NewStub(long value);
    [DllImport(Peer, EntryPoint = Same)] static extern long Value(SafeHandle handle);
    [DllImport(Peer, EntryPoint = Same)] static extern long Value(Stub handle);
    [DllImport(Peer, EntryPoint = Same)] static extern long Value(HandleRef handle);
    [DllImport(Peer, EntryPoint = Same)] static extern long Value(WithHandle handle);
    [DllImport(Peer)] static extern void next_handle(ref Ticket ticket);
    [DllImport(Peer, EntryPoint = "next_handle")] static extern void FirstHandle(out Ticket ticket);
    [DllImport(Peer, EntryPoint = Show)] static extern void ShowHandle(ref Ticket ticket, int count);

    static void Handles()
    {
        Ticket ticket = NewTicket(5), original = ticket;
        Console.WriteLine($"{Value(ticket)} {Value(NewStub(6))} {Value(new HandleRef(ticket, 7))} {Value(new WithHandle { Ticket = ticket })}");
        ShowHandle(ref ticket, 0);
        Console.WriteLine(ticket == original);
        next_handle(ref ticket);
        FirstHandle(out Ticket first);
        Console.WriteLine($"{ticket == original} {Value(ticket)} {Value(original)} {Value(first)}");
        ticket.Dispose();
        original.Dispose();
        Throws(() => Value(ticket));
        Throws(() => Value((SafeHandle)null));
        Throws(() => NewAbstract(1));
    }

    [DllImport(Peer, SetLastError = true)] static extern int fail_with(int error);
    [DllImport(Peer, EntryPoint = "fail_with")] static extern int FailQuietly(int error);
    [DllImport(Peer, PreserveSig = false)] static extern int halve(int number);
    [DllImport(Peer, EntryPoint = Same, PreserveSig = false)] static extern void Check(int result);
    [DllImport(Peer, EntryPoint = Same)] static extern void TakeObject(object value);
    [DllImport(Peer, EntryPoint = Same)] static extern void TakeNoLayout(NoLayout value);
    [DllImport(Peer, EntryPoint = Same)] static extern void TakeWithObject(WithObject value);
    [DllImport(Peer, EntryPoint = Same)] static extern void TakeGeneric(Action<int> value);
    [DllImport(Peer, EntryPoint = Same)] static extern void TakeWide(Int128 value);
    [DllImport(Peer, EntryPoint = Same)] static extern void TakeNullable(int? value);
    [DllImport(Peer, EntryPoint = Same)] static extern int[] GiveArray(long value);

    static void Errors()
    {
        fail_with(13);
        FailQuietly(2);
        Console.WriteLine($"{Marshal.GetLastPInvokeError()} {halve(10)}");
        Throws(() => halve(3));
        Throws(() => Check(1));
        Throws(() => Check(unchecked((int)0x80004001)));
        Throws(() => TakeObject(null));
        Throws(() => TakeNoLayout(null));
        Throws(() => TakeWithObject(default));
        Throws(() => TakeGeneric(null));
        Throws(() => TakeWide(1));
        Throws(() => TakeNullable(1));
        Throws(() => GiveArray(0));
    }

    static void Main()
    {
        Scalars();
        Texts();
        Arrays();
        Structs();
        Handles();
        Errors();
        var greetPointer = (delegate* unmanaged<string, string>)NativeLibrary.GetExport(NativeLibrary.Load("libpeer.so"), "greet");
        Console.WriteLine(greetPointer("pointer"));
    }
}
