// Assemblies and modules, and finding types and assemblies by names that the compiler cannot see.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

[assembly: AssemblyVersion("1.2.3.4"), AssemblyFileVersion("5.6.7.8"), TypeForwardedTo(typeof(Uri)), TypeForwardedTo(typeof(Dictionary<,>))]

namespace Shop.Parts;

public class Outer<T>
{
    public T Field;
    public static string Text() => "a literal";
    public class Inner;
    class Hidden { public class Buried; }
}

// The name of this iterator's class has a comma.
class Pairs : IEnumerable<(int, int)>
{
    IEnumerator<(int, int)> IEnumerable<(int, int)>.GetEnumerator() { yield break; }

    IEnumerator IEnumerable.GetEnumerator() => null;
}

static unsafe class Program
{
    static readonly Assembly own = typeof(Program).Assembly;

    static string Spell(object value) => value switch
    {
        null => "null",
        string text => text,
        IEnumerable items => "{" + string.Join(", ", items.Cast<object>().Select(Spell)) + "}",
        _ => value.ToString()
    };

    static void Show(Func<object> ask, [CallerArgumentExpression(nameof(ask))] string what = "")
    {
        string answer;
        try
        {
            answer = Spell(ask());
        }
        catch (Exception e)
        {
            answer = e.GetType().Name + ": " + e switch
            {
                FileNotFoundException missing => $"{e.Message.Trim()} ({missing.FileName})",
                FileLoadException refused => $"{refused.FileName}: {e.InnerException?.Message}",
                TypeLoadException absent => $"{e.Message} ({absent.TypeName})",
                ArgumentOutOfRangeException => "out of range",
                _ => e.Message
            };
        }
        Console.WriteLine($"{what.Replace("() => ", "")}: {answer}");
    }

    static string Computed(string text) => new(text.Reverse().Reverse().ToArray());

    static void Identity()
    {
        Show(() => own.FullName);
        foreach (AssemblyName name in (AssemblyName[])[own.GetName(), typeof(Uri).Assembly.GetName(), own.GetReferencedAssemblies()[0]])
            Console.WriteLine($"{name} {name.Flags} {name.HashAlgorithm} {name.ProcessorArchitecture} '{name.CultureName}' {name.GetPublicKey()?.Length} {name.GetPublicKeyToken()?.Length}");
        Show(() => (own == Assembly.GetEntryAssembly(), own == Assembly.GetExecutingAssembly(), own.IsDynamic, own.IsCollectible));
        Show(() => own.EntryPoint);
        Show(() => own.ImageRuntimeVersion);
        Show(() => own.GetReferencedAssemblies().Where(name => Assembly.Load(name).GetName().Name != name.Name));
        Show(() => AssemblyLoadContext.GetLoadContext(own));
        Assembly[] all = AppDomain.CurrentDomain.GetAssemblies();
        Show(() => (all[0].GetName().Name, all.Contains(own), all.Contains(typeof(Enumerable).Assembly), all.Distinct().Count() == all.Length));
        Show(() => all.Count(each => each.GetName().Name is "System.Runtime" or "System.Collections" or "System.Net.Mail"));
        Show(() => all.Select(each => each.GetName().Name).Where(name => !name.StartsWith("System") && !name.StartsWith("Microsoft")));

        Module module = own.ManifestModule;
        module.GetPEKind(out PortableExecutableKinds kind, out ImageFileMachine machine);
        Console.WriteLine($"{module} {module.Name} {module.MetadataToken} {module.MDStreamVersion} {kind} {machine} {module == typeof(Outer<>).Module}");
        Show(() => (own.GetModule("ASSEMBLIES.dll"), own.GetModule("other"), module.GetMethods().Length, module.GetFields().Length));
        own.TryGetRawMetadata(out byte* blob, out int length);
        var reader = new MetadataReader(blob, length);
        Show(() => reader.GetGuid(reader.GetModuleDefinition().Mvid) == module.ModuleVersionId);
    }

