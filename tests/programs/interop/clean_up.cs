// What marshalling holds during a call and releases after it, in both directions, also when a step throws.
// The native side is played by [UnmanagedCallersOnly] methods, and by calls through unmanaged function pointers.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Runtime.InteropServices.UnmanagedType;

sealed class Logger : ICustomMarshaler
{
    public static string Failing;
    public static ICustomMarshaler GetInstance(string cookie) => new Logger();

    static void Log(string step)
    {
        Console.Write(" " + step);
        if (step == Failing)
            throw new InvalidOperationException();
    }

    public nint MarshalManagedToNative(object managed) { Log($"write({managed})"); return int.Parse((string)managed); }
    public object MarshalNativeToManaged(nint native) { Log($"read({native})"); return native.ToString(); }
    public void CleanUpNativeData(nint native) => Log($"free({native})");
    public void CleanUpManagedData(object managed) => Log($"drop({managed})");
    public int GetNativeDataSize() => -1;
}

sealed class Resource() : SafeHandle(0, true)
{
    bool isFinalized;
    public Resource(nint value) : this() => handle = value;
    public override bool IsInvalid => handle == 0;
    protected override bool ReleaseHandle() { Console.Write(isFinalized ? "" : $" released({handle})"); return true; }
    protected override void Dispose(bool disposing) { isFinalized = !disposing; base.Dispose(disposing); }
    public override string ToString() => "#" + handle;
}

sealed class Lock() : CriticalHandle(-1)
{
    public Lock(nint value) : this() => handle = value;
    public override bool IsInvalid => true;
    protected override bool ReleaseHandle() => true;
    public override string ToString() => "#" + handle;
}

struct Request { public Resource Handle; }
struct Nested { public Request First; public Boxed Second; }
[StructLayout(LayoutKind.Sequential)] class Boxed { public Request Request; }
struct Locked { public Lock Lock; }
struct Hook { public Action Callback; }
struct Dated { public Resource Handle; public DateTime Date; }
struct Named { public string Name; public int Number; }

static unsafe class Program
{
    const string Log = nameof(Logger);
    delegate void ByValue([MarshalAs(CustomMarshaler, MarshalType = Log)] string text);
    delegate void InOut([In, Out, MarshalAs(CustomMarshaler, MarshalType = Log)] string text);
    delegate void OnlyOut([Out, MarshalAs(CustomMarshaler, MarshalType = Log)] string text);
    delegate void ByRef([MarshalAs(CustomMarshaler, MarshalType = Log)] ref string text);
    delegate void ByIn([In, MarshalAs(CustomMarshaler, MarshalType = Log)] ref string text);
    delegate void ByOut([MarshalAs(CustomMarshaler, MarshalType = Log)] out string text);
    [return: MarshalAs(CustomMarshaler, MarshalType = Log)]
    delegate string Several([MarshalAs(CustomMarshaler, MarshalType = Log)] ref string first,
                            [MarshalAs(CustomMarshaler, MarshalType = Log)] string second,
                            [MarshalAs(CustomMarshaler, MarshalType = Log)] ref string third);

    delegate void TakesRequest(Request request);
    delegate void TakesRequestIn(in Request request);
    delegate void TakesRequestRef(ref Request request);
    delegate void TakesNested(in Nested nested);
    delegate void TakesBoxed(Boxed boxed);
    delegate void TakesRequests(Request[] requests);
    delegate void TakesDated(in Dated dated);
    delegate void TakesTwo(Resource first, Resource second);
    delegate void TakesHandleRef(ref Resource handle);
    delegate void TakesHandleIn(in Resource handle);
    delegate void GivesHandle(out Resource handle);
    delegate void GivesHandleLate(ref DateTime date, out Resource handle);
    delegate void TakesLock(Lock handle);
    delegate void TakesLockRef(ref Lock handle);
    delegate void GivesLock(out Lock handle);
    delegate void TakesLocked(ref Locked locked);
    delegate void TakesHook(ref Hook hook);
    delegate void TakesAction(ref Action action);
    delegate void TakesOwner(HandleRef handle);
    delegate void FillsNames([In, Out, MarshalAs(LPArray, SizeConst = 1)] Named[] names);
    delegate void MakesNames([Out, MarshalAs(LPArray, SizeConst = 1)] Named[] names);

