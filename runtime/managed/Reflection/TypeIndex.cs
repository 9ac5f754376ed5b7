using System;
using System.Numerics;
using Internal.Runtime;

namespace Ilc;

/// <summary>Finds a compiled type from its parts, and a definition's metadata, by a hash table made at first use.</summary>
static unsafe class TypeIndex
{
    static readonly int[] buckets = Build(); // one more than an index into the table of types

    internal static int HandleOf(MethodTable* definition)
    {
        for (uint bucket = Mix(0, definition); Probe(ref bucket, out TypeEntry* entry);)
        {
            if (entry->Type.Type == definition)
                return entry->Handle;
        }
        return 0;
    }

    internal static MethodTable* DefinitionWith(int handle) =>
        Tables.Address()->Types.Find(handle, out TypeEntry* first) > first ? first->Type.Type : null;

    internal static MethodTable* Instantiation(MethodTable* definition, ReadOnlySpan<RuntimeTypeHandle> arguments)
    {
        uint bucket = Mix(0, definition);
        foreach (RuntimeTypeHandle argument in arguments)
            bucket = Mix(bucket, argument.ToMethodTable());
        while (Probe(ref bucket, out TypeEntry* entry))
        {
            if (IsInstantiation(entry->Type.Type, definition, arguments))
                return entry->Type.Type;
        }
        return null;
    }

    static bool IsInstantiation(MethodTable* type, MethodTable* definition, ReadOnlySpan<RuntimeTypeHandle> arguments) =>
        type->IsGeneric && type->GenericDefinition == definition && type->GenericArity == arguments.Length &&
        AreSame(type->GenericArguments, arguments);

    /// <summary>An array, a pointer or a byref. The rank counts only for a rectangular array.</summary>
    internal static MethodTable* Around(MethodTable* element, EETypeElementType kind, int rank)
    {
        for (uint bucket = Mix((uint)kind, element); Probe(ref bucket, out TypeEntry* entry);)
        {
            MethodTable* type = entry->Type.Type;
            if (type->ElementType == kind && type->RelatedParameterType == element &&
                (kind != EETypeElementType.Array || type->ArrayRank == rank))
                return type;
        }
        return null;
    }

    internal static MethodTable* FunctionPointer(MethodTable* result, RuntimeTypeHandle[] parameters, bool isUnmanaged)
    {
        for (uint bucket = Mix((uint)EETypeElementType.FunctionPointer, result); Probe(ref bucket, out TypeEntry* entry);)
        {
            MethodTable* type = entry->Type.Type;
            if (type->IsFunctionPointer && type->FunctionPointerReturnType == result &&
                type->IsUnmanagedFunctionPointer == isUnmanaged &&
                type->NumFunctionPointerParameters == parameters.Length &&
                AreSame(type->FunctionPointerParameters, parameters))
                return type;
        }
        return null;
    }

    static bool AreSame(MethodTableList list, ReadOnlySpan<RuntimeTypeHandle> handles)
    {
        for (int i = 0; i < handles.Length; i++)
        {
            if (list[i] != handles[i].ToMethodTable())
                return false;
        }
        return true;
    }

    static uint Mix(uint hash, MethodTable* type) => (uint)((hash + (ulong)type) * 0x9E3779B97F4A7C15 >> 32);

    static uint HashOf(MethodTable* type)
    {
        if (!type->IsDefType)
            return Mix((uint)type->ElementType, type->RelatedParameterType);
        uint hash = Mix(0, NameRecord.DefinitionOf(type));
        for (int i = 0; type->IsGeneric && i < type->GenericArity; i++)
            hash = Mix(hash, type->GenericArguments[i]);
        return hash;
    }

    static bool Probe(ref uint bucket, out TypeEntry* entry)
    {
        int index = buckets[bucket++ & (buckets.Length - 1)];
        entry = Tables.Address()->Types[index - 1];
        return index != 0;
    }

    static int[] Build()
    {
        ref Table<TypeEntry> types = ref Tables.Address()->Types;
        var table = new int[BitOperations.RoundUpToPowerOf2((uint)types.Count * 2)];
        for (int i = 0; i < types.Count; i++)
        {
            uint bucket = HashOf(types[i]->Type.Type);
            while (table[bucket & (table.Length - 1)] != 0)
                bucket++;
            table[bucket & (table.Length - 1)] = i + 1;
        }
        return table;
    }
}
