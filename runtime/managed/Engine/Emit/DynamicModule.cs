using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

namespace Ilc.Emit;

/// <summary>The Module that all the types of one ModuleBuilder show. Its tokens are the builder's.</summary>
sealed class DynamicModule(EmittedModule builder, Assembly assembly) : Module
{
    object? versionId;

    public override Assembly Assembly => assembly;

    public override string Name => "<In Memory Module>";

    public override string FullyQualifiedName => Name;

    public override string ScopeName => "RefEmit_InMemoryManifestModule";

    public override Guid ModuleVersionId => (Guid)(versionId ?? Once.Publish(ref versionId, Guid.NewGuid()));

    public override int MetadataToken => ModuleWriter.First(Table.Module);

    public override int MDStreamVersion => 0x20000;

    public override bool IsResource() => false;

    // ---- Types and global members

    public override Type[] GetTypes()
    {
        EmittedType[] builders = builder.Builders;
        Type?[] types = Array.ConvertAll(builders, type => type.Created);
        Exception[] errors = Array.ConvertAll(Array.FindAll(builders, type => type.Created is null), type => (Exception)type.NotCreated());
        return errors.Length == 0 ? (Type[])types! : throw new ReflectionTypeLoadException(types, errors);
    }

    public override Type? GetType(string className, bool throwOnError, bool ignoreCase) => assembly.GetType(className, throwOnError, ignoreCase);

    public override MethodInfo[] GetMethods(BindingFlags flags) => builder.Globals.Created?.GetMethods(flags) ?? [];

    public override MethodInfo? GetMethodImpl(string name, BindingFlags flags, Binder? binder, CallingConventions conventions,
                                              Type[]? types, ParameterModifier[]? modifiers) =>
        builder.Globals.Created?.GetMethodImpl(name, flags, binder, conventions, types, modifiers);

    public override FieldInfo[] GetFields(BindingFlags flags) => builder.Globals.Created?.GetFields(flags) ?? [];

    public override FieldInfo? GetField(string name, BindingFlags flags) => builder.Globals.Created?.GetField(name, flags);

    // ---- Tokens

    static Type Resolved(Type type, Type[]? typeArguments, Type[]? methodArguments)
    {
        Type Part(Type part) => Resolved(part, typeArguments, methodArguments);
        if ((type as EmittedType ?? (type as EmittedEnum)?.Builder) is { } defined)
            return defined.Created ?? throw defined.NotCreated();
        if (type.IsGenericParameter)
        {
            Type[]? arguments = type.DeclaringMethod is null ? typeArguments : methodArguments;
            return type.GenericParameterPosition < arguments?.Length ? arguments[type.GenericParameterPosition] :
                throw new ArgumentException(SR.Argument_BadImageFormatExceptionResolve);
        }
        if (type.IsConstructedGenericType)
            return Part(type.GetGenericTypeDefinition()).MakeGenericType(Array.ConvertAll(type.GetGenericArguments(), Part));
        if (!type.HasElementType)
            return type;
        Type element = Part(type.GetElementType()!);
        return type.IsByRef ? element.MakeByRefType() : type.IsPointer ? element.MakePointerType() :
               type.IsSZArray ? element.MakeArrayType() : element.MakeArrayType(type.GetArrayRank());
    }

    static MemberInfo Resolved(MemberInfo member, Type[]? typeArguments, Type[]? methodArguments)
    {
        MemberInfo On(Type owner, MemberInfo definition) => Resolved(owner, typeArguments, methodArguments)
            .GetMemberWithSameMetadataDefinitionAs(Resolved(definition, typeArguments, methodArguments));
        return member switch
        {
            Type type => Resolved(type, typeArguments, methodArguments),
            EmittedMethod method => method.Created ?? throw method.Owner.NotCreated(),
            EmittedConstructor constructor => Resolved(constructor.Method, null, null),
            EmittedField field => field.Created ?? throw field.Owner.NotCreated(),
            MethodOnTypeBuilderInstantiation method => On(method.DeclaringType!, method._method),
            ConstructorOnTypeBuilderInstantiation constructor => On(constructor.DeclaringType!, constructor._ctor),
            FieldOnTypeBuilderInstantiation field => On(field.DeclaringType!, field.FieldInfo),
            MethodBuilderInstantiation method => ((MethodInfo)Resolved(method._method, typeArguments, methodArguments))
                .MakeGenericMethod(Array.ConvertAll(method.GetGenericArguments(), type => Resolved(type, typeArguments, methodArguments))),
            _ => member
        };
    }

    object Subject(int metadataToken) => builder.Scope.Find(metadataToken) ??
        throw new ArgumentOutOfRangeException(nameof(metadataToken), SR.Format(SR.Argument_InvalidToken, metadataToken, this));

    ArgumentException Mistaken(string message, int metadataToken) => new(SR.Format(message, metadataToken, this), nameof(metadataToken));

    public override MemberInfo ResolveMember(int token, Type[]? typeArguments, Type[]? methodArguments) =>
        Subject(token) is MemberInfo member and not PropertyInfo ? Resolved(member, typeArguments, methodArguments) :
        throw Mistaken(SR.Argument_ResolveMember, token);

    public override Type ResolveType(int token, Type[]? typeArguments, Type[]? methodArguments) =>
        ResolveMember(token, typeArguments, methodArguments) as Type ?? throw Mistaken(SR.Argument_ResolveType, token);

    public override MethodBase ResolveMethod(int token, Type[]? typeArguments, Type[]? methodArguments) =>
        ResolveMember(token, typeArguments, methodArguments) as MethodBase ?? throw Mistaken(SR.Argument_ResolveMethod, token);

    public override FieldInfo ResolveField(int token, Type[]? typeArguments, Type[]? methodArguments) =>
        ResolveMember(token, typeArguments, methodArguments) as FieldInfo ?? throw Mistaken(SR.Argument_ResolveField, token);

    public override string ResolveString(int token) => Subject(token) as string ?? throw Mistaken(SR.Argument_ResolveString, token);

    public override byte[] ResolveSignature(int token) =>
        Subject(token) is byte[] bytes ? [.. bytes] : throw Mistaken(SR.Argument_InvalidToken, token);

    // ---- Attributes

    const int Token = Ilc.CustomAttributes.AssemblyToken;

    LoadedModule Holder => builder.Notes.Holder(builder);

    public override IList<CustomAttributeData> GetCustomAttributesData() => Ilc.CustomAttributes.Data(Holder, Token);

    public override object[] GetCustomAttributes(bool inherit) => GetCustomAttributes(typeof(object), inherit);

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) =>
        Ilc.CustomAttributes.Get(Holder, Token, attributeType);

    public override bool IsDefined(Type attributeType, bool inherit) => Ilc.CustomAttributes.IsDefined(Holder, Token, attributeType);
}