    static Action<nint> during;
    [UnmanagedCallersOnly] static void Peer(nint argument) { Console.Write(" call"); during?.Invoke(argument); }
    [UnmanagedCallersOnly] static nint PeerOfSeveral(nint* first, nint second, nint* third) { Console.Write(" call"); (*first, *third) = (4, 5); return 6; }
    [UnmanagedCallersOnly] static void PeerOfLate(double* date, nint* handle) { *date = 1e99; *handle = 9; }

    static T Native<T>(Action<nint> body = null)
    {
        during = body;
        return Marshal.GetDelegateForFunctionPointer<T>((nint)(delegate* unmanaged<nint, void>)&Peer);
    }

    static void Change(nint address) => *(nint*)address = 2;

    static void Try(string label, Action action)
    {
        Console.Write(label + ":");
        try { action(); }
        catch (Exception e) { Console.Write($" {e.GetType().Name}: {e.Message.ReplaceLineEndings(" ")}"); }
        Console.WriteLine();
    }

    static void CustomOutbound()
    {
        Try("value", () => Native<ByValue>()("1"));
        Try("in and out", () => Native<InOut>()("1"));
        Try("ref", () => { string text = "1"; Native<ByRef>(Change)(ref text); Console.Write(" " + text); });
        Try("null ref", () => { string text = null; Native<ByRef>(Change)(ref text); Console.Write(" " + text); });
        Try("in", () => { string text = "1"; Native<ByIn>(Change)(ref text); Console.Write(" " + text); });
        Try("out", () => { string text = "1"; Native<ByOut>(Change)(out text); Console.Write(" " + text); });
        var several = Marshal.GetDelegateForFunctionPointer<Several>((nint)(delegate* unmanaged<nint*, nint, nint*, nint>)&PeerOfSeveral);
        foreach (string failing in new[] { null, "write(2)", "read(4)", "read(5)", "read(6)", "free(4)", "drop(1)" })
        {
            Logger.Failing = failing;
            string first = "1", third = "3";
            Try("failing " + failing, () => Console.Write(" " + several(ref first, "2", ref third)));
            Console.WriteLine($"  {first} {third}");
        }
        Logger.Failing = null;
    }

    static void CallBack<T>(string label, T target, bool isByRef) => Try("inbound " + label, () =>
    {
        nint value = 1;
        ((delegate* unmanaged<nint, void>)Marshal.GetFunctionPointerForDelegate(target))(isByRef ? (nint)(&value) : value);
        Console.Write(" " + value);
        GC.KeepAlive(target);
    });

    static void CustomInbound()
    {
        CallBack<ByValue>("value", text => Console.Write($" call({text})"), false);
        CallBack<InOut>("in and out", text => Console.Write($" call({text})"), false);
        CallBack<OnlyOut>("only out", text => Console.Write($" call({text})"), false);
        CallBack<ByRef>("ref", (ref text) => { Console.Write($" call({text})"); text = "2"; }, true);
        CallBack<ByIn>("in", (ref text) => { Console.Write($" call({text})"); text = "2"; }, true);
        CallBack<ByOut>("out", (out text) => text = "2", true);
        Several several = (ref first, second, ref third) => { (first, third) = ("4", "5"); return "6"; };
        Try("inbound several", () =>
        {
            nint first = 1, third = 3;
            ((delegate* unmanaged<nint*, nint, nint*, nint>)Marshal.GetFunctionPointerForDelegate(several))(&first, 2, &third);
        });
        GC.KeepAlive(several);
    }

    static void InboundArrays()
    {
        nint* named = stackalloc nint[2];
        FillsNames fill = names => names[0].Name += " and new";
        MakesNames make = names => Console.Write($" [{names[0].Name}] {names[0].Number}");
        foreach (nint code in new[] { Marshal.GetFunctionPointerForDelegate(fill), Marshal.GetFunctionPointerForDelegate(make) })
        {
            named[0] = Marshal.StringToCoTaskMemUTF8("old");
            named[1] = 7;
            Try("inbound array", () => ((delegate* unmanaged<nint*, void>)code)(named));
            Console.WriteLine($"  [{Marshal.PtrToStringUTF8(named[0])}] {(int)named[1]}");
        }
        GC.KeepAlive(fill);
        GC.KeepAlive(make);
    }

