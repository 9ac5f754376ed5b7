// What a Type can answer from its MethodTable and its name record, without metadata.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using Internal.Runtime;

namespace Ilc;

/// <summary>Answers that are kept once computed. A RuntimeType lies outside the heap, so it holds a handle.</summary>
sealed class TypeCache
{
    internal string? Name, FullName, Display;
    internal EnumInfo? EnumInfo;
    internal object? Info; // its RuntimeTypeInfo
    internal Type[]? Interfaces;

    internal static TypeCache Of(RuntimeType type)
    {
        nint handle = type._runtimeTypeInfoHandle;
        return Unsafe.As<TypeCache>(RuntimeImports.RhHandleGet(handle != 0 ? handle : Attach(type)));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static nint Attach(RuntimeType type)
    {
        nint handle = RuntimeImports.RhHandleAlloc(new TypeCache(), GCHandleType.Normal);
        if (Interlocked.CompareExchange(ref type._runtimeTypeInfoHandle, handle, 0) != 0)
            RuntimeImports.RhHandleFree(handle);
        return type._runtimeTypeInfoHandle;
    }
}

[Replaces("System.Type")]
static unsafe class TypeBodies
{
    // The entry that the class library takes for a slot leads to the object itself.
    public static RuntimeType GetTypeFromMethodTable(MethodTable* type)
    {
        nint address = type->GetField<RelativePointer>(EETypeField.ETF_WritableData).Value;
        return Unsafe.As<nint, RuntimeType>(ref address);
    }
}

[Replaces("System.RuntimeType")]
static unsafe class RuntimeTypeBodies
{
    public static string get_Name(RuntimeType self) =>
        TypeCache.Of(self).Name ??= TypeNames.Spell(self._pUnderlyingEEType, TypeNames.Style.Simple);

    public static string ToString(RuntimeType self) =>
        TypeCache.Of(self).Display ??= TypeNames.Spell(self._pUnderlyingEEType, TypeNames.Style.Display);

    public static string? get_FullName(RuntimeType self)
    {
        if (!TypeNames.HasFullName(self._pUnderlyingEEType))
            return null;
        return TypeCache.Of(self).FullName ??= TypeNames.Spell(self._pUnderlyingEEType, TypeNames.Style.Full);
    }

    public static string? get_AssemblyQualifiedName(RuntimeType self) =>
        TypeNames.HasFullName(self._pUnderlyingEEType) ? TypeNames.AssemblyQualified(self._pUnderlyingEEType) : null;

    public static string? get_Namespace(RuntimeType self) => TypeNames.Namespace(self._pUnderlyingEEType);

    public static TypeAttributes GetAttributeFlagsImpl(RuntimeType self)
    {
        const TypeAttributes Serializable = (TypeAttributes)0x2000; // the named constant is obsolete
        MethodTable* type = self._pUnderlyingEEType;
        if (type->IsDefType)
            return new NameRecord(type).Attributes;
        return type->IsArray ? TypeAttributes.Public | TypeAttributes.Sealed | Serializable : TypeAttributes.Public;
    }

    public static Type? get_DeclaringType(RuntimeType self)
    {
        MethodTable* type = self._pUnderlyingEEType;
        MethodTable* enclosing = type->IsDefType ? new NameRecord(type).Enclosing : null;
        return enclosing == null ? null : Type.GetTypeFromMethodTable(enclosing);
    }

    public static MemberTypes get_MemberType(RuntimeType self) =>
        self.DeclaringType is null ? MemberTypes.TypeInfo : MemberTypes.NestedType;

    public static Type? get_BaseType(RuntimeType self)
    {
        MethodTable* type = self._pUnderlyingEEType;
        if (type->IsInterface)
            return null;
        if (type->IsGenericTypeDefinition && type->NonArrayBaseType == null)
            throw NoMetadata.For("Type.BaseType", self); // it mentions the definition's parameters
        MethodTable* parent = type->IsGenericTypeDefinition ? type->NonArrayBaseType : type->BaseType;
        return parent == null ? null : Type.GetTypeFromMethodTable(parent);
    }

