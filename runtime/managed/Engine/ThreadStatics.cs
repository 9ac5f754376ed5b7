using System;
using System.Diagnostics;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Internal.Runtime;

namespace Ilc;

/// <summary>The thread statics that the image lacks. Each is an array of one element, which a thread gets at first use.</summary>
[WithEngine, StackTraceHidden]
static unsafe class ThreadStatics
{
    struct Holder
    {
        internal Array? Storage;
    }

    [ThreadStatic] static Holder[]? holders;

    // It is exported so that it is always in the image, along with its own thread static.
    [Export("ilc_managed_thread_static")]
    public static ref byte Address(int index, MethodTable* arrayType)
    {
        Holder[]? all = holders;
        Array? storage = all != null && index < all.Length ? all[index].Storage : null;
        return ref MemoryMarshal.GetArrayDataReference(Unsafe.As<byte[]>(storage ?? Add(index, arrayType)));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Array Add(int index, MethodTable* arrayType)
    {
        if (holders == null || index >= holders.Length)
        {
            var grown = new Holder[2 * index + 1];
            for (int i = 0; i < holders?.Length; i++)
                grown[i] = holders[i];
            holders = grown;
        }
        return holders[index].Storage = RuntimeImports.RhNewArray(arrayType, 1);
    }
}
