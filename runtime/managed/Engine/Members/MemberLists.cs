using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Runtime.BindingFlagSupport;
using System.Runtime.CompilerServices;

namespace Ilc;

/// <summary>
/// The members that are reflected from one type, in the JIT's order: its own, and then those of each base that it does not
/// hide. An inherited member is another object than in the base, since its ReflectedType differs.
/// </summary>
sealed unsafe class MemberLists(LoadedType type)
{
    /// <summary>Follows the indexes of MemberTypeIndex: the fields, with the statics of the interfaces.</summary>
    const int FlattenedFields = MemberTypeIndex.Count;

    /// <summary>The members that one base declares, or the type itself, by their places in it.</summary>
    sealed class Level(LoadedType owner)
    {
        internal readonly LoadedType Owner = owner;
        internal MethodBase?[]? Methods;
        internal RtFieldInfo?[]? Fields;
        internal Level? Next;
    }

    readonly Level own = new(type);
    readonly object?[] lists = new object?[FlattenedFields + 1];

    // ---- One member

    Level LevelOf(LoadedType owner)
    {
        Level level = own;
        while (level.Owner != owner)
            level = level.Next ?? Once.Publish(ref level.Next, new Level(owner));
        return level;
    }

    static MethodRow[] RowsOf(LoadedType owner) => (owner as ElementType)?.Accessors ?? owner.Definition?.Methods ?? [];

    /// <summary>The owner is this type or one of its bases.</summary>
    internal MethodBase Method(LoadedType owner, MethodRow row)
    {
        Level level = LevelOf(owner);
        ref MethodBase? place = ref (level.Methods ?? Once.Publish(ref level.Methods, new MethodBase?[RowsOf(owner).Length]))[row.Index];
        if (place is not null)
            return place;
        if (row.IsConstructor && owner != type)
            return owner.Members.Method(owner, row);
        MethodCore core = owner == type ? new MethodCore(owner, row, []) : Resolver.CoreOf(owner.Members.Method(owner, row))!;
        return Once.Publish<MethodBase>(ref place, row.IsConstructor ? new RuntimeConstructorInfo(core) : new RuntimeMethodInfo(core, type));
    }

    internal RtFieldInfo Field(NamedType owner, int row)
    {
        Rows rows = owner.Home.Run(Column.TypeDefFields, owner.Row);
        Level level = LevelOf(owner);
        ref RtFieldInfo? place = ref (level.Fields ?? Once.Publish(ref level.Fields, new RtFieldInfo?[rows.Count]))[row - rows.First];
        return place ?? Once.Publish(ref place, new RtFieldInfo(owner, row, type));
    }

    /// <summary>The type's own method in the slot of an inherited one, or else that.</summary>
    internal MethodInfo Override(LoadedType owner, MethodRow row)
    {
        for (LoadedType? level = type; row.IsVirtual && level is not null && level != owner; level = level.Base)
        {
            foreach (MethodRow candidate in RowsOf(level))
            {
                if (candidate.IsVirtual && candidate.Name == row.Name && candidate.Slot == row.Slot)
                    return (MethodInfo)Method(level, candidate);
            }
        }
        return (MethodInfo)Method(owner, row);
    }

    internal MethodBase? Declared(string name, int parameterCount = -1)
    {
        foreach (MethodRow row in RowsOf(type))
        {
            if (row.Name == name && (parameterCount < 0 || row.ParameterCount == parameterCount))
                return Method(type, row);
        }
        return null;
    }

    /// <summary>The list itself stands for none.</summary>
    object? defaultConstructor;

    internal RuntimeConstructorInfo? DefaultConstructor =>
        (defaultConstructor ??= (object?)Declared(ConstructorInfo.ConstructorName, 0) ?? this) as RuntimeConstructorInfo;

    /// <summary>Of a delegate type.</summary>
    internal MethodCore Invoke =>
        field ??= Resolver.CoreOf(Declared("Invoke")) ?? throw new MissingMethodException(type.Type.FullName, "Invoke");

