// Each assembly has the path that its file would have beside the executable, so that programs find what was shipped with
// them. Usually no such file is there, and File.Exists says so. Code that trusts the path still gets an answer: the
// executable lends its times, length and bytes, and the assembly's metadata its name and versions.
extern alias version_info;

using System;
using System.IO;
using System.Reflection;
using System.Reflection.Runtime.Assemblies;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using Internal.Reflection.Core;
using Microsoft.Win32.SafeHandles;
using FileVersionInfo = version_info::System.Diagnostics.FileVersionInfo;

namespace Ilc;

static unsafe class AssemblyFiles
{
    // A program that asks for no path sets none of these, and its work with files stays as it was.
    static string? folder, programPath;
    static delegate*<string, Assembly?> find;

#pragma warning disable CS0626 // the compiler binds it
    /// <summary>Null in an executable.</summary>
    [Native("ilc_library_path")]
    internal static extern byte* LibraryPath();
#pragma warning restore CS0626

    internal static string? Output => LibraryPath() != null ? Texts.FromUtf8(LibraryPath()) : Environment.ProcessPath;

    /// <summary>Ends with a slash, unless the system does not say where the executable is.</summary>
    internal static string Folder => folder ??= Output is { } output ? output.Substring(0, output.LastIndexOf('/') + 1) : "";

    internal static string ProgramPath => programPath ??= Folder + NoMetadata.ProgramFile();

    internal static string PathOf(RuntimeAssemblyInfo assembly)
    {
        find = &Find;
        if ((object)assembly == ScopeBinder.Entry)
            return ProgramPath;
        RuntimeAssemblyName name = assembly.RuntimeAssemblyName;
        return (string.IsNullOrEmpty(name.CultureName) ? Folder : Folder + name.CultureName + "/") + name.Name + ".dll";
    }

    /// <summary>The assembly whose Location is this full path.</summary>
    internal static Assembly? Find(string path)
    {
        if (!path.StartsWith(Folder, StringComparison.Ordinal))
            return null;
        foreach (AssemblyBindResult scope in ScopeBinder.Instance.GetLoadedAssemblies())
        {
            RuntimeAssemblyInfo assembly = ScopeBinder.AssemblyOf(scope);
            if (PathOf(assembly) == path)
                return assembly;
        }
        return null;
    }

    /// <summary>The same for any path, unless a file is really there.</summary>
    internal static Assembly? FindAbsent(string? path) =>
        string.IsNullOrEmpty(path) || File.Exists(path) ? null : Find(Path.GetFullPath(path));

    /// <summary>The executable, if the full path is an assembly's and no file is there.</summary>
    internal static string? StandInFor(ReadOnlySpan<char> path)
    {
        if (folder == null || !path.StartsWith(folder) || FileSystem.FileExists(path))
            return null;
        string whole = path.ToString();
        return whole == programPath || (find != null && find(whole) != null) ? Output : null;
    }
}

// ---- Paths

[WithMetadata, Replaces("System.Reflection.Runtime.Assemblies.RuntimeAssemblyInfo")]
static class LocationBodies
{
    public static string get_Location(RuntimeAssemblyInfo self) => AssemblyFiles.PathOf(self);

    public static string get_CodeBase(RuntimeAssemblyInfo self) => "file://" + AssemblyFiles.PathOf(self);

    public static AssemblyName GetName(RuntimeAssemblyInfo self)
    {
        AssemblyName name = self.RuntimeAssemblyName.ToAssemblyName();
        name._codeBase = get_CodeBase(self);
        return name;
    }
}

[WithMetadata, Replaces("System.Reflection.Runtime.Modules.RuntimeModule")]
static class ModulePathBodies
{
    public static string get_FullyQualifiedName(System.Reflection.Runtime.Modules.RuntimeModule self) => self.Assembly.Location;

    public static string get_Name(System.Reflection.Runtime.Modules.RuntimeModule self) => Path.GetFileName(self.Assembly.Location);
}

// ---- What the executable lends

[Replaces("System.IO.FileStatus")]
static class FileTimeBodies
{
    public static DateTimeOffset GetCreationTime(ref FileStatus self, ReadOnlySpan<char> path, bool continueOnError) =>
        AssemblyFiles.StandInFor(path) is { } output
            ? default(FileStatus).GetCreationTime(null, output, continueOnError)
            : self.GetCreationTime(null, path, continueOnError);

    public static DateTimeOffset GetLastAccessTime(ref FileStatus self, ReadOnlySpan<char> path, bool continueOnError) =>
        AssemblyFiles.StandInFor(path) is { } output
            ? default(FileStatus).GetLastAccessTime(null, output, continueOnError)
            : self.GetLastAccessTime(null, path, continueOnError);

    public static DateTimeOffset GetLastWriteTime(ref FileStatus self, ReadOnlySpan<char> path, bool continueOnError) =>
        AssemblyFiles.StandInFor(path) is { } output
            ? default(FileStatus).GetLastWriteTime(null, output, continueOnError)
            : self.GetLastWriteTime(null, path, continueOnError);
}

