using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

namespace Ilc;

/// <summary>
/// One for each Module of the engine. It reads the tables as ilc/front/metadata/tables.h does, and takes no lock to do so.
/// Whatever lies out of bounds throws BadImageFormatException.
/// </summary>
sealed unsafe partial class LoadedModule
{
    // These three are as in ilc/engine/reflect/tables.c.

    enum Question { Cell, Token, Text, Blob, Guid, Search, Run, RunOwner, UserString, AtAddress, Resource, Root, File }

#pragma warning disable CS0649 // the engine fills these fields
    struct Reading
    {
        internal void* Metadata;
        internal Question Question;
        internal Column Column;
        internal int Argument, Number, End;
        internal byte* Bytes;

        internal readonly BlobReader Blob => new(Bytes, Number);

        internal readonly Rows Rows => new(Number, End);
    }

    struct Facts
    {
        internal void* Metadata;
        internal byte* Name, Path;
        internal int EntryPoint, RootSize, FileSize;
        internal bool IsFramework;
        internal fixed int RowCounts[(int)Table.Constraint + 1];
    }
#pragma warning restore CS0649

    static readonly Dictionary<nint, LoadedModule> all = [];

    /// <summary>The engine's Module.</summary>
    internal readonly void* Handle;
    Facts facts;
    Module? shown;
    string? name, path;

    /// <summary>Free for the code that reflects on types and members.</summary>
    internal object? Members = null;

    /// <summary>If Emit wrote this module for a type, its builder.</summary>
    internal Emit.EmittedType? Builder;

    LoadedModule(void* handle)
    {
        Handle = handle;
        fixed (Facts* place = &facts)
            ilc_engine_module_facts(handle, place);
    }

    internal static LoadedModule Of(void* handle)
    {
        lock (all)
        {
            if (!all.TryGetValue((nint)handle, out LoadedModule? module))
                all.Add((nint)handle, module = new LoadedModule(handle));
            return module;
        }
    }

    /// <summary>Call this before the engine frees the Module.</summary>
    internal static void Forget(void* handle)
    {
        lock (all)
            all.Remove((nint)handle);
    }

    /// <summary>What reflection shows. A module that Emit wrote is given its builder's, before any of its types is seen.</summary>
    internal Module Module
    {
        get
        {
            if (shown is null)
                Interlocked.CompareExchange(ref shown, IsSupport ? typeof(object).Module : new EngineAssembly(this).ManifestModule, null);
            return shown;
        }
        set => shown = value;
    }

    internal Assembly Assembly => Module.Assembly;

    internal string Name => name ??= Texts.FromUtf8(facts.Name);

    /// <summary>Of an embedded assembly, from the program's folder or the framework's.</summary>
    internal string Path => path ??= Texts.FromUtf8(facts.Path);

    internal bool IsFramework => facts.IsFramework;

    /// <summary>This assembly passes for CoreLib, since libraries tell the runtime's own objects by their class's assembly.</summary>
    bool IsSupport => IsFramework && Name == "Ilc.Support";

    /// <summary>A token, or zero.</summary>
    internal int EntryPoint => facts.EntryPoint;

    // ---- Tables

    internal int RowCount(Table table) => (uint)table <= (uint)Table.Constraint ? facts.RowCounts[(int)table] : 0;

    internal Rows AllRows(Table table) => new(1, RowCount(table) + 1);

    internal bool HasRow(int token) => (uint)(Tokens.RowOf(token) - 1) < (uint)RowCount(Tokens.TableOf(token));

    internal int Cell(Column column, int row) => Read(Question.Cell, column, row).Number;

    /// <summary>What an index or a coded index refers to, or zero.</summary>
    internal int Token(Column column, int row) => Read(Question.Token, column, row).Number;

    internal ReadOnlySpan<byte> Utf8(Column column, int row) => Read(Question.Text, column, row).Blob.Span;

    internal string Text(Column column, int row) => Encoding.UTF8.GetString(Utf8(column, row));

    /// <summary>For the column of a type's name, which that of its namespace follows.</summary>
    internal string FullName(Column name, int row) => Text(name + 1, row) is { Length: > 0 } space ? space + "." + Text(name, row) : Text(name, row);

    internal BlobReader Blob(Column column, int row) => Read(Question.Blob, column, row).Blob;

    internal Guid Guid(Column column, int row) =>
        Read(Question.Guid, column, row).Blob is { Length: > 0 } bytes ? new Guid(bytes.Span) : default;

    /// <summary>The rows that refer to the token, in a table that is sorted by this column.</summary>
    internal Rows Search(Column column, int token) => Read(Question.Search, column, token).Rows;

    /// <summary>The first of those, or zero.</summary>
    internal int SearchOne(Column column, int token) => Search(column, token) is { Count: > 0 } rows ? rows.First : 0;

    /// <summary>For a column that starts a run of rows, such as a type's methods.</summary>
    internal Rows Run(Column column, int row) => Read(Question.Run, column, row).Rows;

    /// <summary>The row whose run holds the member's row.</summary>
    internal int RunOwner(Column column, int member) => Read(Question.RunOwner, column, member).Number;

    internal string UserString(int token) => new(MemoryMarshal.Cast<byte, char>(Read(Question.UserString, 0, token).Blob.Span));

    internal BlobReader AtAddress(int rva, int size) => Read(Question.AtAddress, 0, rva, size).Blob;

    internal BlobReader Resource(int row) => Read(Question.Resource, 0, row).Blob;

    /// <summary>The tables and heaps.</summary>
    internal BlobReader Root => RootPart(0, facts.RootSize);

    internal BlobReader File => FilePart(0, FileLength);

    internal int FileLength => facts.FileSize;

    BlobReader RootPart(int offset, int size) => Read(Question.Root, 0, offset, size).Blob;

    BlobReader FilePart(int offset, int size) => Read(Question.File, 0, offset, size).Blob;

    Reading Read(Question question, Column column, int argument, int size = 0)
    {
        var reading = new Reading { Metadata = facts.Metadata, Question = question, Column = column, Argument = argument, Number = size };
        return ilc_engine_read(&reading) != 0 ? reading : throw Engine.Failure();
    }

    /// <summary>The TypeDef row that a TypeDef or a TypeRef means, or that a TypeSpec instantiates. It follows forwarders.</summary>
    internal (LoadedModule Module, int Row) Definition(int token)
    {
        token = WithoutArguments(token);
        if (Tokens.TableOf(token) == Table.TypeDef)
            return (this, Tokens.RowOf(token));
        void* home = Engine.Checked(ilc_engine_definition(Handle, &token));
        return (Of(home), token);
    }

    /// <summary>A TypeDef or a TypeRef.</summary>
    int WithoutArguments(int token)
    {
        const byte GenericInstance = 0x15;
        if (Tokens.TableOf(token) == Table.TypeSpec)
        {
            BlobReader signature = Blob(Column.TypeSpecSignature, Tokens.RowOf(token));
            token = signature.Take(2).Peek() == GenericInstance ? signature.ReadTypeToken() : 0;
        }
        return Tokens.TableOf(token) is Table.TypeDef or Table.TypeRef ? token : throw BlobReader.Damaged();
    }

    [DllImport("*")]
    static extern byte ilc_engine_read(Reading* reading);

    [DllImport("*")]
    static extern void ilc_engine_module_facts(void* module, Facts* facts);

    [DllImport("*")]
    static extern void* ilc_engine_definition(void* module, int* token);
}
