using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;

namespace Ilc.Emit;

/// <summary>
/// The arguments of an attribute that metadata keeps as flags and rows (ECMA-335 II.21.2.1). They are all texts or numbers.
/// </summary>
sealed class PseudoAttribute
{
    const string Interop = "System.Runtime.InteropServices.", Compiler = "System.Runtime.CompilerServices.";

    internal enum Kind
    {
        None, Serializable, NonSerialized, SpecialName, MethodImpl, ComImport, DllImport, FieldOffset, In, MarshalAs, Optional, Out,
        PreserveSig, StructLayout
    }

    internal static Kind KindOf(ConstructorInfo constructor) => (constructor.DeclaringType as RuntimeType)?.FullName switch
    {
        "System.SerializableAttribute" => Kind.Serializable,
        "System.NonSerializedAttribute" => Kind.NonSerialized,
        Compiler + "SpecialNameAttribute" => Kind.SpecialName,
        Compiler + "MethodImplAttribute" => Kind.MethodImpl,
        Interop + "ComImportAttribute" => Kind.ComImport,
        Interop + "DllImportAttribute" => Kind.DllImport,
        Interop + "FieldOffsetAttribute" => Kind.FieldOffset,
        Interop + "InAttribute" => Kind.In,
        Interop + "MarshalAsAttribute" => Kind.MarshalAs,
        Interop + "OptionalAttribute" => Kind.Optional,
        Interop + "OutAttribute" => Kind.Out,
        Interop + "PreserveSigAttribute" => Kind.PreserveSig,
        Interop + "StructLayoutAttribute" => Kind.StructLayout,
        _ => Kind.None
    };

    /// <summary>The name under which the constructor's argument is kept.</summary>
    internal const string First = "";

    readonly Dictionary<string, object?> values = [];
    readonly byte[] blob;
    int at = sizeof(short);

    internal PseudoAttribute(ConstructorInfo constructor, ReadOnlySpan<byte> bytes)
    {
        blob = bytes.ToArray();
        foreach (Type type in constructor.GetParameterTypes())
            values[First] = Take(type.IsEnum ? (int)Element.Int32 : (int)SignatureEncoder.ElementOf(type));
        for (int left = at < blob.Length ? TakeNumber(2) : 0; left > 0; left--)
        {
            int kind = TakeNumber(2) >> 8;
            if (kind == AttributeUse.Enum)
                TakeText();
            string name = TakeText() ?? First;
            values[name] = Take(kind);
        }
    }

    internal int? Number(string name) => values.GetValueOrDefault(name) as int?;

    internal string? Text(string name) => values.GetValueOrDefault(name) as string;

    object? Take(int kind) => kind switch
    {
        (int)Element.String or AttributeUse.SystemType => TakeText(),
        (int)Element.Int32 or AttributeUse.Enum => TakeNumber(4),
        _ => TakeNumber(kind == (int)Element.Boolean ? 1 : 2)
    };

    ReadOnlySpan<byte> TakeBytes(int size) =>
        size <= blob.Length - at ? blob.AsSpan((at += size) - size, size) : throw new ArgumentException(SR.Arg_CustomAttributeFormatException);

    int TakeNumber(int size)
    {
        int number = 0, shift = -8;
        foreach (byte item in TakeBytes(size))
            number |= item << (shift += 8);
        return number;
    }

    string? TakeText()
    {
        int size = TakeNumber(1);
        if (size == 0xFF)
            return null;
        return Encoding.UTF8.GetString(TakeBytes(size < 0x80 ? size : (size & 0x3F) << 8 | TakeNumber(1)));
    }

    /// <summary>Of MarshalAs: II.23.4.</summary>
    internal byte[] MarshalDescriptor()
    {
        const int NoType = 0x50;
        var bytes = new Bytes();
        var type = (UnmanagedType)Number(First)!;
        bytes.AddCompressed((int)type);
        if (type is UnmanagedType.ByValTStr or UnmanagedType.ByValArray)
            bytes.AddCompressed(Number("SizeConst") ?? 1);
        if (type == UnmanagedType.LPArray || (type == UnmanagedType.ByValArray && Number("ArraySubType") is not null))
            bytes.AddCompressed(Number("ArraySubType") ?? NoType);
        if (type == UnmanagedType.LPArray && (Number("SizeParamIndex") ?? Number("SizeConst")) is not null)
        {
            bytes.AddCompressed(Number("SizeParamIndex") ?? 0);
            bytes.AddCompressed(Number("SizeConst") ?? 0);
            bytes.AddCompressed(Number("SizeParamIndex") is null ? 0 : 1);
        }
        if (type == UnmanagedType.CustomMarshaler)
        {
            bytes.Add16(0); // two texts that are no longer used
            bytes.AddCountedText(Text("MarshalType") ?? Text("MarshalTypeRef") ?? "");
            bytes.AddCountedText(Text("MarshalCookie") ?? "");
        }
        return bytes.Span.ToArray();
    }

    /// <summary>II.23.1.8</summary>
    internal static int ImportFlags(CallingConvention convention, CharSet charSet) =>
        (int)convention << 8 | (charSet > CharSet.None ? (int)(charSet - 1) << 1 : 0);

    /// <summary>Of DllImport.</summary>
    internal int ImportFlags()
    {
        static int Choice(int? setting, int shift) => setting is null ? 0 : (setting != 0 ? 1 : 2) << shift;
        return ImportFlags((CallingConvention)(Number("CallingConvention") ?? 1), (CharSet)(Number("CharSet") ?? 0)) |
               (Number("ExactSpelling") > 0 ? 1 : 0) | (Number("SetLastError") > 0 ? 0x40 : 0) |
               Choice(Number("BestFitMapping"), 4) | Choice(Number("ThrowOnUnmappableChar"), 12);
    }
}
