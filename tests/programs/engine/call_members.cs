// Calls, fields, delegates and new objects by reflection, over instantiations that the compiler never saw; and the refusals.
#pragma warning disable CS0169, CS0649
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

interface IShape { string Name(); string Twice() => Name() + Name(); string Tag<T>(); }
interface IFigure { static abstract int Sides(); static virtual int Corners() => 4; }
class Animal { public virtual string Speak() => "..."; public virtual string Eat<T>(T food) => "animal eats " + food; public string Own() => this is null ? "nobody" : "own"; string Secret() => "secret"; }
class Dog : Animal { public override string Speak() => "woof"; public override string Eat<T>(T food) => "dog eats " + typeof(T).Name; }
abstract class Plan { public Plan() { } }
class Shy { Shy() { } }
class Angry { public Angry() => throw new FormatException("angry"); }
enum Level : byte { Low = 1, High = 200 }
struct Wide { public long A, B, C, D, E; public string Text; public override string ToString() => $"{A} {E} {Text}"; }
ref struct Stacked { public int Value; public Stacked(int value) => Value = value; public int Get() => Value; public static int Fixed() => 3; }

struct Counter : IShape, IFigure
{
    public int Count;
    public Counter() => Count = 10;
    public int Add(int more) => Count += more;
    public string Name() => "counter" + Count;
    public string Tag<T>() => typeof(T).Name + Count;
    public static int Sides() => 1;
}

class Box<T>
{
    public static int Made;
    public static T Last;
    [ThreadStatic] public static T Mine;
    public static readonly string Label = typeof(T).Name;
    public const int Size = 2;
    public readonly T Value;
    public Box() => Made++;
    public Box(T value) => Last = Value = value;
    public T Item { get; set; }
    public event Action<T> Changed;
    public void Raise() => Changed?.Invoke(Value);
    public (T, TOther) Pair<TOther>(TOther other) where TOther : struct => (Value, other);
    public static MethodBase Current<TOther>() => MethodBase.GetCurrentMethod();
}

class Slow<T> { public static int Runs; static Slow() => Console.WriteLine("initialising " + typeof(T).Name + " " + ++Runs); }
class Slower : Slow<Plan> { static Slower() => Console.WriteLine("initialising the heir"); }
class Relaxed { public static readonly int Value = Slow<Angry>.Runs; }
abstract class Sized { public Sized(int size) { } }
class Broken { public static int Value; static Broken() => throw new FormatException("broken"); public static void Run() { } }
delegate int ByRef(ref Counter counter, int more);

static unsafe class Program
{
    const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

    static int cell = 5;
    static int* pointer;

    static string Show(object value) => value switch
    {
        null => "null",
        string text => text,
        Array items => items.GetType().Name + "{" + string.Join(",", items.Cast<object>().Select(Show)) + "}",
        MemberInfo member => member.DeclaringType + ":" + member,
        _ => value + "/" + value.GetType().Name
    };

    static void Try(Func<object> action, [CallerLineNumber] int line = 0)
    {
        string result;
        try { result = Show(action()); }
        catch (Exception e)
        {
            result = "";
            for (; e != null; e = e.InnerException)
                result += $"<{e.GetType().Name}: {e.Message}>";
        }
        Console.WriteLine($"{line}: {result}");
    }

    static MethodInfo Own(string name) => typeof(Program).GetMethod(name, All);

    // Hides a type from the compiler.
    static Type Late(Type generic, params Type[] arguments) => generic.MakeGenericType(arguments.Reverse().Reverse().ToArray());

    static string Many(byte a, long b, double c, Level d, Wide e, int? f, string g, float h, decimal i) => $"{a} {b} {c} {d} {e} {f} {g} {h} {i}";
    static void Swap<T>(ref T a, out T b) { b = a; a = default; }
    static int Optional(int a = 4, Level? b = Level.High) => a + (int)b;
    static ref int Cell() => ref cell;
    static int* Pointed(int* at) => at + 1;
    static int Length(Span<int> span) => span.Length;
    static Span<int> Empty() => default;
    static void Fail(ref int changed) { changed = 1; throw new FormatException("failed"); }
    static string Greet(string whom, object how) => $"{whom ?? "nobody"} {how}";
    static int Number(Level level) => (int)level;
    static T New<T>() where T : new() => new T();
    static string Nest<T>(int depth) => depth == 0 ? typeof(T).ToString().Length.ToString() : Nest<KeyValuePair<T, int>>(depth - 1);
    static int SidesOf<T>() where T : IFigure => T.Sides() + T.Corners();
    [UnmanagedCallersOnly] static int Native(int x) => x * 2;

