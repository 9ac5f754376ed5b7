// A dynamic assembly and its one module. As on the JIT, each is two objects: the builder, and what its types show.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Metadata;

namespace Ilc.Emit;

[WithEngine, Replaces("System.Reflection.Emit.AssemblyBuilder")]
static class AssemblyBuilderBodies
{
    public static AssemblyBuilder DefineDynamicAssembly(AssemblyName name, AssemblyBuilderAccess access) =>
        DefineDynamicAssembly(name, access, null);

    public static AssemblyBuilder DefineDynamicAssembly(AssemblyName name, AssemblyBuilderAccess access,
                                                        IEnumerable<CustomAttributeBuilder>? attributes)
    {
        ArgumentNullException.ThrowIfNull(name);
        if (access is not (AssemblyBuilderAccess.Run or AssemblyBuilderAccess.RunAndCollect))
            throw new ArgumentException(SR.Format(SR.Arg_EnumIllegalVal, (int)access), nameof(access));
        AssemblyBuilder.EnsureDynamicCodeSupported();
        if (string.IsNullOrEmpty(name.Name))
            throw new ArgumentException("AssemblyName.Name cannot be null or a zero length string.");
        var assembly = new EmittedAssembly(name, access == AssemblyBuilderAccess.RunAndCollect);
        foreach (CustomAttributeBuilder attribute in attributes ?? [])
            assembly.SetCustomAttribute(attribute);
        return assembly;
    }
}

sealed class EmittedAssembly : AssemblyBuilder
{
    internal readonly EmittedModule Home;
    internal readonly DynamicAssembly Shown;
    internal readonly AssemblyName Name;
    internal readonly Annotations Notes = new(0);

    bool hasGivenModule;

    internal EmittedAssembly(AssemblyName name, bool isCollectible)
    {
        Version? version = name.Version;
        Name = new AssemblyName
        {
            Name = name.Name, CultureName = name.CultureName ?? "", Flags = name.Flags,
            Version = version is null ? new(0, 0, 0, 0) : new(version.Major, version.Minor, Math.Max(version.Build, 0), Math.Max(version.Revision, 0))
        };
        if (name.GetPublicKey() is { Length: > 0 } key)
            Name.SetPublicKey(key);
        else
            Name.SetPublicKeyToken([]);
        (FullName, IsCollectible) = (Name.FullName, isCollectible);
        Shown = new DynamicAssembly(this);
        Home = new EmittedModule(this);
        Assemblies.AddDynamic(Shown);
    }

    public override ModuleBuilder DefineDynamicModuleCore(string name)
    {
        if (name[0] == '\0')
            throw new ArgumentException(SR.Argument_InvalidName, nameof(name));
        if (hasGivenModule)
            throw new InvalidOperationException(SR.InvalidOperation_NoMultiModuleAssembly);
        hasGivenModule = true;
        return Home;
    }

    public override ModuleBuilder? GetDynamicModuleCore(string name) => hasGivenModule && name == Home.ScopeName ? Home : null;

    public override void SetCustomAttributeCore(ConstructorInfo con, ReadOnlySpan<byte> blob) => Notes.Add(con, blob);

    public override string FullName { get; }

    public override bool IsCollectible { get; }

    public override bool ReflectionOnly => false;

    public override long HostContext => 0;

    public override string ImageRuntimeVersion => Shown.ImageRuntimeVersion;

    public override Module ManifestModule => Shown.ManifestModule;

    public override AssemblyName GetName(bool copiedName) => Shown.GetName(copiedName);

    public override Module? GetModule(string name) => Shown.GetModule(name);

    public override Module[] GetModules(bool getResourceModules) => [ManifestModule];

    public override Module[] GetLoadedModules(bool getResourceModules) => [ManifestModule];

    public override AssemblyName[] GetReferencedAssemblies() => Shown.GetReferencedAssemblies();

    public override Type? GetType(string name, bool throwOnError, bool ignoreCase) => Shown.GetType(name, throwOnError, ignoreCase);

    public override IList<CustomAttributeData> GetCustomAttributesData() => Shown.GetCustomAttributesData();

    public override object[] GetCustomAttributes(bool inherit) => Shown.GetCustomAttributes(inherit);

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => Shown.GetCustomAttributes(attributeType, inherit);

    public override bool IsDefined(Type attributeType, bool inherit) => Shown.IsDefined(attributeType, inherit);
}

sealed class DynamicAssembly(EmittedAssembly builder) : RuntimeAssembly
{
    static NotSupportedException Unsupported() => new(SR.NotSupported_DynamicAssembly);

    const int Token = Ilc.CustomAttributes.AssemblyToken;

    LoadedModule Holder => builder.Notes.Holder(Home);

    internal EmittedModule Home => builder.Home;

    public override string FullName => builder.FullName;

    public override AssemblyName GetName(bool copiedName) => (AssemblyName)builder.Name.Clone();

    public override bool IsDynamic => true;

    public override bool IsCollectible => builder.IsCollectible;

    public override bool ReflectionOnly => false;

    public override long HostContext => 0;

    public override string Location => "";

    public override string ImageRuntimeVersion => "v4.0.30319";

    public override MethodInfo? EntryPoint => null;

    public override Module ManifestModule => Home.Shown;

    public override Module? GetModule(string name) => name.Equals(Home.ScopeName, StringComparison.OrdinalIgnoreCase) ? ManifestModule : null;

    public override Module[] GetModules(bool getResourceModules) => [ManifestModule];

    public override Module[] GetLoadedModules(bool getResourceModules) => [ManifestModule];

    public override AssemblyName[] GetReferencedAssemblies() => Home.ReferencedAssemblies();

    public override Type? GetType(string name, bool throwOnError, bool ignoreCase)
    {
        ArgumentException.ThrowIfNullOrEmpty(name);
        // The resolver comes back here for each plain name within a compound one.
        if (TypeNameParser.Parse(name, false) is not { IsSimple: true, IsNested: false, AssemblyName: null })
            return TypeNameResolver.GetType(name, throwOnError, ignoreCase, this);
        return Home.Find(TypeName.Unescape(name), ignoreCase)?.Created ?? (throwOnError ? throw TypeLookup.NotFound(name, this) : null);
    }

    public override Type[] GetExportedTypes() => Array.FindAll(Home.CreatedTypes(), type => type.IsVisible);

    public override Type[] GetForwardedTypes() => [];

    public override string[] GetManifestResourceNames() => [];

    public override ManifestResourceInfo? GetManifestResourceInfo(string resourceName) => null;

    public override System.IO.Stream? GetManifestResourceStream(string name) => null;

    public override System.IO.Stream? GetManifestResourceStream(Type type, string name) => null;

    public override Assembly GetSatelliteAssembly(System.Globalization.CultureInfo culture) => GetSatelliteAssembly(culture, null);

    public override Assembly GetSatelliteAssembly(System.Globalization.CultureInfo culture, Version? version) =>
        throw new System.IO.FileNotFoundException(null, builder.Name.Name + ".resources");

    [Obsolete("As in the base class.")]
    public override string CodeBase => throw Unsupported();

    public override IList<CustomAttributeData> GetCustomAttributesData() => Ilc.CustomAttributes.Data(Holder, Token);

    public override object[] GetCustomAttributes(bool inherit) => GetCustomAttributes(typeof(object), inherit);

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => Ilc.CustomAttributes.Get(Holder, Token, attributeType);

    public override bool IsDefined(Type attributeType, bool inherit) => Ilc.CustomAttributes.IsDefined(Holder, Token, attributeType);
}
