using System;
using System.Collections.Generic;
using System.Runtime;
using System.Runtime.CompilerServices;

namespace Ilc.Emit;

/// <summary>
/// Says when a list should drop its dead entries: after a collection, if it has grown enough to pay for the search.
///
/// Finalizers, and the tables of a ConditionalWeakTable, would do the same. But those outlive young collections, so a
/// program that emits without end would keep filling the old generation.
/// </summary>
struct SweepSchedule
{
    int collections, survivors;

    internal readonly bool IsDue(int count) => count > survivors + survivors / 4 && GC.CollectionCount(0) != collections;

    internal void Note(int count) => (collections, survivors) = (GC.CollectionCount(0), count);
}

/// <summary>The state of objects whose classes are stubs in the class library: a replacement cannot add fields.</summary>
static class Hidden
{
    // By the owner's address, which does not change while a handle holds it.
    static readonly Dictionary<nint, DependentHandle> states = [];
    static SweepSchedule schedule;

    internal static void Attach(object owner, object state)
    {
        nint address = Unsafe.As<object, nint>(ref owner);
        lock (states)
        {
            if (schedule.IsDue(states.Count))
                Sweep();
            if (states.TryGetValue(address, out DependentHandle dead))
                dead.Dispose();
            states[address] = new DependentHandle(owner, state);
        }
    }

    static void Sweep()
    {
        foreach ((nint address, DependentHandle handle) in states)
        {
            if (handle.Target is not null)
                continue;
            states.Remove(address);
            handle.Dispose();
        }
        schedule.Note(states.Count);
    }

    internal static object StateOf(object owner)
    {
        lock (states)
        {
            (object? target, object? state) = states[Unsafe.As<object, nint>(ref owner)].TargetAndDependent;
            return ReferenceEquals(target, owner) ? state! : throw new InvalidOperationException();
        }
    }
}
