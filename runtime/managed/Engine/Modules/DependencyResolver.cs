// AssemblyDependencyResolver. On the JIT the host answers it, from the component's deps.json or else from its folder.
extern alias json;

using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using json::System.Text.Json;

namespace Ilc;

sealed class ComponentFiles
{
    /// <summary>Runtime identifiers, the most specific first.</summary>
    static readonly string[] systems =
        [RuntimeInformation.RuntimeIdentifier, "linux", "unix" + RuntimeInformation.RuntimeIdentifier["linux".Length..], "unix", "any"];

    internal static readonly ConditionalWeakTable<AssemblyDependencyResolver, ComponentFiles> ByResolver = [];

    readonly string folder;
    readonly Dictionary<string, string> assemblies = new(StringComparer.OrdinalIgnoreCase);
    readonly List<string> nativeFolders = [];
    bool hasSatellites;

    internal ComponentFiles(string component)
    {
        string path = component == "" ? "" : Path.GetFullPath(component);
        if (!File.Exists(path))
            throw Failure(component, "Failed to locate managed application [" + component + "]\n", null);
        folder = Path.GetDirectoryName(path)!;
        string list = Path.ChangeExtension(path, ".deps.json");
        if (!File.Exists(list))
        {
            foreach (string file in (string[])[path, .. Directory.GetFiles(folder, "*.dll"), .. Directory.GetFiles(folder, "*.exe")])
                AddAssembly(file);
            nativeFolders.Add(folder);
            hasSatellites = true;
            return;
        }
        try
        {
            Read(list);
        }
        catch (Exception e) when (e is JsonException or KeyNotFoundException or InvalidOperationException or IOException)
        {
            throw Failure(component, list + ": " + e.Message, e);
        }
    }

    static InvalidOperationException Failure(string component, string cause, Exception? inner)
    {
        const int NoApplication = unchecked((int)0x80008092), BadList = unchecked((int)0x8000808B); // the host's codes
        return new(SR.Format(SR.AssemblyDependencyResolver_FailedToResolveDependencies, component, inner == null ? NoApplication : BadList, cause), inner);
    }

    void Read(string list)
    {
        using FileStream stream = File.OpenRead(list);
        using var document = JsonDocument.Parse(stream, new JsonDocumentOptions { CommentHandling = JsonCommentHandling.Skip });
        JsonElement target = document.RootElement.GetProperty("runtimeTarget");
        string name = (target.ValueKind == JsonValueKind.Object ? target.GetProperty("name") : target).GetString() ?? "";
        foreach (JsonProperty library in document.RootElement.GetProperty("targets").GetProperty(name).EnumerateObject())
        {
            Assets(library.Value, "runtime").ForEach(AddAssembly);
            nativeFolders.AddRange(Assets(library.Value, "native").ConvertAll(file => Path.GetDirectoryName(file)!));
            hasSatellites |= library.Value.TryGetProperty("resources", out _);
        }
    }

    void AddAssembly(string path) => assemblies.TryAdd(Path.GetFileNameWithoutExtension(path), path);

    /// <summary>The files for the best system keep their folders. Failing those, the ordinary ones lie beside the component.</summary>
    List<string> Assets(JsonElement library, string kind)
    {
        var files = new List<string>();
        for (int i = 0; i < systems.Length && files.Count == 0 && library.TryGetProperty("runtimeTargets", out JsonElement variants); i++)
        {
            foreach (JsonProperty file in variants.EnumerateObject())
            {
                if (file.Value.GetProperty("rid").ValueEquals(systems[i]) && file.Value.GetProperty("assetType").ValueEquals(kind))
                    files.Add(Path.Join(folder, file.Name));
            }
        }
        if (files.Count == 0 && library.TryGetProperty(kind, out JsonElement ordinary))
        {
            foreach (JsonProperty file in ordinary.EnumerateObject())
                files.Add(Path.Join(folder, file.Value.TryGetProperty("localPath", out JsonElement local) ? local.GetString() : Path.GetFileName(file.Name)));
        }
        return files.FindAll(File.Exists);
    }

    internal string? FindAssembly(AssemblyName name)
    {
        bool isSatellite = !string.IsNullOrEmpty(name.CultureName) && !name.CultureName.Equals("neutral", StringComparison.OrdinalIgnoreCase);
        string? path = !isSatellite ? assemblies.GetValueOrDefault(name.Name ?? "") : hasSatellites ? Path.Join(folder, name.CultureName, name.Name + ".dll") : null;
        return File.Exists(path) ? path : null;
    }

    internal string? FindLibrary(string name)
    {
        List<string> folders = name.Contains('/') ? [folder] : nativeFolders;
        foreach (LibraryNameVariation form in LibraryNameVariation.DetermineLibraryNameVariations(name, !Path.IsPathFullyQualified(name)))
        {
            foreach (string candidate in folders)
            {
                if (Path.Combine(candidate, form.Prefix + name + form.Suffix) is var path && File.Exists(path))
                    return path;
            }
        }
        return null;
    }
}

[WithEngine, Replaces("System.Runtime.Loader.AssemblyDependencyResolver")]
static class DependencyResolverBodies
{
    public static void Constructor(AssemblyDependencyResolver self, string componentAssemblyPath)
    {
        ArgumentNullException.ThrowIfNull(componentAssemblyPath);
        ComponentFiles.ByResolver.Add(self, new ComponentFiles(componentAssemblyPath));
    }

    public static string? ResolveAssemblyToPath(AssemblyDependencyResolver self, AssemblyName assemblyName)
    {
        ArgumentNullException.ThrowIfNull(assemblyName);
        return FilesOf(self).FindAssembly(assemblyName);
    }

    public static string? ResolveUnmanagedDllToPath(AssemblyDependencyResolver self, string unmanagedDllName)
    {
        ArgumentNullException.ThrowIfNull(unmanagedDllName);
        return FilesOf(self).FindLibrary(unmanagedDllName);
    }

    static ComponentFiles FilesOf(AssemblyDependencyResolver resolver) => ComponentFiles.ByResolver.GetValue(resolver, _ => throw new NullReferenceException());
}
