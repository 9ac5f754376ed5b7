// The class library's loops over long spans, which use Vector512 where there is one, and such vectors as fields,
// arguments and results.
using System;
using System.Buffers;
using System.Buffers.Text;
using System.Collections;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using System.Text;

var letters = SearchValues.Create("xyzQ~{");
var mixed = SearchValues.Create("λπжя€x中文字éüñ");
var words = SearchValues.Create(["needle", "pin", "thread"], StringComparison.OrdinalIgnoreCase);
var one = SearchValues.Create(["needle"], StringComparison.Ordinal);
Report("search", text => $"{text.IndexOf('Q')} {text.LastIndexOf('b')} {text.AsSpan().IndexOfAny('x', 'λ', 'Q')} {text.AsSpan().Count('a')}");
Report("strings", text => $"{text.IndexOf("needle", StringComparison.Ordinal)} {text.LastIndexOf("ab", StringComparison.Ordinal)} " +
                          $"{text.IndexOf("NEEDLE", StringComparison.OrdinalIgnoreCase)} {text.Split('Q', 'n').Length}");
Report("sets", text => $"{text.AsSpan().IndexOfAny(letters)} {text.AsSpan().IndexOfAny(mixed)} {text.AsSpan().LastIndexOfAny(mixed)} " +
                       $"{text.AsSpan().IndexOfAny(words)} {text.AsSpan().IndexOfAny(one)} {text.AsSpan().IndexOfAnyExceptInRange('a', 'm')}");
Report("change", text => $"{text.ToUpperInvariant()} {text.Replace('a', 'ж')} {new string([.. text.Reverse()])}");
Report("encode", text => $"{Convert.ToHexString(Encoding.UTF8.GetBytes(text))} {Ascii.IsValid(text)} {Encoding.Latin1.GetString(Encoding.Latin1.GetBytes(text))}");
Report("base64", text =>
{
    byte[] bytes = Encoding.UTF8.GetBytes(text), coded = new byte[bytes.Length * 2 + 4];
    Base64.EncodeToUtf8(bytes, coded, out _, out int size);
    Base64.DecodeFromUtf8(coded.AsSpan(0, size), bytes, out _, out _);
    Array.Reverse(bytes);
    return $"{Convert.ToBase64String(bytes)} {Encoding.ASCII.GetString(coded, 0, size)} {Base64Url.EncodeToString(bytes)}";
});
Report("numbers", text =>
{
    int[] numbers = [.. text.Select((letter, i) => letter * (i % 7 - 3)), 1];
    var bits = new BitArray([.. numbers.Select(number => number > 0)]);
    var truths = new bool[bits.Length];
    bits.Not().CopyTo(truths, 0);
    Array.Reverse(numbers);
    return $"{numbers.Min()} {numbers.Max()} {numbers.Sum()} {Array.IndexOf(numbers, 0)} {truths.AsSpan().Count(true)} {new BigInteger(Encoding.UTF8.GetBytes(text)) << 37:x}";
});

var pair = new Pair { Tag = 7, First = Vector512<long>.Indices, Second = Vector512.Create(2.5f) };
object boxed = Swap(pair, Vector512<long>.One, pair.First, pair.First * 3, pair.First * 5, pair.First * 7);
Console.WriteLine($"{((Pair)boxed).Tag} {((Pair)boxed).First} {((Pair)boxed).Second}");
Console.WriteLine($"{AtDepth(pair.First.GetUpper(), 16)} {AtDepth(pair.First.GetUpper(), 32)}");
Func<Vector512<int>, Vector512<int>> twice = vector => vector + vector;
Console.WriteLine(twice(Vector512<int>.Indices).GetUpper().ToVector512().WithElement(15, -1));

// The last vector travels on the stack, whose pointer is a multiple of 32 at only one of two depths.
[MethodImpl(MethodImplOptions.NoInlining)]
static long AtDepth(Vector256<long> v, int bytes)
{
    Span<byte> padding = stackalloc byte[bytes];
    return Last(v, v, v, v, v, v, v, v, v + v) + padding.LastIndexOf((byte)0);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Last(Vector256<long> a, Vector256<long> b, Vector256<long> c, Vector256<long> d, Vector256<long> e, Vector256<long> f,
                     Vector256<long> g, Vector256<long> h, Vector256<long> last) => Vector256.Sum(a + b + c + d + e + f + g + h - last);
}

[MethodImpl(MethodImplOptions.NoInlining)]
static Pair Swap(Pair pair, Vector512<long> a, Vector512<long> b, Vector512<long> c, Vector512<long> d, Vector512<long> e)
{
    try
    {
        for (int i = 0; i < pair.Tag; i++)
            (a, b) = (b, a + c);
        GC.Collect();
        return new Pair { Tag = (byte)a[9], First = a };
    }
    catch (ArgumentOutOfRangeException)
    {
        return new Pair { Tag = 1, First = a + b - d * e, Second = pair.Second * pair.Second };
    }
}

// Texts of many lengths, with something of note at varying places.
static void Report(string name, Func<string, string> describe)
{
    var random = new Random(5);
    string[] notes = ["Q", "λ", "needle", "NeeDle", "中", "pin"];
    ulong sum = 0;
    for (int length = 0; length < 400; length += 7)
    {
        string text = new(random.GetItems<char>("abcdefghijklm", length));
        foreach (char letter in describe(text) + describe(text.Insert(random.Next(length + 1), notes[length % notes.Length])))
            sum = sum * 31 + letter;
    }
    Console.WriteLine($"{name} {sum:x}");
}

struct Pair
{
    public byte Tag;
    public Vector512<long> First;
    public Vector512<float> Second;
}
