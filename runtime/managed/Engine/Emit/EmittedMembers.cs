// The builders of fields, properties and events.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Reflection;
using System.Reflection.Emit;

namespace Ilc.Emit;

sealed class EmittedField : FieldBuilder
{
    internal readonly EmittedType Owner;
    internal readonly int Row;
    internal byte[]? InitialBytes;

    readonly Annotations notes;
    readonly Modified type;
    int? offset;

    internal EmittedField(EmittedType owner, int row, string name, Modified type, FieldAttributes attributes)
    {
        if (name[0] == '\0')
            throw new ArgumentException(SR.Argument_IllegalName, "fieldName");
        if (type.Type == typeof(void))
            throw new ArgumentException(SR.Argument_BadFieldType);
        (Owner, Row, Name, this.type) = (owner, row, name, type);
        Attributes = attributes & ~FieldAttributes.ReservedMask;
        notes = new((int)Attributes);
        MetadataToken = owner.Home.Scope.Add(Table.Field, this);
    }

    public override void SetConstantCore(object? value)
    {
        Owner.CheckOpen();
        if (value is null && FieldType.IsValueType && !(FieldType.IsGenericType && FieldType.GetGenericTypeDefinition() == typeof(Nullable<>)))
            throw new ArgumentException(SR.Argument_ConstantNull);
        notes.SetConstant(type.Type, value);
        notes.Flags |= (int)FieldAttributes.HasDefault;
    }

    public override void SetOffsetCore(int iOffset)
    {
        Owner.CheckOpen();
        offset = iOffset >= 0 ? iOffset : throw new ArgumentException();
    }

    public override void SetCustomAttributeCore(ConstructorInfo con, ReadOnlySpan<byte> blob)
    {
        const int NotSerialized = 0x80;
        Owner.CheckOpen();
        switch (PseudoAttribute.KindOf(con))
        {
            case PseudoAttribute.Kind.SpecialName:
                notes.Flags |= (int)FieldAttributes.SpecialName;
                break;
            case PseudoAttribute.Kind.NonSerialized:
                notes.Flags |= NotSerialized;
                break;
            case PseudoAttribute.Kind.FieldOffset:
                offset = new PseudoAttribute(con, blob).Number(PseudoAttribute.First);
                break;
            case PseudoAttribute.Kind.MarshalAs:
                notes.Flags |= (int)FieldAttributes.HasFieldMarshal;
                notes.Marshalling = new PseudoAttribute(con, blob).MarshalDescriptor();
                break;
            default:
                notes.Add(con, blob);
                break;
        }
    }

    internal void Write(ModuleWriter writer)
    {
        var signature = new Bytes();
        signature.Add8(Convention.Field);
        writer.Add(signature, type);
        int flags = notes.Flags | (InitialBytes is null ? 0 : (int)FieldAttributes.HasFieldRVA) |
                    (Name == "value__" ? (int)(FieldAttributes.SpecialName | FieldAttributes.RTSpecialName) : 0);
        int token = writer.Add(Table.Field, flags, writer.Text(Name), writer.Blob(signature.Span));
        notes.Write(writer, token);
        if (offset is { } given)
            writer.Add(Table.FieldLayout, given, token);
        if (InitialBytes is not null)
            writer.Add(Table.FieldRva, writer.Data(InitialBytes), token);
    }

    internal FieldInfo? Created => Owner.Loaded is { } home ? Resolver.FieldOf(home, Tokens.Make(Table.Field, Row)) : null;

    public override string Name { get; }

    public override int MetadataToken { get; }

    public override FieldAttributes Attributes { get; }

    public override Type FieldType => type.Type;

    public override Module Module => Owner.Home;

    public override Type? DeclaringType => Owner.IsGlobal ? null : Owner;

    public override Type? ReflectedType => DeclaringType;

    public override RuntimeFieldHandle FieldHandle => throw EmittedMethod.Unsupported();

    public override object GetValue(object? obj) => throw EmittedMethod.Unsupported();

    public override void SetValue(object? obj, object? value, BindingFlags flags, Binder? binder, CultureInfo? culture) =>
        throw EmittedMethod.Unsupported();

    public override object[] GetCustomAttributes(bool inherit) => throw EmittedMethod.Unsupported();

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => throw EmittedMethod.Unsupported();

    public override bool IsDefined(Type attributeType, bool inherit) => throw EmittedMethod.Unsupported();
}

/// <summary>What a property and an event have in common.</summary>
sealed class Accessors(EmittedType owner, int flags)
{
    /// <summary>ECMA-335 II.23.1.12</summary>
    internal enum Role { Setter = 1, Getter = 2, Other = 4, Adder = 8, Remover = 0x10, Raiser = 0x20 }

    internal readonly Annotations Notes = new(flags);

    readonly List<(Role Role, EmittedMethod Method)> methods = [];

    internal EmittedMethod? Find(Role role) => methods.Find(entry => entry.Role == role).Method;

    internal void Set(Role role, MethodBuilder mdBuilder)
    {
        ArgumentNullException.ThrowIfNull(mdBuilder);
        owner.CheckOpen();
        methods.RemoveAll(entry => entry.Role == role && role != Role.Other);
        methods.Add((role, (EmittedMethod)mdBuilder));
    }

