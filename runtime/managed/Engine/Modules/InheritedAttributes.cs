// The static methods of System.Attribute. They ask through the virtual methods, which a program's own MemberInfo may
// override, and unlike those they follow a property, an event or a parameter to the one that it overrides.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Reflection;

namespace Ilc;

[StackTraceHidden]
static class InheritedAttributes
{
    const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.DeclaredOnly;

    internal static Attribute[] Get(ICustomAttributeProvider element, Type attributeType, bool inherit)
    {
        Check(element, attributeType);
        object[] own = element.GetCustomAttributes(attributeType, inherit);
        if (!inherit || Parent(element) is not { } parent)
            return (Attribute[])own;
        var found = new List<object>(own);
        for (; parent != null; parent = Parent(parent))
        {
            foreach (object attribute in parent.GetCustomAttributes(attributeType, inherit: false))
            {
                if (Admits(ClassOf(attribute.GetType()), attribute.GetType(), found, found.Count))
                    found.Add(attribute);
            }
        }
        return (Attribute[])CustomAttributes.ToArray(found, attributeType);
    }

    internal static Attribute? GetOne(ICustomAttributeProvider element, Type attributeType, bool inherit) => Get(element, attributeType, inherit) switch
    {
        null or [] => null,
        [var only] => only,
        var several => throw ThrowHelper.GetAmbiguousMatchException(several[0])
    };

    internal static bool IsDefined(ICustomAttributeProvider element, Type attributeType, bool inherit)
    {
        Check(element, attributeType);
        if (element.IsDefined(attributeType, inherit))
            return true;
        for (ICustomAttributeProvider? parent = inherit ? Parent(element) : null; parent != null; parent = Parent(parent))
        {
            if (!parent.IsDefined(attributeType, inherit: false))
                continue;
            // The JIT asks of a parameter's attributes whether they are inherited, and otherwise of the type that it was given.
            if (parent is ParameterInfo
                    ? Array.Exists(parent.GetCustomAttributes(attributeType, inherit: false), found => ClassOf(found.GetType()).IsInherited)
                    : ClassOf(attributeType).IsInherited)
                return true;
        }
        return false;
    }

    /// <summary>Whether an ancestor's attribute counts, given the first <paramref name="nearer"/> of those found.</summary>
    internal static bool Admits(AttributeClass definition, Type type, List<object>? found, int nearer)
    {
        if (!definition.IsInherited)
            return false;
        for (int i = 0; i < nearer && !definition.AllowsMultiple; i++)
        {
            if (found![i].GetType() == type)
                return false;
        }
        return true;
    }

    /// <summary>The nearest method of a base class that this one overrides by name.</summary>
    internal static MethodInfo? Overridden(MethodInfo method)
    {
        if (Resolver.CoreOf(method)?.Row is not { } row || row.Slot == row)
            return null;
        for (Type? type = method.DeclaringType!.BaseType; type is not null; type = type.BaseType)
        {
            foreach (MethodInfo candidate in type.GetMember(method.Name, MemberTypes.Method, Declared))
            {
                if (Resolver.CoreOf(candidate)!.Row.Slot == row.Slot)
                    return candidate;
            }
        }
        return null;
    }

    static ICustomAttributeProvider? Parent(ICustomAttributeProvider element) => element switch
    {
        PropertyInfo property when (property.GetMethod ?? property.SetMethod) is { } accessor =>
            Overridden(accessor)?.DeclaringType!.GetProperty(property.Name, Declared, null, property.PropertyType,
                                                             Array.ConvertAll(property.GetIndexParameters(), index => index.ParameterType), null),
        EventInfo { AddMethod: { } adder } signal => Overridden(adder)?.DeclaringType!.GetEvent(signal.Name),
        ParameterInfo { Member: MethodInfo method } parameter when Overridden(method) is { } parent =>
            parameter.Position < 0 ? parent.ReturnParameter : parent.GetParametersAsSpan()[parameter.Position],
        _ => null
    };

    static AttributeClass ClassOf(Type type)
    {
        (LoadedModule? home, int token) = Resolver.Declaration(type.UnderlyingSystemType);
        return AttributeClass.Of(home!, Tokens.RowOf(token));
    }

    static void Check(ICustomAttributeProvider element, Type attributeType)
    {
        ArgumentNullException.ThrowIfNull(element);
        ArgumentNullException.ThrowIfNull(attributeType);
        if (attributeType != typeof(Attribute) && !attributeType.IsSubclassOf(typeof(Attribute)))
            throw new ArgumentException(SR.Argument_MustHaveAttributeBaseClass);
    }
}

// The other overloads lead to these.
[WithEngine, Replaces("System.Attribute"), StackTraceHidden]
static class AttributeQueryBodies
{
    public static Attribute[] GetCustomAttributes(Assembly element) =>
        InheritedAttributes.Get(element, typeof(Attribute), inherit: false);

    public static Attribute[] GetCustomAttributes(Assembly element, Type attributeType) =>
        InheritedAttributes.Get(element, attributeType, inherit: false);

    public static Attribute? GetCustomAttribute(Assembly element, Type attributeType) =>
        InheritedAttributes.GetOne(element, attributeType, inherit: false);

    public static bool IsDefined(Assembly element, Type attributeType) =>
        InheritedAttributes.IsDefined(element, attributeType, inherit: false);

    public static Attribute[] GetCustomAttributes(Module element) =>
        InheritedAttributes.Get(element, typeof(Attribute), inherit: false);

    public static Attribute[] GetCustomAttributes(Module element, Type attributeType) =>
        InheritedAttributes.Get(element, attributeType, inherit: false);

    public static Attribute? GetCustomAttribute(Module element, Type attributeType) =>
        InheritedAttributes.GetOne(element, attributeType, inherit: false);

    public static bool IsDefined(Module element, Type attributeType) =>
        InheritedAttributes.IsDefined(element, attributeType, inherit: false);

    public static Attribute[] GetCustomAttributes(MemberInfo element, bool inherit) =>
        InheritedAttributes.Get(element, typeof(Attribute), inherit);

    public static Attribute[] GetCustomAttributes(MemberInfo element, Type attributeType, bool inherit) =>
        InheritedAttributes.Get(element, attributeType, inherit);

    public static Attribute? GetCustomAttribute(MemberInfo element, Type attributeType, bool inherit) =>
        InheritedAttributes.GetOne(element, attributeType, inherit);

    public static bool IsDefined(MemberInfo element, Type attributeType, bool inherit) =>
        InheritedAttributes.IsDefined(element, attributeType, inherit);

    public static Attribute[] GetCustomAttributes(ParameterInfo element, bool inherit) =>
        InheritedAttributes.Get(element, typeof(Attribute), inherit);

    public static Attribute[] GetCustomAttributes(ParameterInfo element, Type attributeType, bool inherit) =>
        InheritedAttributes.Get(element, attributeType, inherit);

    public static Attribute? GetCustomAttribute(ParameterInfo element, Type attributeType, bool inherit) =>
        InheritedAttributes.GetOne(element, attributeType, inherit);

    public static bool IsDefined(ParameterInfo element, Type attributeType, bool inherit) =>
        InheritedAttributes.IsDefined(element, attributeType, inherit);
}
