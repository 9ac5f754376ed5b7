// The types that have no TypeDef row.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Runtime.TypeInfos;
using System.Runtime.InteropServices;
using System.Text;
using Internal.Runtime;

namespace Ilc;

/// <summary>An array, a pointer or a byref.</summary>
sealed unsafe class ElementType(LoadedType element, EETypeElementType kind, int rank) : LoadedType
{
    MethodRow[]? accessors;

    internal override LoadedType Element => element;

    internal override LoadedType? Base => IsArray ? Of(MethodTable.Of<Array>()) : null;

    internal override LoadedModule Home => element.Home;

    string Suffix => IsPointer ? "*" : IsByRef ? "&" : IsSZArray ? "[]" : rank == 1 ? "[*]" : "[" + new string(',', rank - 1) + "]";

    internal void CheckElement()
    {
        string? fault = element.IsByRef ? "ByRef" : !IsArray ? null :
                        element.IsByRefLike ? "ByRef-like" : element.Type == typeof(void) ? "System.Void" : null;
        if (fault is null)
            return;
        string subject = "'" + (element.IsByRef ? element.Type.ToString() : ToString()) + "' from assembly '" + Assembly.FullName + "'";
        throw new TypeLoadException(
            IsArray ? "Could not create array type " + subject + " because the element type is " + fault + "." :
            IsByRef ? "Could not create a ByRef of a ByRef. Type: '" + element.Type + "'. Assembly: '" + Assembly.FullName + "'." :
            "Could not create a pointer to a ByRef. Type: '" + element.Type + "'. Assembly: '" + Assembly.FullName + "'.");
    }

    protected override void AddInterfaces(List<LoadedType> all)
    {
        base.AddInterfaces(all);
        if (!IsSZArray || element.IsPointer || element.IsFunctionPointer)
            return;
        foreach (Type generic in (ReadOnlySpan<Type>)[typeof(IList<>), typeof(ICollection<>), typeof(IEnumerable<>),
                                                      typeof(IReadOnlyList<>), typeof(IReadOnlyCollection<>)])
            all.Add(Of((RuntimeType)generic).Definition!.Instantiate([element]));
    }

    /// <summary>The methods that the runtime gives each array type (ECMA-335 II.14.2).</summary>
    internal MethodRow[] Accessors => accessors ?? Once.Publish(ref accessors, IsArray ? ListAccessors() : []);

    MethodRow[] ListAccessors()
    {
        var all = new List<MethodRow>();
        LoadedType none = Of((RuntimeType)typeof(void));
        Add("Get", element, rank);
        Add("Set", none, rank, element);
        Add("Address", element.ByRefTo, rank);
        Add(ConstructorInfo.ConstructorName, none, rank);
        if (!IsSZArray)
            Add(ConstructorInfo.ConstructorName, none, 2 * rank); // with lower bounds
        int levels = 1;
        for (LoadedType inner = element; IsSZArray && inner.IsSZArray; inner = inner.Element!)
            Add(ConstructorInfo.ConstructorName, none, ++levels);
        return all.ToArray();

        void Add(string name, LoadedType result, int indexes, LoadedType? value = null)
        {
            var types = new LoadedType[1 + indexes + (value is null ? 0 : 1)];
            for (int i = 0; i < types.Length; i++)
                types[i] = i == 0 ? result : i <= indexes ? Of(MethodTable.Of<int>()) : value!;
            all.Add(new MethodRow(this, name, types, all.Count));
        }
    }

    public override bool HasElementType => true;

    public override bool IsArray => IsSZArray || IsVariableBoundArray;

    public override bool IsSZArray => kind == EETypeElementType.SzArray;

    public override bool IsVariableBoundArray => kind == EETypeElementType.Array;

    public override bool IsPointer => kind == EETypeElementType.Pointer;

    public override bool IsByRef => kind == EETypeElementType.ByRef;

    public override int GetArrayRank() => IsArray ? rank : base.GetArrayRank();

    public override TypeAttributes Attributes => IsArray ? typeof(object[]).Attributes : base.Attributes;

    public override string Name => element.Type.Name + Suffix;

    public override string? FullName => element.FullName is { } name ? name + Suffix : null;

    public override string? Namespace => element.Type.Namespace;

    public override string ToString() => element.Type.ToString() + Suffix;
}

/// <summary>Its parts are the result, and then the parameters.</summary>
sealed unsafe class FunctionPointerType(LoadedType[] parts, bool isUnmanaged) : LoadedType
{
    static Instances? managed, unmanaged;

    internal static FunctionPointerType Describe(MethodTable* table)
    {
        var parts = new LoadedType[1 + table->NumFunctionPointerParameters];
        for (int i = 0; i < parts.Length; i++)
            parts[i] = Of(i == 0 ? table->FunctionPointerReturnType : table->FunctionPointerParameters[i - 1]);
        return new FunctionPointerType(parts, table->IsUnmanagedFunctionPointer);
    }

