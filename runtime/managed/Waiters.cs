// The threads that sleep on monitors, in queues that the monitors' addresses choose.
using System;
using System.Diagnostics;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Ilc;

readonly struct Deadline(int milliseconds)
{
    readonly long end = milliseconds == Timeout.Infinite ? 0 : Stopwatch.GetTimestamp() + milliseconds * Millisecond;

    static long Millisecond => Stopwatch.Frequency / 1000;

    /// <summary>In milliseconds, rounded up, or Timeout.Infinite.</summary>
    internal int Remaining =>
        end == 0 ? Timeout.Infinite : (int)Math.Max((end - Stopwatch.GetTimestamp() + Millisecond - 1) / Millisecond, 0);
}

/// <summary>One thread's one wait. A pulse turns a wait for a pulse into a wait for the lock.</summary>
[StackTraceHidden]
sealed unsafe class Waiter(object subject, bool wantsLock)
{
    /// <summary>A waiter that has been overtaken for this many milliseconds is handed the lock.</summary>
    const int Patience = 50;

    const int QueueCount = 64;

    struct Queue
    {
        int gate;
        internal Waiter? First;

        internal void Enter()
        {
            while (Interlocked.Exchange(ref gate, 1) != 0)
                RuntimeImports.RhYield();
        }

        // Also a fence.
        internal void Exit() => Interlocked.Exchange(ref gate, 0);
    }

    [InlineArray(QueueCount)]
    struct Queues
    {
        Queue first;
    }

    static Queues queues;
    [ThreadStatic] static AutoResetEvent? spareAlarm;

    readonly object subject = subject;
    readonly AutoResetEvent alarm = TakeAlarm(); // may hold a stale signal

    // The queue's gate guards changes to the rest.
    Waiter? next;
    bool wantsLock = wantsLock, wasHandedLock;
    volatile bool isQueued;
    int owner;
    long since = long.MaxValue;

    internal bool WasPulsed => wantsLock;

    static ref Queue QueueOf(object subject) => ref queues[RuntimeHelpers.GetHashCode(subject) % QueueCount];

    // A synchronization context may run code that waits in turn.
    static AutoResetEvent TakeAlarm() => Interlocked.Exchange(ref spareAlarm, null) ?? new AutoResetEvent(false);

    internal static Waiter ForPulse(object subject) => new Waiter(subject, false).Join();

    /// <summary>Gives true if the thread now owns the lock. Otherwise it must try for it, or others may sleep on.</summary>
    internal static bool AwaitRelease(object subject, int owner, long since, Deadline deadline)
    {
        Waiter waiter = new Waiter(subject, true) { owner = owner, since = since }.Join();
        bool wasInterrupted = true;
        try
        {
            // Leaving a lock has no fence, so an owner that left just now may have missed the waiter, while its store is
            // still on the way. Hence the second look.
            if (!Monitors.IsFree(subject))
                waiter.Sleep(new Deadline(1));
            if (!Monitors.IsFree(subject))
                waiter.Sleep(deadline);
            wasInterrupted = false;
        }
        finally
        {
            waiter.Leave();
            if (wasInterrupted && (waiter.wasHandedLock || Monitors.TryTake(subject, owner)))
                Monitors.Release(subject); // passes the turn on
        }
        return waiter.wasHandedLock;
    }

    Waiter Join()
    {
        ref Queue queue = ref QueueOf(subject);
        queue.Enter();
        LinkTo(ref queue, null) = this;
        isQueued = true;
        Header.Of(subject)->HasWaiters |= wantsLock;
        queue.Exit();
        return this;
    }

    internal void Sleep(Deadline deadline)
    {
        for (int remaining = deadline.Remaining; isQueued && remaining != 0; remaining = deadline.Remaining)
            alarm.WaitOne(remaining);
    }

    internal void Leave()
    {
        ref Queue queue = ref QueueOf(subject);
        queue.Enter();
        if (isQueued)
            LinkTo(ref queue, this) = next;
        queue.Exit();
        spareAlarm = alarm;
    }

    static ref Waiter? LinkTo(ref Queue queue, Waiter? target)
    {
        ref Waiter? link = ref queue.First;
        while (link != target)
            link = ref link!.next;
        return ref link;
    }

    static Waiter? Find(Waiter? first, object subject, bool wantsLock)
    {
        while (first != null && (first.subject != subject || first.wantsLock != wantsLock))
            first = first.next;
        return first;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static void WakeOne(object subject)
    {
        ref Queue queue = ref QueueOf(subject);
        queue.Enter();
        Waiter? waiter = Find(queue.First, subject, true);
        Header.Of(subject)->HasWaiters = Find(waiter?.next, subject, true) != null;
        if (waiter != null)
        {
            LinkTo(ref queue, waiter) = waiter.next;
            bool isStarving = waiter.since < Environment.TickCount64 - Patience;
            waiter.wasHandedLock = isStarving && Monitors.TryTake(subject, waiter.owner);
            waiter.isQueued = false;
        }
        queue.Exit();
        waiter?.alarm.Set();
    }

    /// <summary>The caller holds the lock, and wakes the first of them when it leaves.</summary>
    internal static void Pulse(object subject, int count)
    {
        ref Queue queue = ref QueueOf(subject);
        if (Volatile.Read(ref queue.First) == null)
            return;
        queue.Enter();
        for (Waiter? waiter = queue.First; count-- > 0 && (waiter = Find(waiter, subject, false)) != null;)
            waiter.wantsLock = Header.Of(subject)->HasWaiters = true;
        queue.Exit();
    }
}