    static void Methods()
    {
        Try(() => Own("Many").Invoke(null, [(byte)1, 2, 3f, (byte)200, new Wide { A = 1, E = 5, Text = "w" }, 6, "g", 'h', 9m]));
        Try(() => Own("Many").Invoke(null, new object[9]));
        Try(() => Own("Many").Invoke(null, [1]));
        Try(() => Own("Number").Invoke(null, ["x"]));
        Try(() => Own("Number").Invoke(null, [1]));
        foreach (object value in new object[] { 1.5, "s", new Wide { E = 2 }, Level.Low })
            Try(() => { object[] both = [value, null]; Own("Swap").MakeGenericMethod(value.GetType()).Invoke(null, both); return both; });
        Try(() => Own("Swap").Invoke(null, [1, 2]));
        Try(() => Own("Optional").Invoke(null, [Type.Missing, Type.Missing]));
        Try(() => Own("Cell").Invoke(null, null));
        Try(() => (nint)Pointer.Unbox(Own("Pointed").Invoke(null, [Pointer.Box((void*)8, typeof(int*))])));
        Try(() => Own("Length").Invoke(null, [null]));
        Try(() => Own("Length").Invoke(null, [new int[1]]));
        Try(() => Own("Empty").Invoke(null, null));
        Try(() => typeof(Stacked).GetMethod("Get").Invoke(null, null));
        Try(() => typeof(Stacked).GetMethod("Fixed").Invoke(null, null));
        object[] kept = [0];
        Try(() => Own("Fail").Invoke(null, kept));
        Try(() => Own("Fail").Invoke(null, BindingFlags.DoNotWrapExceptions, null, kept, null));
        Try(() => kept);
        Try(() => Own("Nest").MakeGenericMethod(typeof(Level)).Invoke(null, [250]));
        Try(() => Own("SidesOf").MakeGenericMethod(typeof(Counter)).Invoke(null, null));

        MethodInfo speak = typeof(Animal).GetMethod("Speak");
        foreach (object receiver in new object[] { new Dog(), new Animal(), new Dog(), "cat", null })
            Try(() => speak.Invoke(receiver, null));
        Try(() => typeof(Animal).GetMethod("Eat").MakeGenericMethod(typeof(Wide)).Invoke(new Dog(), [null]));
        object counter = new Counter();
        Try(() => typeof(Counter).GetMethod("Add").Invoke(counter, [5]));
        Try(() => typeof(IShape).GetMethod("Twice").Invoke(counter, null));
        Try(() => typeof(IShape).GetMethod("Tag").MakeGenericMethod(typeof(Level)).Invoke(counter, null));
        Try(() => typeof(IFigure).GetMethod("Sides").Invoke(null, null));
        Try(() => typeof(IFigure).GetMethod("Corners").Invoke(null, null));
        Try(() => typeof(object).GetMethod("ToString").Invoke(Level.High, null));
        Try(() => typeof(int?).GetProperty("HasValue").GetValue(4));
        Try(() => typeof(int?).GetMethod("GetValueOrDefault", []).Invoke(4, null));
        Try(() => typeof(int?).GetProperty("HasValue").GetValue(null));
        Try(() => typeof(IList<object>).GetProperty("Item").GetValue(new[] { "a", "b" }, [1]));
        Try(() => typeof(string).GetProperty("Length").GetValue("four"));
        Try(() => typeof(Math).GetMethod("Sqrt").Invoke(null, [16]));
        Try(() => typeof(Func<int>).GetMethod("Invoke").Invoke(() => 3, null));
        Try(() => { var grid = new long[2, 2]; grid.GetType().GetMethod("Set").Invoke(grid, [1, 0, 7L]); return grid.GetType().GetMethod("Get").Invoke(grid, [1, 0]); });
        Try(() => typeof(int[]).GetMethod("Get").Invoke(new int[1], [1]));
        Try(() => MethodInvoker.Create(speak).Invoke(new Dog()));
        Try(() => MethodInvoker.Create(Own("Greet")).Invoke(null, "you", 2));
        Try(() => MethodInvoker.Create(Own("Fail")).Invoke(null, 2));
        Try(() => MethodInvoker.Create(speak).Invoke(new Dog(), 1));
        Try(() => typeof(Dog).InvokeMember("speak", All | BindingFlags.InvokeMethod | BindingFlags.IgnoreCase, null, new Dog(), null));
    }