    // ---- Lists

    /// <summary>Gathers a list, and for each member the flags that a query must have to find it.</summary>
    sealed class Listing(LoadedType reflected)
    {
        internal readonly List<MemberInfo> Members = [];
        internal readonly List<int> Flags = [];
        internal int DeclaredCount;

        internal void Add(MemberInfo member, LoadedType owner, bool isPublic, bool isStatic)
        {
            BindingFlags kind = !isStatic ? BindingFlags.Instance :
                                owner == reflected ? BindingFlags.Static : BindingFlags.Static | BindingFlags.FlattenHierarchy;
            Members.Add(member);
            Flags.Add((int)(kind | (isPublic ? BindingFlags.Public : BindingFlags.NonPublic)));
            DeclaredCount += owner == reflected ? 1 : 0;
        }

        internal QueriedMemberList<M> Finish<M>() where M : MemberInfo
        {
            var members = new M[Members.Count];
            var flags = new BindingFlags[Members.Count];
            for (int i = 0; i < members.Length; i++)
                (members[i], flags[i]) = (Unsafe.As<M>(Members[i]), (BindingFlags)Flags[i]);
            return new QueriedMemberList<M>(members.Length, DeclaredCount, members, flags);
        }
    }

    /// <summary>All members of a kind, or those of one name. The flags have yet to be applied.</summary>
    internal QueriedMemberList<M> Query<M>(int kind, string? name, BindingFlags flags) where M : MemberInfo
    {
        if (kind == MemberTypeIndex.Field && (flags & BindingFlags.FlattenHierarchy) != 0)
            kind = FlattenedFields;
        // An emitted type may get more nested types after it is created.
        bool mayGrow = kind == MemberTypeIndex.NestedType && type.Definition?.Home.Builder is not null;
        var all = mayGrow ? List(kind).Finish<M>() : Unsafe.As<QueriedMemberList<M>>(lists[kind] ?? Once.Publish<object>(ref lists[kind], List(kind).Finish<M>()));
        if (name is null)
            return all;

        StringComparison comparison = (flags & BindingFlags.IgnoreCase) != 0 ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal;
        var named = new QueriedMemberList<M>(0, 0, [], []);
        for (int i = 0; i < all.TotalCount; i++)
        {
            string candidate = kind == MemberTypeIndex.NestedType ? System.Reflection.Metadata.TypeName.Unescape(all[i].Name) : all[i].Name;
            if (candidate.Length != name.Length || !candidate.Equals(name, comparison))
                continue;
            int place = named._totalCount++;
            if (place == named._members.Length)
            {
                Array.Resize(ref named._members, 2 * place + 1);
                Array.Resize(ref named._allFlagsThatMustMatch, 2 * place + 1);
            }
            (named._members[place], named._allFlagsThatMustMatch[place]) = (all[i], all._allFlagsThatMustMatch[i]);
            named._declaredOnlyCount += i < all.DeclaredOnlyCount ? 1 : 0;
        }
        return named;
    }

    Listing List(int kind)
    {
        var listing = new Listing(type);
        if (kind == FlattenedFields || kind == MemberTypeIndex.Field)
            AddFields(listing, kind == FlattenedFields);
        else if (kind == MemberTypeIndex.Method || kind == MemberTypeIndex.Constructor)
            AddMethods(listing, kind == MemberTypeIndex.Constructor);
        else if (kind == MemberTypeIndex.Property)
            AddProperties(listing);
        else if (kind == MemberTypeIndex.Event)
            AddEvents(listing);
        else
            AddNestedTypes(listing);
        return listing;
    }

    void AddMethods(Listing listing, bool areConstructors)
    {
        var filled = new HashSet<object>();
        for (LoadedType? level = type; level is not null; level = areConstructors ? null : level.Base)
        {
            foreach (MethodRow row in RowsOf(level))
            {
                bool isHidden = row.IsConstructor != areConstructors || IsForCompiler(row) ||
                                (row.IsVirtual ? !filled.Add(row.Slot) : level != type && row.IsPrivate);
                if (!isHidden)
                    listing.Add(Method(level, row), level, row.IsPublic, row.IsStatic);
            }
        }
    }

