using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

namespace Ilc.Emit;

/// <summary>A ModuleBuilder. It is also the lock under which its types are defined and created.</summary>
sealed unsafe class EmittedModule : ModuleBuilder
{
    internal readonly TokenScope Scope = new(true);
    internal readonly DynamicModule Shown;
    internal readonly EmittedType Globals;
    internal readonly Annotations Notes = new(0);

    readonly EmittedAssembly assembly;
    readonly List<EmittedType> types = [];
    readonly HashSet<object> mentioned = new(ReferenceEqualityComparer.Instance); // the members that its modules refer to
    readonly Dictionary<string, EmittedType> typesByName = [];
    void* exports;

    internal EmittedModule(EmittedAssembly assembly)
    {
        this.assembly = assembly;
        Shown = new DynamicModule(this, assembly.Shown);
        Globals = new EmittedType(this);
    }

    // ---- Defining

    internal void Register(EmittedType type)
    {
        lock (this)
        {
            if (!typesByName.TryAdd(type.NestedName, type))
                throw new ArgumentException(SR.Argument_DuplicateTypeName);
            types.Add(type);
            type.Enclosing?.Nested.Add(type);
        }
    }

    public override TypeBuilder DefineTypeCore(string name, TypeAttributes attributes, Type? parent, Type[]? interfaces,
                                               PackingSize packing, int size) =>
        new EmittedType(this, null, name, attributes, parent, interfaces, packing, size);

    public override EnumBuilder DefineEnumCore(string name, TypeAttributes visibility, Type underlyingType) =>
        new EmittedEnum(this, name, visibility, underlyingType);

    /// <summary>The type of a field that holds so many bytes of data.</summary>
    internal Type BlockOf(int size)
    {
        lock (this)
        {
            string name = "$ArrayType$" + size;
            if (typesByName.TryGetValue(name, out EmittedType? known))
                return known;
            TypeBuilder block = DefineType(name, TypeAttributes.Public | TypeAttributes.ExplicitLayout | TypeAttributes.Sealed,
                                           typeof(ValueType), PackingSize.Size1, size);
            block.CreateType();
            return block;
        }
    }

    EmittedType OpenGlobals(bool isStatic) =>
        Globals.IsCreated() ? throw new InvalidOperationException(SR.InvalidOperation_GlobalsHaveBeenCreated) :
        isStatic ? Globals : throw new ArgumentException(SR.Argument_GlobalMembersMustBeStatic);

    public override MethodBuilder DefineGlobalMethodCore(
        string name, MethodAttributes attributes, CallingConventions conventions, Type? result, Type[]? resultRequired,
        Type[]? resultOptional, Type[]? parameters, Type[][]? required, Type[][]? optional) =>
        OpenGlobals((attributes & MethodAttributes.Static) != 0)
            .DefineMethod(name, attributes, conventions, result, resultRequired, resultOptional, parameters, required, optional);

    public override MethodBuilder DefinePInvokeMethodCore(
        string name, string library, string entry, MethodAttributes attributes, CallingConventions conventions, Type? result,
        Type[]? parameters, CallingConvention nativeConvention, CharSet charSet) =>
        OpenGlobals((attributes & MethodAttributes.Static) != 0)
            .DefinePInvokeMethod(name, library, entry, attributes, conventions, result, parameters, nativeConvention, charSet);

    public override FieldBuilder DefineInitializedDataCore(string name, byte[] data, FieldAttributes attributes) =>
        OpenGlobals(true).DefineInitializedData(name, data, attributes);

    public override FieldBuilder DefineUninitializedDataCore(string name, int size, FieldAttributes attributes) =>
        OpenGlobals(true).DefineUninitializedData(name, size, attributes);

    public override void CreateGlobalFunctionsCore() => OpenGlobals(true).CreateType();

    public override void SetCustomAttributeCore(ConstructorInfo con, ReadOnlySpan<byte> blob) => Notes.Add(con, blob);

    public override MethodInfo GetArrayMethodCore(Type arrayClass, string name, CallingConventions conventions, Type? result, Type[]? parameters) =>
        arrayClass.IsArray ? new ArrayMethod(this, arrayClass, name, conventions, result ?? typeof(void), Array.ConvertAll(Modified.List(parameters), each => each.Type)) :
        throw new ArgumentException(SR.Argument_HasToBeArrayClass);

    // ---- References from other assemblies

    /// <summary>The engine's Module in which they find the created types by name. Few assemblies ever need one.</summary>
    internal void* Exports
    {
        get
        {
            lock (this)
            {
                if (exports != null)
                    return exports;
                exports = Natives.DeclareAssembly(assembly.FullName);
                types.ForEach(Export);
                return exports;
            }
        }
    }

    internal void Export(EmittedType type)
    {
        if (exports != null && type.Created is not null && !type.IsGlobal)
            Natives.Export(exports, type.Native);
    }

    // ---- Tokens

    int TokenOf(Table table, object? subject, string name) => Scope.Add(table, subject ?? throw new ArgumentNullException(name));

