using System.Collections.Generic;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.Serialization;
using Ilc;

namespace System.Reflection;

#pragma warning disable CS0672 // GetObjectData is obsolete, but the JIT answers it

sealed class RuntimeModule(EngineAssembly assembly, LoadedModule loaded) : Module
{
    const int GlobalsToken = (int)Table.TypeDef << 24 | 1;

    internal readonly LoadedModule Loaded = loaded;

    // ---- Identity

    public override Assembly Assembly => assembly;

    public override string ScopeName => Loaded.Text(Column.ModuleName, 1);

    public override string FullyQualifiedName => assembly.FilePath == "" ? "<Unknown>" : assembly.Location;

    public override string Name => assembly.FilePath == "" ? "<Unknown>" : Path.GetFileName(assembly.Path);

    public override Guid ModuleVersionId => Loaded.VersionId;

    public override int MetadataToken => Ilc.CustomAttributes.ModuleToken;

    /// <summary>Version 2.0, which every compiler has written since generics.</summary>
    public override int MDStreamVersion => 0x20000;

    public override bool IsResource() => false;

    public override void GetPEKind(out PortableExecutableKinds peKind, out ImageFileMachine machine) => peKind = Loaded.Kind(out machine);

    public override ModuleHandle GetModuleHandleImpl() => new(this);

    public override void GetObjectData(SerializationInfo info, StreamingContext context) => throw new PlatformNotSupportedException();

    // ---- Attributes

    public override IList<CustomAttributeData> GetCustomAttributesData() => Ilc.CustomAttributes.Data(Loaded, MetadataToken);

    public override object[] GetCustomAttributes(bool inherit) => GetCustomAttributes(typeof(object), inherit);

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => Ilc.CustomAttributes.Get(Loaded, MetadataToken, attributeType);

    public override bool IsDefined(Type attributeType, bool inherit) => Ilc.CustomAttributes.IsDefined(Loaded, MetadataToken, attributeType);

    // ---- Types, and the members that belong to none

    public override Type? GetType(string className, bool throwOnError, bool ignoreCase)
    {
        ArgumentException.ThrowIfNullOrEmpty(className);
        return TypeLookup.InAssembly(className, assembly, throwOnError, ignoreCase);
    }

    public override Type[] GetTypes()
    {
        var types = new Type[Math.Max(Loaded.RowCount(Table.TypeDef) - 1, 0)];
        List<Exception>? failures = null;
        for (int i = 0; i < types.Length; i++)
        {
            try
            {
                types[i] = Resolver.TypeOf(Loaded, GlobalsToken + 1 + i);
            }
            catch (Exception e) when (EngineAssembly.IsLoadFailure(e))
            {
                (failures ??= []).Add(e);
            }
        }
        return failures == null ? types : throw new ReflectionTypeLoadException(types, failures.ToArray(), SR.ReflectionTypeLoad_LoadFailed);
    }

    Type Globals => Resolver.TypeOf(Loaded, GlobalsToken);

    internal void Initialize() => RuntimeHelpers.RunClassConstructor(Globals.TypeHandle);

    public override FieldInfo[] GetFields(BindingFlags bindingFlags) => Globals.GetFields(bindingFlags);

    public override FieldInfo? GetField(string name, BindingFlags bindingAttr) => Globals.GetField(name, bindingAttr);

    public override MethodInfo[] GetMethods(BindingFlags bindingFlags) => Globals.GetMethods(bindingFlags);

    public override MethodInfo? GetMethodImpl(string name, BindingFlags flags, Binder? binder, CallingConventions convention,
                                              Type[]? types, ParameterModifier[]? modifiers) =>
        types == null ? Globals.GetMethod(name, flags) : Globals.GetMethod(name, flags, binder, convention, types, modifiers);

    // ---- Tokens

    public override Type ResolveType(int metadataToken, Type[]? genericTypeArguments, Type[]? genericMethodArguments)
    {
        if (metadataToken == GlobalsToken)
            throw Wrong(SR.Argument_ResolveModuleType, metadataToken);
        Check(metadataToken, Tokens.TableOf(metadataToken) is Table.TypeDef or Table.TypeRef or Table.TypeSpec, SR.Argument_ResolveType);
        return (Type)Resolve(metadataToken, genericTypeArguments, genericMethodArguments);
    }

    public override MethodBase ResolveMethod(int metadataToken, Type[]? genericTypeArguments, Type[]? genericMethodArguments)
    {
        Check(metadataToken, Tokens.TableOf(metadataToken) is Table.Method or Table.MemberRef or Table.MethodSpec, SR.Argument_ResolveMethod);
        return Resolve(metadataToken, genericTypeArguments, genericMethodArguments) as MethodBase ??
               throw Wrong(SR.Argument_ResolveMethod, metadataToken);
    }

    public override FieldInfo ResolveField(int metadataToken, Type[]? genericTypeArguments, Type[]? genericMethodArguments)
    {
        Check(metadataToken, Tokens.TableOf(metadataToken) is Table.Field or Table.MemberRef, SR.Argument_ResolveField);
        return Resolve(metadataToken, genericTypeArguments, genericMethodArguments) as FieldInfo ??
               throw Wrong(SR.Argument_ResolveField, metadataToken);
    }