    static void Generics()
    {
        Type box = Late(typeof(Box<>), typeof(Wide));
        object made = Activator.CreateInstance(box, new Wide { A = 3 });
        Try(() => box.GetMethod("Pair").MakeGenericMethod(typeof(Level)).Invoke(made, [Level.Low]));
        Try(() => box.GetMethod("Current").MakeGenericMethod(typeof(int)).Invoke(null, null));
        Try(() => box.GetMethod("Pair").MakeGenericMethod(typeof(string)));
        Try(() => box.GetMethod("Pair").MakeGenericMethod(typeof(int), typeof(int)));
        Try(() => box.GetMethod("Pair").MakeGenericMethod(typeof(int*)));
        Try(() => box.GetMethod("Raise").MakeGenericMethod(typeof(int)));
        Try(() => Late(typeof(Nullable<>), typeof(string)));
        Try(() => Late(typeof(IList<>), typeof(Span<int>)));
        Try(() => Late(typeof(Box<>), typeof(void)));
        Try(() => Late(typeof(Box<>)));
        Try(() => Late(typeof(Box<>), [null]));
        Try(() => Late(box, typeof(int)));
        Try(() => Late(typeof(Box<>), Type.MakeGenericMethodParameter(0)).IsSignatureType);
        Try(() => Late(typeof(Box<>), typeof(Box<>).GetGenericArguments()) == typeof(Box<>));
        Try(() => typeof(int).MakeByRefType().MakeArrayType());
        Try(() => typeof(int).MakeByRefType().MakeByRefType());
        Try(() => typeof(int).MakeByRefType().MakePointerType());
        Try(() => typeof(void).MakeArrayType());
        Try(() => typeof(Stacked).MakeArrayType(2));
        Try(() => typeof(int).MakeArrayType(33));
        Try(() => { var list = (IList)Activator.CreateInstance(Late(typeof(List<>), Late(typeof(Nullable<>), typeof(Level)))); list.Add(null); list.Add(Level.High); return list.Cast<object>().ToArray(); });

        Try(() => { box.GetProperty("Item", typeof(Wide)).SetValue(made, new Wide { Text = "t" }); return box.GetProperty("Item", typeof(Wide)).GetValue(made); });
        Try(() => { box.GetEvent("Changed").AddEventHandler(made, Own("Print").MakeGenericMethod(typeof(Wide)).CreateDelegate(box.GetEvent("Changed").EventHandlerType)); return box.GetMethod("Raise").Invoke(made, null); });
        Try(() => box.GetField("Last").GetValue(null));
        Try(() => box.GetField("Label").GetValue(null));
        Try(() => { box.GetField("Label").SetValue(null, ""); return null; });
        Try(() => { box.GetField("Size").SetValue(null, 1); return null; });
        Try(() => { box.GetField("Value").SetValue(made, new Wide { E = 8, Text = "new" }); return box.GetField("Value").GetValue(made); });
        Try(() => box.GetField("Value").GetValue(null));
        Try(() => box.GetField("Value").GetValue("other"));
        Try(() => { box.GetField("Made").SetValue(null, "x"); return null; });
        Try(() => typeof(Box<>).GetField("Made").GetValue(null));
        Try(() => typeof(string).GetField("Empty").GetValue(null));
        Try(() => Enumerable.Range(0, 1000).Aggregate(typeof(int), (inner, _) => typeof(Box<>).MakeGenericType(inner)).ToString().Length);
        Try(() => typeof(Box<>).GetField("Size").GetValue(null));
        FieldInfo mine = box.GetField("Mine");
        mine.SetValue(null, new Wide { Text = "main" });
        var other = new Thread(() => Try(() => mine.GetValue(null)));
        other.Start();
        other.Join();
        Try(() => mine.GetValue(null));
        Try(() => { typeof(Program).GetField("cell", All).SetValue(null, (short)9); return cell; });
        Try(() => { typeof(Program).GetField("pointer", All).SetValue(null, (nint)16); return (nint)pointer; });
        Try(() => { var wide = new Wide(); typeof(Wide).GetField("E").SetValueDirect(__makeref(wide), 4L); return wide; });
        Try(() => TypedReference.ToObject(TypedReference.MakeTypedReference(new Tuple<Wide>(new Wide { C = 6 }), [typeof(Tuple<Wide>).GetFields(All)[0], typeof(Wide).GetField("C")])));
    }

