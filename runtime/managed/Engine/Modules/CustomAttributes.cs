// Finds the attributes of an assembly, module, type, member or parameter, in the JIT's order and by its rules of inheritance.
using System;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Diagnostics;
using System.Reflection;

namespace Ilc;

[StackTraceHidden]
static class CustomAttributes
{
    internal const int AssemblyToken = (int)Table.Assembly << 24 | 1, ModuleToken = 1;

    /// <summary>A null module, or a token without a row, has none.</summary>
    internal static IList<CustomAttributeData> Data(LoadedModule? module, int token)
    {
        if (module == null || Tokens.RowOf(token) == 0)
            return ReadOnlyCollection<CustomAttributeData>.Empty;
        var all = new List<CustomAttributeData>();
        PseudoAttributes.AddData(all, module, token);
        foreach (int row in RowsOf(ref module, token))
            all.Add(new StoredAttribute(module!, row));
        return all.Count == 0 ? ReadOnlyCollection<CustomAttributeData>.Empty : Array.AsReadOnly(all.ToArray());
    }

    /// <summary>It checks the filter. <c>typeof(object)</c> asks for all.</summary>
    internal static object[] Get(ICustomAttributeProvider owner, Type attributeType, bool inherit)
    {
        var filter = new AttributeFilter(attributeType);
        (LoadedModule? module, int token) = Declaration(owner);
        List<object>? found = null;
        inherit = inherit && owner is (Type or MethodInfo) && filter.MayBeInherited;
        if (inherit)
            PseudoAttributes.Add(ref found, module, token, filter.Type);
        Add(ref found, module, token, filter, isInherited: false);
        if (!inherit)
            PseudoAttributes.Add(ref found, module, token, filter.Type);
        for (MemberInfo? parent = inherit ? Parent(owner) : null; parent is not null; parent = Parent(parent))
        {
            (module, token) = Declaration(parent);
            Add(ref found, module, token, filter, isInherited: true);
        }
        return ToArray(found, filter.Type);
    }

    internal static bool IsDefined(ICustomAttributeProvider owner, Type attributeType, bool inherit)
    {
        var filter = new AttributeFilter(attributeType);
        (LoadedModule? module, int token) = Declaration(owner);
        if (Has(module, token, filter, isInherited: false) || PseudoAttributes.Has(module, token, filter.Type))
            return true;
        inherit = inherit && owner is (Type or MethodInfo) && filter.MayBeInherited;
        for (MemberInfo? parent = inherit ? Parent(owner) : null; parent is not null; parent = Parent(parent))
        {
            (module, token) = Declaration(parent);
            if (Has(module, token, filter, isInherited: true))
                return true;
        }
        return false;
    }

    /// <summary>The same two questions, of one row.</summary>
    internal static object[] Get(LoadedModule? module, int token, Type attributeType)
    {
        var filter = new AttributeFilter(attributeType);
        List<object>? found = null;
        Add(ref found, module, token, filter, isInherited: false);
        return ToArray(found, filter.Type);
    }

    internal static bool IsDefined(LoadedModule? module, int token, Type attributeType) =>
        Has(module, token, new AttributeFilter(attributeType), isInherited: false);

    static (LoadedModule?, int) Declaration(object owner) => owner is Type { HasElementType: true } ? default : Resolver.Declaration(owner);

    static MemberInfo? Parent(object owner) => owner switch
    {
        Type { HasElementType: false, BaseType: { } type } when type != typeof(object) => type,
        MethodInfo method => InheritedAttributes.Overridden(method),
        _ => null
    };

    // If a builder has been given attributes since its type was created, the rows are those of another module.
    static Rows RowsOf(ref LoadedModule? module, int token)
    {
        if (module?.Builder?.AmendedAttributes(token) is { } amended)
            (module, token) = (amended, AssemblyToken);
        return module == null || Tokens.RowOf(token) == 0 ? default : module.Search(Column.AttributeParent, token);
    }

    static bool Has(LoadedModule? module, int token, AttributeFilter filter, bool isInherited)
    {
        foreach (int row in RowsOf(ref module, token))
        {
            var constructor = AttributeConstructor.Of(module!, row);
            if (filter.Passes(constructor) && (!isInherited || constructor.Class.IsInherited))
                return true;
        }
        return false;
    }

    static void Add(ref List<object>? found, LoadedModule? module, int token, AttributeFilter filter, bool isInherited)
    {
        int nearer = found?.Count ?? 0;
        foreach (int row in RowsOf(ref module, token))
        {
            var constructor = AttributeConstructor.Of(module!, row);
            if (filter.Passes(constructor) && (!isInherited || InheritedAttributes.Admits(constructor.Class, constructor.Type, found, nearer)))
                (found ??= []).Add(AttributeArguments.Instantiate(constructor, module!.Blob(Column.AttributeValue, row)));
        }
    }

    /// <summary>Callers cast the result to an array of the type that they asked for.</summary>
    internal static object[] ToArray(List<object>? found, Type filter)
    {
        int count = found?.Count ?? 0;
        bool isOpen = filter.ContainsGenericParameters;
        object[] array = filter == typeof(Attribute) || (isOpen && filter.IsSubclassOf(typeof(Attribute))) ? new Attribute[count]
            : filter == typeof(object) || isOpen || filter.IsValueType ? new object[count]
            : (object[])Array.CreateInstance(filter, count);
        found?.CopyTo(array);
        return array;
    }
}

/// <summary>Tells by metadata alone, where it can, whether an attribute is of the type that was asked for.</summary>
readonly struct AttributeFilter
{
    internal readonly Type Type;
    readonly LoadedModule? home;
    readonly int row;
    readonly string? sealedName;

    internal AttributeFilter(Type attributeType)
    {
        ArgumentNullException.ThrowIfNull(attributeType);
        Type = attributeType.UnderlyingSystemType as RuntimeType ?? throw new ArgumentException(SR.Arg_MustBeType, nameof(attributeType));
        if (Type == typeof(object) || Type.HasElementType || Type.IsGenericParameter)
            return;
        (home, int token) = Resolver.Declaration(Type);
        row = Tokens.RowOf(token);
        sealedName = Type.IsSealed ? Type.Name : null;
    }

    internal bool MayBeInherited => sealedName == null || home == null || AttributeClass.Of(home, row).IsInherited;

    internal bool Passes(AttributeConstructor constructor)
    {
        if (home == null)
            return Type == typeof(object);
        // Reflection escapes some characters in a name, and then only the definitions can be compared.
        if (sealedName != null && sealedName != constructor.TypeName && !sealedName.Contains('\\'))
            return false;
        if (Type.IsInterface)
            return Type.IsAssignableFrom(constructor.Type);
        for (AttributeClass? ancestor = constructor.Class; ancestor != null; ancestor = ancestor.Base)
        {
            if (ancestor.Module == home && ancestor.Row == row)
                return !Type.IsConstructedGenericType || Type.IsAssignableFrom(constructor.Type);
        }
        return false;
    }
}
