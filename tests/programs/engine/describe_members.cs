// Prints all that reflection says of types and their members. Long parts are hashed; with an argument they are printed.
#pragma warning disable CS0067, CS0169, CS0414, CS0649, CS8500, SYSLIB0050
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Shop.Stock;

interface INamed { string Name { get; } const int Limit = 3; static int Count = 1; event Action Renamed; }
interface IStore<in TKey, out TValue> : INamed where TKey : notnull { TValue this[TKey key] { get; } int Size() => 0; }
interface IZero<TSelf> where TSelf : IZero<TSelf> { static abstract TSelf Zero { get; } static virtual int Rank() => 1; T Map<T>(T x); }
interface ISized : IStore<string, object> { int IStore<string, object>.Size() => 7; }

abstract class Base<T> : INamed where T : class, IComparable<T>
{
    public const string Title = "base";
    public static readonly T Shared;
    [ThreadStatic] protected static int perThread;
    internal static long total;
    protected T item;
    private int secret;
    public volatile bool IsOpen;
    static Base() { }
    protected Base(T item) => this.item = item;
    public virtual string Name => "base";
    public virtual T Thing { get; set; }
    public T Plain { get; private set; }
    public int Hidden { get; init; }
    public long Retyped { get; set; }
    private int Own { get; set; }
    protected virtual int Guarded { get; set; }
    public static int Everywhere { get; set; }
    public virtual event Action Renamed;
    private event EventHandler Quiet;
    public static event EventHandler<T> Global;
    public abstract Base<T> Copy();
    public virtual void Take(T value) { }
    public virtual void Take(string value, int extra = 0) { }
    public void Shadowed() { }
    public virtual void Reslotted() { }
    internal void Inner() { }
    private void Secret() { }
    public static void Helper() { }
    public virtual TOut Convert<TOut, TList>(Func<T, TOut> by, TList into) where TOut : struct, IConvertible where TList : List<TOut>, new() => default;
    public enum Kind : byte { None, Some = 4 }
    protected class Node<TMore> where TMore : T { public Node<TMore> Next; public Dictionary<T, TMore[]> Map; public Kind Kind; }
}

[Serializable]
class Derived : Base<string>, ISized, IDisposable
{
    public Derived() : base("") { }
    private Derived(int a, params object[] rest) : base("") { }
    public override string Thing { set { } }
    public new int Hidden => 1;
    public new string Retyped => "";
    protected override int Guarded => 2;
    public override event Action Renamed;
    public object this[string key] => key;
    public int this[int row, long column] { set { } }
    public override Derived Copy() => this;
    public sealed override void Take(string value, int extra = 5) { }
    public new void Shadowed() { }
    public new virtual void Reslotted() { }
    void IDisposable.Dispose() { }
    public override TOut Convert<TOut, TList>(Func<string, TOut> by, TList into) => default;
    public override string ToString() => "derived";
    ~Derived() { }
}

class Leaf : Derived { public override void Reslotted() { } }
class Open<TA, TB> : Base<TA>, IStore<TB, List<TA>> where TA : class, IComparable<TA> where TB : unmanaged, Enum
{
    public Open() : base(null) { }
    public List<TA> this[TB key] => null;
    public override Base<TA> Copy() => this;
}

[StructLayout(LayoutKind.Explicit, Pack = 2, Size = 24, CharSet = CharSet.Unicode), Guid("0f8fad5b-d9cb-469f-a165-70867728950e")]
struct Money : IZero<Money>, IEquatable<Money>
{
    [FieldOffset(0)] public long Cents;
    [FieldOffset(8)] public Colour Colour;
    public static Money Zero => default;
    public bool Equals(Money other) => true;
    public readonly void Show() { }
    public T Map<T>(T x) => x;
    public override int GetHashCode() => 0;
    public static explicit operator long(Money m) => 0;
}

[Flags] enum Colour : short { Red = 1, Green = 2, Deep = -4 }
ref struct Window { public ref int First; public Span<byte> Rest; }
delegate ref readonly TResult Picker<in T, TResult>(T from, out int count, in Money price) where T : allows ref struct;
record struct Point(int X, int Y);
record Person(string Name) { public required int? Age { get; init; } }

