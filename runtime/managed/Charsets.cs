using System.Runtime.InteropServices;
using System.Text;

namespace Ilc;

enum Charset { Utf8, Ascii, Latin1 }

/// <summary>The character sets that a locale can name and that the class library has built in.</summary>
static unsafe class Charsets
{
    internal const int MostBytes = 4; // for one code point

    /// <summary>A locale is spelled "language.charset@modifier". .NET takes an unknown charset for UTF-8.</summary>
    internal static Charset OfLocale()
    {
        byte* locale = Variable("LC_ALL"u8);
        if (locale == null && (locale = Variable("LC_MESSAGES"u8)) == null && (locale = Variable("LANG"u8)) == null)
            return Charset.Utf8;
        while (*locale != 0 && *locale++ != '.') { }
        if (IsListed(locale, "iso-8859-1 iso8859-1 iso_8859-1 latin1 "))
            return Charset.Latin1;
        return IsListed(locale, "ascii us-ascii ansi_x3.4-1968 ") ? Charset.Ascii : Charset.Utf8;
    }

    /// <summary>Gives the address after what it wrote.</summary>
    internal static byte* Encode(this Charset charset, uint point, byte* next)
    {
        if (point < 0x80 || (charset == Charset.Latin1 && point <= byte.MaxValue))
        {
            *next++ = (byte)point;
        }
        else if (charset == Charset.Utf8)
        {
            int following = point < 0x800 ? 1 : point <= char.MaxValue ? 2 : 3;
            *next++ = (byte)(0xFF80u >> following | point >> 6 * following);
            while (following-- > 0)
                *next++ = (byte)(0x80 | point >> 6 * following & 0x3F);
        }
        else
        {
            if (point > char.MaxValue)
                *next++ = (byte)'?'; // one for each surrogate
            bool mayFit = charset == Charset.Latin1 && point <= char.MaxValue;
            char similar = mayFit ? EncoderLatin1BestFitFallbackBuffer.TryBestFit((char)point) : '\0';
            *next++ = (byte)(similar != 0 ? similar : '?');
        }
        return next;
    }

    /// <summary>Null if it is missing or empty.</summary>
    static byte* Variable(System.ReadOnlySpan<byte> terminatedName)
    {
        fixed (byte* name = terminatedName)
        {
            byte* value = getenv(name);
            return value != null && *value != 0 ? value : null;
        }
    }

    /// <summary>Each of the names is in lower case, and ends with a space.</summary>
    static bool IsListed(byte* charset, string names)
    {
        byte* next = charset; // null after a mismatch
        foreach (char letter in names)
        {
            if (letter == ' ' && next != null && *next is 0 or (byte)'@')
                return true;
            if (letter == ' ')
                next = charset;
            else if (next != null)
                next = (*next is >= (byte)'A' and <= (byte)'Z' ? *next | 0x20 : *next) == letter ? next + 1 : null;
        }
        return false;
    }

    [DllImport("*"), SuppressGCTransition] static extern byte* getenv(byte* name);
}
