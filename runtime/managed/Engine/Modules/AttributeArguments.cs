// Reads an attribute's arguments (ECMA-335 II.23.3), as data or to make an instance.
using System;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Diagnostics;
using System.Reflection;

namespace Ilc;

[StackTraceHidden]
struct AttributeArguments
{
    enum Code : byte
    {
        Boolean = 2, Char, SByte, Byte, Int16, UInt16, Int32, UInt32, Int64, UInt64, Single, Double, String,
        Array = 0x1D, Type = 0x50, Object, Field = 0x53, Property, Enum
    }

    /// <summary>An enum's value is its number, and an array's is an array of these, or null.</summary>
    internal sealed class Value(Type type, object? content)
    {
        internal object? ToObject()
        {
            if (content is not Value[] items)
                return type.IsEnum ? Enum.ToObject(type, content!) : content;
            Array array = Array.CreateInstanceFromArrayType(type, items.Length);
            for (int i = 0; i < items.Length; i++)
                array.SetValue(items[i].ToObject(), i);
            return array;
        }

        internal CustomAttributeTypedArgument ToData() =>
            new(type, content is Value[] items ? Array.AsReadOnly(Array.ConvertAll(items, item => item.ToData())) : content);
    }

    internal sealed class Named(bool isField, string name, Type type, Value value)
    {
        internal readonly bool IsField = isField;
        internal readonly string Name = name;
        internal readonly Type Type = type;
        internal readonly Value Value = value;
    }

    readonly LoadedModule module;
    BlobReader blob;
    int nesting;

    internal readonly Value[] Fixed;
    internal readonly Named[] NamedValues = [];

    internal AttributeArguments(AttributeConstructor constructor, BlobReader bytes)
    {
        const ushort Prolog = 1;
        module = constructor.Module;
        blob = bytes;
        ReadOnlySpan<ParameterInfo> parameters = constructor.Info.GetParametersAsSpan();
        Fixed = new Value[parameters.Length];
        if (blob.Length == 0 && parameters.IsEmpty)
            return;
        try
        {
            if (blob.Read<ushort>() != Prolog)
                throw new CustomAttributeFormatException();
            for (int i = 0; i < Fixed.Length; i++)
                Fixed[i] = ReadValue(parameters[i].ParameterType);
            NamedValues = new Named[blob.Length == 0 ? 0 : blob.Read<ushort>()];
            for (int i = 0; i < NamedValues.Length; i++)
                NamedValues[i] = ReadNamed();
        }
        catch (BadImageFormatException)
        {
            throw new CustomAttributeFormatException();
        }
    }

    internal static object Instantiate(AttributeConstructor constructor, BlobReader blob)
    {
        var arguments = new AttributeArguments(constructor, blob);
        object?[] values = Array.ConvertAll(arguments.Fixed, value => value.ToObject());
        object attribute = constructor.Info.Invoke(BindingFlags.DoNotWrapExceptions, null, values, null);
        foreach (Named named in arguments.NamedValues)
        {
            try
            {
                Assign(attribute, named);
            }
            catch (Exception e)
            {
                throw NoSuchMember(named, e);
            }
        }
        return attribute;
    }

    static void Assign(object attribute, Named named)
    {
        Type owner = attribute.GetType();
        if (named.IsField)
        {
            owner.GetField(named.Name)!.SetValue(attribute, named.Value.ToObject());
            return;
        }
        PropertyInfo property = owner.GetProperty(named.Name, named.Type, Type.EmptyTypes) ?? throw NoSuchMember(named, null);
        if (property.GetSetMethod(nonPublic: true) is { IsPublic: true } setter)
            setter.Invoke(attribute, [named.Value.ToObject()]);
        else if (!property.CanWrite)
            throw NoSuchMember(named, null);
    }

    static CustomAttributeFormatException NoSuchMember(Named named, Exception? cause) =>
        new(SR.Format(named.IsField ? SR.RFLCT_InvalidFieldFail : SR.RFLCT_InvalidPropFail, named.Name), cause);

    Named ReadNamed()
    {
        var kind = (Code)blob.ReadByte();
        Type type = kind is Code.Field or Code.Property ? ReadType() : throw new CustomAttributeFormatException();
        return new Named(kind == Code.Field, blob.ReadString() ?? "", type, ReadValue(type));
    }

