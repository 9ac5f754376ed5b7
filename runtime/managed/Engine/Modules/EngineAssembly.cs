using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using Ilc;

namespace System.Reflection;

#pragma warning disable CS0672, SYSLIB0012, SYSLIB0037 // these members are obsolete, but the JIT answers them

/// <summary>An assembly that the executable carries, or that the program has loaded.</summary>
sealed unsafe class EngineAssembly : RuntimeAssembly
{
    internal readonly LoadedModule Loaded;
    /// <summary>Null for the default context.</summary>
    internal readonly ContextState? Context;
    /// <summary>Null if it is embedded, and empty if it was loaded from bytes.</summary>
    internal readonly string? FilePath;
    readonly RuntimeModule module;
    string? fullName;
    Dictionary<string, string>? spellings;
    Dictionary<string, int>? resourceRows;

    internal EngineAssembly(LoadedModule loaded, ContextState? context = null, string? path = null)
    {
        (Loaded, Context, FilePath) = (loaded, context, path);
        module = new RuntimeModule(this, loaded);
    }

    // ---- Identity

    public override string FullName => fullName ??= Loaded.OwnName().FullName;

    public override AssemblyName GetName(bool copiedName)
    {
        AssemblyName name = Loaded.OwnName();
        name.ProcessorArchitecture = Loaded.Architecture;
        name._codeBase = FilePath == "" ? null : CodeBase;
        return name;
    }

    public override AssemblyName[] GetReferencedAssemblies()
    {
        var names = new AssemblyName[Loaded.RowCount(Table.AssemblyRef)];
        for (int i = 0; i < names.Length; i++)
            names[i] = Loaded.ReferenceName(i + 1);
        return names;
    }

    public override MethodInfo? EntryPoint =>
        Tokens.TableOf(Loaded.EntryPoint) == Table.Method ? (MethodInfo)Resolver.MethodOf(Loaded, Loaded.EntryPoint) : null;

    public override string ImageRuntimeVersion => Loaded.RuntimeVersion;

    public override bool IsCollectible => Context is { IsCollectible: true };

    public override bool ReflectionOnly => false;

    public override bool GlobalAssemblyCache => false;

    public override long HostContext => 0;

    public override void GetObjectData(SerializationInfo info, StreamingContext context) => throw new PlatformNotSupportedException();

    // ---- Files and modules

    public override string Location => FilePath ?? EmbeddedFiles.Location(Loaded);

    /// <summary>The same path, without the promise that a file is there.</summary>
    internal string Path => FilePath ?? EmbeddedFiles.PathOf(Loaded);

    public override string CodeBase => FilePath == "" ? ((EngineAssembly)typeof(object).Assembly).CodeBase : "file://" + Path;

    public override FileStream? GetFile(string name) => GetModule(name) is null && FilePath != "" ? null : GetFiles()[0];

    public override FileStream[] GetFiles(bool getResourceModules) =>
        [FilePath == "" ? throw new FileNotFoundException(SR.IO_NoFileTableInInMemoryAssemblies) : File.OpenRead(Location)];

    public override Module ManifestModule => module;

    public override Module? GetModule(string name)
    {
        ArgumentException.ThrowIfNullOrEmpty(name);
        return name.Equals(module.ScopeName, StringComparison.OrdinalIgnoreCase) ? module : null;
    }

    public override Module[] GetModules(bool getResourceModules) => [module];

    public override Module[] GetLoadedModules(bool getResourceModules) => [module];

    // An assembly has one module, so this is never raised.
    public override event ModuleResolveEventHandler? ModuleResolve { add { } remove { } }

    // ---- Types

    public override Type? GetType(string name, bool throwOnError, bool ignoreCase)
    {
        ArgumentException.ThrowIfNullOrEmpty(name);
        return TypeLookup.InAssembly(name, this, throwOnError, ignoreCase);
    }

    /// <summary>A type that is not nested. It follows forwarders.</summary>
    internal Type? FindType(string name, bool ignoreCase)
    {
        if (ignoreCase && !(spellings ??= ListSpellings()).TryGetValue(name, out name!))
            return null;
        if (name.Contains('\0'))
            return null;
        return FindIn(Loaded, name) ?? (this == typeof(object).Assembly && Additions.SecondHomeOf(name) is { } home ? FindIn(home, name) : null);
    }

    static Type? FindIn(LoadedModule home, string name)
    {
        void* type;
        fixed (byte* text = Assemblies.ToUtf8(name.Replace("\\", "\\\\").Replace("+", "\\+")))
        {
            if (ilc_engine_find_type(home.Handle, text, &type) == 0)
                throw Engine.Failure();
        }
        return type == null ? null : Resolver.TypeOf(type);
    }

    Dictionary<string, string> ListSpellings()
    {
        var all = new Dictionary<string, string>(StringComparer.OrdinalIgnoreCase);
        foreach (int row in Loaded.AllRows(Table.TypeDef))
        {
            if (Visibility(row) <= TypeAttributes.Public && Loaded.FullName(Column.TypeDefName, row) is var name)
                all[name] = name;
        }
        foreach (int row in Loaded.AllRows(Table.ExportedType))
        {
            if (Tokens.TableOf(Loaded.Token(Column.ExportedTypeImplementation, row)) == Table.AssemblyRef &&
                Loaded.FullName(Column.ExportedTypeName, row) is var name)
                all.TryAdd(name, name);
        }
        return all;
    }

    TypeAttributes Visibility(int row) => (TypeAttributes)Loaded.Cell(Column.TypeDefFlags, row) & TypeAttributes.VisibilityMask;

