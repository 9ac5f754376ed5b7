// Custom attributes as instances and as data: arguments of every kind, inheritance, filters and pseudo-attributes.
using System;
using System.Collections;
using System.Collections.Generic;
using System.ComponentModel;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

[assembly: Note("assembly")]
[module: Note("module")]

enum Small : byte { One = 1, Two }
enum Large : long { Far = 1L << 40 }
interface IMarker { }

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
class NoteAttribute(string text) : Attribute
{
    public override string ToString() => $"{GetType().Name}({text})";
}

class LoudAttribute(string text) : NoteAttribute(text), IMarker;

class OnceAttribute(string text) : Attribute
{
    public override string ToString() => $"Once({text})";
}

[AttributeUsage(AttributeTargets.All, Inherited = false)]
sealed class LocalAttribute : Attribute;

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
class OfAttribute<T>(T value) : Attribute
{
    public T Other { get; set; }

    public override string ToString() => $"Of<{typeof(T).Name}>({Program.Spell(value)}, {Program.Spell(Other)})";
}

class OfIntAttribute() : OfAttribute<int>(9);

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
class ValuesAttribute : Attribute
{
    readonly object[] values;
    public object Field;
    public Small[] Smalls;
    public Type Type { get; set; }
    public object Boxed { get; set; }
    public int Refused { get => 0; set => throw new InvalidOperationException("setter"); }

    public ValuesAttribute(bool a, char b, sbyte c, ushort d, uint e, long f, float g, double h) => values = [a, b, c, d, e, f, g, h];
    public ValuesAttribute(string text, Type type, Small small, Large large, FileShareLike share) => values = [text, type, small, large, share];
    public ValuesAttribute(object any) => values = [any];
    public ValuesAttribute(int[] numbers, string[] texts, Type[] types, object[] objects) => values = [numbers, texts, types, objects];
    public ValuesAttribute() => throw new InvalidOperationException("constructor");

    public override string ToString() => Program.Spell(new[] { values, Field, Smalls, Type, Boxed });

    public enum FileShareLike : short { Read = -3 }
}

[Values(true, 'é', -1, 65535, 4000000000, long.MinValue, 1.5f, double.NaN)]
[Values("ünï", typeof(Dictionary<string, Uri[]>.KeyCollection), Small.Two, Large.Far, ValuesAttribute.FileShareLike.Read)]
[Values(null, null, 0, 0, 0, Boxed = DayOfWeek.Friday, Type = typeof(List<>), Smalls = [Small.One], Field = typeof(int*))]
[Values(null), Values(Large.Far), Values(new[] { Small.Two }), Values(typeof(Small))]
[Values([1, 2], null, [typeof(void), null], [1, "a", null, new object[] { 'c', new long[0] }], Smalls = null)]
[Of<int>(1, Other = 2), Of<string[]>(["x"]), Of<Small>(Small.One), OfInt]
class Arguments;

[Values, Note("fine")] class BadConstructor;
[Values(1, Refused = 1)] class BadSetter;

[Note("base"), Once("base"), Local, Loud("base"), Serializable]
abstract class Base<[Note("T")] T>
{
    [Note("base"), Once("base"), Local]
    [return: Note("base result")]
    public abstract int Method([Note("base"), Once("base"), Local] T value);
    [Note("overload")] public virtual int Method(long value) => 0;
    [Note("generic")] public virtual void Generic<U>(U value) { }
    [Note("hidden")] public virtual void Hidden() { }
    [Note("base"), Once("base"), Local] public virtual T this[int index] { get => default; set { } }
    [Note("base"), Local] public virtual event Action Event;
}

[Once("middle")]
abstract class Middle : Base<string>
{
    [Once("middle")] public abstract override int Method(string value);
}

[Note("leaf"), Serializable]
class Leaf : Middle
{
    [Note("leaf")] public override int Method([Once("leaf")] string value) => 0;
    public override void Generic<U>(U value) { }
    public new virtual void Hidden() { }
    [Once("leaf")] public override string this[int index] { set { } }
    public override event Action Event;
    [Note("constructor")] public Leaf() { }
}

[StructLayout(LayoutKind.Explicit)]
struct Record
{
    [FieldOffset(0), MarshalAs(UnmanagedType.ByValTStr, SizeConst = 300), NonSerialized, Note("field")] public string Name;
    [FieldOffset(8), MarshalAs(UnmanagedType.ByValArray, SizeConst = 4, ArraySubType = UnmanagedType.U1)] public bool[] Flags;

