// The files that the executable carries: assemblies, and the program's deps.json. Each has a path in the executable's
// folder, or for the framework of a program that loads assemblies, in a folder of the user's cache. Where no file is at
// that path, the program can still find and read it.
extern alias version_info;

using System;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;
using FileVersionInfo = version_info::System.Diagnostics.FileVersionInfo;

namespace Ilc;

static unsafe class EmbeddedFiles
{
    static string? frameworkFolder;

    /// <summary>Ends with a slash. It is the executable's own unless the program loads assemblies and its user has a home.</summary>
    static string FrameworkFolder => frameworkFolder ??= CacheFolder() ?? AssemblyFiles.Folder;

    static string? CacheFolder()
    {
        const string Version = "1"; // of what is written
        if (ilc_engine_framework_id() == 0)
            return null;
        string? cache = Environment.GetEnvironmentVariable("XDG_CACHE_HOME"), home = Environment.GetEnvironmentVariable("HOME");
        if (cache is not ['/', ..])
            cache = home is ['/', ..] ? Path.Join(home, ".cache") : null;
        return cache == null ? null : Path.GetFullPath($"{cache}/ilc-frameworks/{Version}-{ilc_engine_framework_id():x16}/");
    }

    static string FolderOf(bool isFramework) => isFramework ? FrameworkFolder : AssemblyFiles.Folder;

    internal static string PathOf(LoadedModule module) => FolderOf(module.IsFramework) + module.Path;

    internal static string Location(LoadedModule module)
    {
        if (module.IsFramework && FrameworkFolder != AssemblyFiles.Folder)
            Write(module);
        return PathOf(module);
    }

    /// <summary>As the host gives it in TRUSTED_PLATFORM_ASSEMBLIES.</summary>
    internal static string PathList() => string.Join(':', Array.ConvertAll(
        Array.FindAll(EmbeddedAssembly.All, each => each.Culture == "" && !each.IsSupport), each => FolderOf(each.IsFramework) + each.Path));

    /// <summary>The assembly whose full path this is.</summary>
    internal static EmbeddedAssembly? At(ReadOnlySpan<char> path)
    {
        if (!path.EndsWith(".dll") && !path.EndsWith(".exe"))
            return null;
        foreach (EmbeddedAssembly each in EmbeddedAssembly.All)
        {
            // No path of the framework's folder is known before that has been asked for.
            string? folder = each.IsFramework && ilc_engine_framework_id() != 0 ? frameworkFolder : AssemblyFiles.Folder;
            if (folder != null && path.EndsWith(each.Path) && path[..^each.Path.Length].SequenceEqual(folder) && !each.IsSupport)
                return each;
        }
        return null;
    }

    /// <summary>Null if the program has no deps.json.</summary>
    internal static string? DependenciesPath =>
        ilc_engine_dependencies() == null ? null : Path.ChangeExtension(AssemblyFiles.Folder + EmbeddedAssembly.All[0].Path, ".deps.json");

    /// <summary>An assembly, or without one the deps.json.</summary>
    internal readonly struct StandIn(LoadedModule? module)
    {
        internal long Length => module?.FileLength ?? Bytes.Length;

        ReadOnlySpan<byte> Bytes =>
            module != null ? module.File.Span : MemoryMarshal.CreateReadOnlySpanFromNullTerminated(ilc_engine_dependencies());

        internal SafeFileHandle Open()
        {
            ReadOnlySpan<byte> bytes = Bytes;
            fixed (byte* start = bytes)
                return new SafeFileHandle(ilc_engine_memory_file(start, bytes.Length), ownsHandle: true);
        }
    }

    /// <summary>After a system call on the path has failed. It keeps the error.</summary>
    internal static StandIn? StandInFor(ReadOnlySpan<char> path)
    {
        int error = Marshal.GetLastPInvokeError();
        if (new Interop.ErrorInfo(error).Error is not (Interop.Error.ENOENT or Interop.Error.ENOTDIR or Interop.Error.EACCES))
            return null;
        StandIn? found = At(path) is { } assembly ? new StandIn(assembly.Open())
            : path.EndsWith(".deps.json") && path.SequenceEqual(DependenciesPath) ? new StandIn(null) : null;
        Marshal.SetLastPInvokeError(error);
        return found;
    }

    internal static bool IsReal(string path) => Interop.Sys.Access(path, Interop.Sys.AccessMode.F_OK) == 0;

    /// <summary>Before a folder is listed.</summary>
    internal static void Fill(string folder)
    {
        if (frameworkFolder == null || frameworkFolder == AssemblyFiles.Folder || !folder.AsSpan().TrimEnd('/').SequenceEqual(frameworkFolder.AsSpan(..^1)))
            return;
        foreach (EmbeddedAssembly each in EmbeddedAssembly.All)
        {
            if (each.IsFramework && !each.IsSupport && !IsReal(frameworkFolder + each.Path))
                Write(each.Open());
        }
    }

