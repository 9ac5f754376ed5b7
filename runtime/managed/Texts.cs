using System;
using System.Text;

namespace Ilc;

/// <summary>Conversions that every program has, so they bring no encodings, cultures or static constructors.</summary>
static unsafe class Texts
{
    /// <summary>Appends terminated UTF-8, and gives the address after the terminator.</summary>
    public static byte* AppendUtf8(this StringBuilder builder, byte* text)
    {
        const int LongestSequence = 4;
        while (*text != 0)
        {
            // Decoding stops at the terminator, which cannot continue a sequence.
            Rune.DecodeFromUtf8(new ReadOnlySpan<byte>(text, LongestSequence), out Rune rune, out int size);
            text += size;
            if (rune.IsBmp)
            {
                builder.Append((char)rune.Value);
                continue;
            }
            UnicodeUtility.GetUtf16SurrogatesFromSupplementaryPlaneScalar((uint)rune.Value, out char high, out char low);
            builder.Append(high).Append(low);
        }
        return text + 1;
    }

    public static string FromUtf8(byte* text)
    {
        var builder = new StringBuilder();
        builder.AppendUtf8(text);
        return builder.ToString();
    }

    /// <summary>The address after a terminated text.</summary>
    public static byte* Skip(byte* text)
    {
        while (*text != 0)
            text++;
        return text + 1;
    }

    public static bool StartsWith(byte* text, string ascii)
    {
        foreach (char letter in ascii)
        {
            if (*text++ != letter)
                return false;
        }
        return true;
    }

    public static void AppendDecimal(this StringBuilder builder, uint number)
    {
        if (number >= 10)
            builder.AppendDecimal(number / 10);
        builder.Append((char)('0' + number % 10));
    }
}
