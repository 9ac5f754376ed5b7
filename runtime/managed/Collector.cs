using System;
using System.Runtime;
using System.Runtime.CompilerServices;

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

static class Collector
{
    [Native("ilc_collect")]
    internal static extern void Collect(int generation, int mode);
}