    static void Print<T>(T value) => Console.WriteLine("changed " + value);

    static void Objects()
    {
        foreach (Type type in new[] { typeof(Dog), typeof(Counter), typeof(Level), typeof(int?), typeof(Plan), typeof(IShape), typeof(Shy), typeof(Angry), typeof(string),
                                      typeof(int[]), typeof(Action), typeof(Box<>), typeof(Stacked), typeof(void), typeof(int*) })
        {
            Try(() => Activator.CreateInstance(type));
            Try(() => RuntimeHelpers.GetUninitializedObject(type) is var made && made is Delegate ? "delegate" : made);
        }
        Try(() => Activator.CreateInstance(typeof(Shy), nonPublic: true));
        Try(() => Activator.CreateInstance(typeof(Dog), 1));
        foreach (Type type in new[] { typeof(Plan), typeof(Sized) })
            Array.ForEach<object[]>([[], [1]], arguments => Try(() => Activator.CreateInstance(type, arguments)));
        Try(() => Activator.CreateInstance(typeof(Shy), All, null, null, null));
        Try(() => Activator.CreateInstance(typeof(Shy), BindingFlags.Public | BindingFlags.Instance, null, null, null));
        Try(() => Activator.CreateInstance(typeof(Angry), All | BindingFlags.DoNotWrapExceptions, null, null, null));
        Try(() => Activator.CreateInstance(typeof(string), 'a', 3));
        Try(() => Activator.CreateInstance(typeof(int?), 3));
        Try(() => Activator.CreateInstance(typeof(Level[]), 2));
        Try(() => Activator.CreateInstance(typeof(int[][]), 2, 1));
        Try(() => ((Array)Activator.CreateInstance(typeof(int[,]), 1, 2, 3, 4)).GetUpperBound(1));
        Try(() => Own("New").MakeGenericMethod(Late(typeof(Box<>), typeof(Level))).Invoke(null, null));
        Try(() => Own("New").MakeGenericMethod(typeof(Angry)).Invoke(null, null));
        Try(() => typeof(Plan).GetConstructors()[0].Invoke(null));
        Try(() => typeof(Box<>).GetConstructors()[0].Invoke(null));
        Try(() => typeof(Stacked).GetConstructors()[0].Invoke([1]));
        Try(() => { var again = new Box<int>(1); again.GetType().GetConstructor([typeof(int)]).Invoke(again, [2]); return again.Value; });
        Try(() => ConstructorInvoker.Create(typeof(Version).GetConstructor([typeof(int), typeof(int)])).Invoke(1, 2));
        Try(() => { Array all = Array.CreateInstance(typeof(Counter), 1, 2); all.Initialize(); return ((Counter)all.GetValue(0, 1)).Count; });
        Try(() => Array.CreateInstance(Late(typeof(KeyValuePair<,>), typeof(Level), typeof(Wide)), [1], [4]));

        Type slow = Late(typeof(Slow<>), typeof(Level));
        RuntimeHelpers.RunClassConstructor(slow.TypeHandle);
        RuntimeHelpers.RunClassConstructor(typeof(Slow<>).TypeHandle);
        Try(() => slow.TypeInitializer.Invoke(null, null));
        Try(() => slow.TypeInitializer.Invoke(null));
        Try(() => Late(typeof(Slow<>), typeof(Wide)).TypeInitializer.Invoke(null, null));
        Try(() => Late(typeof(Slow<>), typeof(Dog)).GetField("Runs").GetValue(null));
        Try(() => RuntimeHelpers.GetUninitializedObject(Late(typeof(Slow<>), typeof(Shy))));
        Try(() => RuntimeHelpers.GetUninitializedObject(typeof(Slower)));
        Try(() => RuntimeHelpers.GetUninitializedObject(typeof(Relaxed)));
        Try(() => typeof(Broken).GetField("Value").GetValue(null));
        Try(() => typeof(Broken).GetMethod("Run").Invoke(null, null));
    }

