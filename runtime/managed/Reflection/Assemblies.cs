using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Runtime.Assemblies;
using System.Reflection.Runtime.Assemblies.NativeFormat;
using Internal.Metadata.NativeFormat;
using Internal.Reflection.Core;

namespace Ilc;

/// <summary>Finds the assemblies that have metadata, by simple name and culture.</summary>
sealed class ScopeBinder : AssemblyBinder
{
    internal static readonly ScopeBinder Instance = new();

    /// <summary>The program's is the first.</summary>
    internal static Assembly Entry => entry ??= AssemblyOf(Instance.GetLoadedAssemblies()[0]);
    static Assembly? entry;

    internal static RuntimeAssemblyInfo AssemblyOf(AssemblyBindResult scope) =>
        (RuntimeAssemblyInfo)NativeFormatRuntimeAssembly.GetRuntimeAssembly(scope.Reader, scope.ScopeDefinitionHandle);

    public override bool Bind(RuntimeAssemblyName name, bool cachesMisses, out AssemblyBindResult result, out Exception exception)
    {
        MetadataReader reader = Tables.Reader;
        exception = null!;
        // The JIT's loader knows CoreLib by these names too.
        string wanted = name.Name is "mscorlib" or "System.Runtime" or "netstandard" ? "System.Private.CoreLib" : name.Name;
        result = default;
        foreach (ScopeDefinitionHandle handle in reader.ScopeDefinitions)
        {
            ScopeDefinition scope = reader.GetScopeDefinition(handle);
            string own = reader.GetConstantStringValue(scope.Name).Value;
            if (!IsSame(reader.GetConstantStringValue(scope.Culture).Value, name.CultureName ?? ""))
                continue;
            if (IsSame(own, name.Name) || (result.Reader == null && IsSame(own, wanted)))
                result = new AssemblyBindResult { Reader = reader, ScopeDefinitionHandle = handle };
        }
        if (result.Reader == null)
            exception = Missing.Assembly(name);
        return result.Reader != null;
    }

    public override IList<AssemblyBindResult> GetLoadedAssemblies()
    {
        var all = new AssemblyBindResult[Tables.Reader.ScopeDefinitions.Count];
        int count = 0;
        foreach (ScopeDefinitionHandle handle in Tables.Reader.ScopeDefinitions)
            all[count++] = new AssemblyBindResult { Reader = Tables.Reader, ScopeDefinitionHandle = handle };
        return all;
    }

    static bool IsSame(string first, string second) => first.Equals(second, StringComparison.OrdinalIgnoreCase);
}

static unsafe class Resources
{
    internal static string[] Names(Assembly assembly)
    {
        ResourceEntry* end = Of(assembly, out ResourceEntry* first);
        var names = new string[end - first];
        for (int i = 0; i < names.Length; i++)
            names[i] = Texts.FromUtf8(first[i].Name.Target);
        return names;
    }

    internal static Stream? Open(Assembly assembly, string name)
    {
        ArgumentException.ThrowIfNullOrEmpty(name);
        for (ResourceEntry* end = Of(assembly, out ResourceEntry* entry); entry < end; entry++)
        {
            if (Texts.FromUtf8(entry->Name.Target) == name)
                return entry->Size >= 0 ? new UnmanagedMemoryStream(entry->Bytes.Target, entry->Size) : throw Missing.Resource(assembly, name);
        }
        return null;
    }

    static ResourceEntry* Of(Assembly assembly, out ResourceEntry* first) =>
        Tables.Address()->Resources.Find(((NativeFormatRuntimeAssembly)assembly).Scope.Handle._value, out first);
}

[WithMetadata, Replaces("System.Reflection.Runtime.Assemblies.RuntimeAssemblyInfo")]
static unsafe class ReferenceBodies
{
    const int TokenSize = 8;

    public static AssemblyName[] GetReferencedAssemblies(NativeFormatRuntimeAssembly self)
    {
        ReferenceEntry* end = Tables.Address()->References.Find(self.Scope.Handle._value, out ReferenceEntry* first);
        var names = new AssemblyName[end - first];
        for (int i = 0; i < names.Length; i++)
        {
            ReferenceEntry* entry = first + i;
            var version = new Version(entry->Major, entry->Minor, entry->Build, entry->Revision);
            names[i] = new AssemblyName { Name = Texts.FromUtf8(entry->Name.Target), Version = version, CultureName = "" };
            byte[] key = new ReadOnlySpan<byte>(entry->Key.Target, entry->KeySize).ToArray();
            if (key.Length > TokenSize)
                names[i].SetPublicKey(key);
            else
                names[i].SetPublicKeyToken(key);
        }
        return names;
    }
}
