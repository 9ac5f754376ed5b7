using System;
using System.Reflection;
using System.Reflection.Runtime.General;
using System.Reflection.Runtime.TypeInfos;

namespace Ilc;

/// <summary>Checks the arguments of MakeGenericType and MakeGenericMethod (ECMA-335 II.9.11).</summary>
static class Constraints
{
    internal static void Check(MemberInfo definition, Type[] parameters, Type[] typeArguments, Type[] methodArguments)
    {
        Type[] arguments = definition is Type ? typeArguments : methodArguments;
        if (arguments.Length != parameters.Length)
            throw new ArgumentException(SR.Argument_GenericArgsCount, "instantiation");
        for (int i = 0; i < parameters.Length; i++)
        {
            if (!arguments[i].ContainsGenericParameters && !Meets(arguments[i], parameters[i], typeArguments, methodArguments))
                throw new ArgumentException(SR.Format(SR.Argument_GenConstraintViolation, i, arguments[i], definition, parameters[i]));
        }
    }

    static bool Meets(Type argument, Type parameter, Type[] typeArguments, Type[] methodArguments)
    {
        GenericParameterAttributes flags = parameter.GenericParameterAttributes;
        if (argument.IsPointer || argument.IsByRef || argument == typeof(void) ||
            ((flags & GenericParameterAttributes.ReferenceTypeConstraint) != 0 && argument.IsValueType) ||
            ((flags & GenericParameterAttributes.NotNullableValueTypeConstraint) != 0 &&
             (!argument.IsValueType || Nullable.GetUnderlyingType(argument) != null)))
            return false;
        if ((flags & GenericParameterAttributes.DefaultConstructorConstraint) != 0 && !argument.IsValueType &&
            (argument.IsAbstract || argument.GetConstructor(Type.EmptyTypes) == null))
            return false;
        foreach (Type constraint in parameter.GetGenericParameterConstraints())
        {
            if (!Substitute(constraint, typeArguments, methodArguments).IsAssignableFrom(argument))
                return false;
        }
        return true;
    }

    static Type Substitute(Type type, Type[] typeArguments, Type[] methodArguments)
    {
        if (!type.ContainsGenericParameters)
            return type;
        if (type.IsGenericParameter)
            return (type.IsGenericMethodParameter ? methodArguments : typeArguments)[type.GenericParameterPosition];
        if (type.IsArray)
        {
            Type element = Substitute(type.GetElementType()!, typeArguments, methodArguments);
            return type.IsSZArray ? element.MakeArrayType() : element.MakeArrayType(type.GetArrayRank());
        }
        Type[] arguments = type.GetGenericArguments();
        var infos = new RuntimeTypeInfo[arguments.Length];
        for (int i = 0; i < infos.Length; i++)
            infos[i] = ((RuntimeType)Substitute(arguments[i], typeArguments, methodArguments)).GetRuntimeTypeInfo();
        // A constraint may mention the type that is being checked, so this one is not.
        return TypeUnifier.GetConstructedGenericTypeNoConstraintCheck(
            ((RuntimeType)type.GetGenericTypeDefinition()).GetRuntimeTypeInfo(), infos).ToType();
    }
}
