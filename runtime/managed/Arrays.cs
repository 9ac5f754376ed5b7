// Arrays whose indices do not start at zero, and rectangular ones of 2^31 elements or more. The class library can use
// them, but refuses to make them.
using System;
using System.Diagnostics;
using System.Runtime;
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
                throw new ArgumentOutOfRangeException(null, "Higher indices will exceed Int32.MaxValue because of " +
                                                            "large lower bound and/or length.");
            Unsafe.Add(ref array.GetMultiDimensionalArrayBounds(), rank + i) = lowerBounds[i];
        }
        return array;
    }
}

[StackTraceHidden]
[Replaces("System.Array")]
static unsafe class ArrayCreationBodies
{
    public static Array NewMultiDimArray(MethodTable* type, int* lengths, int rank)
    {
        ulong count = 1;
        int longest = 0;
        for (int i = 0; i < rank && count <= uint.MaxValue; i++)
        {
            count *= checked((uint)lengths[i]);
            longest = Math.Max(longest, lengths[i]);
        }
        if (count > uint.MaxValue || longest > Array.MaxLength)
            throw Exceptions.ArrayTooLong();
        Array array = RuntimeImports.RhNewVariableSizeObject(type, (int)count); // the runtime reads it as unsigned
        for (int i = 0; i < rank; i++)
            Unsafe.Add(ref array.GetMultiDimensionalArrayBounds(), i) = lengths[i];
        return array;
    }

    // The class library's asks for Length, which a huge array refuses.
    public static object Clone(Array self)
    {
        if (self.NativeLength <= int.MaxValue)
            return self.Clone();
        Array copy = RuntimeImports.RhNewVariableSizeObject(self.GetMethodTable(), (int)self.NativeLength);
        if (self.GetMethodTable()->ContainsGCPointers)
            Buffer.BulkMoveWithWriteBarrier(ref copy.GetRawData(), ref self.GetRawData(), self.GetRawObjectDataSize());
        else
            SpanHelpers.Memmove(ref copy.GetRawData(), ref self.GetRawData(), self.GetRawObjectDataSize());
        return copy;
    }

    public static Array InternalCreate(RuntimeType element, int rank, int* lengths, int* lowerBounds) =>
        Arrays.HasLowerBounds(rank, lowerBounds)
            ? Arrays.New(element.MakeArrayType(rank).TypeHandle.ToMethodTable(), rank, lengths, lowerBounds)
            : Array.InternalCreate(element, rank, lengths, lowerBounds);

    public static Array InternalCreateFromArrayType(RuntimeType type, int rank, int* lengths, int* lowerBounds) =>
        Arrays.HasLowerBounds(rank, lowerBounds)
            ? Arrays.New(type.TypeHandle.ToMethodTable(), rank, lengths, lowerBounds)
            : Array.InternalCreateFromArrayType(type, rank, lengths, lowerBounds);
}

// The library's callers would answer a null with one message, whatever its cause.
[StackTraceHidden]
[Replaces("System.Runtime.RuntimeImports")]
static unsafe class ArrayAllocationBodies
{
    public static void RhAllocateNewArray(MethodTable* type, uint length, uint flags, void* result)
    {
        RuntimeImports.RhAllocateNewArray(type, length, flags, result);
        if (*(nint*)result == 0)
            throw type->IsSzArray && length > Array.MaxLength ? Exceptions.ArrayTooLong() : Exceptions.OutOfMemory();
    }
}