    // Every struct and attribute would inherit the first, which the JIT's class library lacks. The second only takes up slots.
    static bool IsForCompiler(MethodRow row) =>
        (row.Name == "__GetFieldHelper" && row.Owner.Home.IsFramework) || (row.IsConstructor && row.Name.StartsWith("_VtblGap", StringComparison.Ordinal));

    void AddFields(Listing listing, bool isFlattened)
    {
        for (LoadedType? level = type; level is not null; level = level.Base)
            AddFields(listing, level, [Storage.Instance, Storage.Static, Storage.ThreadStatic, Storage.Literal]);
        foreach (LoadedType contract in !isFlattened ? [] : type.IsGenericParameter ? type.Base!.Interfaces : type.Interfaces)
            AddFields(listing, contract, [Storage.Literal, Storage.Static, Storage.ThreadStatic]);
    }

    void AddFields(Listing listing, LoadedType level, ReadOnlySpan<Storage> order)
    {
        // The class library declares the MethodTable as a field of Object, which on the JIT has none.
        if (level is not NamedType owner || level.Type == typeof(object))
            return;
        var fields = new List<MemberInfo>();
        foreach (int row in owner.Home.Run(Column.TypeDefFields, owner.Row))
        {
            var attributes = (FieldAttributes)owner.Home.Cell(Column.FieldFlags, row);
            if (owner == type || (attributes & FieldAttributes.FieldAccessMask) != FieldAttributes.Private)
                fields.Add(Field(owner, row));
        }
        foreach (Storage storage in order)
        {
            foreach (RtFieldInfo field in fields)
            {
                if (field.Storage == storage)
                    listing.Add(field, owner, field.IsPublic, field.IsStatic);
            }
        }
    }

    // A property is hidden by one that overrides its public accessor, or that has its name and signature.
    void AddProperties(Listing listing)
    {
        var filled = new HashSet<object>();
        for (LoadedType? level = type; level is not null; level = level.Base)
        {
            if (level is not NamedType owner)
                continue;
            int nearer = listing.Members.Count;
            foreach (int row in ModuleIndex.Of(owner.Home).Properties(owner.Row))
            {
                var property = new RuntimePropertyInfo(owner, row, type);
                Accessors accessors = property.Accessors;
                bool isHidden = (owner != type && accessors.ArePrivate) ||
                                (accessors.FirstPublic is { IsVirtual: true } accessor && !filled.Add(accessor.Slot));
                for (int i = 0; i < nearer && !isHidden; i++)
                    isHidden = ((RuntimePropertyInfo)listing.Members[i]).Hides(property);
                if (!isHidden)
                    listing.Add(property, owner, accessors.AnyIsPublic, accessors.AnyIsStatic);
            }
        }
    }

    void AddEvents(Listing listing)
    {
        var names = new HashSet<object>();
        for (LoadedType? level = type; level is not null; level = level.Base)
        {
            if (level is not NamedType owner)
                continue;
            foreach (int row in ModuleIndex.Of(owner.Home).Events(owner.Row))
            {
                var member = new RuntimeEventInfo(owner, row, type);
                if ((owner == type || !member.Accessors.ArePrivate) && names.Add(member.Name))
                    listing.Add(member, owner, member.Accessors.AnyIsPublic, member.Accessors.AnyIsStatic);
            }
        }
    }

    void AddNestedTypes(Listing listing)
    {
        LoadedType owner = type;
        while (owner.IsGenericParameter)
            owner = owner.Base!;
        foreach (LoadedType nested in owner.Definition?.NestedTypes ?? [])
            listing.Add(nested.Type, type, nested.Type.IsNestedPublic, isStatic: true);
    }
}
