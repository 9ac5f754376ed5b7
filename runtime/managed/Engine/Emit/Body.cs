using System;
using System.Buffers.Binary;
using System.Reflection.Emit;

namespace Ilc.Emit;

/// <summary>A method's IL, with the tokens of its scope.</summary>
sealed class Body
{
    internal byte[] Code = [];
    internal int MaxStack;

    /// <summary>As ModuleWriter.SignatureToken takes them, or null.</summary>
    internal object? Locals;

    /// <summary>The clauses, each as the six words of ECMA-335 II.25.4.6.</summary>
    internal Bytes Clauses = new(0);

    const int ClauseSize = 24;

    internal enum Handler { Catch, Filter, Finally, Fault = 4 }

    internal void AddClause(Handler kind, int tryStart, int tryEnd, int start, int end, int typeOrFilter)
    {
        foreach (int word in (ReadOnlySpan<int>)[(int)kind, tryStart, tryEnd - tryStart, start, end - start, typeOrFilter])
            Clauses.Add32(word);
    }

    /// <summary>Writes it as II.25.4 says, with the writer's tokens.</summary>
    internal void Write(Bytes output, ModuleWriter writer, bool zeroesLocals)
    {
        const int FatHeader = 0x3003, HasSections = 8, ZeroesLocals = 0x10, FatClauses = 0x41;
        output.Add16(FatHeader | (Clauses.Length > 0 ? HasSections : 0) | (zeroesLocals ? ZeroesLocals : 0));
        output.Add16(Math.Min(MaxStack, ushort.MaxValue));
        output.Add32(Code.Length);
        output.Add32(Locals is null ? 0 : writer.SignatureToken(Locals));
        output.Add(Code);
        ExchangeTokens(output.Span[^Code.Length..], writer);
        if (Clauses.Length == 0)
            return;
        output.Align(4);
        output.Add32(FatClauses | (Clauses.Length + 4) << 8);
        output.Add(Clauses.Span);
        for (Span<byte> rest = output.Span[^Clauses.Length..]; !rest.IsEmpty; rest = rest[ClauseSize..])
        {
            if (BinaryPrimitives.ReadInt32LittleEndian(rest) == (int)Handler.Catch)
                Exchange(rest[(ClauseSize - 4)..], writer, false);
        }
    }

    static void Exchange(Span<byte> place, ModuleWriter writer, bool isLoaded) =>
        BinaryPrimitives.WriteInt32LittleEndian(place, writer.Exchange(BinaryPrimitives.ReadInt32LittleEndian(place), isLoaded));

    // The code may be invalid. Whatever makes no sense is left for the importer to refuse.
    static void ExchangeTokens(Span<byte> code, ModuleWriter writer)
    {
        for (long at = 0; at + 5 <= code.Length;)
        {
            int first = code[(int)at++];
            var opcode = (OpCodeValues)(first == (int)OpCodeValues.Prefix1 ? first << 8 | code[(int)at++] : first);
            if (opcode == OpCodeValues.Switch)
            {
                at += 4 + 4L * BinaryPrimitives.ReadUInt32LittleEndian(code[(int)at..]);
            }
            else if (!TakesToken(opcode))
            {
                at += OperandSize(opcode);
            }
            else if ((at += 4) <= code.Length)
            {
                if (opcode == OpCodeValues.Ldtoken)
                    ExchangeLoad(code[(int)(at - 5)..], writer);
                else
                    Exchange(code[(int)(at - 4)..], writer, false);
            }
        }
    }

    static void ExchangeLoad(Span<byte> instruction, ModuleWriter writer)
    {
        int getter = writer.CallInsteadOfLoading(BinaryPrimitives.ReadInt32LittleEndian(instruction[1..]));
        if (getter == 0)
        {
            Exchange(instruction[1..], writer, true);
            return;
        }
        instruction[0] = (byte)OpCodeValues.Call;
        BinaryPrimitives.WriteInt32LittleEndian(instruction[1..], getter);
    }

    static bool TakesToken(OpCodeValues opcode) => opcode is
        (>= OpCodeValues.Jmp and <= OpCodeValues.Calli) or (>= OpCodeValues.Callvirt and <= OpCodeValues.Isinst) or
        OpCodeValues.Unbox or (>= OpCodeValues.Ldfld and <= OpCodeValues.Stobj) or OpCodeValues.Box or OpCodeValues.Newarr or
        OpCodeValues.Ldelema or (>= OpCodeValues.Ldelem and <= OpCodeValues.Unbox_Any) or OpCodeValues.Refanyval or
        OpCodeValues.Mkrefany or OpCodeValues.Ldtoken or OpCodeValues.Ldftn or OpCodeValues.Ldvirtftn or OpCodeValues.Initobj or
        OpCodeValues.Constrained_ or OpCodeValues.Sizeof;

    static int OperandSize(OpCodeValues opcode) => opcode switch
    {
        (>= OpCodeValues.Ldarg_S and <= OpCodeValues.Stloc_S) or OpCodeValues.Ldc_I4_S or
            (>= OpCodeValues.Br_S and <= OpCodeValues.Blt_Un_S) or OpCodeValues.Leave_S or OpCodeValues.Unaligned_ => 1,
        >= OpCodeValues.Ldarg and <= OpCodeValues.Stloc => 2,
        OpCodeValues.Ldc_I4 or OpCodeValues.Ldc_R4 or (>= OpCodeValues.Br and <= OpCodeValues.Blt_Un) or OpCodeValues.Leave => 4,
        OpCodeValues.Ldc_I8 or OpCodeValues.Ldc_R8 => 8,
        _ => 0
    };
}
