using System;
using System.Reflection;
using Internal.Runtime;

namespace Ilc;

/// <summary>A member or a parameter that has a row in a module's tables.</summary>
interface IDeclared
{
    /// <summary>The row is zero if there is none, as for the accessors of an array.</summary>
    (LoadedModule Home, int Token) Declaration { get; }
}

/// <summary>
/// Between reflection's objects on one side, and tokens and the engine's objects on the other. A token that is not valid, or
/// that mentions a generic parameter for which it is given no argument, throws BadImageFormatException.
/// </summary>
static unsafe class Resolver
{
    // ---- From tokens

    internal static Type TypeOf(LoadedModule module, int token, Type[]? typeArguments = null, Type[]? methodArguments = null) =>
        Load(module, token, ContextOf(typeArguments, methodArguments)).Type;

    internal static MethodBase MethodOf(LoadedModule module, int token, Type[]? typeArguments = null, Type[]? methodArguments = null) =>
        MethodOf(Questions.Ask(Question.MethodOfToken, module.Handle, token), ContextOf(typeArguments, methodArguments))!;

    internal static FieldInfo FieldOf(LoadedModule module, int token, Type[]? typeArguments = null, Type[]? methodArguments = null) =>
        FieldOf(Questions.Ask(Question.FieldOfToken, module.Handle, token), ContextOf(typeArguments, methodArguments));

    internal static MemberInfo MemberOf(LoadedModule module, int token, Type[]? typeArguments = null, Type[]? methodArguments = null)
    {
        const byte FieldSignature = 6;
        Table table = Tokens.TableOf(token);
        if (table is Table.TypeDef or Table.TypeRef or Table.TypeSpec)
            return TypeOf(module, token, typeArguments, methodArguments);
        bool isField = table == Table.Field ||
                       (table == Table.MemberRef && module.Blob(Column.MemberRefSignature, Tokens.RowOf(token)).Peek() == FieldSignature);
        return isField ? FieldOf(module, token, typeArguments, methodArguments) : MethodOf(module, token, typeArguments, methodArguments);
    }

    internal static LoadedType Load(LoadedModule module, int token, GenericContext context, int depth = 0) => Tokens.TableOf(token) switch
    {
        Table.TypeDef or Table.TypeRef => ModuleIndex.Of(module).TypeOf(token),
        Table.TypeSpec => new SignatureReader(module, module.Blob(Column.TypeSpecSignature, Tokens.RowOf(token)), context, depth).ReadType(),
        _ => throw BlobReader.Damaged()
    };

    static GenericContext ContextOf(Type[]? typeArguments, Type[]? methodArguments) => new(Loaded(typeArguments), Loaded(methodArguments));

    internal static LoadedType[] Loaded(ReadOnlySpan<Type> types)
    {
        LoadedType[] loaded = types.IsEmpty ? [] : new LoadedType[types.Length];
        for (int i = 0; i < loaded.Length; i++)
            loaded[i] = LoadedType.Of(types[i]?.UnderlyingSystemType as RuntimeType ?? throw new ArgumentException(SR.Argument_InvalidGenericInstArray));
        return loaded;
    }

    // ---- From the engine's objects

    internal static Type TypeOf(void* type) => Load(type, default).Type;

    /// <summary>A stub gives the method that it serves. Null for a method that only the compiler knows.</summary>
    internal static MethodBase? MethodOf(void* method, GenericContext context = default)
    {
        if (Emit.Natives.DynamicMethodOf(method) is { } dynamic)
            return dynamic;
        if (!Questions.OfMethod(method, out MemberFacts facts))
            return null;
        LoadedType owner = Load(facts.Owner, context);
        if (owner is ElementType array)
        {
            string name = Texts.FromUtf8(facts.Name);
            int count = facts.ParameterCount;
            return owner.Members.Method(owner, Array.Find(array.Accessors, row => row.Name == name && row.ParameterCount == count)!);
        }
        MethodBase found = owner.Members.Method(owner, owner.Definition!.MethodInRow(facts.Row));
        return facts.Arguments.Count == 0 ? found : ((RuntimeMethodInfo)found).Instantiate(Load(null, facts.Arguments, context));
    }

    internal static FieldInfo FieldOf(void* field, GenericContext context = default)
    {
        MemberFacts facts = Questions.OfField(field);
        var owner = (NamedType)Load(facts.Owner, context);
        return owner.Members.Field(owner, facts.Row);
    }

