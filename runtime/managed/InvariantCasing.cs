// With invariant globalization the class library looks up the case of each character in Unicode's tables. These deal
// with ASCII directly, and leave the rest to it. It compares by upper case, and no other character has an ASCII one.
using System;
using System.Globalization;

namespace Ilc;

[Replaces("System.Globalization.InvariantModeCasing")]
static class InvariantCasing
{
    public static string ToLower(string s) => IsAsciiWithout(s, 'A', 'Z') ? s : InvariantModeCasing.ToLower(s);

    public static string ToUpper(string s) => IsAsciiWithout(s, 'a', 'z') ? s : InvariantModeCasing.ToUpper(s);

    public static int IndexOfIgnoreCase(ReadOnlySpan<char> source, ReadOnlySpan<char> value)
    {
        if (value.IsEmpty || !char.IsAscii(value[0]))
            return InvariantModeCasing.IndexOfIgnoreCase(source, value);
        char first = value[0], other = char.IsAsciiLetter(first) ? (char)(first ^ 0x20) : first;
        for (int start = 0, end = source.Length - value.Length + 1; start < end; start++)
        {
            int skipped = source[start..end].IndexOfAny(first, other);
            if (skipped < 0)
                break;
            start += skipped;
            if (InvariantModeCasing.IndexOfIgnoreCase(source.Slice(start, value.Length), value) == 0)
                return start;
        }
        return -1;
    }

    static bool IsAsciiWithout(string text, char low, char high)
    {
        foreach (char c in text)
            if (!char.IsAscii(c) || char.IsBetween(c, low, high))
                return false;
        return true;
    }
}
