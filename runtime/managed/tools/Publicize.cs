// Copies an assembly with every type, field and method made public and no field read-only, so that C# which reaches
// into CoreLib can be compiled against the copy. ilc itself never checks access. The copy is never run or linked.
using System;
using System.Buffers.Binary;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

if (args.Length != 2)
{
    Console.Error.WriteLine("usage: Publicize INPUT.dll OUTPUT.dll");
    return 2;
}

byte[] image = File.ReadAllBytes(args[0]);
using var file = new PEReader(File.OpenRead(args[0]));
MetadataReader metadata = file.GetMetadataReader();

// Where each table keeps its flags: ECMA-335 II.22.37, II.22.15 and II.22.26.
const int TypeFlagsOffset = 0, FieldFlagsOffset = 0, MethodFlagsOffset = 6;

foreach (TypeDefinitionHandle handle in metadata.TypeDefinitions.Skip(1)) // the first is <Module>
{
    TypeDefinition type = metadata.GetTypeDefinition(handle);
    TypeAttributes visibility = type.IsNested ? TypeAttributes.NestedPublic : TypeAttributes.Public;
    SetFlags(handle, TypeFlagsOffset, (int)TypeAttributes.VisibilityMask, (int)visibility);

    // The field behind an event has the event's name; were both public, C# could name neither.
    var events = type.GetEvents().Select(e => metadata.GetString(metadata.GetEventDefinition(e).Name)).ToHashSet();
    foreach (FieldDefinitionHandle field in type.GetFields())
    {
        if (!events.Contains(metadata.GetString(metadata.GetFieldDefinition(field).Name)))
            SetFlags(field, FieldFlagsOffset, (int)(FieldAttributes.FieldAccessMask | FieldAttributes.InitOnly),
                     (int)FieldAttributes.Public);
    }

    // Explicit interface implementations have names that C# cannot spell, so they stay private.
    foreach (MethodDefinitionHandle method in type.GetMethods())
    {
        if (metadata.GetString(metadata.GetMethodDefinition(method).Name).LastIndexOf('.') <= 0)
            SetFlags(method, MethodFlagsOffset,
                     (int)(MethodAttributes.MemberAccessMask | MethodAttributes.CheckAccessOnOverride),
                     (int)MethodAttributes.Public);
    }
}

File.WriteAllBytes(args[1], image);
return 0;

void SetFlags(EntityHandle row, int offset, int cleared, int set)
{
    MetadataTokens.TryGetTableIndex(row.Kind, out TableIndex table);
    int start = file.PEHeaders.MetadataStartOffset + metadata.GetTableMetadataOffset(table) +
                (MetadataTokens.GetRowNumber(row) - 1) * metadata.GetTableRowSize(table);
    Span<byte> flags = image.AsSpan(start + offset);
    BinaryPrimitives.WriteUInt16LittleEndian(flags, (ushort)(BinaryPrimitives.ReadUInt16LittleEndian(flags) & ~cleared | set));
}