    static void Files()
    {
        Show(() => (Path.GetFileName(own.Location), Path.GetDirectoryName(own.Location) + "/" == AppContext.BaseDirectory, File.Exists(own.Location)));
        Show(() => File.ReadAllBytes(own.Location) is var bytes ? (bytes[0], bytes.Length == new FileInfo(own.Location).Length) : default);
        Show(() => FileVersionInfo.GetVersionInfo(own.Location).FileVersion);
        Show(() => FileVersionInfo.GetVersionInfo(typeof(Uri).Assembly.Location).CompanyName);
        Show(() => File.Exists(Path.Combine(AppContext.BaseDirectory, "absent.dll")));
        Show(() => ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")).Split(':').Contains(typeof(Uri).Assembly.Location));
        Show(() => own.GetManifestResourceNames());
        Assembly linq = typeof(Enumerable).Assembly;
        Show(() => linq.GetManifestResourceInfo("FxResources.System.Linq.SR.resources").ResourceLocation);
        Show(() => new System.Resources.ResourceManager("FxResources.System.Linq.SR", linq).GetString(Computed("NoElements")));
        Show(() => linq.GetManifestResourceStream("absent"));
    }

    static void Types()
    {
        Show(() => own.GetTypes().Where(type => !type.FullName.Contains('<')));
        foreach (Type type in typeof(Pairs).GetNestedTypes(BindingFlags.NonPublic))
            Show(() => (type.FullName, own.GetType(type.FullName) == type, Type.GetType(type.AssemblyQualifiedName, false, true) == type));
        Show(() => own.GetExportedTypes());
        Show(() => own.GetForwardedTypes());
        string[] names =
        [
            "Shop.Parts.Outer`1+Inner", "Shop.Parts.Outer`1+Hidden+Buried[System.Int32][,]*&", "shop.parts.outer`1+INNER", "System.Uri", "System.Decimal",
            "System.Uri, System.Runtime", "system.uri, SYSTEM", "System.Collections.Generic.List`1[[Shop.Parts.Program, assemblies]], mscorlib",
            "System.Collections.Generic.Dictionary`2+Enumerator[System.Byte,Shop.Parts.Program], netstandard", "System.Nullable`1[System.String]",
            "Shop.Parts.Outer`1+Absent", "Absent", "System.Int32, Absent", "System.Int32, System.Runtime, Version=99.0.0.0", "Shop.Parts.Outer`1[Absent]",
            "System.Int32[", " System.Int32", "System.Int32 ", "Inner", ""
        ];
        foreach (string name in names.Select(Computed))
        {
            Show(() => Type.GetType(name, throwOnError: true), $"'{name}'");
            Show(() => Type.GetType(name, throwOnError: false, ignoreCase: true), "  in any case");
            Show(() => own.GetType(name), "  in the assembly");
        }
        Show(() => own.GetType(Computed("Absent"), throwOnError: true));
        Show(() => Type.GetType("Alias+Inner, Other", _ => own, (assembly, name, _) => assembly == own && name == "Alias" ? typeof(Outer<>) : null));
        Show(() => Type.GetType("Alias, Other", _ => null, null, throwOnError: true));
        Show(() => ((Func<string, Type>)Type.GetType)(Computed("Shop.Parts.Program")));
        Show(() => Activator.CreateInstance(Computed("System.Runtime"), Computed("System.Version")).Unwrap());
        Show(() => own.CreateInstance(Computed("Shop.Parts.Outer`1[[System.Int16, System.Runtime]]")));
    }

    static void Tokens()
    {
        Module module = own.ManifestModule;
        MethodInfo method = typeof(Outer<>).GetMethod("Text");
        int literal = BitConverter.ToInt32(method.GetMethodBody().GetILAsByteArray(), 1), field = typeof(Outer<>).GetField("Field").MetadataToken;
        Show(() => (module.ResolveType(typeof(Program).MetadataToken), module.ResolveMethod(method.MetadataToken) == method, module.ResolveMember(field)));
        Show(() => (module.ResolveString(literal), Convert.ToHexString(module.ResolveSignature(field))));
        Show(() => module.ModuleHandle.ResolveTypeHandle(typeof(Program).MetadataToken).Equals(typeof(Program).TypeHandle));
        Show(() => module.ResolveType(0x02000001));
        Show(() => module.ResolveType(0x02100000));
        Show(() => module.ResolveType(0x04000001));
        Show(() => module.ResolveMethod(0x04000001));
        Show(() => module.ResolveField(0x06000001));
        Show(() => module.ResolveString(0x02000002));
    }

    static void Events()
    {
        AssemblyLoadContext.Default.Resolving += (_, name) => { Console.WriteLine("  Resolving " + name); return name.Name == "Misnamed" ? own : null; };
        AppDomain.CurrentDomain.AssemblyResolve += (_, args) =>
        {
            Console.WriteLine($"  AssemblyResolve {args.Name} for {args.RequestingAssembly?.GetName().Name}");
            return args.Name.StartsWith("Alias") ? own : args.Name.StartsWith("Thrower") ? throw new InvalidOperationException("handler") : null;
        };
        AppDomain.CurrentDomain.TypeResolve += (_, args) => args.Name.StartsWith("System.Linq") ? typeof(Enumerable).Assembly : null;
        foreach (string name in (string[])["ASSEMBLIES, Version=1.0", "Alias", "Alias", "Absent, Version=1.0.0.0", "Misnamed", "Thrower"])
            Show(() => Assembly.Load(Computed(name)), name);
        Show(() => Type.GetType(Computed("Shop.Parts.Program, Alias2")));
        Show(() => Type.GetType(Computed("System.Linq.Enumerable")));
    }

    static void Main()
    {
        Identity();
        Files();
        Types();
        Tokens();
        Events();
    }
}