    public static bool IsAssignableFrom(RuntimeType self, Type? other)
    {
        if (other?.UnderlyingSystemType is not RuntimeType source)
            return false;
        MethodTable* target = self._pUnderlyingEEType;
        if (source._pUnderlyingEEType == target)
            return true;
        if (!source._pUnderlyingEEType->IsGenericTypeDefinition)
            return TypeCast.AreTypesAssignable(source._pUnderlyingEEType, target);
        if (target->IsInterface && !target->IsGenericTypeDefinition)
            throw NoMetadata.For("Type.IsAssignableTo", source);
        return target == MethodTable.Of<object>() || (!target->IsGenericTypeDefinition && source.IsSubclassOf(self));
    }

    public static Type MakeArrayType(RuntimeType self) => FindArrayType(self, EETypeElementType.SzArray, 1);

    public static Type MakeArrayType(RuntimeType self, int rank) =>
        rank > 0 ? FindArrayType(self, EETypeElementType.Array, rank) : throw new IndexOutOfRangeException();

    // The name entries of the program's array types form a ring.
    static Type FindArrayType(RuntimeType element, EETypeElementType kind, int rank)
    {
        MethodTable* first = MethodTable.Of<object[]>();
        MethodTable* type = first;
        do
        {
            if (type->RelatedParameterType == element._pUnderlyingEEType && type->ElementType == kind &&
                type->ArrayRank == rank)
                return Type.GetTypeFromMethodTable(type);
            type = (MethodTable*)NameRecord.FollowNameEntry(type);
        } while (type != first);
        throw NoMetadata.For("Type.MakeArrayType", element);
    }
}

[Replaces("System.Enum")]
static unsafe class EnumBodies
{
    public static EnumInfo<TStorage> GetEnumInfo<TStorage>(RuntimeType type, bool getNames)
        where TStorage : struct, System.Numerics.INumber<TStorage> =>
        Unsafe.As<EnumInfo<TStorage>>(TypeCache.Of(type).EnumInfo ??= Read<TStorage>(type));

    public static Type InternalGetUnderlyingType(RuntimeType type) => type._pUnderlyingEEType->ElementType switch
    {
        EETypeElementType.Boolean => typeof(bool),
        EETypeElementType.Char => typeof(char),
        EETypeElementType.SByte => typeof(sbyte),
        EETypeElementType.Byte => typeof(byte),
        EETypeElementType.Int16 => typeof(short),
        EETypeElementType.UInt16 => typeof(ushort),
        EETypeElementType.Int32 => typeof(int),
        EETypeElementType.UInt32 => typeof(uint),
        EETypeElementType.Int64 => typeof(long),
        EETypeElementType.UInt64 => typeof(ulong),
        _ => throw Enum.CreateUnknownEnumTypeException()
    };

    [MethodImpl(MethodImplOptions.NoInlining)]
    static EnumInfo<TStorage> Read<TStorage>(RuntimeType type) where TStorage : struct, System.Numerics.INumber<TStorage>
    {
        ulong[] members = ReadMembers(type._pUnderlyingEEType, out string[] names, out bool isFlags);
        var values = new TStorage[members.Length];
        for (int i = 0; i < values.Length; i++)
            values[i] = Unsafe.As<ulong, TStorage>(ref members[i]);
        return new EnumInfo<TStorage>(Enum.InternalGetUnderlyingType(type), values, names, isFlags);
    }

    static ulong[] ReadMembers(MethodTable* type, out string[] names, out bool isFlags)
    {
        MethodTable* definition = NameRecord.DefinitionOf(type);
        byte* next = Texts.Skip(new NameRecord(definition).Name);
        for (int i = 0; definition->IsGenericTypeDefinition && i < definition->GenericParameterCount; i++)
            next = Texts.Skip(next);

        ulong header = NameRecord.ReadNumber(ref next);
        isFlags = (header & 1) != 0;
        names = new string[(int)(header >> 1)];
        var values = new ulong[names.Length];
        ulong value = 0;
        bool isSorted = true;
        for (int i = 0; i < values.Length; i++)
        {
            values[i] = value ^ NameRecord.ReadNumber(ref next);
            isSorted &= value <= values[i];
            value = values[i];
            names[i] = Texts.FromUtf8(next);
            next = Texts.Skip(next);
        }
        // The JIT's runtime calls Array.Sort, which is not stable and so decides which name a shared value prints. This
        // is the same sort, without the code for comparers.
        if (!isSorted)
            GenericArraySortHelper<ulong, string>.IntroSort(values, names, 2 * (int.Log2(values.Length) + 1));
        return values;
    }
}
