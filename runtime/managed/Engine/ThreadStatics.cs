using System;
using System.Diagnostics;
using System.Runtime;
using System.Runtime.CompilerServices;
using Internal.Runtime;

namespace Ilc;

/// <summary>The thread statics that the image lacks. Each is a box or an array of one element, which a thread gets at first use.</summary>
[WithEngine, StackTraceHidden]
static unsafe class ThreadStatics
{
    struct Holder
    {
        internal object? Storage;
    }

    [ThreadStatic] static Holder[]? holders;

    // Gives the start of its fields. It is exported so that it is always in the image, along with its own thread static.
    [Export("ilc_managed_thread_static")]
    public static ref byte Address(int index, MethodTable* type)
    {
        Holder[]? all = holders;
        object? storage = all != null && index < all.Length ? all[index].Storage : null;
        return ref (storage ?? Add(index, type)).GetRawData();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static object Add(int index, MethodTable* type)
    {
        if (holders == null || index >= holders.Length)
        {
            var grown = new Holder[2 * index + 1];
            for (int i = 0; i < holders?.Length; i++)
                grown[i] = holders[i];
            holders = grown;
        }
        return holders[index].Storage = type->IsArray ? RuntimeImports.RhNewArray(type, 1) : RuntimeImports.RhNewObject(type);
    }
}