    Type ReadType(bool isElement = false) => (Code)blob.ReadByte() switch
    {
        Code.Boolean => typeof(bool),
        Code.Char => typeof(char),
        Code.SByte => typeof(sbyte),
        Code.Byte => typeof(byte),
        Code.Int16 => typeof(short),
        Code.UInt16 => typeof(ushort),
        Code.Int32 => typeof(int),
        Code.UInt32 => typeof(uint),
        Code.Int64 => typeof(long),
        Code.UInt64 => typeof(ulong),
        Code.Single => typeof(float),
        Code.Double => typeof(double),
        Code.String => typeof(string),
        Code.Type => typeof(Type),
        Code.Object => typeof(object),
        Code.Array when !isElement => ReadType(isElement: true).MakeArrayType(),
        Code.Enum when ReadTypeName() is { IsEnum: true } type => type,
        _ => throw new CustomAttributeFormatException()
    };

    Type? ReadTypeName() => blob.ReadString() is { } name ? TypeLookup.InAttribute(name, module.Assembly) : null;

    Value ReadValue(Type type)
    {
        const int MaxNesting = 256; // of arrays of objects
        if (type == typeof(object))
        {
            Value boxed = ++nesting < MaxNesting ? ReadValue(ReadType()) : throw new CustomAttributeFormatException();
            nesting--;
            return boxed;
        }
        return new Value(type, type.IsSZArray ? ReadItems(type.GetElementType()!) : type == typeof(Type) ? ReadTypeName() : ReadPlain(type));
    }

    Value[]? ReadItems(Type element)
    {
        const int Null = -1;
        int count = blob.Read<int>();
        if (count == Null)
            return null;
        var items = (uint)count <= (uint)blob.Length ? new Value[count] : throw new CustomAttributeFormatException();
        for (int i = 0; i < count; i++)
            items[i] = ReadValue(element);
        return items;
    }

    object? ReadPlain(Type type) => Type.GetTypeCode(type) switch
    {
        TypeCode.Boolean => blob.ReadByte() != 0,
        TypeCode.Char => blob.Read<char>(),
        TypeCode.SByte => blob.Read<sbyte>(),
        TypeCode.Byte => blob.ReadByte(),
        TypeCode.Int16 => blob.Read<short>(),
        TypeCode.UInt16 => blob.Read<ushort>(),
        TypeCode.Int32 => blob.Read<int>(),
        TypeCode.UInt32 => blob.Read<uint>(),
        TypeCode.Int64 => blob.Read<long>(),
        TypeCode.UInt64 => blob.Read<ulong>(),
        TypeCode.Single => blob.Read<float>(),
        TypeCode.Double => blob.Read<double>(),
        TypeCode.String => blob.ReadString(),
        _ => throw new CustomAttributeFormatException()
    };
}

/// <summary>A row of the table of attributes. Its arguments are read when they are first asked for.</summary>
sealed class StoredAttribute(LoadedModule module, int row) : CustomAttributeData
{
    readonly AttributeConstructor constructor = AttributeConstructor.Of(module, row);
    IList<CustomAttributeTypedArgument>? fixedArguments;
    IList<CustomAttributeNamedArgument>? namedArguments;

    public override Type AttributeType => constructor.Type;

    public override ConstructorInfo Constructor => constructor.Info;

    public override IList<CustomAttributeTypedArgument> ConstructorArguments =>
        fixedArguments ??= Array.AsReadOnly(Array.ConvertAll(Read().Fixed, value => value.ToData()));

    public override IList<CustomAttributeNamedArgument> NamedArguments => namedArguments ??= Match(Read().NamedValues);

    AttributeArguments Read() => new(constructor, constructor.Module.Blob(Column.AttributeValue, row));

    // The JIT lists them in the order of the type's fields and then of its properties, and not as they were written.
    ReadOnlyCollection<CustomAttributeNamedArgument> Match(AttributeArguments.Named[] written)
    {
        const BindingFlags All = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        if (written.Length == 0)
            return ReadOnlyCollection<CustomAttributeNamedArgument>.Empty;
        var matched = new List<CustomAttributeNamedArgument>(written.Length);
        foreach (FieldInfo field in AttributeType.GetFields(All))
            Add(field, field.FieldType);
        foreach (PropertyInfo property in AttributeType.GetProperties(All))
            Add(property, property.PropertyType);
        return matched.AsReadOnly();

        void Add(MemberInfo member, Type type)
        {
            int index = Array.FindIndex(written, named => named?.Name == member.Name && named.Type == type);
            if (index < 0)
                return;
            matched.Add(new CustomAttributeNamedArgument(member, written[index].Value.ToData()));
            written[index] = null!;
        }
    }
}
