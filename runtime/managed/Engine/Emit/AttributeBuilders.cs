// CustomAttributeBuilder, which writes an attribute's blob (ECMA-335 II.23.3).
using System;
using System.Reflection;
using System.Reflection.Emit;

namespace Ilc.Emit;

/// <summary>A custom attribute, as SetCustomAttribute takes it.</summary>
sealed class AttributeUse(ConstructorInfo constructor, byte[] blob)
{
    // The kinds that only attributes have.
    internal const int SystemType = 0x50, Boxed = 0x51, Field = 0x53, Property = 0x54, Enum = 0x55;

    internal ConstructorInfo Constructor => constructor;

    internal byte[] Blob => blob;
}

[WithEngine, Replaces("System.Reflection.Emit.CustomAttributeBuilder")]
static class CustomAttributeBuilderBodies
{
    public static ConstructorInfo get_Ctor(CustomAttributeBuilder self) => ((AttributeUse)Hidden.StateOf(self)).Constructor;

    public static byte[] get_Data(CustomAttributeBuilder self) => ((AttributeUse)Hidden.StateOf(self)).Blob;

    public static void Constructor(CustomAttributeBuilder self, ConstructorInfo con, object?[] arguments) =>
        Constructor(self, con, arguments, [], [], [], []);

    public static void Constructor(CustomAttributeBuilder self, ConstructorInfo con, object?[] arguments, FieldInfo[] fields,
                                   object?[] values) => Constructor(self, con, arguments, [], [], fields, values);

    public static void Constructor(CustomAttributeBuilder self, ConstructorInfo con, object?[] arguments, PropertyInfo[] properties,
                                   object?[] values) => Constructor(self, con, arguments, properties, values, [], []);

    public static void Constructor(CustomAttributeBuilder self, ConstructorInfo con, object?[] constructorArgs,
                                   PropertyInfo[] namedProperties, object?[] propertyValues, FieldInfo[] namedFields,
                                   object?[] fieldValues)
    {
        ArgumentNullException.ThrowIfNull(con);
        ArgumentNullException.ThrowIfNull(constructorArgs);
        ArgumentNullException.ThrowIfNull(namedProperties);
        ArgumentNullException.ThrowIfNull(propertyValues);
        ArgumentNullException.ThrowIfNull(namedFields);
        ArgumentNullException.ThrowIfNull(fieldValues);
        AssemblyBuilder.EnsureDynamicCodeSupported();
        if (namedProperties.Length != propertyValues.Length)
            throw new ArgumentException(SR.Arg_ArrayLengthsDiffer, "namedProperties, propertyValues");
        if (namedFields.Length != fieldValues.Length)
            throw new ArgumentException(SR.Arg_ArrayLengthsDiffer, "namedFields, fieldValues");
        if (con.IsStatic || con.IsPrivate)
            throw new ArgumentException(SR.Argument_BadConstructor);
        if ((con.CallingConvention & CallingConventions.Standard) == 0)
            throw new ArgumentException(SR.Argument_BadConstructorCallConv);
        Type[] parameters = con.GetParameterTypes();
        if (parameters.Length != constructorArgs.Length)
            throw new ArgumentException(SR.Argument_BadParameterCountsForConstructor);

        var blob = new Bytes();
        blob.Add16(1);
        for (int i = 0; i < parameters.Length; i++)
            AddArgument(blob, parameters[i], constructorArgs[i], "constructorArgs[" + i + "]");
        blob.Add16(namedProperties.Length + namedFields.Length);
        for (int i = 0; i < namedProperties.Length; i++)
        {
            PropertyInfo property = namedProperties[i] ?? throw new ArgumentNullException("namedProperties[" + i + "]");
            if (!property.CanWrite)
                throw new ArgumentException(SR.Argument_NotAWritableProperty);
            AddNamed(blob, con, property, property.PropertyType, propertyValues[i], "propertyValues[" + i + "]");
        }
        for (int i = 0; i < namedFields.Length; i++)
        {
            FieldInfo field = namedFields[i] ?? throw new ArgumentNullException("namedFields[" + i + "]");
            AddNamed(blob, con, field, field.FieldType, fieldValues[i], "fieldValues[" + i + "]");
        }
        Hidden.Attach(self, new AttributeUse(con, blob.Span.ToArray()));
    }