    public override MemberInfo ResolveMember(int metadataToken, Type[]? genericTypeArguments, Type[]? genericMethodArguments)
    {
        switch (Tokens.TableOf(metadataToken))
        {
            case Table.Property:
                throw new ArgumentException(SR.InvalidOperation_PropertyInfoNotAvailable);
            case Table.Event:
                throw new ArgumentException(SR.InvalidOperation_EventInfoNotAvailable);
            case Table.TypeDef or Table.TypeRef or Table.TypeSpec:
                return ResolveType(metadataToken, genericTypeArguments, genericMethodArguments);
            case Table.Method or Table.MethodSpec or Table.Field or Table.MemberRef:
                Check(metadataToken, true, "");
                return Resolve(metadataToken, genericTypeArguments, genericMethodArguments);
            default:
                throw Wrong(SR.Argument_ResolveMember, metadataToken);
        }
    }

    public override byte[] ResolveSignature(int metadataToken)
    {
        Column? column = Tokens.TableOf(metadataToken) switch
        {
            Table.MemberRef => Column.MemberRefSignature,
            Table.Method => Column.MethodSignature,
            Table.Field => Column.FieldSignature,
            Table.TypeSpec => Column.TypeSpecSignature,
            Table.Signature => Column.SignatureBlob,
            _ => null
        };
        Check(metadataToken, column != null, SR.Argument_InvalidToken);
        return Loaded.Blob(column!.Value, Tokens.RowOf(metadataToken)).Span.ToArray();
    }

    public override string ResolveString(int metadataToken)
    {
        const Table UserStrings = (Table)0x70;
        if (Tokens.TableOf(metadataToken) != UserStrings)
            throw new ArgumentException(SR.Format(SR.Argument_ResolveString, metadataToken, this));
        try
        {
            return Loaded.UserString(metadataToken);
        }
        catch (BadImageFormatException)
        {
            throw OutOfRange(metadataToken);
        }
    }

    MemberInfo Resolve(int token, Type[]? typeArguments, Type[]? methodArguments)
    {
        try
        {
            return Resolver.MemberOf(Loaded, token, Checked(typeArguments), Checked(methodArguments));
        }
        catch (BadImageFormatException e)
        {
            throw new ArgumentException(SR.Argument_BadImageFormatExceptionResolve, e);
        }
    }

    static Type[]? Checked(Type[]? arguments) => arguments == null ? null : Array.ConvertAll(arguments, argument =>
        (Type?)(argument?.UnderlyingSystemType as RuntimeType) ?? throw new ArgumentException(SR.Argument_InvalidGenericInstArray));

    void Check(int token, bool isOfRightKind, string complaint)
    {
        if (!Loaded.HasRow(token))
            throw OutOfRange(token);
        if (!isOfRightKind)
            throw Wrong(complaint, token);
    }

    ArgumentException Wrong(string complaint, int token) => new(SR.Format(complaint, $"0x{token:x8}", this), "metadataToken");

    ArgumentOutOfRangeException OutOfRange(int token) => new("metadataToken", SR.Format(SR.Argument_InvalidToken, $"0x{token:x8}", this));
}

[WithEngine, Replaces("System.ModuleHandle")]
static class ModuleHandleBodies
{
    public static int get_MDStreamVersion(ref ModuleHandle self) => ModuleOf(self).MDStreamVersion;

    public static RuntimeTypeHandle GetRuntimeTypeHandleFromMetadataToken(ref ModuleHandle self, int token) => ResolveTypeHandle(ref self, token);

    public static RuntimeTypeHandle ResolveTypeHandle(ref ModuleHandle self, int token) => ResolveTypeHandle(ref self, token, null, null);

    public static RuntimeTypeHandle ResolveTypeHandle(ref ModuleHandle self, int token, RuntimeTypeHandle[]? outer, RuntimeTypeHandle[]? inner) =>
        ModuleOf(self).ResolveType(token, TypesOf(outer), TypesOf(inner)).TypeHandle;

    public static RuntimeMethodHandle GetRuntimeMethodHandleFromMetadataToken(ref ModuleHandle self, int token) => ResolveMethodHandle(ref self, token);

    public static RuntimeMethodHandle ResolveMethodHandle(ref ModuleHandle self, int token) => ResolveMethodHandle(ref self, token, null, null);

    public static RuntimeMethodHandle ResolveMethodHandle(ref ModuleHandle self, int token, RuntimeTypeHandle[]? outer, RuntimeTypeHandle[]? inner) =>
        ModuleOf(self).ResolveMethod(token, TypesOf(outer), TypesOf(inner))!.MethodHandle;

    public static RuntimeFieldHandle GetRuntimeFieldHandleFromMetadataToken(ref ModuleHandle self, int token) => ResolveFieldHandle(ref self, token);

    public static RuntimeFieldHandle ResolveFieldHandle(ref ModuleHandle self, int token) => ResolveFieldHandle(ref self, token, null, null);

    public static RuntimeFieldHandle ResolveFieldHandle(ref ModuleHandle self, int token, RuntimeTypeHandle[]? outer, RuntimeTypeHandle[]? inner) =>
        ModuleOf(self).ResolveField(token, TypesOf(outer), TypesOf(inner))!.FieldHandle;

    static Module ModuleOf(ModuleHandle handle) => handle.AssociatedModule ?? throw new InvalidOperationException(SR.InvalidOperation_NullModuleHandle);

    static Type[]? TypesOf(RuntimeTypeHandle[]? handles) => handles == null ? null : Array.ConvertAll(handles, handle => Type.GetTypeFromHandle(handle)!);
}

[WithEngine, Replaces("System.Runtime.CompilerServices.RuntimeHelpers")]
static class ModuleInitializerBodies
{
    public static void RunModuleConstructor(ModuleHandle module)
    {
        RuntimeHelpers.RunModuleConstructor(module); // which only checks the handle
        (module.AssociatedModule as RuntimeModule)?.Initialize();
    }
}
