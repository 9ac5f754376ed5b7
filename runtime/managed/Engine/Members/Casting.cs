// Which types stand for which others: in casts, and as the arguments of generics. The engine's tables answer for closed
// types, so the rules here serve those that mention generic parameters.
using System;
using System.Reflection;
using System.Runtime;
using System.Security;

namespace Ilc;

static unsafe class Casting
{
    /// <summary>Ends a question that depends on itself, as with <c>class C&lt;T&gt; : IIn&lt;IIn&lt;C&lt;T&gt;&gt;&gt;</c>.</summary>
    const int MaxDepth = 64;

    const GenericParameterAttributes Class = GenericParameterAttributes.ReferenceTypeConstraint,
                                     Struct = GenericParameterAttributes.NotNullableValueTypeConstraint,
                                     New = GenericParameterAttributes.DefaultConstructorConstraint;

    /// <summary>A T is not taken for a Nullable&lt;T&gt; here.</summary>
    internal static bool CanCast(LoadedType from, LoadedType to, int depth = 0)
    {
        if (from == to)
            return true;
        if (++depth > MaxDepth)
            return false;
        if (from is ParameterType parameter)
        {
            bool passes = to.Type == typeof(object) || (to.Type == typeof(ValueType) && parameter.Has(Struct));
            foreach (LoadedType constraint in parameter.Constraints)
                passes = passes || CanCast(constraint, to, depth);
            return passes;
        }
        if (from.IsPointer || from.IsByRef)
            return from.IsPointer == to.IsPointer && from.IsByRef == to.IsByRef && ElementsAgree(from.Element!, to.Element!, depth);
        if (from.IsFunctionPointer || to.IsValueType)
            return false;
        if (to.IsArray)
        {
            return from.IsArray && (from.IsSZArray || !to.IsSZArray) && from.GetArrayRank() == to.GetArrayRank() &&
                   ElementsAgree(from.Element!, to.Element!, depth);
        }
        if (!from.ContainsGenericParameters && !to.ContainsGenericParameters)
            return TypeCast.AreTypesAssignable(from.Table, to.Table);
        return to.IsInterface ? Implements(from, to, depth) :
               to.Type == typeof(object) || (to.Definition is { } wanted && from.Ancestor(wanted) is { } level && Varies(level, to, depth));
    }

    static bool Implements(LoadedType from, LoadedType to, int depth)
    {
        foreach (LoadedType candidate in from.Interfaces)
        {
            if (candidate.Definition == to.Definition &&
                (from.IsSZArray && to.IsGenericType ? ElementsAgree(from.Element!, to.Arguments[0], depth) : Varies(candidate, to, depth)))
                return true;
        }
        return from.Definition == to.Definition && Varies(from, to, depth);
    }

    /// <summary>For two instantiations of one definition.</summary>
    static bool Varies(LoadedType from, LoadedType to, int depth)
    {
        for (int i = 0; i < to.Arguments.Length; i++)
        {
            LoadedType source = from.Arguments[i], target = to.Arguments[i];
            var parameter = (ParameterType)to.Definition!.Arguments[i];
            if (source != target &&
                !(parameter.Has(GenericParameterAttributes.Covariant) && IsReference(source) && CanCast(source, target, depth)) &&
                !(parameter.Has(GenericParameterAttributes.Contravariant) && IsReference(target) && CanCast(target, source, depth)))
                return false;
        }
        return true;
    }

    static bool ElementsAgree(LoadedType from, LoadedType to, int depth) =>
        from == to || (IsReference(from) ? CanCast(from, to, depth) :
                       from.Table != null && to.Table != null && from.Table->IsPrimitive && to.Table->IsPrimitive &&
                       TypeCast.GetNormalizedIntegralArrayElementType(from.Table) == TypeCast.GetNormalizedIntegralArrayElementType(to.Table));

    internal static bool IsReference(LoadedType type) => type is ParameterType parameter
        ? parameter.Has(Class) || HasClassConstraint(parameter, 0)
        : !type.IsValueType && !type.IsPointer && !type.IsByRef && !type.IsFunctionPointer;

    // Object, ValueType and Enum are classes that a struct may stand for.
    static bool HasClassConstraint(ParameterType parameter, int depth)
    {
        foreach (LoadedType constraint in parameter.Constraints)
        {
            Type type = constraint.Type;
            if (constraint is ParameterType other ? depth < MaxDepth && HasClassConstraint(other, depth + 1)
                : !type.IsInterface && !type.IsValueType && type != typeof(object) && type != typeof(ValueType) && type != typeof(Enum))
                return true;
        }
        return false;
    }

    // ---- Constraints (ECMA-335 II.9.11)

    /// <summary>The arguments of MakeGenericType or MakeGenericMethod, or null if one is not the runtime's.</summary>
    internal static LoadedType[]? Arguments(Type[] given)
    {
        bool isForeign = false;
        foreach (Type type in given)
            isForeign |= (type ?? throw new ArgumentNullException()) is not RuntimeType;
        if (isForeign)
            return null;
        LoadedType[] arguments = Resolver.Loaded(given);
        foreach (LoadedType type in arguments)
        {
            if (type.IsPointer || type.IsByRef || type.IsFunctionPointer || type.Type == typeof(void))
                throw new ArgumentException(SR.Format(SR.Argument_NeverValidGenericArgument, type.Type));
        }
        return arguments;
    }

    internal static void CheckConstraints(MemberInfo definition, LoadedType[] parameters, LoadedType[] arguments, GenericContext context)
    {
        for (int i = 0; i < parameters.Length; i++)
        {
            if (Meets(arguments[i], (ParameterType)parameters[i], context))
                continue;
            Type argument = arguments[i].Type, parameter = parameters[i].Type;
            string fault = " violates the constraint of type parameter '" + parameter + "'.";
            Exception cause = definition is Type
                ? new TypeLoadException("GenericArguments[" + i + "], '" + argument + "', on '" + definition + "'" + fault)
                : new VerificationException("Method " + definition.DeclaringType + "." + definition.Name + ": type argument '" + argument + "'" + fault);
            throw new ArgumentException(SR.Format(SR.Argument_GenConstraintViolation, i, argument, definition, parameter), cause);
        }
    }

    static bool Meets(LoadedType argument, ParameterType parameter, GenericContext context)
    {
        var open = argument as ParameterType;
        bool isStruct = open?.Has(Struct) ?? (argument.IsValueType && argument.Definition!.Type != typeof(Nullable<>));
        if ((parameter.Has(Struct) && !isStruct) || (parameter.Has(Class) && !IsReference(argument)) ||
            (parameter.Has(New) && !(open?.Has(New | Struct) ?? CanBeMade(argument))) ||
            (!parameter.Has(GenericParameterAttributes.AllowByRefLike) && argument.IsByRefLike))
            return false;
        foreach (LoadedType constraint in parameter.ConstraintsIn(context))
        {
            if (!CanCast(argument, constraint))
                return false;
        }
        return true;
    }

    static bool CanBeMade(LoadedType type) => type.Members.DefaultConstructor is { } found ? found.IsPublic && !type.IsAbstract : type.IsValueType;
}