    internal static LoadedType With(LoadedType[] parts, bool isUnmanaged)
    {
        ref Instances? place = ref isUnmanaged ? ref unmanaged : ref managed;
        Instances made = place ?? Once.Publish(ref place, new Instances());
        return (LoadedType)(made.Find(parts) ?? made.Publish(parts, AnyIsOpen(parts)
            ? new FunctionPointerType(parts, isUnmanaged).WithoutTable()
            : Of(Questions.Ask(Question.FunctionPointer, parts[0].Native, isUnmanaged ? 1 : 0, parts.AsSpan(1)))));
    }

    internal override LoadedModule Home => Of(MethodTable.Of<object>()).Home;

    public override bool IsFunctionPointer => true;

    public override bool IsUnmanagedFunctionPointer => isUnmanaged;

    public override Type GetFunctionPointerReturnType() => parts[0].Type;

    public override Type[] GetFunctionPointerParameterTypes() => ToTypes(parts.AsSpan(1));

    public override StructLayoutAttribute StructLayoutAttribute => new(LayoutKind.Auto) { CharSet = CharSet.Ansi };

    public override string Name => "";

    public override string? Namespace => null;

    public override string ToString()
    {
        StringBuilder text = new StringBuilder(parts[0].Type.ToString()).Append('(');
        for (int i = 1; i < parts.Length; i++)
            text.Append(i == 1 ? "" : ", ").Append(parts[i].Type.ToString());
        return text.Append(')').ToString();
    }
}

/// <summary>A generic parameter of a definition, or of one of its methods.</summary>
sealed class ParameterType(NamedType owner, MethodRow? method, int row, int position) : LoadedType
{
    LoadedType[]? constraints;

    internal static LoadedType[] AllOf(NamedType owner, MethodRow? method)
    {
        Rows rows = owner.Home.Search(Column.GenericParamOwner, method?.Token ?? owner.Token);
        var all = new LoadedType[rows.Count];
        for (int i = 0; i < all.Length; i++)
            all[i] = new ParameterType(owner, method, rows.First + i, i).WithoutTable();
        return all;
    }

    internal override LoadedModule Home => owner.Home;

    internal override int Token => Tokens.Make(Ilc.Table.GenericParam, row);

    internal LoadedType[] Constraints => constraints ??= ConstraintsIn(new(owner.Arguments, method?.GenericParameters ?? []));

    internal LoadedType[] ConstraintsIn(GenericContext context)
    {
        Rows rows = Home.Search(Column.ConstraintOwner, Token);
        var all = new LoadedType[rows.Count];
        for (int i = 0; i < all.Length; i++)
            all[i] = Resolver.Load(Home, Home.Token(Column.ConstraintType, rows.First + i), context);
        return all;
    }

    internal bool Has(GenericParameterAttributes flags) => (GenericParameterAttributes & flags) != 0;

    /// <summary>The last constraint that is a class, or a parameter that is known to be a class or a struct.</summary>
    internal override LoadedType Base
    {
        get
        {
            const GenericParameterAttributes Struct = GenericParameterAttributes.NotNullableValueTypeConstraint;
            for (int i = Constraints.Length - 1; i >= 0; i--)
            {
                LoadedType constraint = Constraints[i];
                if (constraint is ParameterType other ? other.Has(Struct | GenericParameterAttributes.ReferenceTypeConstraint)
                                                      : !constraint.IsInterface && constraint.Type != typeof(object))
                    return constraint;
            }
            return Of((RuntimeType)(Has(Struct) ? typeof(ValueType) : typeof(object)));
        }
    }

    protected override void AddInterfaces(List<LoadedType> all)
    {
        foreach (LoadedType constraint in Constraints)
        {
            if (constraint.IsInterface)
                AddNew(all, [constraint]);
            AddNew(all, constraint.Interfaces);
        }
    }

    public override bool IsGenericParameter => true;

    public override bool IsGenericTypeParameter => method is null;

    public override bool IsGenericMethodParameter => method is not null;

    public override int GenericParameterPosition => position;

    public override GenericParameterAttributes GenericParameterAttributes =>
        (GenericParameterAttributes)Home.Cell(Column.GenericParamFlags, row);

    public override Type[] GetGenericParameterConstraints() => ToTypes(Constraints);

    public override RuntimeTypeInfo InternalDeclaringType => owner;

    public override MethodBase? DeclaringMethod => method is null ? null : owner.Members.Method(owner, method);

    public override string Name => field ??= Home.Text(Column.GenericParamName, row);

    public override string? Namespace => owner.Namespace;

    public override string ToString() => Name;
}
