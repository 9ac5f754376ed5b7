using System;
using System.Collections;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Runtime.TypeInfos;
using System.Runtime.InteropServices;
using System.Text;
using Internal.Runtime;

namespace Ilc;

/// <summary>A type with a TypeDef row, or an instantiation of one.</summary>
sealed unsafe class NamedType : LoadedType
{
    readonly NamedType definition;
    readonly LoadedModule home;
    readonly TypeAttributes attributes;
    LoadedType[]? arguments;
    LoadedType? parent;
    volatile bool hasLoadedParent;

    // Only a definition has these two.
    Instances? instances;
    MethodRow[]? methods;

    internal readonly int Row;

    /// <summary>Its arguments are known to meet the constraints.</summary>
    internal bool IsChecked;

    /// <summary>Reflection has run its static constructor, or found none.</summary>
    internal volatile bool IsInitialized;

    NamedType(LoadedModule home, int row) =>
        (definition, this.home, Row, attributes) = (this, home, row, (TypeAttributes)home.Cell(Column.TypeDefFlags, row));

    NamedType(NamedType definition, LoadedType[] arguments) =>
        (this.definition, home, Row, attributes, this.arguments) = (definition, definition.home, definition.Row, definition.attributes, arguments);

    internal static NamedType Describe(MethodTable* table)
    {
        if (!table->IsGeneric)
        {
            TypeFacts facts = Questions.OfType(Questions.Ask(Question.TypeOfTable, table));
            return new NamedType(LoadedModule.Of(facts.Module), facts.Row) { arguments = table->IsGenericTypeDefinition ? null : [] };
        }
        var arguments = new LoadedType[table->GenericArity];
        for (int i = 0; i < arguments.Length; i++)
            arguments[i] = Of(table->GenericArguments[i]);
        return new NamedType((NamedType)Of(table->GenericDefinition), arguments);
    }

    /// <summary>It checks no constraints, and keeps the array.</summary>
    internal NamedType Instantiate(LoadedType[] types)
    {
        if (types.Length != Arguments.Length)
            throw BlobReader.Damaged();
        if (Instances.AreSame(types, definition.Arguments))
            return definition;
        Instances made = definition.instances ?? Once.Publish(ref definition.instances, new Instances());
        return (NamedType)(made.Find(types) ?? made.Publish(types, AnyIsOpen(types)
            ? new NamedType(definition, types).WithoutTable()
            : Of(Questions.Ask(Question.Instantiation, definition.Native, 0, types))));
    }

    /// <summary>An instantiation that has been made already, or null.</summary>
    internal NamedType? Find(LoadedType[] types) => (NamedType?)definition.instances?.Find(types);

    internal override NamedType Definition => definition;

    internal override LoadedModule Home => home;

    internal override int Token => Tokens.Make(Ilc.Table.TypeDef, Row);

    internal override LoadedType[] Arguments => arguments ?? Once.Publish(ref arguments, ParameterType.AllOf(this, null));

    internal GenericContext Context => new(Arguments, []);

    /// <summary>The first row of a module holds its global members, which have no declaring type.</summary>
    internal bool IsGlobal => Row == 1;

    internal override LoadedType? Base
    {
        get
        {
            if (!hasLoadedParent)
            {
                int token = IsInterface ? 0 : home.Token(Column.TypeDefExtends, Row);
                parent = token == 0 ? null : Resolver.Load(home, token, Context);
                hasLoadedParent = true;
            }
            return parent;
        }
    }

    protected override void AddInterfaces(List<LoadedType> all)
    {
        base.AddInterfaces(all);
        // The JIT's class library lists those of these two in another order, which every array and enum inherits.
        if (Type == typeof(Array))
            AddNew(all, Resolver.Loaded([typeof(ICloneable), typeof(IList)]));
        else if (Type == typeof(Enum))
            AddNew(all, Resolver.Loaded([typeof(IComparable), typeof(ISpanFormattable)]));
        foreach (int row in home.Search(Column.InterfaceImplClass, Token))
        {
            LoadedType listed = Resolver.Load(home, home.Token(Column.InterfaceImplInterface, row), Context);
            AddNew(all, [listed]);
            AddNew(all, listed.Interfaces);
        }
    }

