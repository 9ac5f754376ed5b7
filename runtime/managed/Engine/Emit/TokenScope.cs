using System.Collections.Generic;

namespace Ilc.Emit;

/// <summary>
/// The tokens that the program sees, in IL and on builders: those of a ModuleBuilder, or of one DynamicMethod. Each stands
/// for an object, and ModuleWriter exchanges it for a token of the module that it writes.
/// </summary>
sealed class TokenScope(bool reusesTokens)
{
    internal const Table Strings = (Table)0x70;

    readonly List<object>?[] tables = new List<object>?[(int)Table.MethodSpec + 1];
    readonly Dictionary<object, int>? known = reusesTokens ? new(ReferenceEqualityComparer.Instance) : null;

    // No token is of the table Module, so the strings take its place.
    static int IndexOf(Table table) => (int)(table == Strings ? Table.Module : table);

    internal int Add(Table table, object subject)
    {
        if (known is null)
            return Append(table, subject);
        lock (known)
        {
            if (!known.TryGetValue(subject, out int token))
                known.Add(subject, token = Append(table, subject));
            return token;
        }
    }

    int Append(Table table, object subject)
    {
        List<object> rows = tables[IndexOf(table)] ??= [];
        rows.Add(subject);
        return Tokens.Make(table, rows.Count);
    }

    internal object? Find(int token)
    {
        int index = IndexOf(Tokens.TableOf(token)), row = Tokens.RowOf(token);
        return index < tables.Length && tables[index] is { } rows && (uint)(row - 1) < (uint)rows.Count ? rows[row - 1] : null;
    }
}
