// A loop through a null pointer throws, even if it has become a call of memset, memcpy, strlen or wcslen. So does
// a copy or a fill of a block.
using System;
using System.Runtime.CompilerServices;

static unsafe class Program
{
    const MethodImplOptions Hot = MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization;

    [MethodImpl(Hot)] static long Length(byte* text) { byte* end = text; while (*end != 0) end++; return end - text; }
    [MethodImpl(Hot)] static long WideLength(int* text) { int* end = text; while (*end != 0) end++; return end - text; }
    [MethodImpl(Hot)] static long Clear(byte* bytes, int count) { for (int i = 0; i < count; i++) bytes[i] = 0; return count; }
    [MethodImpl(Hot)] static long ClearPage(long* words) { for (int i = 0; i < 512; i++) *words++ = 0; return 512; }
    [MethodImpl(Hot)] static long Shift(int* items, long count) { for (long i = 0; i < count; i++) items[i] = items[i + 1]; return count; }

    [MethodImpl(Hot)]
    static long CopyBlock(byte* target, byte* source, uint count)
    {
        Unsafe.CopyBlock(target, source, count);
        return count;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long FillPage(byte* target)
    {
        Unsafe.InitBlock(target, 1, 4096);
        return 4096;
    }

    static void Try(string name, Func<long> action)
    {
        try { Console.WriteLine($"{name} gave {action()}"); }
        catch (NullReferenceException) { Console.WriteLine($"{name} threw"); }
    }

    static void Main(string[] args)
    {
        byte* nothing = (byte*)args.Length;
        Try("length", () => Length(nothing));
        Try("wide length", () => WideLength((int*)nothing));
        Try("clear", () => Clear(nothing, 100 + args.Length));
        Try("clear nothing", () => Clear(nothing, args.Length));
        Try("clear a page", () => ClearPage((long*)nothing));
        Try("shift", () => Shift((int*)nothing, 100 + args.Length));
        Try("copy nothing", () => CopyBlock(nothing, nothing, (uint)args.Length));
        byte* room = stackalloc byte[100];
        Try("copy to nowhere", () => CopyBlock(nothing, room, 100 + (uint)args.Length));
        Try("copy from nowhere", () => CopyBlock(room, nothing, 100 + (uint)args.Length));
        Try("fill a page", () => FillPage(nothing));
    }
}
