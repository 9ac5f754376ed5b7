// Monitors and identity hash codes. A hash code comes from the address, and the object never moves after that, so the
// header has room for the lock. Entering is one compare-and-swap and leaving a plain store. A lock is never inflated: threads that must
// sleep stand in a shared table (Waiters.cs).
using System;
using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Ilc;

/// <summary>GcHeader.</summary>
[StructLayout(LayoutKind.Explicit)]
unsafe struct Header
{
    [FieldOffset(0)] bool isAddressKnown;
    [FieldOffset(1)] internal bool HasWaiters;

    /// <summary>Zero, or the owner's thread id above a byte that counts its further entries.</summary>
    [FieldOffset(4)] internal int Lock;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static Header* Of(object subject) => (Header*)((nint*)Unsafe.AsPointer(ref subject.GetRawData()) - 1) - 1;

    /// <summary>The object's address, which stays the same from now on.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static nint FixedAddressOf(object subject)
    {
        if (!Of(subject)->isAddressKnown && !subject.GetMethodTable()->IsFinalizable)
            Of(subject)->isAddressKnown = true;
        return (nint)(Of(subject) + 1);
    }
}

[StackTraceHidden]
static unsafe class Monitors
{
    const int OwnerShift = 8, MostEntries = (1 << OwnerShift) - 1;

    /// <summary>An entry that the header had no room to count.</summary>
    sealed class DeepEntry(object subject, DeepEntry? next)
    {
        internal readonly object Subject = subject;
        internal DeepEntry? Next = next;
    }

    [ThreadStatic] static DeepEntry? deepEntries;

    /// <summary>Zero until the thread has an id.</summary>
    static int KnownOwner => ManagedThreadId.CurrentManagedThreadIdUnchecked << OwnerShift;

    static int Owner => ManagedThreadId.Current << OwnerShift;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static bool TryTake(object subject, int owner) =>
        Interlocked.CompareExchange(ref Header.Of(subject)->Lock, owner, 0) == 0;

    internal static bool IsFree(object subject) => Volatile.Read(ref Header.Of(subject)->Lock) == 0;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static void Release(object subject)
    {
        Volatile.Write(ref Header.Of(subject)->Lock, 0);
        if (Volatile.Read(ref Header.Of(subject)->HasWaiters))
            Waiter.WakeOne(subject);
    }

    internal static bool IsHeld(object? subject)
    {
        if (subject == null)
            throw new ArgumentNullException();
        return (Volatile.Read(ref Header.Of(subject)->Lock) & ~MostEntries) == Owner;
    }

