using System;
using System.Diagnostics;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Ilc;

// The collector reads stacks conservatively. The library's way to it builds frames where the caller's last callee had
// its own, and their unwritten slots would keep alive what the program has just dropped.
[Replaces("System.Runtime.RuntimeImports")]
static class CollectorBodies
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void RhCollect(int generation, InternalGCCollectionMode mode, bool lowMemoryP) =>
        Collector.Collect(generation, (int)mode);
}

// Likewise, the frames in which a worker waits would keep alive what its last work item used.
[StackTraceHidden]
[Replaces("System.Threading.PortableThreadPool+WorkerThread")]
static class WorkerThreadBodies
{
    public static void WorkerDoWork(PortableThreadPool pool, ref bool spins)
    {
        PortableThreadPool.WorkerThread.WorkerDoWork(pool, ref spins);
        Collector.ClearDeadStack();
    }
}

static class Collector
{
    [Native("ilc_clear_dead_stack")]
    internal static extern void ClearDeadStack();

    [Native("ilc_collect")]
    internal static extern void Collect(int generation, int mode);
}
