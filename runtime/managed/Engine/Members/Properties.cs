// Properties and events: the members that stand for methods.
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using Ilc;

namespace System.Reflection;

/// <summary>ECMA-335 II.23.1.12.</summary>
[Flags]
enum Semantics { Setter = 1, Getter = 2, Other = 4, Adder = 8, Remover = 0x10, Raiser = 0x20 }

/// <summary>The methods of a property or an event. From a derived type, the private ones cannot be seen.</summary>
readonly struct Accessors
{
    readonly (Semantics Role, MethodRow? Row)[] all;
    readonly NamedType owner;
    readonly LoadedType reflected;

    internal readonly bool ArePrivate = true, AnyIsPublic, AnyIsStatic;

    internal Accessors(NamedType owner, int token, LoadedType reflected)
    {
        (this.owner, this.reflected) = (owner, reflected);
        LoadedModule home = owner.Home;
        Rows rows = home.Search(Column.SemanticsAssociation, token), methods = home.Run(Column.TypeDefMethods, owner.Row);
        all = new (Semantics, MethodRow?)[rows.Count];
        for (int i = 0; i < all.Length; i++)
        {
            int index = home.Cell(Column.SemanticsMethod, rows.First + i) - methods.First;
            MethodRow? method = (uint)index < (uint)methods.Count ? owner.Methods[index] : null;
            if (method is null || (method.IsPrivate && owner != reflected))
                continue;
            all[i] = ((Semantics)home.Cell(Column.SemanticsFlags, rows.First + i), method);
            ArePrivate &= method.IsPrivate;
            AnyIsPublic |= method.IsPublic;
            AnyIsStatic |= method.IsStatic;
        }
    }

    /// <summary>The getter if it is public, or else the setter if that is.</summary>
    internal MethodRow? FirstPublic =>
        Row(Semantics.Getter) is { IsPublic: true } getter ? getter : Row(Semantics.Setter) is { IsPublic: true } setter ? setter : null;

    internal MethodRow? Row(Semantics wanted)
    {
        foreach ((Semantics role, MethodRow? row) in all)
        {
            if (role == wanted)
                return row;
        }
        return null;
    }

    internal MethodInfo? Method(Semantics role) => Row(role) is { } row ? reflected.Members.Override(owner, row) : null;

    internal static MethodInfo? Visible(MethodInfo? method, bool nonPublic) => nonPublic || method is { IsPublic: true } ? method : null;

    internal MethodInfo[] Methods(ReadOnlySpan<Semantics> roles, bool nonPublic)
    {
        var found = new List<MethodInfo>();
        foreach (Semantics wanted in roles)
        {
            foreach ((Semantics role, MethodRow? row) in all)
            {
                if (role == wanted && (nonPublic || row!.IsPublic))
                    found.Add(reflected.Members.Override(owner, row!));
            }
        }
        return found.ToArray();
    }
}

sealed class RuntimePropertyInfo(NamedType owner, int row, LoadedType reflected) : PropertyInfo, IDeclared
{
    internal readonly Accessors Accessors = new(owner, Tokens.Make(Table.Property, row), reflected);
    ParameterInfo[]? indexes;

    public (LoadedModule Home, int Token) Declaration => (owner.Home, Tokens.Make(Table.Property, row));

    public override string Name { get; } = owner.Home.Text(Column.PropertyName, row);

    public override PropertyAttributes Attributes => (PropertyAttributes)owner.Home.Cell(Column.PropertyFlags, row);

    public override Type DeclaringType => owner.Type;

    public override Type ReflectedType => reflected.Type;

    public override Type PropertyType => field ??= Signature.At(0).ReadType().Type;

    BlobReader Blob => owner.Home.Blob(Column.PropertySignature, row);

    SignatureReader Signature => new(owner.Home, Blob, owner.Context);

    /// <summary>Signatures are compared as they are written, so that a !0 differs from the argument that it stands for.</summary>
    internal bool Hides(RuntimePropertyInfo other)
    {
        if (Name != other.Name || Blob.Peek() != other.Blob.Peek())
            return false;
        if (Declaration.Home == other.Declaration.Home)
            return Blob.Span.SequenceEqual(other.Blob.Span);
        LoadedType[] own = owner.Definition.Arguments, others = other.Parameters;
        var context = new GenericContext(own.Length > others.Length ? own : others, []);
        return Instances.AreSame(new SignatureReader(owner.Home, Blob, context).ReadMethod(),
                                 new SignatureReader(other.Declaration.Home, other.Blob, context).ReadMethod());
    }

    LoadedType[] Parameters => owner.Definition.Arguments;

    public override string ToString()
    {
        LoadedType[] types = Signature.ReadMethod();
        var text = new Text.ValueStringBuilder(MethodBase.MethodNameBufferSize);
        text.Append(PropertyType.FormatTypeName() + " " + Name);
        if (types.Length > 1)
        {
            text.Append(" [");
            MethodBase.AppendParameters(ref text, LoadedType.ToTypes(types.AsSpan(1)), CallingConventions.Standard);
            text.Append(']');
        }
        return text.ToString();
    }

    // ---- Its methods

    public override MethodInfo? GetMethod => field ??= Accessors.Method(Semantics.Getter);

    public override MethodInfo? SetMethod => field ??= Accessors.Method(Semantics.Setter);

    public override bool CanRead => Accessors.Row(Semantics.Getter) is not null;

    public override bool CanWrite => Accessors.Row(Semantics.Setter) is not null;

    public override MethodInfo? GetGetMethod(bool nonPublic) => Accessors.Visible(GetMethod, nonPublic);

