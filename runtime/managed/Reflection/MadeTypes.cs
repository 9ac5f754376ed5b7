using System;
using System.Runtime.InteropServices;
using Internal.Runtime;

namespace Ilc;

/// <summary>The MethodTables of arrays that are made while the program runs. Each copies a compiled one, its model, and is never freed.</summary>
static unsafe class MadeTypes
{
    const uint IsDynamic = 1 << 19;

    /// <summary>Follows the interfaces. The class library fixes its first part.</summary>
    enum Tail { NameEntry, ObjectDistance, Model, DynamicFlags, Previous, ObjectHeader, Object }

    /// <summary>Held while a type is looked for or made.</summary>
    internal static readonly object Gate = new();

    internal static MethodTable* Last { get; private set; }

    internal static MethodTable* Previous(MethodTable* type) => (MethodTable*)*Word(type, Tail.Previous);

    internal static MethodTable* ModelOf(MethodTable* type) => (MethodTable*)*Word(type, Tail.Model);

    /// <summary>The copy has the model's prefix, slots and interfaces. It may be changed until it is published.</summary>
    internal static MethodTable* Copy(MethodTable* model)
    {
        int prefix = Tables.Address()->PrefixSize;
        long shared = prefix + ((byte*)(model->InterfaceMap + model->NumInterfaces) - (byte*)model);
        long tail = (int)Tail.Object * sizeof(nint) + MethodTable.Of<RuntimeType>()->BaseSize;
        var start = (byte*)NativeMemory.AllocZeroed((nuint)(shared + tail));
        NativeMemory.Copy((byte*)model - prefix, start, (nuint)shared);
        var type = (MethodTable*)(start + prefix);
        type->_uFlags |= IsDynamic;
        return type;
    }

    internal static MethodTable* Publish(MethodTable* type, MethodTable* model)
    {
        *Word(type, Tail.ObjectDistance) = (nint)((byte*)Word(type, Tail.Object) - (byte*)Word(type, Tail.ObjectDistance));
        *Word(type, Tail.Model) = (nint)model;
        *Word(type, Tail.Previous) = (nint)Last;
        *Word(type, Tail.Object) = (nint)MethodTable.Of<RuntimeType>();
        Type.GetTypeFromMethodTable(type).DangerousSetUnderlyingEEType(type);
        return Last = type;
    }

    static nint* Word(MethodTable* type, Tail word) => (nint*)(type->InterfaceMap + type->NumInterfaces) + (int)word;
}
