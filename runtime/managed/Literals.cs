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
    public static string Intern(string text) => Literals.Find(text) ?? string.Intern(text);

    public static string? IsInterned(string text) => Literals.Find(text) ?? string.IsInterned(text);
}
