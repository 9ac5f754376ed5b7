// What the class library may not read from the MethodTables and tables of the image alone, once the engine adds to them.
using System;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Internal.Runtime;

namespace Ilc;

/// <summary>A late type lists no interfaces, and no type lists a late one.</summary>
[WithEngine, Replaces("System.Runtime.TypeCast")]
static unsafe class LateCastBodies
{
    const uint IsLate = 1 << 21;

    public static bool ImplementsInterface(MethodTable* type, MethodTable* contract, TypeCast.EETypePairList* visited) =>
        ((type->Flags | contract->Flags) & IsLate) != 0
            ? IsAssignable(type, contract)
            : TypeCast.ImplementsInterface(type, contract, visited);

    public static object? IsInstanceOfInterface(MethodTable* contract, object? value) =>
        value == null || Passes(contract, value, false) ? value : null;

    public static object? CheckCastInterface(MethodTable* contract, object? value)
    {
        if (value != null && !Passes(contract, value, true))
            Casts.ThrowInvalidCast(value, contract);
        return value;
    }

    static bool Passes(MethodTable* contract, object value, bool isCast) =>
        ImplementsInterface(value.GetMethodTable(), contract, null) || DynamicCasts.Test(false, value, contract, isCast);

    [Native("ilc_engine_is_assignable")]
    static extern bool IsAssignable(MethodTable* type, MethodTable* tested);
}

/// <summary>Late types share their numbers, which the class library takes for hash codes.</summary>
[WithEngine, Replaces("System.RuntimeTypeHandle")]
static class LateHandleBodies
{
    public static int GetHashCode(ref RuntimeTypeHandle self) => (int)(self.Value >> 3);
}

[WithEngine, Replaces("Ilc.Literals", "Ilc.Support")]
static unsafe class LateLiteralBodies
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string? Find(string? text)
    {
        string? literal = Literals.Find(text);
        if (literal != null || text == null)
            return literal;
        fixed (char* characters = text)
        {
            nint found = ilc_engine_find_literal(characters, text.Length);
            return Unsafe.As<nint, string?>(ref found);
        }
    }

    [DllImport("*")]
    static extern nint ilc_engine_find_literal(void* characters, int count);
}
