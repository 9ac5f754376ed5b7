// Where the class library finds or makes custom attributes otherwise than the JIT, in a program that carries metadata.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.ExceptionServices;
using Internal.Reflection.Augments;
using Internal.Reflection.Extensions.NonPortable;

namespace Ilc;

[WithMetadata, Replaces("Internal.Reflection.Augments.ReflectionAugments")]
static class OverriddenMemberBodies
{
    // The class library compares signatures, and an instantiation's matches no declaration.
    public static MethodInfo? GetImplicitlyOverriddenBaseClassMethod(MethodInfo method) =>
        ReflectionAugments.GetImplicitlyOverriddenBaseClassMethod(method.IsConstructedGenericMethod ? method.GetGenericMethodDefinition() : method);

    // An override may have only one of the two accessors, so that one leads the way.
    public static PropertyInfo? GetImplicitlyOverriddenBaseClassProperty(PropertyInfo property)
    {
        const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.DeclaredOnly;
        if ((property.GetMethod ?? property.SetMethod) is not { } accessor ||
            ReflectionAugments.GetImplicitlyOverriddenBaseClassMethod(accessor) is not { } overridden)
            return null;
        foreach (PropertyInfo candidate in overridden.DeclaringType!.GetProperties(Declared))
        {
            if (candidate.GetMethod == overridden || candidate.SetMethod == overridden)
                return candidate;
        }
        return null;
    }
}

[WithMetadata, Replaces("Internal.Reflection.Extensions.NonPortable.CustomAttributeInstantiator"), StackTraceHidden]
static class AttributeMakingBodies
{
    sealed class ConstructorOnly(CustomAttributeData data) : CustomAttributeData
    {
        public override Type AttributeType => data.AttributeType;

        public override IList<CustomAttributeTypedArgument> ConstructorArguments => data.ConstructorArguments;

        public override IList<CustomAttributeNamedArgument> NamedArguments => Array.Empty<CustomAttributeNamedArgument>();
    }

    // A constructor's exception arrives as it is, and a setter's inside a CustomAttributeFormatException.
    public static Attribute? Instantiate(CustomAttributeData? data)
    {
        if (data == null)
            return null;
        Attribute attribute;
        try
        {
            attribute = CustomAttributeInstantiator.Instantiate(new ConstructorOnly(data));
        }
        catch (TargetInvocationException wrapper) when (wrapper.InnerException is { } cause)
        {
            ExceptionDispatchInfo.Throw(cause);
            throw;
        }
        foreach (CustomAttributeNamedArgument named in data.NamedArguments)
            Assign(attribute, named);
        return attribute;
    }

    static void Assign(Attribute attribute, CustomAttributeNamedArgument named)
    {
        const BindingFlags Declared = BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;
        object value = CustomAttributeInstantiator.Convert(named.TypedValue);
        try
        {
            for (Type? type = attribute.GetType(); type is not null; type = type.BaseType)
            {
                if (named.IsField && type.GetField(named.MemberName, Declared) is { } field)
                {
                    field.SetValue(attribute, value);
                    return;
                }
                if (!named.IsField && type.GetProperty(named.MemberName, Declared) is { } property)
                {
                    property.SetValue(attribute, value);
                    return;
                }
            }
        }
        catch (TargetInvocationException wrapper)
        {
            throw Unassigned(named, wrapper);
        }
        throw Unassigned(named, null);
    }

    static CustomAttributeFormatException Unassigned(CustomAttributeNamedArgument named, Exception? cause) =>
        new(SR.Format(named.IsField ? SR.RFLCT_InvalidFieldFail : SR.RFLCT_InvalidPropFail, named.MemberName), cause);
}
