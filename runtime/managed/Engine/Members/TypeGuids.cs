// The GUID of a type that declares none. Programs store these, so each must be the JIT's: a name-based UUID (RFC 4122,
// version 3) of the type's name, followed by an interface's signatures or by any other type's assembly.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;

namespace Ilc;

sealed unsafe class TypeGuids(LoadedModule home)
{
    /// <summary>The namespace of these names, in network order.</summary>
    static ReadOnlySpan<byte> Space => [0x69, 0xF9, 0xCB, 0xC9, 0xDA, 0x05, 0x11, 0xD1, 0x94, 0x08, 0, 0, 0xF8, 0x08, 0x34, 0x60];

    readonly List<byte> bytes = [.. Space];

    internal static Guid Of(NamedType definition)
    {
        var name = new TypeGuids(definition.Home);
        name.AddWide(System.Reflection.Metadata.TypeName.Unescape(definition.Type.FullName!));
        if (definition.IsInterface)
            name.AddMembers(definition);
        else
            name.AddAssembly(definition.Type.Assembly.GetName());
        return name.Hash();
    }

    Guid Hash()
    {
        if (bytes.Count % 2 != 0)
            bytes.Add(0);
        byte* hash = stackalloc byte[sizeof(Guid)];
        fixed (byte* start = CollectionsMarshal.AsSpan(bytes))
            ilc_engine_md5(start, bytes.Count, hash);
        hash[6] = (byte)(hash[6] & 0x0F | 0x30); // the version
        hash[8] = (byte)(hash[8] & 0x3F | 0x80); // the variant
        return new Guid(new ReadOnlySpan<byte>(hash, sizeof(Guid)), bigEndian: true);
    }

    void Add(string text) => bytes.AddRange(Encoding.UTF8.GetBytes(text));

    void AddWide(string text) => bytes.AddRange(Encoding.Unicode.GetBytes(text));

    void AddAssembly(AssemblyName name)
    {
        AddWide(name.Name!.ToLowerInvariant().Replace('.', '_').Replace(' ', '_'));
        Add("TypeLib");
        Version version = name.Version!;
        ReadOnlySpan<int> numbers = [version.Major, version.Major, version.Build, version.Revision, version.Minor];
        foreach (int number in version.Minor == 0 ? numbers[..^1] : numbers)
            bytes.AddRange(BitConverter.GetBytes((ushort)number));
        bytes.AddRange(name.GetPublicKey() ?? []);
    }

    // ---- An interface's members

    void AddMembers(NamedType type)
    {
        foreach (MethodRow method in type.Methods)
        {
            if (!method.IsPublic || method.GenericParameters.Length > 0 || IsHiddenFromCom(method.Token))
                continue;
            BlobReader signature = home.Blob(Column.MethodSignature, method.Row);
            Add(SpellMethod(ref signature));
            foreach (int row in home.Run(Column.MethodParams, method.Row))
            {
                if (home.Cell(Column.ParamSequence, row) != 0)
                    bytes.Add((byte)home.Cell(Column.ParamFlags, row));
            }
        }
        foreach (int row in home.Run(Column.TypeDefFields, type.Row))
        {
            var access = (FieldAttributes)home.Cell(Column.FieldFlags, row) & FieldAttributes.FieldAccessMask;
            BlobReader signature = home.Blob(Column.FieldSignature, row);
            signature.ReadByte();
            if (access == FieldAttributes.Public && !IsHiddenFromCom(Tokens.Make(Table.Field, row)))
                Add(SpellType(ref signature)[..^1]); // the JIT drops the last letter
        }
    }

    bool IsHiddenFromCom(int token) => CustomAttributes.Get(home, token, typeof(ComVisibleAttribute)) is [ComVisibleAttribute { Value: false }];

    string SpellMethod(ref BlobReader signature)
    {
        int first = signature.ReadByte();
        string convention = (first & SignatureReader.ConventionMask) switch
        {
            1 => "unmanaged cdecl ", 2 => "unmanaged stdcall ", 3 => "unmanaged thiscall ", 4 => "unmanaged fastcall ",
            SignatureReader.VarArgs => "vararg ", _ => ""
        };
        int count = signature.ReadCompressed();
        return ((first & SignatureReader.HasThis) != 0 ? "instance " : "") + convention + SpellType(ref signature) +
               "(" + SpellList(ref signature, count) + ")";
    }

    string SpellList(ref BlobReader signature, int count)
    {
        var types = new List<string>();
        while (types.Count < count)
            types.Add(SpellType(ref signature));
        return string.Join(',', types);
    }

    string SpellType(ref BlobReader signature)
    {
        System.Runtime.CompilerServices.RuntimeHelpers.EnsureSufficientExecutionStack();
        var element = (CorElementType)signature.ReadByte();
        return element switch
        {
            >= CorElementType.ELEMENT_TYPE_VOID and <= CorElementType.ELEMENT_TYPE_STRING => Primitives[(int)element - 1],
            CorElementType.ELEMENT_TYPE_I => "int",
            CorElementType.ELEMENT_TYPE_U => "unsigned int",
            CorElementType.ELEMENT_TYPE_OBJECT => "class System.Object",
            CorElementType.ELEMENT_TYPE_TYPEDBYREF => "refany",
            CorElementType.ELEMENT_TYPE_CLASS => "class " + SpellToken(ref signature),
            CorElementType.ELEMENT_TYPE_VALUETYPE => "value class " + SpellToken(ref signature),
            CorElementType.ELEMENT_TYPE_CMOD_REQD => "required_modifier " + SpellToken(ref signature) + " " + SpellType(ref signature),
            CorElementType.ELEMENT_TYPE_CMOD_OPT => "optional_modifier " + SpellToken(ref signature) + " " + SpellType(ref signature),
            CorElementType.ELEMENT_TYPE_VAR => "!" + signature.ReadCompressed(),
            CorElementType.ELEMENT_TYPE_GENERICINST => SpellType(ref signature) + "<" + SpellList(ref signature, signature.ReadCompressed()) + ">",
            CorElementType.ELEMENT_TYPE_PTR => SpellType(ref signature) + "*",
            CorElementType.ELEMENT_TYPE_BYREF => SpellType(ref signature) + "&",
            CorElementType.ELEMENT_TYPE_SZARRAY => SpellType(ref signature) + "[]",
            CorElementType.ELEMENT_TYPE_ARRAY => SpellType(ref signature) + "[" + new string(',', SignatureReader.ReadShape(ref signature) - 1) + "]",
            CorElementType.ELEMENT_TYPE_FNPTR => "fnptr " + SpellMethod(ref signature),
            _ => throw BlobReader.Damaged()
        };
    }

    static string[] Primitives =>
    [
        "void", "bool", "wchar", "int8", "unsigned int8", "int16", "unsigned int16", "int32", "unsigned int32", "int64",
        "unsigned int64", "float32", "float64", "class System.String"
    ];

    string SpellToken(ref BlobReader signature)
    {
        int token = signature.ReadTypeToken();
        Column name = Tokens.TableOf(token) == Table.TypeDef ? Column.TypeDefName : Column.TypeRefName;
        return home.FullName(name, Tokens.RowOf(token));
    }

    [DllImport("*")]
    static extern void ilc_engine_md5(byte* bytes, int size, byte* hash);
}
