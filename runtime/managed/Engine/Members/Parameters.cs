using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Ilc;

namespace System.Reflection;

/// <summary>The sequence is zero for a result. The row is zero if the parameter has none.</summary>
sealed class RuntimeParameterInfo : ParameterInfo, IDeclared
{
    internal readonly MethodCore Method;
    readonly int row;

    internal RuntimeParameterInfo(MemberInfo member, MethodCore method, int sequence, int row)
    {
        (MemberImpl, Method, PositionImpl, this.row) = (member, method, sequence - 1, row);
        ClassImpl = method.Types[sequence].Type;
        if (row == 0)
            return;
        AttrsImpl = (ParameterAttributes)method.Row.Owner.Home.Cell(Column.ParamFlags, row);
        NameImpl = method.Row.Owner.Home.Text(Column.ParamName, row);
    }

    /// <summary>The same parameter, as an index of a property.</summary>
    internal RuntimeParameterInfo Of(PropertyInfo property) => new(property, Method, Position + 1, row);

    public (LoadedModule Home, int Token) Declaration => (Method.Row.Owner.Home, Tokens.Make(Table.Param, row));

    // ---- Default values

    public override bool HasDefaultValue => FindDefault(isRaw: false, out _);

    public override object? DefaultValue => FindDefault(isRaw: false, out object? value) ? value : NoDefault;

    public override object? RawDefaultValue => FindDefault(isRaw: true, out object? value) ? value : NoDefault;

    object NoDefault => IsOptional ? Type.Missing : DBNull.Value;

    // Attributes hold what the Constant table cannot, such as a decimal.
    bool FindDefault(bool isRaw, out object? value)
    {
        if (Resolver.Constant(this, ParameterType, isRaw, out value))
            return true;
        if (row == 0 || Declaration.Home.SearchOne(Column.AttributeParent, Declaration.Token) == 0)
            return false;
        if (GetCustomAttributes(typeof(CustomConstantAttribute), false) is [CustomConstantAttribute custom, ..])
            value = custom.Value;
        else if (GetCustomAttributes(typeof(DecimalConstantAttribute), false) is [DecimalConstantAttribute number, ..])
            value = number.Value;
        else
            return false;
        return true;
    }

    // ---- Modifiers and attributes

    SignatureReader Place => Method.Row.Signature(Method.Context).At(Position + 1);

    public override Type[] GetRequiredCustomModifiers() => Method.Row.Row == 0 ? [] : Place.Modifiers(areRequired: true);

    public override Type[] GetOptionalCustomModifiers() => Method.Row.Row == 0 ? [] : Place.Modifiers(areRequired: false);

    public override Type GetModifiedParameterType() => Method.Row.Row == 0 ? ParameterType : ModifiedTypes.Of(ParameterType, Place);

    public override int MetadataToken => Resolver.Shown(Declaration.Home, Declaration.Token);

    public override IList<CustomAttributeData> GetCustomAttributesData() => Ilc.CustomAttributes.Data(Declaration.Home, Declaration.Token);

    public override object[] GetCustomAttributes(bool inherit) => Ilc.CustomAttributes.Get(this, typeof(object), inherit);

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => Ilc.CustomAttributes.Get(this, attributeType, inherit);

    public override bool IsDefined(Type attributeType, bool inherit) => Ilc.CustomAttributes.IsDefined(this, attributeType, inherit);
}