    static bool IsAllowed(Type type) =>
        type.IsArray ? type.GetArrayRank() == 1 && IsAllowed(type.GetElementType()!) :
        type.IsEnum ? Type.GetTypeCode(type.GetEnumUnderlyingType()) is >= TypeCode.SByte and <= TypeCode.UInt64 :
        type == typeof(Type) || SignatureEncoder.ElementOf(type) is (>= Element.Boolean and <= Element.String) or Element.Object;

    static void AddArgument(Bytes blob, Type type, object? value, string name)
    {
        if (!IsAllowed(type))
            throw new ArgumentException(SR.Argument_BadTypeInCustomAttribute);
        if (value is null && type.IsValueType)
            throw new ArgumentNullException(name);
        if (value is not null && type != typeof(object) && Type.GetTypeCode(value.GetType()) != Type.GetTypeCode(type))
            throw new ArgumentException(SR.Argument_ConstantDoesntMatch);
        if (value is nint or nuint)
            throw new ArgumentException(SR.Format(SR.Argument_BadParameterTypeForCAB, value.GetType()), name);
        AddValue(blob, type, value);
    }

    static void AddNamed(Bytes blob, ConstructorInfo con, MemberInfo member, Type type, object? value, string name)
    {
        if (!IsAllowed(type))
            throw new ArgumentException(SR.Argument_BadTypeInCustomAttribute);
        if (con.DeclaringType is not TypeBuilderInstantiation && !EmittedType.DerivesFrom(con.DeclaringType, member.DeclaringType!))
            throw new ArgumentException(member is FieldInfo ? SR.Argument_BadFieldForConstructorBuilder : SR.Argument_BadPropertyForConstructorBuilder);
        blob.Add8(member is FieldInfo ? AttributeUse.Field : AttributeUse.Property);
        AddType(blob, type);
        blob.AddCountedText(member.Name);
        AddArgument(blob, type, value, name);
    }

    static void AddType(Bytes blob, Type type)
    {
        if (type.IsEnum)
        {
            blob.Add8(AttributeUse.Enum);
            blob.AddCountedText(type.AssemblyQualifiedName);
        }
        else if (type.IsArray)
        {
            blob.Add8((int)Element.Array);
            AddType(blob, type.GetElementType()!);
        }
        else
        {
            blob.Add8(type == typeof(Type) ? AttributeUse.SystemType :
                      type == typeof(object) ? AttributeUse.Boxed : (int)SignatureEncoder.ElementOf(type));
        }
    }

    static void AddValue(Bytes blob, Type type, object? value)
    {
        if (type == typeof(object))
        {
            type = value is null ? typeof(string) : value is Type ? typeof(Type) : value.GetType();
            if (type == typeof(object) || !(IsAllowed(type) || type.IsEnum))
                throw new ArgumentException(SR.Format(SR.Argument_BadParameterTypeForCAB, type));
            AddType(blob, type);
        }
        if (type == typeof(string))
        {
            blob.AddCountedText((string?)value);
        }
        else if (type == typeof(Type))
        {
            blob.AddCountedText(value is null ? null : ((Type)value).AssemblyQualifiedName ??
                                throw new ArgumentException(SR.Format(SR.Argument_InvalidTypeForCA, value.GetType())));
        }
        else if (type.IsArray)
        {
            var array = (Array?)value;
            blob.Add32(array?.Length ?? -1);
            for (int i = 0; i < array?.Length; i++)
                AddValue(blob, type.GetElementType()!, array.GetValue(i));
        }
        else if (value is null || !blob.TryAddPrimitive(value))
        {
            throw new ArgumentException(SR.Format(SR.Argument_BadParameterTypeForCAB, value?.GetType().ToString() ?? "null"));
        }
    }
}
