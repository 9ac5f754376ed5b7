// A frame is only an address, so whatever holds one must keep the code there from being freed. See install_set_owner.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Ilc;

[StackTraceHidden]
static class CodeOwners
{
    static ConditionalWeakTable<object, HashSet<object>>? kept;

#pragma warning disable CS0626 // the compiler binds it
    [Native("ilc_engine_frame_owner")]
    static extern object? OwnerAt(nint frame);
#pragma warning restore CS0626

    internal static void Keep(object holder, nint frame)
    {
        if (OwnerAt(frame) is { } owner)
            Add(holder, owner);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Add(object holder, object owner)
    {
        if (kept == null)
            System.Threading.Interlocked.CompareExchange(ref kept, new(), null);
        HashSet<object> owners = kept.GetValue(holder, _ => new(ReferenceEqualityComparer.Instance));
        lock (owners)
            owners.Add(owner);
    }
}

[WithEngine, Replaces("System.Exception"), StackTraceHidden]
static class OwnedFrameBodies
{
    public static void AppendStackIP(Exception self, nint frame, bool isFirstRethrowFrame)
    {
        self.AppendStackIP(frame, isFirstRethrowFrame);
        CodeOwners.Keep(self, frame);
    }
}
