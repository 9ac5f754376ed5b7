// As on the JIT, literals count as interned. The class library's table knows only what was passed to Intern.
using System.Runtime.CompilerServices;

namespace Ilc;

static class Literals
{
    /// <summary>The compiler writes the table of literals if the program has this method.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static string? Find(string? text) => text == null ? null : Search(text);

    [Native("ilc_find_literal")]
    static extern string? Search(string text);
}

[Replaces("System.String")]
static class InterningBodies
{
    public static string Intern(string text) => string.IsInterned(text) ?? string.Intern(text);

    // The table comes first, since the engine may later make a literal of a string that is in it.
    public static string? IsInterned(string text) => string.IsInterned(text) ?? Literals.Find(text);
}
