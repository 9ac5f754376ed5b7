// What is remembered about the attributes that a module uses. None of it takes a Type until an instance is made.
using System;
using System.Collections.Generic;
using System.Reflection;

namespace Ilc;

sealed partial class LoadedModule
{
    /// <summary>An AttributeClass for a TypeDef token, and an AttributeConstructor for a method's. It is its own lock.</summary>
    internal readonly Dictionary<int, object> AttributeFacts = [];

    internal object? RecallAttributeFact(int token)
    {
        lock (AttributeFacts)
            return AttributeFacts.GetValueOrDefault(token);
    }

    internal T RememberAttributeFact<T>(int token, T fact) where T : class
    {
        lock (AttributeFacts)
            return AttributeFacts.TryAdd(token, fact) ? fact : (T)AttributeFacts[token];
    }

    /// <summary>The name of a TypeDef or TypeRef, or of the definition that a TypeSpec instantiates.</summary>
    internal string TypeName(int token)
    {
        token = WithoutArguments(token);
        return Text(Tokens.TableOf(token) == Table.TypeDef ? Column.TypeDefName : Column.TypeRefName, Tokens.RowOf(token));
    }
}

/// <summary>The definition of an attribute's type, or of one of its bases.</summary>
sealed class AttributeClass
{
    internal readonly LoadedModule Module;
    internal readonly int Row;
    internal readonly AttributeClass? Base;
    AttributeUsageAttribute? usage;

    AttributeClass(LoadedModule module, int row, int depth)
    {
        const int MaxAncestry = 1024; // as in ilc/front/types/internal.h
        (Module, Row) = (module, row);
        int extends = module.Token(Column.TypeDefExtends, row);
        if (extends == 0)
            return;
        (module, row) = module.Definition(extends);
        Base = depth < MaxAncestry ? Of(module, row, depth + 1) : throw BlobReader.Damaged();
    }

    internal static AttributeClass Of(LoadedModule module, int row, int depth = 0)
    {
        int token = Tokens.Make(Table.TypeDef, row);
        return (AttributeClass?)module.RecallAttributeFact(token) ?? module.RememberAttributeFact(token, new AttributeClass(module, row, depth));
    }

    internal bool IsInherited => Usage.Inherited;

    internal bool AllowsMultiple => Usage.AllowMultiple;

    // The JIT heeds only the type's own AttributeUsage, and not that of a base.
    AttributeUsageAttribute Usage => usage ??= ReadUsage();

    AttributeUsageAttribute ReadUsage()
    {
        var result = new AttributeUsageAttribute(AttributeTargets.All);
        foreach (int row in Module.Search(Column.AttributeParent, Tokens.Make(Table.TypeDef, Row)))
        {
            if (AttributeConstructor.Of(Module, row).TypeName != nameof(AttributeUsageAttribute))
                continue;
            BlobReader blob = Module.Blob(Column.AttributeValue, row);
            blob.Take(sizeof(ushort) + sizeof(AttributeTargets));
            for (int left = blob.Read<ushort>(); left > 0; left--)
            {
                blob.Take(2); // a property, of type bool
                if (blob.ReadString() == nameof(result.Inherited))
                    result.Inherited = blob.ReadByte() != 0;
                else
                    result.AllowMultiple = blob.ReadByte() != 0;
            }
        }
        return result;
    }
}

/// <summary>A constructor that the attributes of one module name.</summary>
sealed class AttributeConstructor
{
    internal readonly LoadedModule Module;
    internal readonly string TypeName;
    readonly int token, typeToken;
    AttributeClass? definition;
    Type? type;
    ConstructorInfo? info;

    AttributeConstructor(LoadedModule module, int token)
    {
        Module = module;
        this.token = token;
        typeToken = Tokens.TableOf(token) == Table.MemberRef
            ? module.Token(Column.MemberRefParent, Tokens.RowOf(token))
            : Tokens.Make(Table.TypeDef, module.RunOwner(Column.TypeDefMethods, Tokens.RowOf(token)));
        TypeName = module.TypeName(typeToken);
    }

    internal static AttributeConstructor Of(LoadedModule module, int attributeRow)
    {
        int token = module.Token(Column.AttributeConstructor, attributeRow);
        return (AttributeConstructor?)module.RecallAttributeFact(token) ??
               module.RememberAttributeFact(token, new AttributeConstructor(module, token));
    }

    internal AttributeClass Class
    {
        get
        {
            if (definition != null)
                return definition;
            (LoadedModule home, int row) = Module.Definition(typeToken);
            return definition = AttributeClass.Of(home, row);
        }
    }

    internal Type Type => type ??= Resolver.TypeOf(Module, typeToken);

    internal ConstructorInfo Info => info ??= Resolver.MethodOf(Module, token) as ConstructorInfo ?? throw BlobReader.Damaged();
}