unsafe static class Oddities
{
    public const Colour Usual = Colour.Green;
    public const double Half = 0.5;
    public const object Nothing = null;
    public const decimal Price = 1.5m;
    public static delegate*<int, ref string, void> Managed;
    public static delegate* unmanaged[Cdecl]<void*, int> Native;
    public static delegate* unmanaged[Stdcall, SuppressGCTransition]<in int, out long, int>[] Several;
    public static int*[,] Grid;
    public static void Defaults(string text = null, int? some = 4, Colour colour = Colour.Red, Colour? maybe = Colour.Green, decimal price = 2.25m,
                                Money money = default, char letter = 'x', float ratio = 1.5f, string name = "é", nint size = 3, in Colour by = Colour.Red) { }
    public static void Optionals([Optional] object any, [Optional, DateTimeConstant(630822816000000000)] DateTime when, [Optional] int count) { }
    public static T* Raw<T>(T[][] rows, ref T[,] grid, delegate*<T, List<T>> make, Span<T> span, TypedReference reference) => null;
    [DllImport("c", EntryPoint = "abs")] public static extern int Abs(int x);
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.Synchronized)]
    public static int Guarded<T>(T[] items, string text) where T : Exception
    {
        try
        {
            fixed (char* first = text)
                return items.Select(x => x.HResult + text.Length).Sum() + *first;
        }
        catch (T) { return 1; }
        catch (Exception e) when (e.HResult > 0) { return 2; }
        finally { Console.Write(""); }
    }
    public static IEnumerable<int> Iterate() { yield return 1; }
}

unsafe static class Program
{
    const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

    static readonly StringBuilder text = new();
    static bool printsAll, isOwn;

    static void Line(params object[] parts) => text.AppendLine(string.Join(" | ", parts.Select(Show)));

    static string Show(object value) => value switch
    {
        null => "null",
        string plain => plain,
        Func<object> ask => Try(ask),
        Type type => type.ToString(),
        MemberInfo member => $"{member.DeclaringType}:{member.ReflectedType?.Name}:{member}",
        IEnumerable items => "[" + string.Join(", ", items.Cast<object>().Select(Show)) + "]",
        IFormattable number => number.ToString(null, System.Globalization.CultureInfo.InvariantCulture),
        _ => value.ToString()
    };

    static string Try(Func<object> ask)
    {
        try { return Show(ask()); }
        catch (Exception e) { return e.GetType().Name; }
    }

    static Func<object> May(Func<object> ask) => ask;

    static string Typed(object value) => Show(value) + "/" + value?.GetType().Name;

    static string Flags(params bool[] flags) => string.Concat(flags.Select(flag => flag ? '1' : '0'));

    // The class library is another build than the JIT's, so its tokens differ.
    static object Token(int token) => isOwn ? token.ToString("x") : token >> 24;

    static string Modified(Type type) =>
        type.Name + Show(type.GetRequiredCustomModifiers()) + Show(type.GetOptionalCustomModifiers()) +
        (type.HasElementType ? Modified(type.GetElementType()) : "") +
        (type.IsFunctionPointer ? Show(type.GetFunctionPointerCallingConventions()) + Modified(type.GetFunctionPointerReturnType()) +
                                  Show(type.GetFunctionPointerParameterTypes().Select(Modified)) : "") +
        (type.IsConstructedGenericType ? Show(type.GetGenericArguments().Select(Modified)) : "");

    static void Describe(Type t)
    {
        Line(t, t.Name, t.Namespace, t.FullName, t.AssemblyQualifiedName, t.Assembly == typeof(Program).Assembly, t.Attributes, t.MemberType, IsOwn(t) ? Token(t.MetadataToken) : "",
             t.BaseType, t.DeclaringType, t.ReflectedType, t.GetElementType(), Type.GetTypeCode(t), t.GetGenericArguments(), t.GenericTypeArguments);
        Line(Flags(t.IsClass, t.IsValueType, t.IsEnum, t.IsInterface, t.IsPrimitive, t.IsArray, t.IsSZArray, t.IsVariableBoundArray, t.IsPointer, t.IsByRef),
             Flags(t.IsByRefLike, t.IsFunctionPointer, t.IsUnmanagedFunctionPointer, t.IsGenericType, t.IsGenericTypeDefinition, t.IsConstructedGenericType),
             Flags(t.IsGenericParameter, t.IsGenericTypeParameter, t.IsGenericMethodParameter, t.ContainsGenericParameters, t.IsTypeDefinition),
             Flags(t.IsNested, t.IsVisible, t.IsSerializable, t.IsSubclassOf(typeof(object)), t.IsSubclassOf(typeof(ValueType)), Type.GetTypeFromHandle(t.TypeHandle) == t));
        Line(May(() => t.GetGenericTypeDefinition()), May(() => t.GetArrayRank()), May(() => t.GenericParameterPosition), May(() => t.GenericParameterAttributes),
             May(() => t.GetGenericParameterConstraints()), May(() => t.DeclaringMethod), May(() => t.GetFunctionPointerParameterTypes()),
             May(() => t.GetEnumUnderlyingType()), May(() => t.GetEnumNames()), May(() => t.GetEnumValuesAsUnderlyingType()), t.GUID.Version == 4 ? t.GUID : t.GUID == Guid.Empty,
             t.StructLayoutAttribute is { } layout ? $"{layout.Value} {layout.Pack} {layout.Size} {layout.CharSet}" : null);
        Line("interfaces", t.GetInterfaces());
    }