[Replaces("System.IO.FileInfo")]
static class FileLengthBodies
{
    public static long get_Length(FileInfo self) =>
        (AssemblyFiles.StandInFor(self.FullPath) is { } output ? new FileInfo(output) : self).Length;
}

[Replaces("Microsoft.Win32.SafeHandles.SafeFileHandle")]
static class FileOpeningBodies
{
    public static SafeFileHandle? Open(string path, Interop.Sys.OpenFlags flags, int mode, bool failForSymlink,
                                      out bool wasSymlink,
                                      Func<Interop.ErrorInfo, Interop.Sys.OpenFlags, string?, Exception?> makeException)
    {
        const Interop.Sys.OpenFlags Changing =
            Interop.Sys.OpenFlags.O_WRONLY | Interop.Sys.OpenFlags.O_RDWR | Interop.Sys.OpenFlags.O_CREAT | Interop.Sys.OpenFlags.O_TRUNC;
        if ((flags & Changing) == 0)
            path = AssemblyFiles.StandInFor(path) ?? path;
        return SafeFileHandle.Open(path, flags, mode, failForSymlink, out wasSymlink, makeException);
    }
}

// ---- What the metadata answers

[Replaces("System.Reflection.AssemblyName")]
static class NameInFileBodies
{
    public static AssemblyName GetAssemblyName(string path) =>
        AssemblyFiles.FindAbsent(path)?.GetName() ?? AssemblyName.GetAssemblyName(path);
}

// Any other context would have to load a second copy, with statics of its own.
[WithMetadata, Replaces("System.Runtime.Loader.AssemblyLoadContext")]
static class LoadingBodies
{
    public static Assembly LoadFromAssemblyPath(AssemblyLoadContext self, string path)
    {
        bool mayBeOwn = self == AssemblyLoadContext.Default && path != null && Path.IsPathFullyQualified(path);
        return (mayBeOwn ? AssemblyFiles.Find(Path.GetFullPath(path!)) : null) ?? self.LoadFromAssemblyPath(path!);
    }
}

// On Linux the class library takes these from the assembly's attributes too, but reads them from the file.
[Replaces("System.Diagnostics.FileVersionInfo", "System.Diagnostics.FileVersionInfo")]
static unsafe class FileVersionBodies
{
    public static FileVersionInfo GetVersionInfo(string path) =>
        AssemblyFiles.FindAbsent(path) is { } assembly ? Describe(assembly) : FileVersionInfo.GetVersionInfo(path);

    static FileVersionInfo Describe(Assembly assembly)
    {
        var info = (FileVersionInfo)RuntimeHelpers.GetUninitializedObject(typeof(FileVersionInfo));
        AssemblyName name = assembly.GetName();
        Unsafe.AsRef(in info._fileName) = assembly.Location;
        bool hasExtension = name.Name!.EndsWith(".dll", StringComparison.OrdinalIgnoreCase) ||
                            name.Name.EndsWith(".exe", StringComparison.OrdinalIgnoreCase);
        bool isProgram = (object)assembly == ScopeBinder.Entry && AssemblyFiles.LibraryPath() == null;
        info._internalName = info._originalFilename = hasExtension ? name.Name : name.Name + (isProgram ? ".exe" : ".dll");
        info._language = "Language Neutral";
        info._privateBuild = info._specialBuild = "";
        info._comments = assembly.GetCustomAttribute<AssemblyDescriptionAttribute>()?.Description ?? "";
        info._companyName = assembly.GetCustomAttribute<AssemblyCompanyAttribute>()?.Company ?? "";
        info._fileDescription = assembly.GetCustomAttribute<AssemblyTitleAttribute>()?.Title ?? " ";
        info._legalCopyright = assembly.GetCustomAttribute<AssemblyCopyrightAttribute>()?.Copyright ?? " ";
        info._legalTrademarks = assembly.GetCustomAttribute<AssemblyTrademarkAttribute>()?.Trademark ?? "";
        info._productName = assembly.GetCustomAttribute<AssemblyProductAttribute>()?.Product ?? "";
        info._fileVersion = assembly.GetCustomAttribute<AssemblyFileVersionAttribute>()?.Version ?? "";
        info._productVersion = assembly.GetCustomAttribute<AssemblyInformationalVersionAttribute>()?.InformationalVersion ??
                               (name.Version!.ToString() is var version and not "0.0.0.0" ? version : info._fileVersion);
        FileVersionInfo.ParseVersion(info._fileVersion, out info._fileMajor, out info._fileMinor, out info._fileBuild,
                                     out info._filePrivate);
        FileVersionInfo.ParseVersion(info._productVersion, out info._productMajor, out info._productMinor,
                                     out info._productBuild, out info._productPrivate);
        return info;
    }
}
