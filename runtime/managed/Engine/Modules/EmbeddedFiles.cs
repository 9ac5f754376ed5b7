// The files of the assemblies that the executable carries. Each has a path in the executable's folder, or for the framework
// of a program that loads assemblies, in a folder of the user's cache. Where no file is at that path, the program can still find and read it.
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

    /// <summary>After a system call on the path has failed: the assembly that stands in for it. It keeps the error.</summary>
    internal static LoadedModule? StandInFor(ReadOnlySpan<char> path)
    {
        int error = Marshal.GetLastPInvokeError();
        LoadedModule? module = new Interop.ErrorInfo(error).Error is Interop.Error.ENOENT or Interop.Error.ENOTDIR or Interop.Error.EACCES
            ? At(path)?.Open() : null;
        Marshal.SetLastPInvokeError(error);
        return module;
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

    /// <summary>The executable's times and permissions, with the assembly's length.</summary>
    internal static int Describe(ReadOnlySpan<char> path, ref Interop.Sys.FileStatus status)
    {
        if (StandInFor(path) is not { } module || AssemblyFiles.Output is not { } output || Interop.Sys.Stat(output, out status) != 0)
            return -1;
        status.Size = module.FileLength;
        return 0;
    }

    internal static SafeFileHandle Open(LoadedModule module)
    {
        BlobReader file = module.File;
        return new SafeFileHandle(ilc_engine_memory_file(file.Start, file.Length), ownsHandle: true);
    }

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
        if (!file.IsInvalid || (flags & Writing) != 0 || EmbeddedFiles.StandInFor(path) is not { } module)
            return file;
        file.Dispose();
        return EmbeddedFiles.Open(module);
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
    public static object? GetData(string name) =>
        AppContext.GetData(name) ?? (name == "TRUSTED_PLATFORM_ASSEMBLIES" ? EmbeddedFiles.PathList() : null);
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
