using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using Internal.Runtime;

namespace Ilc;

/// <summary>What the compiler records about a type definition. ilc/emit/image/name_records.c gives the format.</summary>
readonly unsafe struct NameRecord
{
    internal readonly TypeAttributes Attributes;
    internal readonly MethodTable* Enclosing;

    /// <summary>Terminated UTF-8. The names of the generic parameters follow it, and then an enum's members.</summary>
    internal readonly byte* Name;

    readonly byte* scope;

    /// <summary>For a definition or an instantiation.</summary>
    internal NameRecord(MethodTable* type)
    {
        byte* start = FollowNameEntry(DefinitionOf(type));
        byte* next = start;
        Attributes = (TypeAttributes)ReadNumber(ref next);
        scope = start - ReadNumber(ref next);
        if ((Attributes & TypeAttributes.VisibilityMask) >= TypeAttributes.NestedPublic)
        {
            int distance = Unsafe.ReadUnaligned<int>(next);
            Enclosing = distance == 0 ? null : (MethodTable*)(next + distance);
            next += sizeof(int);
        }
        Name = next;
    }

    internal byte* Namespace => scope;

    internal byte* Assembly
    {
        get
        {
            byte* next = Texts.Skip(scope);
            return scope - ReadNumber(ref next);
        }
    }

    internal static MethodTable* DefinitionOf(MethodTable* type) => type->IsGeneric ? type->GenericDefinition : type;

    /// <summary>The name entry stands in the place of the class library's type manager.</summary>
    internal static byte* FollowNameEntry(MethodTable* type) =>
        (byte*)type->GetField<RelativePointer>(EETypeField.ETF_TypeManagerIndirection).Value;

    internal static ulong ReadNumber(ref byte* next)
    {
        const int More = 0x80, Bits = 7;
        ulong number = 0;
        for (int shift = 0; ; shift += Bits)
        {
            byte part = *next++;
            number |= (ulong)(part & (More - 1)) << shift;
            if (part < More)
                return number;
        }
    }
}
