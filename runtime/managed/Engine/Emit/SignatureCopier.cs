using System;
using System.Buffers.Binary;

namespace Ilc.Emit;

/// <summary>
/// Copies a signature that the program gave as bytes into a module. Its types are named by a scope's tokens, or by handles.
/// </summary>
ref struct SignatureCopier(ReadOnlySpan<byte> signature, TokenScope scope, ModuleWriter writer)
{
    const int MaxNesting = 256;

    readonly Bytes copy = new();
    ReadOnlySpan<byte> rest = signature;

    internal Bytes Copy()
    {
        CopySignature(0);
        return copy;
    }

    static BadImageFormatException Malformed() => new(SR.Argument_BadSigFormat);

    ReadOnlySpan<byte> Take(int size)
    {
        if (size > rest.Length)
            throw Malformed();
        ReadOnlySpan<byte> taken = rest[..size];
        rest = rest[size..];
        return taken;
    }

    int TakeCompressed()
    {
        int first = Take(1)[0];
        int value = first < 0x80 ? first : first & 0x3F;
        foreach (byte next in Take(first < 0x80 ? 0 : first < 0xC0 ? 1 : 3))
            value = value << 8 | next;
        return value;
    }

    int CopyCompressed()
    {
        int value = TakeCompressed();
        copy.AddCompressed(value);
        return value;
    }

    Type TakeNamed()
    {
        int coded = TakeCompressed();
        Table table = (coded & 3) switch { 0 => Table.TypeDef, 1 => Table.TypeRef, _ => Table.TypeSpec };
        return scope.Find(Tokens.Make(table, coded >> 2)) as Type ?? throw Malformed();
    }

    Type TakeHandle() =>
        Type.GetTypeFromHandle(RuntimeTypeHandle.FromIntPtr((nint)BinaryPrimitives.ReadInt64LittleEndian(Take(8)))) ?? throw Malformed();

    void CopySignature(int nesting)
    {
        int first = Take(1)[0], kind = first & Convention.Mask;
        copy.Add8(first);
        if ((first & Convention.Generic) != 0)
            CopyCompressed();
        int count = kind == Convention.Field ? 1 : CopyCompressed() + (kind is Convention.Locals or Convention.Arguments ? 0 : 1);
        for (; count > 0; count--)
            CopyType(nesting + 1);
    }

    void CopyType(int nesting)
    {
        if (nesting > MaxNesting)
            throw Malformed();
        var element = (Element)Take(1)[0];
        if (element is Element.Class or Element.ValueType or Element.Handle)
        {
            Type type = element == Element.Handle ? TakeHandle() : TakeNamed();
            copy.Add8((int)(type.IsValueType ? Element.ValueType : Element.Class));
            copy.AddTypeToken(writer.NameOf(type));
            return;
        }
        copy.Add8((int)element);
        switch (element)
        {
            case Element.RequiredModifier or Element.OptionalModifier:
                copy.AddTypeToken(writer.NameOf(TakeNamed()));
                CopyType(nesting + 1);
                break;
            case Element.Pointer or Element.ByRef or Element.Array or Element.Pinned or Element.Sentinel:
                CopyType(nesting + 1);
                break;
            case Element.TypeParameter or Element.MethodParameter:
                CopyCompressed();
                break;
            case Element.FunctionPointer:
                CopySignature(nesting);
                break;
            case Element.Instance:
                CopyType(nesting + 1);
                for (int left = CopyCompressed(); left > 0; left--)
                    CopyType(nesting + 1);
                break;
            case Element.RectangularArray:
                CopyType(nesting + 1);
                CopyCompressed();
                for (int list = 0; list < 2; list++) // sizes, then lower bounds
                {
                    for (int left = CopyCompressed(); left > 0; left--)
                        CopyCompressed();
                }
                break;
        }
    }
}
