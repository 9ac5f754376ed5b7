using System.Runtime.CompilerServices;

namespace Ilc;

/// <summary>The doors to the engine. Nothing calls them: each call that needs the engine gets an edge to one in the graph.</summary>
static class Dynamic
{
    /// <summary>Complete reflection, any instantiation, and emitted code.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Code() { }

    /// <summary>Also assemblies that the compiler never saw.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Load() => Code();
}
