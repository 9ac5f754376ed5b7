// What programs ask of an assembly's path. The compiled program has no assembly beside it.
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;

[assembly: AssemblyVersion("1.2.3.4"), AssemblyFileVersion("5.6.7"), AssemblyInformationalVersion("8.9.10-beta+abc")]
[assembly: AssemblyCompany("Shop & Co"), AssemblyProduct("Till"), AssemblyDescription("Counts")]

static class Program
{
    static void Show(string name, Func<object> ask)
    {
        try { Console.WriteLine($"{name}: {ask()}"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name}"); }
    }

    static string Short(string text) => text.Replace(AppContext.BaseDirectory, "/BASE/");

    static void Main()
    {
        Directory.SetCurrentDirectory("/");
        Assembly self = typeof(Program).Assembly, linq = typeof(Enumerable).Assembly;
        string absent = Path.Combine(AppContext.BaseDirectory, "absent.dll");
        Show("first argument", () => Short(Environment.GetCommandLineArgs()[0]));
        Show("command line", () => Short(Environment.CommandLine));
        Show("location", () => Short(self.Location));
        Show("code base", () => Short(self.CodeBase + " " + self.GetName().CodeBase));
        Show("module", () => Short(self.ManifestModule.Name + " " + self.ManifestModule.FullyQualifiedName));
        Show("other module", () => linq.ManifestModule.Name + " " + Path.IsPathRooted(linq.Location));

        foreach (string path in new[] { self.Location, linq.Location, absent })
        {
            Console.WriteLine(Path.GetFileName(path));
            Show("  written", () => File.GetLastWriteTimeUtc(path).Year > 1601);
            Show("  created", () => new FileInfo(path).CreationTimeUtc.Year > 1601);
            Show("  length", () => new FileInfo(path).Length > 0 && new FileInfo(path).Length == File.ReadAllBytes(path).Length);
            Show("  name", () => AssemblyName.GetAssemblyName(path));
            Show("  company", () => FileVersionInfo.GetVersionInfo(path).CompanyName);
            Show("  original name", () => FileVersionInfo.GetVersionInfo(path).OriginalFilename);
        }
        Show("loaded", () => Assembly.LoadFrom(self.Location) == self);

        FileVersionInfo info = FileVersionInfo.GetVersionInfo(self.Location);
        Console.Write(Short(info.ToString()).Replace(" \n", " |\n"));
        Console.WriteLine($"{info.FileMajorPart} {info.FileBuildPart} {info.FilePrivatePart} {info.ProductMajorPart} {info.ProductBuildPart}");
        Console.WriteLine($"[{info.Comments}] [{info.LegalCopyright}] [{info.LegalTrademarks}]");
    }
}