    static void Describe(ParameterInfo p) =>
        Line(" ", p, p.Name, p.Position, p.Attributes, p.ParameterType, p.Member.Name, Token(p.MetadataToken), p.HasDefaultValue, Typed(p.DefaultValue),
             Typed(p.RawDefaultValue), p.GetRequiredCustomModifiers(), p.GetOptionalCustomModifiers(), May(() => Modified(p.GetModifiedParameterType())));

    static void Describe(MemberInfo member)
    {
        Line(member, member.MemberType, Token(member.MetadataToken), member.Module.Name);
        switch (member)
        {
        case MethodBase m:
            Line(m.GetType().Name, m.Attributes, m.CallingConvention, isOwn ? m.MethodImplementationFlags : "",
                 Flags(m.IsGenericMethod, m.IsGenericMethodDefinition, m.ContainsGenericParameters),
                 MethodBase.GetMethodFromHandle(m.MethodHandle, m.ReflectedType.TypeHandle));
            Array.ForEach(m.GetParameters(), Describe);
            if (m is MethodInfo method)
            {
                Describe(method.ReturnParameter);
                Line("base", method.GetBaseDefinition());
                Array.ForEach(method.GetGenericArguments(), Describe);
            }
            if (isOwn && m.GetMethodBody() is { } body)
                Line(body.MaxStackSize, body.InitLocals, body.LocalSignatureMetadataToken, Convert.ToHexString(body.GetILAsByteArray()), body.LocalVariables, body.ExceptionHandlingClauses);
            break;
        case FieldInfo f:
            Line(f.Attributes, f.FieldType, May(() => Typed(f.GetRawConstantValue())), f.IsLiteral ? May(() => Typed(f.GetValue(null))) : "",
                 f.GetRequiredCustomModifiers(), f.IsLiteral ? "" : Modified(f.GetModifiedFieldType()),
                 May(() => FieldInfo.GetFieldFromHandle(f.FieldHandle, f.DeclaringType.TypeHandle)));
            break;
        case PropertyInfo p:
            Line(p.GetType().Name, p.Attributes, p.PropertyType, p.CanRead, p.CanWrite, p.GetMethod, p.SetMethod, p.GetSetMethod(), p.GetAccessors(true),
                 p.GetRequiredCustomModifiers(), Modified(p.GetModifiedPropertyType()), May(() => p.GetConstantValue()));
            Array.ForEach(p.GetIndexParameters(), Describe);
            break;
        case EventInfo e:
            Line(e.Attributes, e.EventHandlerType, e.IsMulticast, e.AddMethod, e.GetRemoveMethod(), e.RaiseMethod, e.GetOtherMethods(true));
            break;
        }
    }

    static void Flush(string title)
    {
        uint hash = 2166136261;
        foreach (char letter in text.ToString())
            hash = (hash ^ letter) * 16777619;
        Console.WriteLine(printsAll ? $"== {title}\n{text}" : $"{title}: {text.ToString().Count('\n')} lines, {hash:x8}");
        text.Clear();
    }

    static bool IsOwn(Type type) => type.Assembly == typeof(Program).Assembly;

    // The class library's private members differ from the JIT's, but not those that all classes and structs inherit.
    static bool IsShown(MemberInfo member) =>
        IsOwn(member.DeclaringType) || member.DeclaringType.IsArray || member.DeclaringType == typeof(object) ||
        (member.DeclaringType == typeof(ValueType) && member is MethodInfo { IsVirtual: true, IsPublic: false });

