using System;
using System.Reflection;
using System.Reflection.Emit;

namespace Ilc.Emit;

sealed partial class EmittedEnum : EnumBuilder
{
    internal readonly EmittedType Builder;

    internal EmittedEnum(EmittedModule home, string name, TypeAttributes visibility, Type underlying)
    {
        if ((visibility & ~TypeAttributes.VisibilityMask) != 0)
            throw new ArgumentException(SR.Argument_ShouldOnlySetVisibilityFlags, nameof(name));
        Builder = new EmittedType(home, null, name, visibility | TypeAttributes.Sealed, typeof(Enum), null, PackingSize.Unspecified, 0);
        UnderlyingFieldCore = Builder.DefineField("value__", underlying, FieldAttributes.Public | FieldAttributes.SpecialName);
    }

    Type Finished => Builder.Finished;

    public override FieldBuilder UnderlyingFieldCore { get; }

    public override FieldBuilder DefineLiteralCore(string name, object? value)
    {
        FieldBuilder field = Builder.DefineField(name, this, FieldAttributes.Public | FieldAttributes.Static | FieldAttributes.Literal);
        field.SetConstant(value);
        return field;
    }

    public override void SetCustomAttributeCore(ConstructorInfo con, ReadOnlySpan<byte> blob) => Builder.SetCustomAttributeCore(con, blob);

    public override TypeInfo CreateTypeInfoCore() => Builder.CreateTypeInfo();

    public override int MetadataToken => Builder.MetadataToken;

    public override string Name => Builder.Name;

    public override string Namespace => Builder.Namespace;

    public override string? FullName => Builder.FullName;

    public override string? AssemblyQualifiedName => Builder.AssemblyQualifiedName;

    public override Module Module => Builder.Module;

    public override Assembly Assembly => Builder.Assembly;

    public override Type BaseType => typeof(Enum);

    public override TypeAttributes GetAttributeFlagsImpl() => Builder.Attributes;

    public override Type UnderlyingSystemType => UnderlyingFieldCore.FieldType;

    public override Type GetEnumUnderlyingType() => UnderlyingFieldCore.FieldType;

    public override Type[] GetInterfaces() => Builder.GetInterfaces();

    public override bool IsTypeDefinition => true;
}
