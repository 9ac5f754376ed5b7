using System;
using System.Configuration.Assemblies;
using System.Globalization;
using System.Reflection;
using System.Text;

namespace Ilc;

#pragma warning disable SYSLIB0037 // these properties of a name are obsolete, but the JIT sets them

sealed partial class LoadedModule
{
    internal string Culture => Text(Column.AssemblyCulture, 1);

    internal Version Version => VersionAt(Column.AssemblyMajor, 1);

    internal Guid VersionId => Guid(Column.ModuleMvid, 1);

    internal AssemblyName OwnName()
    {
        var name = new AssemblyName { Name = Name, Version = Version, CultureInfo = CultureOf(Culture) };
        name._publicKey = Blob(Column.AssemblyPublicKey, 1).Span.ToArray();
        name._flags = (AssemblyNameFlags)Cell(Column.AssemblyFlags, 1) | AssemblyNameFlags.PublicKey;
        name.HashAlgorithm = (AssemblyHashAlgorithm)Cell(Column.AssemblyHashAlgorithm, 1);
        return name;
    }

    internal ProcessorArchitecture Architecture => (Kind(out ImageFileMachine machine), machine) switch
    {
        (_, ImageFileMachine.AMD64) => ProcessorArchitecture.Amd64,
        (var kind, ImageFileMachine.I386) => (kind & (PortableExecutableKinds.ILOnly | PortableExecutableKinds.Required32Bit)) == PortableExecutableKinds.ILOnly
            ? ProcessorArchitecture.MSIL : ProcessorArchitecture.X86,
        _ => ProcessorArchitecture.None
    };

    internal AssemblyName ReferenceName(int row)
    {
        var name = new AssemblyName
        {
            Name = Text(Column.AssemblyRefName, row),
            Version = VersionAt(Column.AssemblyRefMajor, row),
            CultureInfo = CultureOf(Text(Column.AssemblyRefCulture, row)),
            _flags = (AssemblyNameFlags)Cell(Column.AssemblyRefFlags, row)
        };
        byte[] key = Blob(Column.AssemblyRefPublicKey, row).Span.ToArray();
        if ((name._flags & AssemblyNameFlags.PublicKey) != 0)
            name._publicKey = key;
        else
            name._publicKeyToken = key;
        return name;
    }

    /// <summary>ECMA-335 II.24.2.1.</summary>
    internal string RuntimeVersion => Encoding.UTF8.GetString(RootPart(16, RootPart(12, sizeof(int)).Read<int>()).Span).Split('\0')[0];

    /// <summary>ECMA-335 II.25.2 and II.25.3.3.</summary>
    internal PortableExecutableKinds Kind(out ImageFileMachine machine)
    {
        const int Wide = 0x20B, CliDirectory = 14, IlOnly = 1, Requires32Bits = 2, IlLibrary = 4, Prefers32Bits = 0x20000;
        const ImageFileMachine ReadyToRunOnLinux = (ImageFileMachine)0xFD1D;
        int header = IntegerAt(60), optional = header + 24;
        machine = (ImageFileMachine)(ushort)IntegerAt(header + 4);
        bool isWide = (ushort)IntegerAt(optional) == Wide;
        int flags = AtAddress(IntegerAt(optional + (isWide ? 112 : 96) + CliDirectory * 8) + 16, sizeof(int)).Read<int>();
        if ((flags & IlLibrary) != 0 || machine == ReadyToRunOnLinux)
        {
            machine = ImageFileMachine.I386; // as it was before it was given machine code
            return PortableExecutableKinds.ILOnly;
        }
        return ((flags & IlOnly) != 0 ? PortableExecutableKinds.ILOnly : 0) | (isWide ? PortableExecutableKinds.PE32Plus : 0) |
               ((flags & Prefers32Bits) != 0 ? PortableExecutableKinds.Preferred32Bit : (flags & Requires32Bits) != 0 ? PortableExecutableKinds.Required32Bit : 0);

        int IntegerAt(int offset) => FilePart(offset, sizeof(int)).Read<int>();
    }

    static CultureInfo CultureOf(string name) => name == "" ? CultureInfo.InvariantCulture : new CultureInfo(name);

    Version VersionAt(Column major, int row) => new(Cell(major, row), Cell(major + 1, row), Cell(major + 2, row), Cell(major + 3, row));
}
