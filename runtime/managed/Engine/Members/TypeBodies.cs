// What replaces the class library's questions about types, in a program with an engine.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Runtime.BindingFlagSupport;
using System.Reflection.Runtime.TypeInfos;
using System.Runtime;
using System.Runtime.CompilerServices;
using Internal.Runtime;

namespace Ilc;

/// <summary>What a MethodTable can answer needs no metadata, and does not start the engine.</summary>
[WithEngine, Replaces("System.RuntimeType")]
static unsafe class LoadedTypeBodies
{
    public static RuntimeTypeInfo GetRuntimeTypeInfo(RuntimeType self) => LoadedType.Of(self);

    public static Type? get_BaseType(RuntimeType self)
    {
        MethodTable* table = self._pUnderlyingEEType;
        return table != null && !table->IsGenericTypeDefinition ? RuntimeTypeBodies.get_BaseType(self) : LoadedType.Of(self).Base?.Type;
    }

    public static MemberTypes get_MemberType(RuntimeType self) =>
        self.IsPublic || self.IsNotPublic ? MemberTypes.TypeInfo : MemberTypes.NestedType;

    public static Type? get_DeclaringType(RuntimeType self)
    {
        if (self._pUnderlyingEEType == null)
            return LoadedType.Of(self).DeclaringType;
        if (self.MemberType == MemberTypes.TypeInfo)
            return null;
        // The MethodTable of an emitted type may lead to a mere bearer of the name.
        return RuntimeTypeBodies.get_DeclaringType(self) is { } named && !Emit.EmittedType.HasNameBearers ? named : LoadedType.Of(self).DeclaringType;
    }

    public static Type[] GetGenericArguments(RuntimeType self) =>
        self.HasElementType ? self.GetElementType()!.GetGenericArguments() : self.GetGenericArguments();

    public static Module get_Module(RuntimeType self) => LoadedType.Of(self).Home.Module;

    public static bool IsAssignableFrom(RuntimeType self, Type? other)
    {
        if (other?.UnderlyingSystemType is not RuntimeType source)
            return other is TypeBuilder && TakesBuilder(self, other);
        if ((object)source == self)
            return true;
        if (IsPlain(source._pUnderlyingEEType) && IsPlain(self._pUnderlyingEEType))
            return TypeCast.AreTypesAssignable(source._pUnderlyingEEType, self._pUnderlyingEEType);
        // Assemblies are often searched for what is assignable to a definition, to which no closed type is.
        if (IsPlain(source._pUnderlyingEEType) && self.IsGenericTypeDefinition && !self._pUnderlyingEEType->HasGenericVariance)
            return false;
        LoadedType from = LoadedType.Of(source), to = LoadedType.Of(self);
        return Casting.CanCast(from, to) || (to.Definition?.Type == typeof(Nullable<>) && to.Arguments[0] == from && !from.IsGenericParameter);
    }

    static bool IsPlain(MethodTable* table) => table != null && (table->IsCanonical || table->IsSzArray);

    static bool TakesBuilder(RuntimeType self, Type builder) =>
        builder.IsSubclassOf(self) || (self.IsInterface ? builder.ImplementInterface(self) :
            self.IsGenericParameter && Array.TrueForAll(self.GetGenericParameterConstraints(), type => type.IsAssignableFrom(builder)));

    public static Type MakeArrayType(RuntimeType self) => LoadedType.Of(self).ArrayOf.Type;

    public static Type MakeArrayType(RuntimeType self, int rank) =>
        rank > 0 ? LoadedType.Of(self).RectangularArrayOf(rank).Type : throw new IndexOutOfRangeException();

    public static Type MakePointerType(RuntimeType self) => LoadedType.Of(self).PointerTo.Type;

    public static Type MakeByRefType(RuntimeType self) => LoadedType.Of(self).ByRefTo.Type;

