using System.Runtime.CompilerServices;

namespace Ilc.Emit;

/// <summary>The state of objects whose classes are stubs in the class library: a replacement cannot add fields.</summary>
static class Hidden
{
    static readonly ConditionalWeakTable<object, object> states = new();

    internal static void Attach(object owner, object state) => states.Add(owner, state);

    internal static object StateOf(object owner) =>
        states.TryGetValue(owner, out object? state) ? state : throw new System.InvalidOperationException();
}
