// Array types that are made while the program runs.
//
// Such a type copies its *model*: the compiled array of the nearest base of its element, or object[]. So it has the
// model's slots, and only code that could be handed the model may call it. Every cast comes through IsInstance, which
// refuses by name what the model could not stand for.
using System;
using System.Runtime;
using System.Runtime.CompilerServices;
using Internal.Runtime;

namespace Ilc;

static unsafe class ArrayTypes
{
    const uint ElementSizeMask = 0xFFFF, HasReferences = 1 << 24;
    const int KindShift = 26, VectorSize = 24, BoundsSize = 8, MaxRank = 32;

    internal static MethodTable* Find(MethodTable* element, EETypeElementType kind, int rank)
    {
        MethodTable* type = TypeIndex.Around(element, kind, rank);
        if (type != null || !CanBeElement(element) || rank > MaxRank)
            return type;
        lock (MadeTypes.Gate)
        {
            for (type = MadeTypes.Last; type != null; type = MadeTypes.Previous(type))
            {
                if (type->ElementType == kind && type->RelatedParameterType == element && type->ArrayRank == rank)
                    return type;
            }
            return Make(element, kind, rank);
        }
    }

    // Only a struct that can be boxed has a map of its references.
    static bool CanBeElement(MethodTable* element) =>
        !element->IsGenericTypeDefinition && !element->IsByRef &&
        (!element->IsValueType || (element->NumVtableSlots > 0 && element->ValueTypeSize <= ElementSizeMask));

    static MethodTable* ModelFor(MethodTable* element)
    {
        for (MethodTable* type = element->IsValueType ? null : element->BaseType; type != null; type = type->BaseType)
        {
            MethodTable* array = TypeIndex.Around(type, EETypeElementType.SzArray, 1);
            if (array != null && array->NumVtableSlots > 0)
                return array;
        }
        return MethodTable.Of<object[]>();
    }

    static MethodTable* Make(MethodTable* element, EETypeElementType kind, int rank)
    {
        bool holdsObjects = !element->IsValueType && !element->IsPointer && !element->IsFunctionPointer;
        bool isLikeModel = holdsObjects && kind == EETypeElementType.SzArray;
        MethodTable* model = isLikeModel ? ModelFor(element) : MethodTable.Of<object[]>();
        MethodTable* type = MadeTypes.Copy(model);
        uint flags = type->Flags & ~(ElementSizeMask | HasReferences | 0x1Fu << KindShift);
        flags |= (uint)kind << KindShift | (element->IsValueType ? element->ValueTypeSize : (uint)sizeof(nint));
        type->_uFlags = flags | (holdsObjects || (element->IsValueType && element->ContainsGCPointers) ? HasReferences : 0);
        type->_uBaseSize = (uint)(VectorSize + (kind == EETypeElementType.Array ? rank * BoundsSize : 0));
        type->_relatedType._pRelatedParameterType = element;
        if (!holdsObjects)
            ((long*)type)[-1] = ReferencesOf(element, type);
        type->_usNumInterfaces = 0;
        for (int i = 0; i < model->NumInterfaces; i++)
        {
            if (isLikeModel || !model->InterfaceMap[i]->IsGeneric)
                type->InterfaceMap[type->_usNumInterfaces++] = model->InterfaceMap[i];
        }
        new Span<nint>(type->InterfaceMap + type->NumInterfaces, model->NumInterfaces - type->NumInterfaces).Clear();
        return MadeTypes.Publish(type, model);
    }

    // IlcTypePrefix.references: the bitmap itself if it is odd, and otherwise the distance to it.
    static long ReferencesOf(MethodTable* element, MethodTable* type)
    {
        long references = element->IsValueType ? ((long*)element)[-1] : 1;
        return (references & 1) != 0 ? references : references + ((byte*)element - (byte*)type);
    }

    internal static bool IsInstance(MethodTable* target, object array)
    {
        MethodTable* type = array.GetMethodTable();
        if (!type->IsArray || (!target->IsArray && !target->IsGeneric))
            return TypeCast.AreTypesAssignable(type, target);
        // The generic interfaces of an array convert as the array does.
        MethodTable* element = type->RelatedParameterType;
        MethodTable* wanted = target->IsArray ? target->RelatedParameterType : target->GenericArguments[0];
        bool passes = target->IsArray
            ? TypeCast.AreTypesAssignable(type, target)
            : type->IsSzArray && (element == wanted || (!element->IsValueType && TypeCast.AreTypesAssignable(element, wanted)));
        if (passes && type->IsSzArray && !TypeCast.AreTypesAssignable(MadeTypes.ModelOf(type), target))
            throw Missing.Type(array.GetType());
        return passes;
    }
}

[WithMetadata, Replaces("Ilc.Casts", "Ilc.Support")]
static unsafe class ArrayCastBodies
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static bool IsInstance(MethodTable* type, object value) => ArrayTypes.IsInstance(type, value);
}
