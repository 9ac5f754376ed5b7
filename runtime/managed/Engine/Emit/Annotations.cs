using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

namespace Ilc.Emit;

/// <summary>What any row that a builder defines can carry: flags, attributes, a constant and a way to marshal it.</summary>
sealed class Annotations(int flags)
{
    internal int Flags = flags;
    internal byte[]? Marshalling;

    List<AttributeUse>? attributes;
    Bytes? constant;
    Element constantKind;
    bool isWritten;
    LoadedModule? holder;

    /// <summary>Whether attributes have been added since its row was written.</summary>
    internal bool IsAmended { get; private set; }

    internal void Add(ConstructorInfo constructor, ReadOnlySpan<byte> blob)
    {
        ArgumentNullException.ThrowIfNull(constructor, "con");
        lock (this)
        {
            (attributes ??= []).Add(new(constructor, blob.ToArray()));
            (holder, IsAmended) = (null, isWritten);
        }
    }

    /// <summary>A module with nothing but these attributes, which it gives to its assembly.</summary>
    internal unsafe LoadedModule Holder(EmittedModule home)
    {
        lock (this)
        {
            if (holder is not null)
                return holder;
            ModuleWriter writer = home.NewWriter();
            WriteAttributes(writer, CustomAttributes.AssemblyToken);
            return holder = home.Define(home.Globals.Declare(null, null), writer);
        }
    }

    internal void SetConstant(Type type, object? value)
    {
        var bytes = new Bytes();
        type = type.IsByRef ? type.GetElementType()! : type;
        type = type.IsGenericType && type.GetGenericTypeDefinition() == typeof(Nullable<>) ? type.GetGenericArguments()[0] : type;
        if (value is not null && !Suits(value.GetType(), type))
            throw new ArgumentException(SR.Argument_ConstantDoesntMatch);
        if (value is DateTime time)
            value = time.Ticks;
        if (value is null)
            bytes.Add32(0);
        else if (value is string text)
            bytes.Add(MemoryMarshal.AsBytes(text.AsSpan()));
        else if (!bytes.TryAddPrimitive(value))
            throw new ArgumentException(SR.Format(SR.Argument_ConstantNotSupported, value.GetType()));
        constant = bytes;
        constantKind = value is null ? Element.Class : SignatureEncoder.ElementOf(value is Enum ? value.GetType().GetEnumUnderlyingType() : value.GetType());
    }

    static bool Suits(Type actual, Type type)
    {
        if ((type as EmittedType ?? (type as EmittedEnum)?.Builder) is { IsEnum: true } builder)
            return builder.EnumUnderlyingType is null || actual == builder.EnumUnderlyingType || actual == builder.Created;
        return type.IsEnum ? actual == type.UnderlyingSystemType || actual == type.GetEnumUnderlyingType() : type.IsAssignableFrom(actual);
    }

    internal void Write(ModuleWriter writer, int token)
    {
        if (constant is not null)
            writer.Add(Table.Constant, (int)constantKind, token, writer.Blob(constant.Span));
        if (Marshalling is not null)
            writer.Add(Table.FieldMarshal, token, writer.Blob(Marshalling));
        WriteAttributes(writer, token);
        writer.Annotated.Add(token, this);
        isWritten = true;
    }

    void WriteAttributes(ModuleWriter writer, int token)
    {
        for (int i = 0; i < attributes?.Count; i++)
            writer.Add(Table.Attribute, token, writer.DefinitionToken(attributes[i].Constructor, false), writer.Blob(attributes[i].Blob));
    }
}
