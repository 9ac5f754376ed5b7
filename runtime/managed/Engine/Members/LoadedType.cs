using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Runtime.TypeInfos;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using Internal.Runtime;

namespace Ilc;

/// <summary>
/// What lies behind a RuntimeType in a program with an engine. There is one for each type, so they are compared by address.
/// <para>
/// A closed type or a definition belongs to the engine, and has its MethodTable. Any other type is made here and has none,
/// because the engine has one !0 for all definitions, where reflection has one for each.
/// </para>
/// </summary>
abstract unsafe class LoadedType : RuntimeTypeInfo
{
    const int MaxRank = 32;

    static int count;

    readonly int number = Interlocked.Increment(ref count);
    void* native;
    MethodTable* handle;
    LoadedType[]? interfaces;
    LoadedType? array, pointer, byRef;
    LoadedType?[]? rectangularArrays;
    MemberLists? members;

    /// <summary>Null unless the engine has the type.</summary>
    internal MethodTable* Table { get; private set; }

    internal RuntimeType Type => _type;

    internal void* Native => native != null ? native : native = Questions.Ask(Question.TypeOfTable, Table != null
        ? Table : throw new InvalidOperationException(SR.Arg_UnboundGenParam));

    internal MemberLists Members => members ?? Once.Publish(ref members, new MemberLists(this));

    // ---- Finding the object

    internal static LoadedType Of(RuntimeType type) => Unsafe.As<LoadedType>(TypeCache.Of(type).Info ?? Describe(type));

    internal static LoadedType Of(MethodTable* table) => Of(System.Type.GetTypeFromMethodTable(table));

    /// <summary>For a type of the engine that is closed, or a definition.</summary>
    internal static LoadedType Of(void* native)
    {
        var address = (nint)Questions.Ask(Question.TypeObject, native);
        return Of(Unsafe.As<nint, RuntimeType>(ref address));
    }

    static object Describe(RuntimeType type)
    {
        MethodTable* table = type._pUnderlyingEEType;
        LoadedType made =
            table->IsParameterizedType ? new ElementType(Of(table->RelatedParameterType), table->ElementType,
                                                         table->IsArray ? table->ArrayRank : 0) :
            table->IsFunctionPointer ? FunctionPointerType.Describe(table) : NamedType.Describe(table);
        made.Table = made.handle = table;
        made._type = type;
        return Once.Publish<object>(ref TypeCache.Of(type).Info, made);
    }

    /// <summary>
    /// Gives a type that the engine lacks its RuntimeType. That lies behind an empty MethodTable, which serves only as its
    /// handle, and to which it does not point back.
    /// </summary>
    internal LoadedType WithoutTable()
    {
        int tableSize = sizeof(MethodTable) + 2 * sizeof(RelativePointer);
        handle = (MethodTable*)NativeMemory.AllocZeroed((nuint)tableSize + MethodTable.Of<RuntimeType>()->BaseSize);
        EETypeElementType kind = Definition is { } definition ? definition.Table->ElementType : EETypeElementType.Class;
        handle->_uFlags = (uint)EETypeKind.GenericTypeDefEEType | (uint)kind << (int)EETypeFlags.ElementTypeShift;

        nint address = (nint)handle + tableSize + sizeof(ObjHeader);
        int* distance = (int*)((byte*)handle + handle->GetFieldOffset(EETypeField.ETF_WritableData));
        *distance = (int)(address - (nint)distance);
        *(MethodTable**)address = MethodTable.Of<RuntimeType>();
        _type = Unsafe.As<nint, RuntimeType>(ref address);
        TypeCache.Of(_type).Info = this;
        return this;
    }

    // ---- What each kind answers

    /// <summary>Null for an array, a pointer, a parameter and the like.</summary>
    internal virtual NamedType? Definition => null;

    /// <summary>Those of a definition are its parameters.</summary>
    internal virtual LoadedType[] Arguments => [];

    internal virtual LoadedType? Element => null;

    internal virtual LoadedType? Base => null;

    /// <summary>The module that declares it, or its innermost element.</summary>
    internal abstract LoadedModule Home { get; }

    /// <summary>Of its row in that module. A type without one has the null TypeDef.</summary>
    internal virtual int Token => Tokens.Make(Ilc.Table.TypeDef, 0);

