using System;
using System.Runtime.CompilerServices;
using System.Text;

namespace Ilc;

/// <summary>A token has its table's number in the top byte, and a row below it. Rows count from one.</summary>
static class Tokens
{
    internal static int Make(Table table, int row) => (int)table << 24 | row;

    internal static Table TableOf(int token) => (Table)(token >>> 24);

    internal static int RowOf(int token) => token & 0xFFFFFF;
}

/// <summary>A run of rows, over which <c>foreach</c> goes.</summary>
readonly struct Rows(int first, int end)
{
    internal readonly int First = first, End = end;

    internal int Count => End - First;

    public Enumerator GetEnumerator() => new(First - 1, End);

    internal struct Enumerator(int row, int end)
    {
        public readonly int Current => row;

        public bool MoveNext() => ++row < end;
    }
}

/// <summary>Bytes of a module, which reading consumes. Reading past the end throws BadImageFormatException.</summary>
unsafe struct BlobReader(byte* start, int length)
{
    internal byte* Start = start;
    internal int Length = length;

    internal readonly ReadOnlySpan<byte> Span => new(Start, Length);

    internal BlobReader Take(int size)
    {
        if ((uint)size > (uint)Length)
            throw Damaged();
        Start += size;
        Length -= size;
        return new BlobReader(Start - size, size);
    }

    internal readonly byte Peek() => Length > 0 ? *Start : throw Damaged();

    internal byte ReadByte() => *Take(1).Start;

    internal T Read<T>() where T : unmanaged => Unsafe.ReadUnaligned<T>(Take(sizeof(T)).Start);

    /// <summary>ECMA-335 II.23.2.</summary>
    internal int ReadCompressed()
    {
        int first = ReadByte();
        return first switch
        {
            < 0x80 => first,
            < 0xC0 => (first & 0x3F) << 8 | ReadByte(),
            < 0xE0 => (first & 0x1F) << 24 | ReadByte() << 16 | ReadByte() << 8 | ReadByte(),
            _ => throw Damaged()
        };
    }

    /// <summary>A TypeDef, TypeRef or TypeSpec in a signature (II.23.2.8).</summary>
    internal int ReadTypeToken()
    {
        int coded = ReadCompressed();
        Table table = (coded & 3) switch { 0 => Table.TypeDef, 1 => Table.TypeRef, 2 => Table.TypeSpec, _ => throw Damaged() };
        return Tokens.Make(table, coded >> 2);
    }

    /// <summary>A length and UTF-8, as in a custom attribute (II.23.3).</summary>
    internal string? ReadString()
    {
        const byte Null = 0xFF;
        if (Peek() != Null)
            return Encoding.UTF8.GetString(Take(ReadCompressed()).Span);
        ReadByte();
        return null;
    }

    internal static BadImageFormatException Damaged() => new("A record in an assembly's metadata is damaged.");
}