    /// <summary>Those that it declares, constructors included, in the order of their rows; and then any additions.</summary>
    internal MethodRow[] Methods
    {
        get
        {
            if (definition.methods is { } known)
                return known;
            Rows rows = home.Run(Column.TypeDefMethods, Row);
            var all = new MethodRow[rows.Count];
            for (int i = 0; i < all.Length; i++)
                all[i] = new MethodRow(definition, rows.First + i, i);
            foreach (MethodRow added in Additions.To(Type)?.Methods ?? [])
            {
                if (!added.IsConstructor)
                    all = [.. all, new MethodRow((NamedType)added.Owner, added.Row, all.Length)];
            }
            return Once.Publish(ref definition.methods, all);
        }
    }

    internal MethodRow MethodInRow(int row) => Methods[row - Methods[0].Row];

    /// <summary>Like the JIT, it leaves out those that cannot be loaded.</summary>
    internal List<LoadedType> NestedTypes
    {
        get
        {
            var all = new List<LoadedType>();
            foreach (Type created in home.Builder?.CreatedNestedTypes() ?? [])
                all.Add(Of((RuntimeType)created));
            foreach (int token in ModuleIndex.Of(home).NestedIn(Row) ?? [])
            {
                try
                {
                    all.Add(ModuleIndex.Of(home).TypeOf(token));
                }
                catch (TypeLoadException)
                {
                }
            }
            return all;
        }
    }

    // ---- The class library's questions

    public override bool IsTypeDefinition => definition == this;

    public override bool IsGenericTypeDefinition => definition == this && Table->IsGenericTypeDefinition;

    public override bool IsConstructedGenericType => definition != this;

    public override bool IsByRefLike => definition.Table->IsByRefLike;

    public override TypeAttributes Attributes => attributes;

    public override string Name => definition.Type.Name;

    public override string? Namespace => definition.Type.Namespace;

    public override RuntimeTypeInfo[] InternalRuntimeGenericTypeArguments => definition != this ? Arguments : [];

    public override RuntimeTypeInfo[] RuntimeGenericTypeParameters => definition == this ? Arguments : [];

    public override RuntimeTypeInfo? InternalDeclaringType
    {
        get
        {
            void* enclosing = Questions.OfType(definition.Native).Enclosing;
            return enclosing == null ? null : Of(enclosing);
        }
    }

    public override Type GetGenericTypeDefinition() => IsGenericType ? definition.Type : base.GetGenericTypeDefinition();

    public override Guid GUID => Type.GetCustomAttribute<GuidAttribute>(inherit: false) is { } given ? new Guid(given.Value) : TypeGuids.Of(definition);

    public override StructLayoutAttribute? StructLayoutAttribute
    {
        get
        {
            if (IsInterface)
                return null;
            int row = home.SearchOne(Column.ClassLayoutParent, Token);
            LayoutKind kind = Type.IsExplicitLayout ? LayoutKind.Explicit : Type.IsLayoutSequential ? LayoutKind.Sequential : LayoutKind.Auto;
            return new StructLayoutAttribute(kind)
            {
                CharSet = Type.IsUnicodeClass ? CharSet.Unicode : Type.IsAutoClass ? CharSet.Auto : Type.IsAnsiClass ? CharSet.Ansi : CharSet.None,
                Pack = row == 0 ? 0 : home.Cell(Column.ClassLayoutPack, row),
                Size = row == 0 ? 0 : home.Cell(Column.ClassLayoutSize, row)
            };
        }
    }

    public override string ToString()
    {
        if (Table != null)
            return Type.ToString();
        var text = new StringBuilder(definition.FullName);
        for (int i = 0; i < Arguments.Length; i++)
            text.Append(i == 0 ? '[' : ',').Append(Arguments[i].Type.ToString());
        return text.Append(']').ToString();
    }
}
