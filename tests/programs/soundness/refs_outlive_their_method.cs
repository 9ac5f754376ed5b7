// Checks that a reference which points at no local is still valid after its method has returned.
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;

interface ICell
{
    [UnscopedRef] ref long Value { get; }
    [UnscopedRef] void Lend(out Span<long> items);
}

struct Cell : ICell
{
    long value;
    [UnscopedRef] public ref long Value => ref value;
    [UnscopedRef] public void Lend(out Span<long> items) => items = new(ref value);
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static ref long ByResult(long value)
    {
        ref long cell = ref ((ICell)new Cell()).Value;
        cell = value;
        return ref cell;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Span<long> ByParameter(long value)
    {
        ((ICell)new Cell()).Lend(out Span<long> items);
        items[0] = value;
        return items;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ref readonly string Empty() => ref string.Empty;

    static void Main()
    {
        ref long first = ref ByResult(1), second = ref ByResult(2);
        Span<long> third = ByParameter(3), fourth = ByParameter(4);
        ref readonly string empty = ref Empty();
        Console.WriteLine($"{first} {second} {third[0]} {fourth[0]}");
        Console.WriteLine($"{empty.Length} {Unsafe.AreSame(in empty, in string.Empty)}");
    }
}