    /// <summary>Each once, in the JIT's order.</summary>
    internal LoadedType[] Interfaces
    {
        get
        {
            if (interfaces is null)
            {
                var all = new List<LoadedType>();
                AddInterfaces(all);
                interfaces = all.ToArray();
            }
            return interfaces;
        }
    }

    protected virtual void AddInterfaces(List<LoadedType> all) => AddNew(all, Base?.Interfaces);

    protected static void AddNew(List<LoadedType> all, ReadOnlySpan<LoadedType> more)
    {
        foreach (LoadedType type in more)
        {
            if (!all.Contains(type))
                all.Add(type);
        }
    }

    internal bool DerivesFrom(Type ancestor)
    {
        LoadedType? level = Base;
        while (level is not null && (object)level.Type != ancestor)
            level = level.Base;
        return level is not null;
    }

    /// <summary>Itself or a base, with this definition.</summary>
    internal LoadedType? Ancestor(NamedType? definition)
    {
        LoadedType? level = this;
        while (level is not null && level.Definition != definition)
            level = level.Base;
        return level;
    }

    // ---- Types made from this one

    internal LoadedType ArrayOf => array ?? Once.Publish(ref array, Around(EETypeElementType.SzArray, 1));

    internal LoadedType PointerTo => pointer ?? Once.Publish(ref pointer, Around(EETypeElementType.Pointer, 0));

    internal LoadedType ByRefTo => byRef ?? Once.Publish(ref byRef, Around(EETypeElementType.ByRef, 0));

    internal LoadedType RectangularArrayOf(int rank)
    {
        if (rank is < 1 or > MaxRank)
        {
            throw new TypeLoadException("'" + Type + "[" + new string(',', Math.Max(rank - 1, 0)) + "]' from assembly '" +
                                        Assembly.FullName + "' has too many dimensions.");
        }
        LoadedType?[] ranks = rectangularArrays ?? Once.Publish(ref rectangularArrays, new LoadedType?[MaxRank + 1]);
        return ranks[rank] ?? Once.Publish(ref ranks[rank], Around(EETypeElementType.Array, rank));
    }

    LoadedType Around(EETypeElementType kind, int rank)
    {
        var made = new ElementType(this, kind, rank);
        made.CheckElement();
        if (ContainsGenericParameters)
            return made.WithoutTable();
        Question question = made.IsArray ? Question.Array : made.IsPointer ? Question.Pointer : Question.ByRef;
        return Of(Questions.Ask(question, Native, made.IsSZArray ? 0 : rank));
    }

    internal static bool AnyIsOpen(ReadOnlySpan<LoadedType> types)
    {
        foreach (LoadedType type in types)
        {
            if (type.ContainsGenericParameters)
                return true;
        }
        return false;
    }

    internal static Type[] ToTypes(ReadOnlySpan<LoadedType> types)
    {
        Type[] shown = types.IsEmpty ? [] : new Type[types.Length];
        for (int i = 0; i < shown.Length; i++)
            shown[i] = types[i].Type;
        return shown;
    }

    // ---- The class library's questions. It asks for the names of only those types that have no MethodTable.

    public override bool ContainsGenericParameters => Table == null || Table->IsGenericTypeDefinition;

    public override string? FullName => Table != null ? Type.FullName : null;

    public override Assembly Assembly => Home.Assembly;

    public override string InternalFullNameOfAssembly => Assembly.FullName!;

    public override int MetadataToken => Resolver.Shown(Home, Token);

    public override IEnumerable<CustomAttributeData> CustomAttributes => Ilc.CustomAttributes.Data(Home, Token);

    public override TypeAttributes Attributes => TypeAttributes.Public;

    public override StructLayoutAttribute? StructLayoutAttribute => null;

    public override RuntimeTypeInfo? InternalDeclaringType => null;

    public override RuntimeTypeInfo? InternalRuntimeElementType => Element;

    public override RuntimeTypeHandle InternalTypeHandleIfAvailable => new(handle);

    public override bool HasSameMetadataDefinitionAs(MemberInfo other) => Resolver.HaveOneDefinition(Type, other);

    public override int GetHashCode() => number;
}