    public override MethodInfo? GetSetMethod(bool nonPublic) => Accessors.Visible(SetMethod, nonPublic);

    public override MethodInfo[] GetAccessors(bool nonPublic) => Accessors.Methods([Semantics.Getter, Semantics.Setter, Semantics.Other], nonPublic);

    public override ParameterInfo[] GetIndexParameters() =>
        new ReadOnlySpan<ParameterInfo>(indexes ?? Once.Publish(ref indexes, ListIndexes())).ToArray();

    ParameterInfo[] ListIndexes()
    {
        // Most have none, and then need no types loaded.
        if ((Accessors.Row(Semantics.Getter)?.ParameterCount ?? Accessors.Row(Semantics.Setter)?.ParameterCount - 1) is not > 0)
            return [];
        ParameterInfo[] all = (GetMethod?.GetParameters()) ?? SetMethod!.GetParametersAsSpan()[..^1].ToArray();
        for (int i = 0; i < all.Length; i++)
            all[i] = ((RuntimeParameterInfo)all[i]).Of(this);
        return all;
    }

    // ---- Its value

    [StackTraceHidden]
    public override object? GetValue(object? obj, BindingFlags invokeAttr, Binder? binder, object?[]? index, CultureInfo? culture) =>
        (GetMethod ?? throw new ArgumentException(SR.Arg_GetMethNotFnd)).Invoke(obj, invokeAttr, binder, index, culture);

    [StackTraceHidden]
    public override void SetValue(object? obj, object? value, BindingFlags invokeAttr, Binder? binder, object?[]? index, CultureInfo? culture)
    {
        var arguments = new object?[(index?.Length ?? 0) + 1];
        index?.CopyTo(arguments, 0);
        arguments[^1] = value;
        (SetMethod ?? throw new ArgumentException(SR.Arg_SetMethNotFnd)).Invoke(obj, invokeAttr, binder, arguments, culture);
    }

    public override object? GetConstantValue() => Constant(isRaw: false);

    public override object? GetRawConstantValue() => Constant(isRaw: true);

    object? Constant(bool isRaw) =>
        Resolver.Constant(this, PropertyType, isRaw, out object? value) ? value : throw new InvalidOperationException(SR.Arg_EnumLitValueNotFound);

    // ---- Modifiers and attributes

    public override Type[] GetRequiredCustomModifiers() => Signature.At(0).Modifiers(areRequired: true);

    public override Type[] GetOptionalCustomModifiers() => Signature.At(0).Modifiers(areRequired: false);

    public override Type GetModifiedPropertyType() => ModifiedTypes.Of(PropertyType, Signature.At(0));

    public override int MetadataToken => Resolver.Shown(Declaration.Home, Declaration.Token);

    public override Module Module => Declaration.Home.Module;

    public override bool IsCollectible => false;

    public override bool HasSameMetadataDefinitionAs(MemberInfo other) => Resolver.HaveOneDefinition(this, other);

    public override IList<CustomAttributeData> GetCustomAttributesData() => Ilc.CustomAttributes.Data(Declaration.Home, Declaration.Token);

    public override object[] GetCustomAttributes(bool inherit) => Ilc.CustomAttributes.Get(this, typeof(object), inherit);

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => Ilc.CustomAttributes.Get(this, attributeType, inherit);

    public override bool IsDefined(Type attributeType, bool inherit) => Ilc.CustomAttributes.IsDefined(this, attributeType, inherit);
}

sealed class RuntimeEventInfo(NamedType owner, int row, LoadedType reflected) : EventInfo, IDeclared
{
    internal readonly Accessors Accessors = new(owner, Tokens.Make(Table.Event, row), reflected);

    public (LoadedModule Home, int Token) Declaration => (owner.Home, Tokens.Make(Table.Event, row));

    public override string Name { get; } = owner.Home.Text(Column.EventName, row);

    public override EventAttributes Attributes => (EventAttributes)owner.Home.Cell(Column.EventFlags, row);

    public override Type DeclaringType => owner.Type;

    public override Type ReflectedType => reflected.Type;

    public override MethodInfo? GetAddMethod(bool nonPublic) => Accessors.Visible(Accessors.Method(Semantics.Adder), nonPublic);

    public override MethodInfo? GetRemoveMethod(bool nonPublic) => Accessors.Visible(Accessors.Method(Semantics.Remover), nonPublic);

    public override MethodInfo? GetRaiseMethod(bool nonPublic) => Accessors.Visible(Accessors.Method(Semantics.Raiser), nonPublic);

    public override MethodInfo[] GetOtherMethods(bool nonPublic) => Accessors.Methods([Semantics.Other], nonPublic);

    public override string ToString() => AddMethod?.GetParameters() is [var handler, ..]
        ? handler.ParameterType.FormatTypeName() + " " + Name : throw new InvalidOperationException(SR.InvalidOperation_NoPublicAddMethod);

    public override int MetadataToken => Resolver.Shown(Declaration.Home, Declaration.Token);

    public override Module Module => Declaration.Home.Module;

    public override bool IsCollectible => false;

    public override bool HasSameMetadataDefinitionAs(MemberInfo other) => Resolver.HaveOneDefinition(this, other);

    public override IList<CustomAttributeData> GetCustomAttributesData() => Ilc.CustomAttributes.Data(Declaration.Home, Declaration.Token);

    public override object[] GetCustomAttributes(bool inherit) => Ilc.CustomAttributes.Get(this, typeof(object), inherit);

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => Ilc.CustomAttributes.Get(this, attributeType, inherit);

    public override bool IsDefined(Type attributeType, bool inherit) => Ilc.CustomAttributes.IsDefined(this, attributeType, inherit);
}