    public override Type[] GetExportedTypes()
    {
        var types = new List<Type>();
        foreach (int row in Loaded.AllRows(Table.TypeDef))
        {
            if (IsVisible(row))
                types.Add(Resolver.TypeOf(Loaded, Tokens.Make(Table.TypeDef, row)));
        }
        return types.ToArray();
    }

    bool IsVisible(int row)
    {
        for (int left = Loaded.RowCount(Table.TypeDef); left > 0 && Visibility(row) == TypeAttributes.NestedPublic; left--)
            row = Loaded.Cell(Column.NestedClassEnclosing, Loaded.SearchOne(Column.NestedClassNested, Tokens.Make(Table.TypeDef, row)));
        return Visibility(row) == TypeAttributes.Public;
    }

    public override Type[] GetForwardedTypes()
    {
        var types = new List<Type?>();
        var failures = new List<Exception?>();
        foreach (int row in Loaded.AllRows(Table.ExportedType))
        {
            if (Tokens.TableOf(Loaded.Token(Column.ExportedTypeImplementation, row)) != Table.AssemblyRef)
                continue;
            try
            {
                string name = Loaded.FullName(Column.ExportedTypeName, row);
                AddWithNested(FindType(name, ignoreCase: false) ?? throw TypeLookup.NotFound(name, this));
            }
            catch (Exception e) when (IsLoadFailure(e))
            {
                failures.Add(e);
            }
        }
        if (failures.Count == 0)
            return types.ToArray()!;
        throw new ReflectionTypeLoadException([.. types, .. new Type[failures.Count]], [.. new Exception[types.Count], .. failures]);

        void AddWithNested(Type type)
        {
            types.Add(type);
            foreach (Type nested in type.GetNestedTypes(BindingFlags.Public))
                AddWithNested(nested);
        }
    }

    internal static bool IsLoadFailure(Exception e) =>
        e is TypeLoadException or FileNotFoundException or FileLoadException or BadImageFormatException or MissingMemberException;

    // ---- Attributes

    public override IList<CustomAttributeData> GetCustomAttributesData() => Ilc.CustomAttributes.Data(Loaded, Ilc.CustomAttributes.AssemblyToken);

    public override object[] GetCustomAttributes(bool inherit) => GetCustomAttributes(typeof(object), inherit);

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) =>
        Ilc.CustomAttributes.Get(Loaded, Ilc.CustomAttributes.AssemblyToken, attributeType);

    public override bool IsDefined(Type attributeType, bool inherit) =>
        Ilc.CustomAttributes.IsDefined(Loaded, Ilc.CustomAttributes.AssemblyToken, attributeType);

    // ---- Resources

    public override string[] GetManifestResourceNames()
    {
        var names = new string[Loaded.RowCount(Table.Resource)];
        for (int i = 0; i < names.Length; i++)
            names[i] = Loaded.Text(Column.ResourceName, i + 1);
        return names;
    }

    public override Stream? GetManifestResourceStream(Type? type, string? name)
    {
        if (name == null)
            ArgumentNullException.ThrowIfNull(type);
        return GetManifestResourceStream(type?.Namespace is { } space ? space + (name == null ? "" : "." + name) : name!);
    }

    public override Stream? GetManifestResourceStream(string name)
    {
        if (FindResource(name, out int row) is not { } home)
            return null;
        if (home.LinkedFile(row) is { } file)
            return File.OpenRead(System.IO.Path.Join(System.IO.Path.GetDirectoryName(home.Path), file));
        BlobReader bytes = home.Loaded.Resource(row);
        return new UnmanagedMemoryStream(bytes.Start, bytes.Length);
    }

    public override ManifestResourceInfo? GetManifestResourceInfo(string resourceName)
    {
        if (FindResource(resourceName, out int row) is not { } home)
            return null;
        string? file = home.LinkedFile(row);
        ResourceLocation location = file == null ? ResourceLocation.Embedded | ResourceLocation.ContainedInManifestFile : 0;
        return (object)home == this ? new(null, file, location) : new(home, file, location | ResourceLocation.ContainedInAnotherAssembly);
    }

    string? LinkedFile(int row) =>
        Loaded.Token(Column.ResourceImplementation, row) is var file and not 0 ? Loaded.Text(Column.FileName, Tokens.RowOf(file)) : null;

    /// <summary>The assembly that has the resource: this one, one to which it points, or one that an event names.</summary>
    EngineAssembly? FindResource(string name, out int row)
    {
        ArgumentException.ThrowIfNullOrEmpty(name);
        row = ResourceRow(name);
        int holder = row == 0 ? 0 : Loaded.Token(Column.ResourceImplementation, row);
        if (row != 0 && Tokens.TableOf(holder) != Table.AssemblyRef)
            return this;
        Assembly? other = row == 0 ? AssemblyBinding.AskResourceHandlers(name, this) : AssemblyBinding.Load(Loaded.ReferenceName(Tokens.RowOf(holder)), Context, this);
        return other is EngineAssembly home && (row = home.ResourceRow(name)) != 0 ? home : null;
    }

    int ResourceRow(string name)
    {
        if (resourceRows == null)
        {
            var rows = new Dictionary<string, int>();
            foreach (int row in Loaded.AllRows(Table.Resource))
                rows.TryAdd(Loaded.Text(Column.ResourceName, row), row);
            resourceRows = rows;
        }
        return resourceRows.GetValueOrDefault(name);
    }

    public override Assembly GetSatelliteAssembly(CultureInfo culture) => GetSatelliteAssembly(culture, null);

    public override Assembly GetSatelliteAssembly(CultureInfo culture, Version? version)
    {
        ArgumentNullException.ThrowIfNull(culture);
        return AssemblyBinding.Satellite(this, culture, version, throws: true)!;
    }

    [DllImport("*")]
    static extern byte ilc_engine_find_type(void* module, byte* name, void** type);
}