    public static Type MakeGenericType(RuntimeType self, Type[] typeArguments)
    {
        ArgumentNullException.ThrowIfNull(typeArguments);
        if (!self.IsGenericTypeDefinition)
            throw new InvalidOperationException(SR.Format(SR.Arg_NotGenericTypeDefinition, self));
        var definition = (NamedType)LoadedType.Of(self);
        if (typeArguments.Length != definition.Arguments.Length)
            throw new ArgumentException(SR.Argument_GenericArgsCount, nameof(typeArguments));
        if (Casting.Arguments(typeArguments) is not { } arguments)
        {
            return Array.Exists(typeArguments, type => type.IsSignatureType) ? new SignatureConstructedGenericType(self, typeArguments)
                : TypeBuilderInstantiation.MakeGenericType(self, (Type[])typeArguments.Clone());
        }
        if (definition.Find(arguments) is { IsChecked: true } known)
            return known.Type;
        Casting.CheckConstraints(self, definition.Arguments, arguments, new GenericContext(arguments, []));
        NamedType made = definition.Instantiate(arguments);
        made.IsChecked = true;
        return made.Type;
    }

    public static Type[] GetInterfaces(RuntimeType self) => LoadedType.ToTypes(LoadedType.Of(self).Interfaces);

    public static InterfaceMapping GetInterfaceMap(RuntimeType self, Type interfaceType) => InterfaceMaps.Of(self, interfaceType);

    public static IList<CustomAttributeData> GetCustomAttributesData(RuntimeType self) =>
        CustomAttributes.Data(LoadedType.Of(self).Home, LoadedType.Of(self).Token);

    public static object[] GetCustomAttributes(RuntimeType self, bool inherit) => CustomAttributes.Get(self, typeof(object), inherit);

    public static object[] GetCustomAttributes(RuntimeType self, Type attributeType, bool inherit) =>
        CustomAttributes.Get(self, attributeType, inherit);

    public static bool IsDefined(RuntimeType self, Type attributeType, bool inherit) => CustomAttributes.IsDefined(self, attributeType, inherit);
}

[WithEngine, Replaces("System.Type")]
static class TypeRuleBodies
{
    public static bool get_IsVisible(Type self) => self is RuntimeType { IsFunctionPointer: true }
        ? self.GetFunctionPointerReturnType().IsVisible && Array.TrueForAll(self.GetFunctionPointerParameterTypes(), type => type.IsVisible)
        : self.IsVisible;

    // On the JIT even an interface or a pointer is a subclass of Object.
    public static bool IsSubclassOf(Type self, Type type)
    {
        if (self is RuntimeType)
            ArgumentNullException.ThrowIfNull(type);
        if (self == type)
            return false;
        Type? level = self.BaseType;
        while (level is not null && level != type)
            level = level.BaseType;
        return level is not null || (self is RuntimeType && type == typeof(object));
    }
}

/// <summary>These would read the class library's own format of metadata. Every RuntimeTypeInfo is a LoadedType.</summary>
[WithEngine, Replaces("System.Reflection.Runtime.TypeInfos.RuntimeTypeInfo")]
static unsafe class TypeInfoBodies
{
    static LoadedType Loaded(RuntimeTypeInfo info) => Unsafe.As<LoadedType>(info);

    public static RuntimeType ToType(RuntimeTypeInfo self) => self._type;

    public static RuntimeTypeHandle get_TypeHandle(RuntimeTypeInfo self) => self.InternalTypeHandleIfAvailable;

    public static Type? get_BaseType(RuntimeTypeInfo self) => self._type.BaseType;

    public static Type[] GetInterfaces(RuntimeTypeInfo self) => self._type.GetInterfaces();

    public static bool get_IsPrimitive(RuntimeTypeInfo self) => Loaded(self).Table != null && Loaded(self).Table->IsActualPrimitive;

    public static bool get_IsValueType(RuntimeTypeInfo self) =>
        Loaded(self).Definition is { } named ? named.Table->IsValueType : Loaded(self).DerivesFrom(typeof(ValueType));

    public static bool get_IsEnum(RuntimeTypeInfo self) => Loaded(self).DerivesFrom(typeof(Enum));

    public static bool get_IsDelegate(RuntimeTypeInfo self) => self._type.BaseType == typeof(MulticastDelegate) && !self.IsGenericParameter;

