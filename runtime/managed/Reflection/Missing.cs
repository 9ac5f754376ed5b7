using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Text;

namespace Ilc;

/// <summary>The exceptions for what was not compiled. Each gives the line that adds it to a keep file.</summary>
static class Missing
{
    static readonly HashSet<string> recorded = [];

    internal static NotSupportedException Type(Type type) =>
        For("The type '" + type + "'", "<Type Name=\"" + NameOf(type) + "\" Dynamic=\"Required All\"/>", type);

    internal static NotSupportedException Members(Type definition) =>
        For("The list of the members of '" + definition + "'",
            "<Type Name=\"" + NameOf(definition) + "\" Dynamic=\"Required Public\"/>", definition);

    internal static NotSupportedException Member(MemberInfo member)
    {
        string kind = member switch { FieldInfo => "Field", PropertyInfo => "Property", EventInfo => "Event", _ => "Method" };
        Type[] arguments = member is MethodInfo { IsConstructedGenericMethod: true } method ? method.GetGenericArguments() : [];
        var line = new StringBuilder("<Type Name=\"" + NameOf(member.DeclaringType!) + "\">");
        line.Append("<" + kind + " Name=\"" + Escape(member.Name) + "\">");
        foreach (Type argument in arguments)
            line.Append("<GenericArgument Name=\"" + NameOf(argument) + "\"/>");
        line.Append("</" + kind + "></Type>");
        return For("'" + member + "' of '" + member.DeclaringType + "'", line.ToString(), [member.DeclaringType!, .. arguments]);
    }

    internal static NotSupportedException Resource(Assembly assembly, string name) =>
        For("The resource '" + name + "'", "<Assembly Name=\"" + Escape(assembly.GetName().Name!) + "\" preserve=\"nothing\"/>");

    // Programs probe for assemblies that need not exist, so this is not recorded.
    internal static FileNotFoundException Assembly(RuntimeAssemblyName name) =>
        new("Could not load the assembly '" + name.FullName + "'. If it is one of the program's, add this line to a file, " +
            "and compile with --keep FILE: <Assembly Name=\"" + Escape(name.Name) + "\" Dynamic=\"Required All\"/>", name.FullName);

    internal static NotSupportedException DelegateTarget(Delegate callback) =>
        new("The method of a delegate of type '" + callback.GetType() +
            "' was not compiled for reflection. Name the type that declares it in a file, and compile with --keep FILE.");

    // Nothing is recorded that ilc could not read back: XML cannot hold control characters, which obfuscators put in names.
    static NotSupportedException For(string subject, string line, params ReadOnlySpan<Type> named)
    {
        bool isReadable = true;
        foreach (char character in line)
            isReadable &= character is >= ' ' and < '\uFFFE';
        foreach (Type type in named)
            isReadable &= HasName(type);
        if (!isReadable)
            return new(subject + " was not compiled for reflection, and no keep file can name it. Mention it in the program, or keep its assembly.");
        lock (recorded)
        {
            if (recorded.Add(line))
                Record(line);
        }
        return new(subject + " was not compiled for reflection. Add this line to a file, and compile with --keep FILE: " + line);
    }

    // The program may catch the exception and go on, so a file that cannot be written must not change what is thrown.
    static void Record(string line)
    {
        string? path = Environment.GetEnvironmentVariable("ILC_RECORD_MISSING");
        if (string.IsNullOrEmpty(path))
            return;
        const Interop.Sys.OpenFlags Flags = Interop.Sys.OpenFlags.O_WRONLY | Interop.Sys.OpenFlags.O_CREAT |
                                            Interop.Sys.OpenFlags.O_CLOEXEC;
        const int Permissions = 0b110_110_110;
        using var file = Interop.Sys.Open(path, Flags, Permissions);
        if (file.IsInvalid)
            return;
        bool isNew = Interop.Sys.LSeek(file, 0, Interop.Sys.SeekWhence.SEEK_END) <= 0;
        byte[] bytes = Encoding.UTF8.GetBytes((isNew ? "<?ilc-keep version=\"1\"?>\n" : "") + line + "\n");
        unsafe
        {
            fixed (byte* start = bytes)
                Interop.Sys.Write(file, start, bytes.Length);
        }
    }

    // The syntax of type names has no way to write a function pointer or a generic parameter.
    static bool HasName(Type type) =>
        type.GetElementType() is { } element ? HasName(element) :
        !type.IsFunctionPointer && !type.IsGenericParameter && Array.TrueForAll(type.GenericTypeArguments, HasName);

    static string NameOf(Type type) => Escape(Spell(type));

    static string Spell(Type type) => SpellAlone(type) + ", " + type.Assembly.GetName().Name;

    static string SpellAlone(Type type)
    {
        if (type.GetElementType() is { } element)
            return SpellAlone(element) + type.Name[element.Name.Length..];
        if (!type.IsConstructedGenericType)
            return type.FullName ?? type.Name;
        var name = new StringBuilder(type.GetGenericTypeDefinition().FullName);
        Type[] arguments = type.GenericTypeArguments;
        for (int i = 0; i < arguments.Length; i++)
            name.Append(i == 0 ? "[[" : ",[").Append(Spell(arguments[i])).Append(']');
        return name.Append(']').ToString();
    }

    static string Escape(string text) =>
        text.Replace("&", "&amp;").Replace("<", "&lt;").Replace(">", "&gt;").Replace("\"", "&quot;");
}