    static void Delegates()
    {
        MethodInfo speak = typeof(Animal).GetMethod("Speak"), greet = Own("Greet"), add = typeof(Counter).GetMethod("Add");
        var dog = new Dog();
        Try(() => speak.CreateDelegate<Func<Dog, object>>()(dog));
        Try(() => speak.CreateDelegate<Func<Animal, string>>().Method);
        Try(() => speak.CreateDelegate<Func<string>>(dog).Method);
        Try(() => speak.CreateDelegate<Func<string>>(dog) == dog.Speak);
        Try(() => speak.CreateDelegate<Func<string>>(null)());
        Try(() => speak.CreateDelegate<Func<string>>());
        Try(() => speak.CreateDelegate<Func<object, string>>());
        Try(() => speak.CreateDelegate<Func<string>>("cat"));
        Try(() => speak.CreateDelegate(typeof(string)));
        Try(() => greet.CreateDelegate<Func<string, object, string>>() == Greet);
        Try(() => greet.CreateDelegate<Func<string, string>>("you")("well"));
        Try(() => greet.CreateDelegate<Func<string, string>>("you").Target);
        Try(() => greet.CreateDelegate<Func<string, string>>(null)("well"));
        Try(() => greet.CreateDelegate<Func<string, int, string>>());
        Try(() => Own("Number").CreateDelegate<Func<byte, int>>()(7));
        Try(() => Own("Number").CreateDelegate<Func<Level, object>>());
        Try(() => Own("Number").CreateDelegate<Func<int>>(Level.Low));
        Try(() => Own("Print").CreateDelegate<Action<int>>());
        Try(() => { var counter = new Counter(); add.CreateDelegate<ByRef>()(ref counter, 2); return counter.Count; });
        Try(() => { var more = add.CreateDelegate<Func<int, int>>(new Counter()); return more(1) + more(1) + " " + more.Method; });
        Try(() => add.CreateDelegate<Func<Counter, int, int>>());
        Try(() => typeof(IShape).GetMethod("Name").CreateDelegate<Func<IShape, string>>()(new Counter()));
        Try(() => typeof(IShape).GetMethod("Twice").CreateDelegate<Func<string>>(new Counter()).Method);
        Try(() => typeof(Animal).GetMethod("Eat").MakeGenericMethod(typeof(Level)).CreateDelegate<Func<Level, string>>(dog).Method);
        Try(() => typeof(int?).GetMethod("get_HasValue").CreateDelegate<Func<bool>>(4)());
        Try(() => Delegate.CreateDelegate(typeof(Func<string>), dog, "secret", ignoreCase: true).DynamicInvoke());
        Try(() => Delegate.CreateDelegate(typeof(Func<object>), dog, "Speak", false, throwOnBindFailure: false));
        Try(() => Delegate.CreateDelegate(typeof(Func<Level, int>), typeof(Program), "Number").DynamicInvoke(Level.High));
        Delegate print = Own("Print").MakeGenericMethod(typeof(Counter?)).CreateDelegate(Late(typeof(Action<>), typeof(Counter?)));
        Try(() => Delegate.Combine(print, print).DynamicInvoke(new Counter()));
        Try(() => print.DynamicInvoke());
        Try(() => ((Func<int>)(() => 1)).Method.Name.Split('_')[0]);
        Try(() => ((Func<string>)5.ToString).Method);
        Try(() => ((Delegate)Activator.CreateInstance(typeof(Func<Level, int>), null, Own("Number").MethodHandle.GetFunctionPointer())).DynamicInvoke(Level.Low));
        Try(() => ((delegate*<Level, int>)Own("Number").MethodHandle.GetFunctionPointer())(Level.High));
        Try(() => Own("Number").MethodHandle.GetFunctionPointer() == (nint)(delegate*<Level, int>)&Number);
        Try(() => ((delegate* unmanaged<int, int>)Own("Native").MethodHandle.GetFunctionPointer())(21));
    }

