// Arrays at the limits of their sizes and indices. Few pages of the huge ones are touched.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[StructLayout(LayoutKind.Sequential, Size = 65_528)] struct Page;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static T Hide<T>(T value) => value;

    static void Try(string label, Func<object> action)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name}: {e.Message}"); }
    }

    static void Huge()
    {
        var grid = new byte[50_000, 50_000];
        grid[49_999, 49_999] = 4;
        Array array = Hide<Array>(grid);
        GC.Collect();
        Try("last", () => grid[49_999, 49_999] + " " + array.GetValue(49_999, 49_999) + " " + array.GetValue(49_999L, 49_999L));
        Try("set", () => { array.SetValue((byte)7, 49_999, 49_998); return grid[49_999, 49_998]; });
        Try("outside", () => grid[Hide(50_000), 0]);
        Try("LongLength", () => grid.LongLength + " " + array.LongLength + " " + (array.LongLength > int.MaxValue));
        Try("Length", () => grid.Length);
        Try("Length < 0", () => array.Length < 0);
        Try("Count", () => ((System.Collections.ICollection)array).Count);
        Try("bounds", () => array.GetLength(1) + " " + array.GetUpperBound(0));
        Try("ByteLength", () => Buffer.ByteLength(array));
        Try("first", () => { var items = array.GetEnumerator(); return items.MoveNext() + " " + items.Current; });
        Try("clear", () => { grid[42_949, 33_648] = 1; Array.Clear(array, int.MaxValue, 2); return grid[42_949, 33_648]; });
        Try("copy", () => { grid[42_949, 33_648] = 9; Array.Copy(array, int.MaxValue, array, 0, 2); return grid[0, 1]; });
        Try("block", () => { var two = new byte[2]; Buffer.BlockCopy(array, int.MaxValue, two, 0, 2); return two[1]; });
        Try("data", () => Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(array), (nint)array.LongLength - 1));
    }

    static void Main()
    {
        Huge();
        Try("made", () => Array.CreateInstance(typeof(byte), 65_535, 32_769).LongLength);
        Try("just over a vector", () => new byte[Hide(2), Hide(0x3FFFFFFF)].Length);
        Try("2^32", () => new byte[Hide(65_536), Hide(65_536)]);
        Try("2^64", () => new byte[Hide(65_536), Hide(65_536), Hide(65_536), Hide(65_536)]);
        Try("empty after", () => new byte[Hide(65_536), Hide(65_536), Hide(0)].Length);
        Try("empty before", () => new byte[Hide(0), Hide(65_536), Hide(65_536)].Length);
        Try("empty but wide", () => new byte[Hide(0), Hide(int.MaxValue)].Length);
        Try("negative", () => new byte[Hide(2), Hide(-1)]);
        Try("wide and negative", () => new byte[Hide(int.MaxValue), Hide(-1)]);
        Try("high bound", () => Array.CreateInstance(typeof(byte), [2, 2], [0, int.MaxValue]));
        Try("highest bound", () => Array.CreateInstance(typeof(byte), [1, 1], [int.MinValue, int.MaxValue]).GetUpperBound(1));
        foreach (long length in new[] { -1, int.MinValue, Array.MaxLength + 1L, int.MaxValue, 1L << 31, 1L << 32, (1L << 61) + 1, long.MinValue })
        {
            Try("vector of " + length, () => new long[length].Length);
            Try("objects of " + length, () => new object[length].Length);
            Try("made vector", () => Array.CreateInstance(typeof(int), length).Length);
        }
        Try("uninitialized", () => GC.AllocateUninitializedArray<long>(Hide(int.MaxValue)));
        Try("more than any memory", () => new Page[Hide(Array.MaxLength)]);
        Try("likewise, rectangular", () => new Page[Hide(65_535), Hide(65_535)]);
        int[] few = [1, 2, 3];
        Try("long index", () => few[Hide(1L << 32)]);
        Try("unsigned index", () => few[Hide(uint.MaxValue)]);
        Try("string", () => new string('a', Hide(0x3FFFFFE0)).Length);
        Try("longest string", () => string.Create(Hide(int.MaxValue), 0, (_, _) => { }).Length);
    }
}
