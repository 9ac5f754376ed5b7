using System;
using System.Reflection;
using System.Reflection.Emit;

namespace Ilc.Emit;

sealed partial class EmittedGenericParameter(string name, int position, EmittedType owner, EmittedMethod? method) : GenericTypeParameterBuilder
{
    readonly Annotations notes = new(0);
    Type? baseConstraint;
    Type[] interfaceConstraints = [];

    internal static EmittedGenericParameter[] List(string[] names, EmittedType owner, EmittedMethod? method)
    {
        var list = new EmittedGenericParameter[names.Length];
        for (int i = 0; i < list.Length; i++)
            list[i] = new(names[i] ?? throw new ArgumentNullException(nameof(names)), i, owner, method);
        return list;
    }

    public override void SetBaseTypeConstraintCore(Type? constraint) =>
        baseConstraint = constraint is { IsInterface: true } ? throw new ArgumentException(SR.Argument_CannotSetParentToInterface) :
                         constraint ?? typeof(object);

    public override void SetInterfaceConstraintsCore(params Type[]? constraints) => interfaceConstraints = [.. constraints ?? []];

    public override void SetGenericParameterAttributesCore(GenericParameterAttributes attributes) => notes.Flags = (int)attributes;

    public override void SetCustomAttributeCore(ConstructorInfo con, ReadOnlySpan<byte> blob) => notes.Add(con, blob);

    internal void Write(ModuleWriter writer, int ownerToken)
    {
        int token = writer.Add(Table.GenericParam, position, notes.Flags, ownerToken, writer.Text(name));
        notes.Write(writer, token);
        if (baseConstraint is not null && !ReferenceEquals(baseConstraint, typeof(object)))
            writer.Add(Table.Constraint, token, writer.TypeToken(baseConstraint));
        foreach (Type constraint in interfaceConstraints)
            writer.Add(Table.Constraint, token, writer.TypeToken(constraint));
    }

    static Type Finished => throw new NotSupportedException();

    public override string Name => name;

    public override string ToString() => name;

    public override string? Namespace => null;

    public override string? FullName => null;

    public override string? AssemblyQualifiedName => null;

    public override Module Module => owner.Module;

    public override Assembly Assembly => owner.Assembly;

    public override Type DeclaringType => owner;

    public override Type ReflectedType => owner;

    public override MethodBase? DeclaringMethod => method;

    public override Type? BaseType => baseConstraint;

    public override Type UnderlyingSystemType => this;

    public override TypeAttributes GetAttributeFlagsImpl() => TypeAttributes.Public;

    public override bool IsValueTypeImpl() => false;

    public override bool IsEnum => false;

    public override bool IsTypeDefinition => false;

    public override bool IsGenericParameter => true;

    public override int GenericParameterPosition => position;

    public override GenericParameterAttributes GenericParameterAttributes => (GenericParameterAttributes)notes.Flags;

    public override Type[] GetInterfaces() => Finished.GetInterfaces();

    public override bool IsSubclassOf(Type c) => Finished.IsSubclassOf(c);

    public override bool IsAssignableFrom(Type? c) => Finished.IsAssignableFrom(c);

    public override Type[] GetGenericArguments() => throw new InvalidOperationException();

    public override Type GetGenericTypeDefinition() => throw new InvalidOperationException();

    public override Type MakeGenericType(params Type[] arguments) =>
        throw new InvalidOperationException(SR.Format(SR.Arg_NotGenericTypeDefinition, this));

    public override Type MakePointerType() => SymbolType.FormCompoundType("*", this, 0)!;

    public override Type MakeByRefType() => SymbolType.FormCompoundType("&", this, 0)!;

    public override Type MakeArrayType() => SymbolType.FormCompoundType("[]", this, 0)!;

    public override Type MakeArrayType(int rank) => SymbolType.FormCompoundType(GetRankString(rank), this, 0)!;
}