    static void Identity()
    {
        MethodInfo own = typeof(Animal).GetMethod("Own"), inherited = typeof(Dog).GetMethod("Own");
        Try(() => (own == inherited, own.MethodHandle == inherited.MethodHandle, own.HasSameMetadataDefinitionAs(inherited), own.MethodHandle == Own("Greet").MethodHandle));
        Try(() => ReferenceEquals(own, MethodBase.GetMethodFromHandle(inherited.MethodHandle)) && ReferenceEquals(own, new Func<string>(new Dog().Own).Method));
        Try(() => Own("Print").MakeGenericMethod(typeof(int)) == new Action<int>(Print).Method);
        Try(() => MethodBase.GetMethodFromHandle(typeof(Box<int>).GetMethod("Raise").MethodHandle));
        Try(() => MethodBase.GetMethodFromHandle(typeof(Box<>).GetMethod("Raise").MethodHandle, typeof(Box<long>).TypeHandle));
        Try(() => MethodBase.GetMethodFromHandle(own.MethodHandle, typeof(string).TypeHandle));
        Try(() => MethodBase.GetMethodFromHandle(default));
        Try(() => FieldInfo.GetFieldFromHandle(typeof(Box<int>).GetField("Last").FieldHandle));
        Try(() => typeof(Box<int>).GetMemberWithSameMetadataDefinitionAs(typeof(Box<>).GetField("Last")));
        Try(() => typeof(Program).Module.ResolveMethod(own.MetadataToken) == own);
        Try(() => typeof(Program).GetMethod("Swap", 1, All, [Type.MakeGenericMethodParameter(0).MakeByRefType(), Type.MakeGenericMethodParameter(0).MakeByRefType()]));

        var seen = new MemberInfo[4][];
        Parallel.For(0, seen.Length, i => seen[i] = Late(typeof(SortedList<,>), typeof(Level), typeof(Counter)).GetMembers());
        Try(() => seen.All(members => members.SequenceEqual(seen[0], ReferenceEqualityComparer.Instance)));
    }

    static void PrivateParts()
    {
        MethodInfo preserve = typeof(Exception).GetMethod("InternalPreserveStackTrace", All);
        Try(() => (preserve, preserve.DeclaringType, preserve.Attributes, typeof(FormatException).GetMethod(preserve.Name, All).ReflectedType));
        Try(() => KeepsOrigin(_ => { }));
        Try(() => KeepsOrigin(e => preserve.Invoke(e, null)));
        Try(() => KeepsOrigin(preserve.CreateDelegate<Action<Exception>>()));
        Try(() => preserve.Invoke("text", null));
        Try(() => Type.GetType("System.Reflection.RuntimeMethodInfo") == preserve.GetType());
        Try(() => typeof(object).Assembly.GetType("System.Reflection.RuntimePropertyInfo") == typeof(string).GetProperty("Length").GetType());
        foreach (object own in (object[])[preserve, typeof(Version).GetConstructors()[0], typeof(Program).Module])
            Try(() => (own.GetType().AssemblyQualifiedName, own.GetType().Assembly == typeof(object).Assembly));
        Try(() => (typeof(Program).Assembly.GetType().Namespace, typeof(Program).Assembly.GetType().Module == typeof(object).Module));
        Try(() => SelfSetting.Number);
        Try(() => SelfSetting.Set(3));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Origin() => throw new FormatException();

    static bool KeepsOrigin(Action<Exception> prepare)
    {
        Exception first = null;
        try { Origin(); }
        catch (FormatException e) { first = e; }
        prepare(first);
        try { throw first; }
        catch (FormatException e) { return e.StackTrace.Contains("Program.Origin"); }
    }

    static void Main()
    {
        Methods();
        Generics();
        Objects();
        Delegates();
        Identity();
        PrivateParts();
    }
}

// A static constructor may set a read-only field by reflection, which nothing may do later.
static class SelfSetting
{
    public static readonly int Number = 1;

    static SelfSetting() => Set(2);

    public static int Set(int value)
    {
        typeof(SelfSetting).GetField(nameof(Number)).SetValue(null, value);
        return Number;
    }
}
