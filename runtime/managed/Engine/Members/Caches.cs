// Reflection gives one object for one thing, to every thread. Each is made without a lock, and the first to be stored wins.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Ilc;

static class Once
{
    internal static T Publish<T>(ref T? place, T made) where T : class =>
        Interlocked.CompareExchange(ref place, made, null) ?? made;
}

/// <summary>What has been made from lists of types, such as the instantiations of one definition.</summary>
sealed class Instances : IEqualityComparer<LoadedType[]>
{
    readonly Dictionary<LoadedType[], object> made;

    internal Instances() => made = new(this);

    internal object? Find(LoadedType[] types)
    {
        lock (made)
            return made.TryGetValue(types, out object? found) ? found : null;
    }

    /// <summary>It keeps the array.</summary>
    internal object Publish(LoadedType[] types, object candidate)
    {
        lock (made)
            return made.TryAdd(types, candidate) ? candidate : made[types];
    }

    internal static bool AreSame(LoadedType[] first, LoadedType[] second)
    {
        bool isSame = first.Length == second.Length;
        for (int i = 0; isSame && i < first.Length; i++)
            isSame = first[i] == second[i];
        return isSame;
    }

    public bool Equals(LoadedType[]? first, LoadedType[]? second) => AreSame(first!, second!);

    public int GetHashCode(LoadedType[] types)
    {
        int hash = 0;
        foreach (LoadedType type in types)
            hash = hash * 31 + type.GetHashCode();
        return hash;
    }
}

/// <summary>What is kept for one module: the types of its rows, and indexes of the tables that need not be sorted.</summary>
sealed unsafe class ModuleIndex(LoadedModule module)
{
    LoadedType?[]? definitions, references;
    int[]? propertyMaps, eventMaps;
    List<int>?[]? nested;

    internal static ModuleIndex Of(LoadedModule module) =>
        Unsafe.As<ModuleIndex>(module.Members ?? Once.Publish<object>(ref module.Members, new ModuleIndex(module)));

    /// <summary>For a TypeDef or a TypeRef.</summary>
    internal LoadedType TypeOf(int token)
    {
        if (!module.HasRow(token))
            throw BlobReader.Damaged();
        Table table = Tokens.TableOf(token);
        ref LoadedType?[]? rows = ref table == Table.TypeDef ? ref definitions : ref references;
        rows ??= new LoadedType?[module.RowCount(table) + 1];
        return rows[Tokens.RowOf(token)] ??= LoadedType.Of(Questions.Ask(Question.TypeOfToken, module.Handle, token));
    }

    internal Rows Properties(int typeRow) =>
        Run(propertyMaps ??= MapRows(Table.PropertyMap, Column.PropertyMapParent), Column.PropertyMapProperties, typeRow);

    internal Rows Events(int typeRow) =>
        Run(eventMaps ??= MapRows(Table.EventMap, Column.EventMapParent), Column.EventMapEvents, typeRow);

    Rows Run(int[] maps, Column column, int typeRow) => maps[typeRow] == 0 ? default : module.Run(column, maps[typeRow]);

    int[] MapRows(Table table, Column parent)
    {
        var maps = new int[module.RowCount(Table.TypeDef) + 1];
        foreach (int row in module.AllRows(table))
            maps[TypeRow(parent, row)] = row;
        return maps;
    }

    /// <summary>Their TypeDef tokens, or null.</summary>
    internal List<int>? NestedIn(int typeRow)
    {
        if (nested is null)
        {
            var lists = new List<int>?[module.RowCount(Table.TypeDef) + 1];
            foreach (int row in module.AllRows(Table.NestedClass))
                (lists[TypeRow(Column.NestedClassEnclosing, row)] ??= []).Add(module.Token(Column.NestedClassNested, row));
            nested = lists;
        }
        return nested[typeRow];
    }

    int TypeRow(Column column, int row)
    {
        int token = module.Token(column, row);
        return module.HasRow(token) ? Tokens.RowOf(token) : throw BlobReader.Damaged();
    }
}