    internal void SetAttribute(ConstructorInfo constructor, ReadOnlySpan<byte> blob)
    {
        owner.CheckOpen();
        if (PseudoAttribute.KindOf(constructor) == PseudoAttribute.Kind.SpecialName)
            Notes.Flags |= (int)PropertyAttributes.SpecialName;
        else
            Notes.Add(constructor, blob);
    }

    internal void Write(ModuleWriter writer, int token)
    {
        Notes.Write(writer, token);
        foreach ((Role role, EmittedMethod method) in methods)
        {
            if (ReferenceEquals(method.Owner, owner))
                writer.Add(Table.Semantics, (int)role, Tokens.Make(Table.Method, method.Row), token);
        }
    }
}

sealed class EmittedProperty : PropertyBuilder
{
    readonly EmittedType owner;
    readonly CallSignature signature;
    readonly Accessors accessors;

    internal EmittedProperty(EmittedType owner, string name, PropertyAttributes attributes, CallSignature signature)
    {
        (this.owner, Name, Attributes, this.signature) = (owner, name, attributes, signature);
        accessors = new(owner, (int)(attributes & ~PropertyAttributes.ReservedMask));
        MetadataToken = owner.Home.Scope.Add(Table.Property, this);
    }

    public override void SetGetMethodCore(MethodBuilder method) => accessors.Set(Accessors.Role.Getter, method);

    public override void SetSetMethodCore(MethodBuilder method) => accessors.Set(Accessors.Role.Setter, method);

    public override void AddOtherMethodCore(MethodBuilder method) => accessors.Set(Accessors.Role.Other, method);

    public override void SetCustomAttributeCore(ConstructorInfo con, ReadOnlySpan<byte> blob) => accessors.SetAttribute(con, blob);

    public override void SetConstantCore(object? value)
    {
        owner.CheckOpen();
        accessors.Notes.SetConstant(PropertyType, value);
        accessors.Notes.Flags |= (int)PropertyAttributes.HasDefault;
    }

    internal void Write(ModuleWriter writer) =>
        accessors.Write(writer, writer.Add(Table.Property, accessors.Notes.Flags, writer.Text(Name), writer.Blob(signature)));

    MethodInfo? Accessor(Accessors.Role role, bool nonPublic) =>
        accessors.Find(role) is { } method && (nonPublic || method.IsPublic) ? method : null;

    public override MethodInfo? GetGetMethod(bool nonPublic) => Accessor(Accessors.Role.Getter, nonPublic);

    public override MethodInfo? GetSetMethod(bool nonPublic) => Accessor(Accessors.Role.Setter, nonPublic);

    public override bool CanRead => GetGetMethod(true) is not null;

    public override bool CanWrite => GetSetMethod(true) is not null;

    public override string Name { get; }

    public override int MetadataToken { get; }

    public override PropertyAttributes Attributes { get; }

    public override Type PropertyType => signature.Result.Type;

    public override Module Module => owner.Home;

    public override Type DeclaringType => owner;

    public override Type ReflectedType => owner;

    public override MethodInfo[] GetAccessors(bool nonPublic) => throw EmittedMethod.Unsupported();

    public override ParameterInfo[] GetIndexParameters() => throw EmittedMethod.Unsupported();

    public override object GetValue(object? obj, BindingFlags flags, Binder? binder, object?[]? index, CultureInfo? culture) =>
        throw EmittedMethod.Unsupported();

    public override void SetValue(object? obj, object? value, BindingFlags flags, Binder? binder, object?[]? index, CultureInfo? culture) =>
        throw EmittedMethod.Unsupported();

    public override object[] GetCustomAttributes(bool inherit) => throw EmittedMethod.Unsupported();

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => throw EmittedMethod.Unsupported();

    public override bool IsDefined(Type attributeType, bool inherit) => throw EmittedMethod.Unsupported();
}

sealed class EmittedEvent : EventBuilder
{
    internal readonly int Token;

    readonly string name;
    readonly Type type;
    readonly Accessors accessors;

    internal EmittedEvent(EmittedType owner, string name, EventAttributes attributes, Type type)
    {
        (this.name, this.type, accessors) = (name, type, new(owner, (int)(attributes & ~EventAttributes.ReservedMask)));
        Token = owner.Home.Scope.Add(Table.Event, this);
    }

    public override void SetAddOnMethodCore(MethodBuilder method) => accessors.Set(Accessors.Role.Adder, method);

    public override void SetRemoveOnMethodCore(MethodBuilder method) => accessors.Set(Accessors.Role.Remover, method);

    public override void SetRaiseMethodCore(MethodBuilder method) => accessors.Set(Accessors.Role.Raiser, method);

    public override void AddOtherMethodCore(MethodBuilder method) => accessors.Set(Accessors.Role.Other, method);

    public override void SetCustomAttributeCore(ConstructorInfo con, ReadOnlySpan<byte> blob) => accessors.SetAttribute(con, blob);

    internal void Write(ModuleWriter writer) =>
        accessors.Write(writer, writer.Add(Table.Event, accessors.Notes.Flags, writer.Text(name), writer.TypeToken(type)));
}