    public static QueryResult<M> Query<M>(RuntimeTypeInfo self, MemberPolicies<M> policies, string? name, BindingFlags flags,
                                          Func<M, bool>? filter) where M : MemberInfo
    {
        flags = policies.ModifyBindingFlags(flags);
        QueriedMemberList<M> members = Loaded(self).Members.Query<M>(policies.Index, name, flags);
        return new QueryResult<M>(policies, flags, filter is null ? members : members.Filter(filter));
    }
}

/// <summary>An enum that is nested in a generic type may be open, and then has no MethodTable. Its definition answers for it.</summary>
[WithEngine, Replaces("System.Enum")]
static unsafe class LoadedEnumBodies
{
    public static EnumInfo<TStorage> GetEnumInfo<TStorage>(RuntimeType type, bool getNames)
        where TStorage : struct, System.Numerics.INumber<TStorage> =>
        EnumBodies.GetEnumInfo<TStorage>(WithTable(type), getNames);

    public static Type InternalGetUnderlyingType(RuntimeType type) => EnumBodies.InternalGetUnderlyingType(WithTable(type));

    static RuntimeType WithTable(RuntimeType type) => type._pUnderlyingEEType != null ? type : (RuntimeType)type.GetGenericTypeDefinition();
}

static unsafe class InterfaceMaps
{
    internal static InterfaceMapping Of(RuntimeType type, Type interfaceType)
    {
        if (type.IsGenericParameter)
            throw new InvalidOperationException(SR.Arg_GenericParameter);
        ArgumentNullException.ThrowIfNull(interfaceType);
        LoadedType contract = LoadedType.Of(interfaceType as RuntimeType ?? throw new ArgumentException(SR.Argument_MustBeRuntimeType, nameof(interfaceType)));
        string? fault = type.IsInterface ? SR.Argument_InterfaceMap : !contract.IsInterface ? SR.Arg_MustBeInterface :
                        !interfaceType.IsAssignableFrom(type) ? SR.Arg_NotFoundIFace :
                        type.IsSZArray && contract.IsGenericType ? SR.Argument_ArrayGetInterfaceMap : null;
        if (fault is not null)
            throw new ArgumentException(fault);

        var declared = new List<MethodInfo>();
        var targets = new List<MethodInfo>();
        MethodRow[] rows = contract.Definition!.Methods;
        foreach (MethodRow row in (ReadOnlySpan<MethodRow>)[.. Array.FindAll(rows, row => row is { IsVirtual: true, IsStatic: false }),
                                                            .. Array.FindAll(rows, row => row is { IsVirtual: true, IsStatic: true })])
        {
            declared.Add((MethodInfo)contract.Members.Method(contract, row));
            targets.Add(Implementation(LoadedType.Of(type), contract, row)!);
        }
        return new InterfaceMapping
        {
            TargetType = type, InterfaceType = interfaceType, InterfaceMethods = declared.ToArray(), TargetMethods = targets.ToArray()
        };
    }

    // The engine answers for an open type through its definition, whose interfaces it lists in the same order.
    static MethodInfo? Implementation(LoadedType type, LoadedType contract, MethodRow row)
    {
        LoadedType known = !type.ContainsGenericParameters ? type : type.Definition ?? type.Base!;
        void* owner = contract.ContainsGenericParameters
            ? Questions.Ask(Question.InterfaceAt, known.Native, Array.IndexOf(type.Interfaces, contract)) : contract.Native;
        void* target = owner == null ? null
            : Questions.Ask(Question.Implementation, Questions.Ask(Question.MethodOfRow, owner, row.Row), 0, known.Native);
        if (target == null)
            return null;
        MethodCore found = Resolver.CoreOf(Resolver.MethodOf(target, new GenericContext(type.Arguments, [])))!;
        LoadedType declarer = found.Owner.IsInterface ? found.Owner : type.Ancestor(found.Owner.Definition)!;
        return (MethodInfo)(declarer.IsInterface ? declarer : type).Members.Method(declarer, found.Row);
    }
}
