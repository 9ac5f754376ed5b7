using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using Ilc;
using Internal.Reflection.Core.Execution;

namespace System.Reflection;

/// <summary>The JIT lists a type's fields by this.</summary>
enum Storage : byte { Instance, Static, ThreadStatic, Literal }

sealed unsafe class RtFieldInfo : FieldInfo, IDeclared
{
    readonly NamedType owner;
    readonly LoadedType reflected;
    readonly int row;

    internal readonly Storage Storage;

    internal RtFieldInfo(NamedType owner, int row, LoadedType reflected)
    {
        (this.owner, this.row, this.reflected) = (owner, row, reflected);
        Attributes = (FieldAttributes)owner.Home.Cell(Column.FieldFlags, row);
        Storage = IsLiteral ? Storage.Literal : !IsStatic ? Storage.Instance :
                  Questions.Ask(Question.ThreadStatic, owner.Home.Handle, Declaration.Token) != null ? Storage.ThreadStatic : Storage.Static;
    }

    public (LoadedModule Home, int Token) Declaration => (owner.Home, Tokens.Make(Table.Field, row));

    /// <summary>On an open type, it is the definition's.</summary>
    internal void* Native => Questions.Ask(Question.FieldOfRow, (owner.ContainsGenericParameters ? owner.Definition : owner).Native, row);

    public override FieldAttributes Attributes { get; }

    public override string Name => field ??= owner.Home.Text(Column.FieldName, row);

    public override Type? DeclaringType => owner.IsGlobal ? null : owner.Type;

    public override Type? ReflectedType => owner.IsGlobal ? null : reflected.Type;

    public override Type FieldType => field ??= Place.ReadType().Type;

    public override RuntimeFieldHandle FieldHandle =>
        IsLiteral ? throw new NotSupportedException() : RuntimeFieldHandle.FromIntPtr((nint)Questions.Ask(Question.FieldHandle, Native));

    public override string ToString() => FieldType.FormatTypeName() + " " + Name;

    // ---- Its value

    internal FieldAccessor Accessor => field ??= IsLiteral ? new ConstantField(Constant(isRaw: false)!) : Locate();

    StoredField Locate()
    {
        if (owner.ContainsGenericParameters)
            throw new InvalidOperationException(SR.Arg_UnboundGenField);
        if (FieldType.IsByRef || FieldType.IsByRefLike)
            throw new NotSupportedException(SR.NotSupported_ByRefLike);
        int offset = 0;
        void* locator = IsStatic ? Questions.Ask(Question.Locator, Native) : null;
        if (!IsStatic)
            Questions.Measure(Question.Offset, Native, out offset);
        return new StoredField(owner.Table, FieldType.TypeHandle.ToMethodTable(), Attributes, Name, offset, locator);
    }

    object? Constant(bool isRaw) =>
        Resolver.Constant(this, FieldType, isRaw, out object? value) ? value : throw new NotSupportedException(SR.Arg_EnumLitValueNotFound);

    public override object? GetRawConstantValue() => IsLiteral ? Constant(isRaw: true) : throw new InvalidOperationException();

    [StackTraceHidden]
    public override object? GetValue(object? obj) => Accessor.GetField(obj!);

    [StackTraceHidden]
    public override void SetValue(object? obj, object? value, BindingFlags invokeAttr, Binder? binder, CultureInfo? culture) =>
        Accessor.SetField(obj!, value!, Caller.Bundle(binder, invokeAttr, culture)!);

    public override object? GetValueDirect(TypedReference obj) =>
        obj.IsNull ? throw new ArgumentException(SR.Arg_TypedReference_Null) : Accessor.GetFieldDirect(obj);

    public override void SetValueDirect(TypedReference obj, object value)
    {
        if (obj.IsNull)
            throw new ArgumentException(SR.Arg_TypedReference_Null);
        Accessor.SetFieldDirect(obj, value);
    }

    // ---- Modifiers and attributes

    SignatureReader Place
    {
        get
        {
            var place = new SignatureReader(owner.Home, owner.Home.Blob(Column.FieldSignature, row), owner.Context);
            place.ReadByte();
            return place;
        }
    }

    public override Type[] GetRequiredCustomModifiers() => Place.Modifiers(areRequired: true);

    public override Type[] GetOptionalCustomModifiers() => Place.Modifiers(areRequired: false);

    public override Type GetModifiedFieldType() => ModifiedTypes.Of(FieldType, Place);

    public override int MetadataToken => Resolver.Shown(Declaration.Home, Declaration.Token);

    public override Module Module => Declaration.Home.Module;

    public override bool IsCollectible => false;

    public override bool HasSameMetadataDefinitionAs(MemberInfo other) => Resolver.HaveOneDefinition(this, other);

    public override IList<CustomAttributeData> GetCustomAttributesData() => Ilc.CustomAttributes.Data(Declaration.Home, Declaration.Token);

    public override object[] GetCustomAttributes(bool inherit) => Ilc.CustomAttributes.Get(this, typeof(object), inherit);

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => Ilc.CustomAttributes.Get(this, attributeType, inherit);

    public override bool IsDefined(Type attributeType, bool inherit) => Ilc.CustomAttributes.IsDefined(this, attributeType, inherit);
}