    static LoadedType Load(void* type, GenericContext context)
    {
        TypeFacts facts = Questions.OfType(type);
        if (!facts.IsOpen || facts.Definition == type)
            return LoadedType.Of(type);
        return facts.Kind switch
        {
            TypeFacts.Parameter or TypeFacts.MethodParameter => context.Argument(facts.Kind == TypeFacts.MethodParameter, facts.Rank),
            EETypeElementType.SzArray => Load(facts.Element, context).ArrayOf,
            EETypeElementType.Array => Load(facts.Element, context).RectangularArrayOf(facts.Rank),
            EETypeElementType.Pointer => Load(facts.Element, context).PointerTo,
            EETypeElementType.ByRef => Load(facts.Element, context).ByRefTo,
            EETypeElementType.FunctionPointer => FunctionPointerType.With(Load(facts.Element, facts.Parts, context), facts.IsUnmanaged),
            _ => LoadedType.Of(facts.Definition).Definition!.Instantiate(Load(null, facts.Parts, context))
        };
    }

    /// <summary>`first` may be null.</summary>
    static LoadedType[] Load(void* first, NativeTypes rest, GenericContext context)
    {
        int start = first == null ? 0 : 1;
        var types = new LoadedType[start + rest.Count];
        for (int i = 0; i < types.Length; i++)
            types[i] = Load(i < start ? first : rest.Items[i - start], context);
        return types;
    }

    // ---- The other way

    /// <summary>For a closed type or a definition.</summary>
    internal static void* NativeOf(Type type) => LoadedType.Of((RuntimeType)type).Native;

    /// <summary>Where the owner or the arguments are open, it gives the definition's.</summary>
    internal static void* NativeOf(MethodBase method) => CoreOf(method)!.Native;

    internal static void* NativeOf(FieldInfo field) => ((RtFieldInfo)field).Native;

    /// <summary>Null unless the method is the runtime's.</summary>
    internal static MethodCore? CoreOf(MethodBase? method) => (method as RuntimeMethodInfo)?.Core ?? (method as RuntimeConstructorInfo)?.Core;

    /// <summary>Where a type, a member or a parameter is declared. The module is null unless the object is the runtime's.</summary>
    internal static (LoadedModule? Home, int Token) Declaration(object subject)
    {
        if (subject is not RuntimeType type)
            return (subject as IDeclared)?.Declaration ?? default;
        LoadedType loaded = LoadedType.Of(type);
        return (loaded.Home, loaded.Token);
    }

    /// <summary>The token that reflection shows for a row.</summary>
    internal static int Shown(LoadedModule module, int token) => module.Builder?.ShownToken(token) ?? token;

    internal static bool HaveOneDefinition(MemberInfo member, MemberInfo other)
    {
        ArgumentNullException.ThrowIfNull(other);
        (LoadedModule? home, int token) = Declaration(member);
        (LoadedModule? otherHome, int otherToken) = Declaration(other);
        return home == otherHome && token == otherToken;
    }

    // ---- Constants

    /// <summary>The value that the Constant table has for a field, a parameter or a property (ECMA-335 II.22.9).</summary>
    internal static bool Constant(LoadedModule module, int token, out object? value)
    {
        int row = Tokens.RowOf(token) == 0 ? 0 : module.SearchOne(Column.ConstantParent, token);
        value = null;
        if (row == 0)
            return false;
        var element = (CorElementType)(byte)module.Cell(Column.ConstantType, row);
        BlobReader bytes = module.Blob(Column.ConstantValue, row);
        if (element == CorElementType.ELEMENT_TYPE_STRING)
        {
            value = new string(new ReadOnlySpan<char>(bytes.Start, bytes.Length / sizeof(char)));
        }
        else if (element != CorElementType.ELEMENT_TYPE_CLASS)
        {
            MethodTable* type = SignatureReader.Primitive(element).TypeHandle.ToMethodTable();
            if (element is < CorElementType.ELEMENT_TYPE_BOOLEAN or > CorElementType.ELEMENT_TYPE_R8)
                throw BlobReader.Damaged();
            value = System.Runtime.RuntimeExports.RhBox(type, ref *bytes.Take((int)type->ValueTypeSize).Start);
        }
        return true;
    }

    /// <summary>Unless it is to be raw, a number becomes the enum or the DateTime that the declaration says it is.</summary>
    internal static bool Constant(IDeclared subject, Type type, bool isRaw, out object? value)
    {
        (LoadedModule home, int token) = subject.Declaration;
        if (!Constant(home, token, out value))
            return false;
        if (value is not null && type.IsEnum && !isRaw)
            value = type.ContainsGenericParameters ? throw new ArgumentException(SR.NotSupported_Type) : Enum.ToObject(type, value);
        else if (value is long ticks && type == typeof(DateTime))
            value = new DateTime(ticks);
        return true;
    }
}
