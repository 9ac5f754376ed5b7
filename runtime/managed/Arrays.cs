// Arrays whose indices do not start at zero. The class library can use them, but refuses to make them.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Internal.Runtime;
using Internal.Runtime.CompilerHelpers;

namespace Ilc;

[StackTraceHidden]
static unsafe class Arrays
{
    /// <param name="pairs">A lower bound and a length for each dimension.</param>
    public static Array NewWithBounds(MethodTable* type, int count, int* pairs)
    {
        int rank = count / 2;
        int* lengths = stackalloc int[rank];
        int* lowerBounds = stackalloc int[rank];
        for (int i = 0; i < rank; i++)
        {
            lowerBounds[i] = pairs[2 * i];
            lengths[i] = pairs[2 * i + 1];
        }
        if (rank == 1 && !HasLowerBounds(rank, lowerBounds))
            return ArrayHelpers.NewObjArrayRare(type, 1, lengths); // as on the JIT, this is a T[]
        return New(type, rank, lengths, lowerBounds);
    }

    /// <summary>A rectangular array of one dimension may really be a T[].</summary>
    public static ref byte ElementOfRankOne(Array array, int index)
    {
        uint offset = (uint)(index - array.GetLowerBound(0));
        if (offset >= (uint)array.Length)
            ThrowHelpers.ThrowIndexOutOfRangeException();
        return ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(array), offset * array.ElementSize);
    }

    internal static bool HasLowerBounds(int rank, int* lowerBounds)
    {
        for (int i = 0; Array.SupportsNonZeroLowerBound && lowerBounds != null && i < rank; i++)
        {
            if (lowerBounds[i] != 0)
                return true;
        }
        return false;
    }

    internal static Array New(MethodTable* type, int rank, int* lengths, int* lowerBounds)
    {
        Array array = Array.NewMultiDimArray(type, lengths, rank);
        for (int i = 0; i < rank; i++)
        {
            if ((long)lowerBounds[i] + lengths[i] - 1 > int.MaxValue)
                throw new ArgumentOutOfRangeException(null, "The array's highest index is larger than Int32.MaxValue.");
            Unsafe.Add(ref array.GetMultiDimensionalArrayBounds(), rank + i) = lowerBounds[i];
        }
        return array;
    }
}

[Replaces("System.Array")]
static unsafe class ArrayCreationBodies
{
    public static Array InternalCreate(RuntimeType element, int rank, int* lengths, int* lowerBounds) =>
        Arrays.HasLowerBounds(rank, lowerBounds)
            ? Arrays.New(element.MakeArrayType(rank).TypeHandle.ToMethodTable(), rank, lengths, lowerBounds)
            : Array.InternalCreate(element, rank, lengths, lowerBounds);

    public static Array InternalCreateFromArrayType(RuntimeType type, int rank, int* lengths, int* lowerBounds) =>
        Arrays.HasLowerBounds(rank, lowerBounds)
            ? Arrays.New(type.TypeHandle.ToMethodTable(), rank, lengths, lowerBounds)
            : Array.InternalCreateFromArrayType(type, rank, lengths, lowerBounds);
}