    // Other processes share the folder, so a file appears whole or not at all. If it cannot, this process reads it all the same.
    static void Write(LoadedModule module)
    {
        string path = PathOf(module);
        if (IsReal(path))
            return;
        string temporary = FrameworkFolder + "." + Path.GetRandomFileName();
        try
        {
            Directory.CreateDirectory(FrameworkFolder);
            File.WriteAllBytes(temporary, module.File.Span);
            File.Move(temporary, path, overwrite: true);
        }
        catch (Exception e) when (e is IOException or UnauthorizedAccessException)
        {
            Interop.Sys.Unlink(temporary);
        }
    }

    /// <summary>The executable's times and permissions, with the stand-in's length.</summary>
    internal static int Describe(ReadOnlySpan<char> path, ref Interop.Sys.FileStatus status)
    {
        if (StandInFor(path) is not { } standIn || AssemblyFiles.Output is not { } output || Interop.Sys.Stat(output, out status) != 0)
            return -1;
        status.Size = standIn.Length;
        return 0;
    }

    [DllImport("*")]
    static extern byte* ilc_engine_dependencies();

    [DllImport("*")]
    static extern ulong ilc_engine_framework_id();

    [DllImport("*", SetLastError = true)]
    static extern int ilc_engine_memory_file(byte* bytes, nint size);
}

[WithEngine, Replaces("Interop+Sys")]
static class EmbeddedFileBodies
{
    public static int Stat(ReadOnlySpan<char> path, out Interop.Sys.FileStatus status) =>
        Interop.Sys.Stat(path, out status) == 0 ? 0 : EmbeddedFiles.Describe(path, ref status);

    public static int LStat(ReadOnlySpan<char> path, out Interop.Sys.FileStatus status) =>
        Interop.Sys.LStat(path, out status) == 0 ? 0 : EmbeddedFiles.Describe(path, ref status);

    public static int Stat(string path, out Interop.Sys.FileStatus status) =>
        Interop.Sys.Stat(path, out status) == 0 ? 0 : EmbeddedFiles.Describe(path, ref status);

    public static int LStat(string path, out Interop.Sys.FileStatus status) =>
        Interop.Sys.LStat(path, out status) == 0 ? 0 : EmbeddedFiles.Describe(path, ref status);

    public static SafeFileHandle Open(string path, Interop.Sys.OpenFlags flags, int mode)
    {
        const Interop.Sys.OpenFlags Writing = Interop.Sys.OpenFlags.O_WRONLY | Interop.Sys.OpenFlags.O_RDWR;
        SafeFileHandle file = Interop.Sys.Open(path, flags, mode);
        if (!file.IsInvalid || (flags & Writing) != 0 || EmbeddedFiles.StandInFor(path) is not { } standIn)
            return file;
        file.Dispose();
        return standIn.Open();
    }

    public static nint OpenDir(string path)
    {
        EmbeddedFiles.Fill(path);
        return Interop.Sys.OpenDir(path);
    }
}

[WithEngine, Replaces("System.AppContext")]
static class HostPropertyBodies
{
    public static object? GetData(string name) => AppContext.GetData(name) ?? name switch
    {
        "TRUSTED_PLATFORM_ASSEMBLIES" => EmbeddedFiles.PathList(),
        "APP_CONTEXT_DEPS_FILES" => EmbeddedFiles.DependenciesPath ?? "",
        "APP_CONTEXT_BASE_DIRECTORY" => AppContext.s_defaultBaseDirectory ??= AppContext.GetBaseDirectoryCore(),
        "NATIVE_DLL_SEARCH_DIRECTORIES" => AssemblyFiles.Folder + ":",
        "RUNTIME_IDENTIFIER" => RuntimeInformation.RuntimeIdentifier,
        _ => (object?)null
    };
}

// Back to the class library's own body, which can read these files.
[WithEngine, Replaces("System.Reflection.AssemblyName")]
static class NameInEmbeddedFileBodies
{
    public static AssemblyName GetAssemblyName(string path) => AssemblyName.GetAssemblyName(path);
}

[WithEngine, Replaces("System.Diagnostics.FileVersionInfo", "System.Diagnostics.FileVersionInfo")]
static class VersionInEmbeddedFileBodies
{
    // Its constructor asks the system about the file through an import of its own.
    public static FileVersionInfo GetVersionInfo(string path)
    {
        string whole = Path.IsPathFullyQualified(path) ? path : Path.GetFullPath(path);
        if (EmbeddedFiles.At(whole) == null || EmbeddedFiles.IsReal(whole))
            return FileVersionInfo.GetVersionInfo(path);
        var info = (FileVersionInfo)RuntimeHelpers.GetUninitializedObject(typeof(FileVersionInfo));
        info._fileName = whole;
        info.TryLoadManagedAssemblyMetadata();
        return info;
    }
}