    internal static void RequireHeld(object? subject)
    {
        if (!IsHeld(subject))
            throw new SynchronizationLockException();
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static bool Enter(object? subject, int milliseconds) =>
        (subject != null && KnownOwner != 0 && TryTake(subject, KnownOwner)) || EnterSlowly(subject!, milliseconds);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static void Exit(object? subject)
    {
        if (subject != null && KnownOwner != 0 && Header.Of(subject)->Lock == KnownOwner)
            Release(subject);
        else
            ExitNested(subject!);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool EnterSlowly(object subject, int milliseconds)
    {
        if (!IsHeld(subject))
            return TryTake(subject, Owner) || (milliseconds != 0 && Contend(subject, new Deadline(milliseconds)));
        if ((Header.Of(subject)->Lock & MostEntries) < MostEntries)
            Header.Of(subject)->Lock++;
        else
            deepEntries = new DeepEntry(subject, deepEntries);
        return true;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ExitNested(object subject)
    {
        RequireHeld(subject);
        ref DeepEntry? link = ref deepEntries;
        while (link != null && link.Subject != subject)
            link = ref link.Next;
        if (link != null)
            link = link.Next;
        else
            Header.Of(subject)->Lock--;
    }

    // Looking ever more seldom leaves the lock's cache line with its owner.
    static bool Spin(object subject)
    {
        const int FirstPauses = 8, LastPauses = 512;
        for (int pauses = FirstPauses; pauses <= LastPauses && !Environment.IsSingleProcessor; pauses *= 2)
        {
            RuntimeImports.RhSpinWait(pauses);
            if (IsFree(subject) && TryTake(subject, Owner))
                return true;
        }
        return false;
    }

    static bool Contend(object subject, Deadline deadline)
    {
        if (Spin(subject))
            return true;
        Interlocked.Increment(ref Lock.s_contentionCount);
        if (EventSource.IsSupported &&
            NativeRuntimeEventSource.Log.IsEnabled(EventLevel.Informational, NativeRuntimeEventSource.Keywords.ContentionKeyword))
            return AwaitWithEvents(subject, deadline);
        return Await(subject, deadline);
    }

    static bool AwaitWithEvents(object subject, Deadline deadline)
    {
        long start = Stopwatch.GetTimestamp();
        nint address = Unsafe.As<object, nint>(ref subject);
        NativeRuntimeEventSource.Log.ContentionStart(default, 0, address, address, 0);
        try
        {
            return Await(subject, deadline);
        }
        finally
        {
            NativeRuntimeEventSource.Log.ContentionStop(Stopwatch.GetElapsedTime(start).TotalNanoseconds);
        }
    }

    static bool Await(object subject, Deadline deadline)
    {
        long since = Environment.TickCount64;
        do
        {
            if (Waiter.AwaitRelease(subject, Owner, since, deadline) || TryTake(subject, Owner) || Spin(subject))
                return true;
        } while (deadline.Remaining != 0);
        return false;
    }

    /// <summary>Gives whether a pulse came. Even an interrupted thread has the lock again when this ends.</summary>
    internal static bool Wait(object subject, int milliseconds)
    {
        RequireHeld(subject);
        int held = Header.Of(subject)->Lock;
        Waiter waiter = Waiter.ForPulse(subject);
        Release(subject);
        try
        {
            waiter.Sleep(new Deadline(milliseconds));
        }
        finally
        {
            waiter.Leave();
            EnterUninterrupted(subject);
            Header.Of(subject)->Lock = held;
        }
        return waiter.WasPulsed;
    }

    static void EnterUninterrupted(object subject)
    {
        try
        {
            Enter(subject, Timeout.Infinite);
        }
        catch (ThreadInterruptedException)
        {
            EnterUninterrupted(subject);
            Thread.CurrentThread.Interrupt(); // for its next wait
        }
    }
}

[Replaces("System.Threading.Monitor")]
static class MonitorBodies
{
    public static void StaticConstructor() { }

    public static void Enter(object obj) => Monitors.Enter(obj, Timeout.Infinite);

    public static bool TryEnter(object obj) => Monitors.Enter(obj, 0);

    public static bool TryEnter(object obj, int millisecondsTimeout)
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(millisecondsTimeout, Timeout.Infinite);
        return Monitors.Enter(obj, millisecondsTimeout);
    }

    public static void Exit(object obj) => Monitors.Exit(obj);

    public static bool IsEntered(object obj)
    {
        ArgumentNullException.ThrowIfNull(obj);
        return Monitors.IsHeld(obj);
    }

    public static bool Wait(object obj, int millisecondsTimeout)
    {
        ArgumentNullException.ThrowIfNull(obj);
        ArgumentOutOfRangeException.ThrowIfLessThan(millisecondsTimeout, Timeout.Infinite);
        return Monitors.Wait(obj, millisecondsTimeout);
    }

    public static void Pulse(object obj)
    {
        ArgumentNullException.ThrowIfNull(obj);
        Monitors.RequireHeld(obj);
        Waiter.Pulse(obj, 1);
    }

    public static void PulseAll(object obj)
    {
        ArgumentNullException.ThrowIfNull(obj);
        Monitors.RequireHeld(obj);
        Waiter.Pulse(obj, int.MaxValue);
    }
}

[Replaces("System.Threading.ObjectHeader")]
static unsafe class IdentityHashBodies
{
    // As on the JIT it has 26 bits, and is zero only for null.
    public static int GetHashCode(object? subject)
    {
        const ulong GoldenRatio = 0x9E3779B97F4A7C15;
        const int Bits = 26;
        if (subject == null)
            return 0;
        int hash = (int)((ulong)Header.FixedAddressOf(subject) * GoldenRatio >> (64 - Bits));
        return hash != 0 ? hash : 1;
    }

    public static int TryGetHashCode(object? subject) => GetHashCode(subject);
}