    // The handle is disposed of during the call, and must be released only after it.
    static void Borrow<T>(string label, Action<T, Request> call) => Try(label, () =>
    {
        var resource = new Resource(1);
        call(Native<T>(_ => { resource.Dispose(); Console.Write(" return"); }), new Request { Handle = resource });
    });

    static void SafeHandles()
    {
        Borrow<TakesRequest>("field", (call, request) => call(request));
        Borrow<TakesRequestIn>("field, in", (call, request) => call(request));
        Borrow<TakesRequestRef>("field, ref", (call, request) => call(ref request));
        Borrow<TakesNested>("nested", (call, request) => { Nested nested = new() { First = request, Second = new() { Request = request } }; call(nested); });
        Borrow<TakesBoxed>("class", (call, request) => call(new Boxed { Request = request }));
        Borrow<TakesHandleIn>("in", (call, request) => call(request.Handle));
        Borrow<TakesHandleRef>("ref", (call, request) => call(ref request.Handle));

        var resource = new Resource(1);
        Try("later field fails", () => Native<TakesDated>()(new Dated { Handle = resource, Date = new DateTime(50, 1, 1) }));
        Try("later handle fails", () => Native<TakesTwo>()(resource, null));
        Try("changed field", () => { Request request = new() { Handle = resource }; Native<TakesRequestRef>(Change)(ref request); });
        Try("null field", () => Native<TakesRequest>()(default));
        Try("array", () => Native<TakesRequests>()([new Request { Handle = resource }]));
        Try("outside a call", () => { nint room; Marshal.StructureToPtr(new Request { Handle = resource }, (nint)(&room), false); });
        Try("none of those kept it", resource.Dispose);
        Try("closed field", () => Native<TakesRequest>()(new Request { Handle = resource }));
        Try("changed", () => { Resource handle = new(1), old = handle; Native<TakesHandleRef>(Change)(ref handle); old.Dispose(); handle.Dispose(); });
        Try("changed, in", () => { Resource handle = new(1); Native<TakesHandleIn>(Change)(handle); handle.Dispose(); });
        Try("out", () => { Native<GivesHandle>(Change)(out Resource handle); handle.Dispose(); });
        Resource late = null;
        Try("out, though another fails", () =>
        {
            DateTime date = default;
            Marshal.GetDelegateForFunctionPointer<GivesHandleLate>((nint)(delegate* unmanaged<double*, nint*, void>)&PeerOfLate)(ref date, out late);
        });
        Try("  " + late, () => late?.Dispose());
    }

    static void CriticalHandles()
    {
        Try("null lock", () => Native<TakesLock>()(null));
        Try("lock, ref", () => { Lock handle = new(1); Native<TakesLockRef>(Change)(ref handle); Console.Write(" " + handle); });
        Try("lock, out", () => { Native<GivesLock>(address => Console.Write(" " + *(nint*)address))(out Lock handle); Console.Write(" " + handle); });
        Try("changed lock field", () => { Locked locked = new() { Lock = new(1) }; Native<TakesLocked>(Change)(ref locked); });
    }

    static WeakReference watched;
    static Hook hook;
    static Action action;

    static T Watch<T>(T value) { watched = new WeakReference(value); return value; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Prepare(Action prepare) => prepare();

    static void Forget(nint _)
    {
        (hook, action) = (default, null);
        GC.Collect();
        Console.Write(watched.IsAlive ? " alive" : " dead");
    }

    static void Lifetimes()
    {
        int count = 0;
        Try("delegate in a field", () => { Prepare(() => hook.Callback = Watch<Action>(() => count++)); Native<TakesHook>(Forget)(ref hook); });
        Try("delegate, ref", () => { Prepare(() => action = Watch<Action>(() => count++)); Native<TakesAction>(Forget)(ref action); });
        Try("owner", () => Native<TakesOwner>(Forget)(new HandleRef(Watch(new object()), 1)));
        Try("lock", () => Native<TakesLock>(Forget)(Watch(new Lock(1))));
    }

    static void Main()
    {
        CustomOutbound();
        CustomInbound();
        InboundArrays();
        SafeHandles();
        CriticalHandles();
        Lifetimes();
    }
}