    [DllImport("library", EntryPoint = "entry", SetLastError = true, CharSet = CharSet.Unicode, BestFitMapping = true), Note("import")]
    [return: MarshalAs(UnmanagedType.I1)]
    public static extern bool Import([In, Out, MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 1)] int[] items, out int count,
                                     [MarshalAs(UnmanagedType.LPArray, ArraySubType = UnmanagedType.I4, SizeConst = 7)] int[] seven,
                                     [MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Leaf), MarshalCookie = "c")] object custom,
                                     [MarshalAs(UnmanagedType.Interface, IidParameterIndex = 1)] object unknown,
                                     [MarshalAs(UnmanagedType.LPArray)] int[] plain, int optional = 3);

    [DllImport("other", PreserveSig = false, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
    public static extern void Plain();
}

[ComImport, Guid("00000000-0000-0000-C000-000000000046")] interface IImported;

class Disguised(Type type) : TypeDelegator(type)
{
    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => new Attribute[] { new NoteAttribute("made up") };
}

static class Program
{
    public static string Spell(object value) => value switch
    {
        null => "null",
        string text => '"' + text + '"',
        IEnumerable items => value.GetType().Name + "{" + string.Join(", ", items.Cast<object>().Select(Spell)) + "}",
        Enum => value.GetType().Name + "." + value,
        _ => value.ToString()
    };

    static void Show(string what, Func<object> ask)
    {
        try
        {
            Console.WriteLine($"{what}: {Spell(ask())}");
        }
        catch (Exception e)
        {
            Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message} ({e.GetBaseException().Message})");
        }
    }

    static void Data(string what, IEnumerable<CustomAttributeData> all)
    {
        foreach (CustomAttributeData data in all.Where(data => !data.AttributeType.Name.StartsWith("Nullable")))
            Console.WriteLine($"{what}: {data} by {data.Constructor}; {string.Join(" ", data.ConstructorArguments.Select(each => each.ArgumentType.Name))}");
    }

    static void Inheritance(string what, ICustomAttributeProvider owner)
    {
        Show(what + ", own", () => owner.GetCustomAttributes(false));
        Show(what + ", inherited", () => owner.GetCustomAttributes(true));
        Show(what + ", by Attribute", () => owner is MemberInfo member ? Attribute.GetCustomAttributes(member) : Attribute.GetCustomAttributes((ParameterInfo)owner));
        Type[] filters = [typeof(NoteAttribute), typeof(OnceAttribute), typeof(LocalAttribute), typeof(Attribute)];
        Show(what + ", defined", () => string.Join(" ", filters.Select(filter => $"{owner.IsDefined(filter, false)}/{owner.IsDefined(filter, true)}/" +
            (owner is MemberInfo member ? Attribute.IsDefined(member, filter) : Attribute.IsDefined((ParameterInfo)owner, filter)))));
    }

    static void Main()
    {
        foreach (object attribute in typeof(Arguments).GetCustomAttributes(false))
            Console.WriteLine(attribute);
        Data("data", typeof(Arguments).GetCustomAttributesData());
        Show("constructor throws", () => typeof(BadConstructor).GetCustomAttributes(false));
        Show("others are not made", () => typeof(BadConstructor).GetCustomAttribute<NoteAttribute>());
        Show("setter throws", () => typeof(BadSetter).GetCustomAttributes(false));
        Show("fresh each time", () => ReferenceEquals(typeof(Leaf).GetCustomAttribute<OnceAttribute>(), typeof(Leaf).GetCustomAttribute<OnceAttribute>()));

        foreach (Type filter in (Type[])[typeof(OfAttribute<>), typeof(OfAttribute<int>), typeof(OfAttribute<long>), typeof(int), typeof(string[])])
            Show(filter.ToString(), () => typeof(Arguments).GetCustomAttributes(filter, true));
        foreach (Type filter in (Type[])[typeof(IMarker), typeof(NoteAttribute), typeof(LoudAttribute), typeof(SerializableAttribute), typeof(Attribute), null])
            Show("Leaf, " + filter, () => typeof(Leaf).GetCustomAttributes(filter, true));
        Show("no attribute", () => Attribute.GetCustomAttributes(typeof(Leaf), typeof(string)));
        Show("ambiguous", () => typeof(Leaf).GetCustomAttribute<NoteAttribute>());
        Show("a program's own Type", () => new Disguised(typeof(int)).GetCustomAttribute<NoteAttribute>());

        MethodInfo method = typeof(Leaf).GetMethod("Method", [typeof(string)]);
        Inheritance("type", typeof(Leaf));
        Inheritance("array", typeof(Leaf[]));
        Inheritance("instantiation", typeof(Base<int>));
        Inheritance("type parameter", typeof(Base<>).GetGenericArguments()[0]);
        Inheritance("method", method);
        Inheritance("generic method", typeof(Leaf).GetMethod("Generic").MakeGenericMethod(typeof(int)));
        Inheritance("hiding method", typeof(Leaf).GetMethod("Hidden"));
        Inheritance("parameter", method.GetParameters()[0]);
        Inheritance("result", method.ReturnParameter);
        Inheritance("indexer", typeof(Leaf).GetProperties()[0]);
        Inheritance("event", typeof(Leaf).GetEvent("Event"));
        Inheritance("constructor", typeof(Leaf).GetConstructors()[0]);
        Show("assembly", () => typeof(Leaf).Assembly.GetCustomAttributes<NoteAttribute>());
        Show("module", () => typeof(Leaf).Module.GetCustomAttributes(typeof(NoteAttribute), true));

        Data("interface", typeof(IImported).CustomAttributes);
        foreach (MemberInfo member in typeof(Record).GetMembers(BindingFlags.Public | BindingFlags.Static | BindingFlags.Instance | BindingFlags.DeclaredOnly))
        {
            Data(member.Name, member.CustomAttributes);
            Show(member.Name, () => member.GetCustomAttributes(false));
            foreach (ParameterInfo parameter in member is MethodInfo import ? [import.ReturnParameter, .. import.GetParameters()] : Array.Empty<ParameterInfo>())
                Data($"{member.Name} {parameter.Name}", parameter.CustomAttributes);
        }
        Show("size", () => typeof(Record).GetField("Name").GetCustomAttribute<MarshalAsAttribute>().SizeConst);
        Show("out", () => typeof(Record).GetMethod("Import").GetParameters().Select(each => each.IsDefined(typeof(OutAttribute))).ToArray());

        Data("class library", typeof(System.IO.FileShare).CustomAttributes);
        Show("class library", () => typeof(System.Drawing.Point).GetCustomAttribute<TypeConverterAttribute>().ConverterTypeName);
        Show("class library", () => typeof(ObsoleteAttribute).GetCustomAttribute<AttributeUsageAttribute>().ValidOn);
    }
}