    static void DescribeWhole(Type type)
    {
        isOwn = IsOwn(type);
        Describe(type);
        Array.ForEach(type.GetGenericArguments(), Describe);
        foreach (MemberInfo member in type.GetMembers(All | BindingFlags.FlattenHierarchy).Where(IsShown))
        {
            isOwn = IsOwn(member.DeclaringType);
            Describe(member);
        }
        foreach (BindingFlags flags in new[] { All, All | BindingFlags.DeclaredOnly, BindingFlags.Public | BindingFlags.Static, BindingFlags.NonPublic | BindingFlags.Instance })
            Line(flags, type.GetMembers(flags).Where(IsShown).Select(member => member.Name));
        Line(type.GetDefaultMembers(), May(() => type.GetMethod("Take")), May(() => type.GetMethod("Shadowed")), May(() => type.GetMethod("Copy")),
             May(() => type.GetProperty("Retyped")), May(() => type.GetProperty("hidden", All | BindingFlags.IgnoreCase)), May(() => type.GetProperty("Item", [typeof(string)])),
             type.GetField("Title"), type.GetEvent("Renamed"), type.GetMember("Re*").Where(IsShown), type.GetNestedType("Kind"), type.GetInterface("INamed"));
        foreach (Type contract in type.GetInterfaces().Where(contract => IsOwn(contract) || contract == typeof(IDisposable)))
            Line("map", contract, May(() => type.GetInterfaceMap(contract).InterfaceMethods), May(() => type.GetInterfaceMap(contract).TargetMethods));
        Flush(type.ToString());
    }

    static void Main(string[] arguments)
    {
        printsAll = arguments.Length > 0;
        Type a = typeof(Open<,>).GetGenericArguments()[0], b = typeof(Open<,>).GetGenericArguments()[1];
        Type[] types =
        [
            typeof(INamed), typeof(IStore<,>), typeof(IZero<Money>), typeof(ISized), typeof(Base<>), typeof(Base<string>), typeof(Derived), typeof(Leaf),
            typeof(Open<,>), typeof(Open<string, Colour>), typeof(Open<,>).BaseType, typeof(Base<>.Kind), typeof(Base<string>.Kind),
            typeof(Base<>).GetNestedType("Node`1", All), typeof(Base<>).GetNestedType("Node`1", All).GetField("Kind").FieldType, a, b,
            typeof(Base<>).GetNestedType("Node`1", All).GetGenericArguments()[1], typeof(Money), typeof(Colour), typeof(Window), typeof(Picker<,>),
            typeof(Point), typeof(Person), typeof(Oddities), .. typeof(Oddities).GetNestedTypes(All), new { Size = 1 }.GetType(),
            typeof(Money[]), typeof(Leaf[][]), typeof(Colour[,]), typeof(Money).MakeArrayType(1), a.MakeArrayType(), a.MakeByRefType(), b.MakePointerType(),
            typeof(Base<>).MakeArrayType(), typeof(Money*), typeof(Money).MakeByRefType(), typeof(delegate*<Money, int>),
            typeof(Oddities).GetMethod("Raw").GetParameters()[2].ParameterType, typeof(IStore<,>).MakeGenericType(typeof(int), typeof(Base<>))
        ];
        foreach (Type type in types)
            DescribeWhole(type);

        isOwn = false;
        Type[] library = [typeof(List<>), typeof(Dictionary<string, Money>), typeof(KeyValuePair<,>), typeof(int?), typeof(IList<Money>), typeof(Version), typeof(Func<,>), typeof(DayOfWeek)];
        foreach (Type type in library)
        {
            Line(type, type.BaseType, type.GetInterfaces());
            foreach (MemberInfo member in type.GetMembers(BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly))
                Describe(member);
            Flush(type.ToString());
        }

        Line([.. types.Concat([typeof(IList<>), typeof(IConvertible), typeof(ISpanFormattable), typeof(int)]).Select(type => (object)type.GUID)]);
        Flush("GUIDs");

        Type[] all =
        [
            .. types, .. library, typeof(object), typeof(ValueType), typeof(Enum), typeof(Array), typeof(int), typeof(int[]), typeof(uint[]), typeof(object[]), typeof(int*),
            typeof(uint*), typeof(void*), typeof(void), typeof(IEnumerable), typeof(IEnumerable<>), typeof(IEnumerable<object>), typeof(Nullable<>), typeof(Delegate),
            typeof(IEnumerable<>).MakeGenericType(a), typeof(IComparable<>).MakeGenericType(a), typeof(Nullable<>).MakeGenericType(b), typeof(List<>).MakeGenericType(a),
            typeof(IStore<string, IEnumerable>), typeof(IStore<,>).MakeGenericType(b, typeof(object)), typeof(Func<object, object>), typeof(string), typeof(Span<int>)
        ];
        foreach (Type target in all)
            Line(target, all.Where(target.IsAssignableFrom));
        Flush("assignability");

        Type[] generics = [typeof(Base<>), typeof(IZero<>), typeof(Nullable<>), typeof(List<>), typeof(Action<>), typeof(WeakReference<>), typeof(Made<>)];
        foreach (Type generic in generics)
            Line(generic, all.Where(argument => Try(() => generic.MakeGenericType(argument)) != nameof(ArgumentException)));
        Flush("constraints");
    }

    class Made<T> where T : new() { }
}
