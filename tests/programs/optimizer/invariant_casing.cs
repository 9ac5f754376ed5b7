// The shortcuts for ASCII must agree with Unicode's tables, above all for the letters that look as if they had an ASCII case.
using System;

static class Program
{
    const string Alphabet = "aAkKsSiI@`[{1 \u0130\u0131\u017F\u212A\u00E9\u00C9\uD801\uDC00\uDC28";

    static void Main()
    {
        int crossings = 0;
        for (int c = 0x80; c <= char.MaxValue; c++)
            crossings += char.IsAscii(char.ToUpperInvariant((char)c)) ? 1 : 0;
        Console.WriteLine($"{crossings} other characters have an ASCII upper case");

        var random = new Random(6);
        string Text(int most) => new(random.GetItems<char>(Alphabet, random.Next(most + 1)));
        uint digest = 0;
        int found = 0, unchanged = 0;
        for (int round = 0; round < 20_000; round++)
        {
            string text = Text(70), word = Text(3), lower = word.ToLowerInvariant(), upper = word.ToUpperInvariant();
            int index = text.IndexOf(word, StringComparison.OrdinalIgnoreCase);
            found += index > 0 ? 1 : 0;
            unchanged += (ReferenceEquals(word, lower) ? 1 : 0) + (ReferenceEquals(word, upper) ? 1 : 0);
            digest = digest * 31 + (uint)index;
            foreach (char c in lower + upper)
                digest = digest * 31 + c;
        }
        Console.WriteLine($"found {found}, unchanged {unchanged}, digest {digest:x8}");
    }
}
