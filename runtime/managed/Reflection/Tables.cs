// The tables that ilc/emit/image/reflection_tables.c writes.
using System;
using System.Runtime.CompilerServices;
using Internal.Metadata.NativeFormat;
using Internal.Runtime;

namespace Ilc;

#pragma warning disable CS0649 // the compiler fills these fields

/// <summary>An address, as its distance from this field. It is valid only in place.</summary>
readonly unsafe struct Distance
{
    readonly int bytes;

    internal byte* Target => bytes == 0 ? null : (byte*)Unsafe.AsPointer(in bytes) + bytes;

    internal MethodTable* Type => (MethodTable*)Target;
}

unsafe struct TypeEntry
{
    internal int Handle; // zero for anything but a definition
    internal Distance Type;
}

unsafe struct MethodEntry
{
    internal int Handle;
    internal Distance Owner;
    internal Distance Code;    // takes an object for `this`
    internal Distance Unboxed; // of a struct's method
    internal Distance Thunk;
    internal int Slot; // negative unless the method is dispatched
    internal int ArgumentCount;
    internal Distance Arguments;

    internal readonly nint CodeFor(object? receiver) =>
        Slot < 0 ? (nint)Code.Target : receiver!.GetMethodTable()->GetVTableStartAddress()[Slot];
}

struct FieldEntry
{
    internal int Handle;
    internal Distance Owner;
    internal Distance Locator; // of a static: runs the static constructor, and gives the address
    internal int Offset;       // from the first field
}

struct ResourceEntry
{
    internal int Scope;
    internal Distance Name, Bytes;
    internal int Size; // negative if the contents were not kept
}

struct ReferenceEntry
{
    internal int Scope;
    internal Distance Name, Key; // a public key, or its token
    internal int KeySize;
    internal ushort Major, Minor, Build, Revision;
}

/// <summary>Entries that are sorted by their first field.</summary>
readonly unsafe struct Table<T> where T : unmanaged
{
    readonly Distance start;
    internal readonly int Count;

    internal T* this[int index] => (T*)start.Target + index;

    /// <summary>The entries from <paramref name="first"/> up to the result have that key.</summary>
    internal T* Find(int key, out T* first)
    {
        first = FirstFrom(key);
        return FirstFrom(key + 1);
    }

    T* FirstFrom(int key)
    {
        int low = 0, high = Count;
        while (low < high)
        {
            int middle = (low + high) >> 1;
            if (*(int*)this[middle] < key)
                low = middle + 1;
            else
                high = middle;
        }
        return this[low];
    }
}

unsafe struct Tables
{
    internal Table<byte> Metadata;
    internal Table<TypeEntry> Types;
    internal Table<MethodEntry> Methods;
    internal Table<FieldEntry> Fields;
    internal Table<ResourceEntry> Resources;
    internal Table<ReferenceEntry> References;
    internal int PrefixSize; // the bytes before the MethodTable of object[]

    internal static readonly MetadataReader Reader = new((nint)Address()->Metadata[0], Address()->Metadata.Count);

    /// <summary>The compiler supplies this.</summary>
    internal static Tables* Address() => throw new NotSupportedException();

    /// <summary>Whether a type lists its members. The byte before its record tells.</summary>
    internal static bool IsDescribed(TypeDefinitionHandle type) => *Address()->Metadata[type.Offset - 1] != 0;

    internal static MethodEntry* FindMethod(MethodTable* owner, int handle, ReadOnlySpan<RuntimeTypeHandle> arguments)
    {
        for (MethodEntry* end = Address()->Methods.Find(handle, out MethodEntry* entry); entry < end; entry++)
        {
            bool isSame = entry->Owner.Type == owner && entry->ArgumentCount == arguments.Length;
            for (int i = 0; isSame && i < arguments.Length; i++)
                isSame = ((Distance*)entry->Arguments.Target)[i].Type == arguments[i].ToMethodTable();
            if (isSame)
                return entry;
        }
        return null;
    }

    internal static FieldEntry* FindField(MethodTable* owner, int handle)
    {
        for (FieldEntry* end = Address()->Fields.Find(handle, out FieldEntry* entry); entry < end; entry++)
        {
            if (entry->Owner.Type == owner)
                return entry;
        }
        return null;
    }
}
