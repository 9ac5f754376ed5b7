using System;
using System.Buffers.Binary;
using System.Text;

namespace Ilc.Emit;

/// <summary>A growing run of bytes, with the encodings of ECMA-335 II.23.</summary>
sealed class Bytes(int capacity = 32)
{
    byte[] items = new byte[capacity];

    internal int Length { get; private set; }

    internal Span<byte> Span => items.AsSpan(0, Length);

    Span<byte> Grow(int size)
    {
        if (size > items.Length - Length)
            Array.Resize(ref items, Math.Max(items.Length * 2, checked(Length + size)));
        Length += size;
        return items.AsSpan(Length - size, size);
    }

    internal void Add(ReadOnlySpan<byte> bytes) => bytes.CopyTo(Grow(bytes.Length));

    internal void Add8(int value) => Grow(1)[0] = (byte)value;

    internal void Add16(int value) => BinaryPrimitives.WriteInt16LittleEndian(Grow(2), (short)value);

    internal void Add32(int value) => BinaryPrimitives.WriteInt32LittleEndian(Grow(4), value);

    internal void Add64(long value) => BinaryPrimitives.WriteInt64LittleEndian(Grow(8), value);

    internal void Align(int alignment) => Grow(-Length & (alignment - 1));

    internal void AddUtf8(string text) => Encoding.UTF8.GetBytes(text, Grow(Encoding.UTF8.GetByteCount(text)));

    /// <summary>II.23.2</summary>
    internal void AddCompressed(int value)
    {
        if ((uint)value < 0x80)
            Add8(value);
        else if ((uint)value < 0x4000)
            BinaryPrimitives.WriteInt16BigEndian(Grow(2), (short)(value | 0x8000));
        else if ((uint)value < 0x20000000)
            BinaryPrimitives.WriteUInt32BigEndian(Grow(4), (uint)value | 0xC0000000);
        else
            throw new ArgumentException(SR.Argument_LargeInteger);
    }

    /// <summary>II.23.2.8</summary>
    internal void AddTypeToken(int token) =>
        AddCompressed(Tokens.RowOf(token) << 2 | Tokens.TableOf(token) switch { Table.TypeDef => 0, Table.TypeRef => 1, _ => 2 });

    /// <summary>A SerString of II.23.3.</summary>
    internal void AddCountedText(string? text)
    {
        if (text is null)
        {
            Add8(0xFF);
            return;
        }
        AddCompressed(Encoding.UTF8.GetByteCount(text));
        AddUtf8(text);
    }

    /// <summary>Adds a boxed primitive or enum, as constants and attributes store it. False for anything else.</summary>
    internal bool TryAddPrimitive(object value)
    {
        switch (Type.GetTypeCode(value.GetType()))
        {
            case TypeCode.Boolean: Add8((bool)value ? 1 : 0); break;
            case TypeCode.Char: Add16((char)value); break;
            case TypeCode.SByte: Add8((sbyte)value); break;
            case TypeCode.Byte: Add8((byte)value); break;
            case TypeCode.Int16: Add16((short)value); break;
            case TypeCode.UInt16: Add16((ushort)value); break;
            case TypeCode.Int32: Add32((int)value); break;
            case TypeCode.UInt32: Add32((int)(uint)value); break;
            case TypeCode.Int64: Add64((long)value); break;
            case TypeCode.UInt64: Add64((long)(ulong)value); break;
            case TypeCode.Single: Add32(BitConverter.SingleToInt32Bits((float)value)); break;
            case TypeCode.Double: Add64(BitConverter.DoubleToInt64Bits((double)value)); break;
            default: return false;
        }
        return true;
    }
}