    public override int GetTypeMetadataToken(Type type) => TokenOf(Table.TypeRef, type, nameof(type));

    public override int GetFieldMetadataToken(FieldInfo field) => TokenOf(Table.MemberRef, field, nameof(field));

    public override int GetMethodMetadataToken(MethodInfo method) => TokenOf(Table.MemberRef, method, nameof(method));

    public override int GetMethodMetadataToken(ConstructorInfo constructor) =>
        TokenOf(Table.MemberRef, constructor is EmittedConstructor builder ? builder.Method : constructor, nameof(constructor));

    public override int GetSignatureMetadataToken(SignatureHelper signature) => TokenOf(Table.Signature, signature?.GetSignature(), nameof(signature));

    public override int GetStringMetadataToken(string stringConstant) => TokenOf(TokenScope.Strings, stringConstant, nameof(stringConstant));

    // ---- Modules of the engine

    internal ModuleWriter NewWriter() => new(Scope, assembly.Name);

    internal LoadedModule Define(void* type, ModuleWriter writer)
    {
        writer.Define(type);
        lock (mentioned)
            writer.AddMentioned(mentioned);
        LoadedModule loaded = Natives.HomeOf(type);
        loaded.Module = Shown;
        return loaded;
    }

    // ---- Reflection

    internal EmittedType[] Builders
    {
        get
        {
            lock (this)
                return [.. types];
        }
    }

    internal Type[] CreatedTypes()
    {
        var created = new List<Type>();
        foreach (EmittedType type in Builders)
        {
            if (type.Created is not null)
                created.Add(type.Created);
        }
        return [.. created];
    }

    /// <summary>The name is as EmittedType.NestedName spells it.</summary>
    internal EmittedType? Find(string name, bool ignoreCase)
    {
        lock (this)
        {
            return typesByName.TryGetValue(name, out EmittedType? found) || !ignoreCase ? found :
                types.Find(type => type.NestedName.Equals(name, StringComparison.OrdinalIgnoreCase));
        }
    }

    internal AssemblyName[] ReferencedAssemblies()
    {
        var found = new List<Assembly>();
        lock (mentioned)
        {
            foreach (MemberInfo member in mentioned)
            {
                if (member.Module.Assembly is RuntimeAssembly home && home != Shown.Assembly && !found.Contains(home))
                    found.Add(home);
            }
        }
        return [.. found.ConvertAll(home => home.GetName())];
    }

    public override Type[] GetTypes() => Array.ConvertAll(Builders, type => type.Created ?? type);

    public override Type? GetType(string className, bool throwOnError, bool ignoreCase) =>
        Find(className ?? throw new ArgumentNullException(nameof(className)), ignoreCase) is { Created: null } builder
            ? builder : Shown.GetType(className, throwOnError, ignoreCase);

    public override Assembly Assembly => assembly;

    public override string Name => Shown.Name;

    public override string ScopeName => Shown.ScopeName;

    public override string FullyQualifiedName => ScopeName;

    public override Guid ModuleVersionId => Shown.ModuleVersionId;

    public override int MetadataToken => Shown.MetadataToken;

    public override int MDStreamVersion => Shown.MDStreamVersion;

    public override bool IsResource() => false;

    public override MethodInfo[] GetMethods(BindingFlags flags) => Shown.GetMethods(flags);

    public override MethodInfo? GetMethodImpl(string name, BindingFlags flags, Binder? binder, CallingConventions conventions,
                                              Type[]? types, ParameterModifier[]? modifiers) =>
        Shown.GetMethodImpl(name, flags, binder, conventions, types, modifiers);

    public override FieldInfo[] GetFields(BindingFlags flags) => Shown.GetFields(flags);

    public override FieldInfo? GetField(string name, BindingFlags flags) => Shown.GetField(name, flags);

    public override Type ResolveType(int token, Type[]? typeArguments, Type[]? methodArguments) =>
        Shown.ResolveType(token, typeArguments, methodArguments);

    public override MethodBase ResolveMethod(int token, Type[]? typeArguments, Type[]? methodArguments) =>
        Shown.ResolveMethod(token, typeArguments, methodArguments);

    public override FieldInfo ResolveField(int token, Type[]? typeArguments, Type[]? methodArguments) =>
        Shown.ResolveField(token, typeArguments, methodArguments);

    public override MemberInfo ResolveMember(int token, Type[]? typeArguments, Type[]? methodArguments) =>
        Shown.ResolveMember(token, typeArguments, methodArguments);

    public override string ResolveString(int token) => Shown.ResolveString(token);

    public override byte[] ResolveSignature(int token) => Shown.ResolveSignature(token);

    public override IList<CustomAttributeData> GetCustomAttributesData() => Shown.GetCustomAttributesData();

    public override object[] GetCustomAttributes(bool inherit) => Shown.GetCustomAttributes(inherit);

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => Shown.GetCustomAttributes(attributeType, inherit);

    public override bool IsDefined(Type attributeType, bool inherit) => Shown.IsDefined(attributeType, inherit);
}
