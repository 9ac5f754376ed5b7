// What the image and the engine must agree on: identity, statics, slots and lifetimes. Each part lies in an
// instantiation that only appears at run time, and meets things that the image has.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

interface IPart { void Run(); }
struct Marker { }
enum Small : int { One = 1 }

static class Program
{
    static void Main()
    {
        Console.WriteLine(Literal()); // so the image has all of this class's statics, and their lambdas
        Type[] parts = [typeof(Constructors<>), typeof(Identity<>), typeof(Storage<>), typeof(Slots<>), typeof(Lifetimes<>), typeof(Failures<>)];
        foreach (Type part in parts)
        {
            Console.WriteLine(part.Name);
            ((IPart)Activator.CreateInstance(part.MakeGenericType(Type.GetType("Mar" + "ker".ToLower())))).Run();
        }
    }

    public static void Show(string name, Func<object> work)
    {
        try { Console.WriteLine($"  {name}: {work()}"); }
        catch (Exception e) { Console.WriteLine($"  {name}: {e.GetType().Name}"); }
    }

    public static void Collect()
    {
        for (int i = 0; i < 3; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    // The image's side. The parts call each too seldom to inline it.
    public static Func<object> Borrowed = () => Borrower.Thing, BorrowedArray = () => Borrower.Numbers, Empty = () => EmptyHolder.None;
    public static Func<int> Setting = () => Settings.Shared.Value + Settings.Table[1] + Settings.Count;
    public static Func<object> Literal = () => "shared";
    public static Func<int[,], int> Corner = grid => grid[6, -1];
    public static Func<IOpen, int> Get = open => open.Get();
    public static Func<int> PerThread = () => ++Threads.Seen;
    public static Func<IEnumerable<object>, int> CountObjects = items => { int n = 0; foreach (object _ in items) n++; return n; };
    public static Func<object, string> Kinds = o =>
        $"{o is int[]} {o is IList<uint>} {o is IEnumerable<object>} {o is Func<object>} {o is Enum} {o is ValueType} {o is Array} {o is IEnumerable[]} {o is IGreeter}";
    public static Func<Animal, string> Speak = a => $"{a.Copy().GetType().Name} {a.Name<int>()} {a.Name<string>()}";
    public static Func<IGreeter, string> Greet = g => g.Greet() + g.Wave<long>();
    public static Func<IConsumer<string>, string> Feed = c => c.Take("x");
    public static Func<object, string> Cast = o => o is IGreeter g ? g.Greet() : "no";
    public static Func<IGreeter, Func<string>> Bind = g => g.Greet;
}

sealed class Cell { public int Value; }
static class Lender<T> { public static readonly object Thing = new(); public static readonly int[] Numbers = [1, 2, 3]; }
static class Borrower { public static readonly object Thing = Lender<int>.Thing; public static readonly int[] Numbers = Lender<int>.Numbers; }
static class EmptyHolder { public static readonly object None = Array.Empty<Cell[][]>(); }
static class Settings { public static readonly Cell Shared = new() { Value = 1 }; public static readonly int[] Table = [10, 20]; public static int Count = 300; }
static class Threads { [ThreadStatic] public static int Seen; }

class Constructors<T> : IPart
{
    static object Read(Type owner, string name) => owner.GetField(name).GetValue(null);
    static Type Int => Type.GetType("System.Int" + 32.ToString());

    public void Run()
    {
        Type lender = Type.GetType("Lender`" + 1.ToString()).MakeGenericType(Int);
        Program.Show("lent object", () => Read(lender, "Thing") == Program.Borrowed());
        Program.Show("lent array", () => Read(lender, "Numbers") == Program.BorrowedArray());
        Program.Show("empty array", () => Program.Empty() ==
            typeof(Array).GetMethod("Empty").MakeGenericMethod(Program.Empty().GetType().GetElementType()).Invoke(null, null));
        Program.Show("before", () => Program.Setting());
        Type settings = Type.GetType("Sett" + "ings".ToLower());
        ((Cell)Read(settings, "Shared")).Value = 2;
        ((int[])Read(settings, "Table"))[1] = 40;
        settings.GetField("Count").SetValue(null, 500);
        Program.Show("after", () => Program.Setting());
    }
}

class Identity<T> : IPart
{
    static string Emitted(string text)
    {
        var method = new DynamicMethod("", typeof(string), null);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldstr, text);
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<string>>()();
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static string Later() => "met later";

    public void Run()
    {
        string interned = string.Intern(new string('q', 5));
        Program.Show("interned first", () => (object)Emitted(new string('q', 5)) == interned);
        Program.Show("still interned", () => (object)string.Intern(new string('q', 5)) == interned);
        Program.Show("empty", () => (object)Emitted("") == string.Empty);
        Program.Show("the image's literal", () => (object)Emitted("SHARED".ToLower()) == Program.Literal());
        string early = string.Intern("MET LATER".ToLower());
        Program.Show("interned before its literal", () => (object)string.Intern(Later()) == early);
        Program.Show("lower bounds", () =>
        {
            var method = new DynamicMethod("", typeof(int[,]), null);
            ILGenerator il = method.GetILGenerator();
            foreach (int bound in new[] { 5, 2, -1, 3 })
                il.Emit(OpCodes.Ldc_I4, bound);
            il.Emit(OpCodes.Newobj, typeof(int[,]).GetConstructor([typeof(int), typeof(int), typeof(int), typeof(int)]));
            il.Emit(OpCodes.Ret);
            int[,] grid = method.CreateDelegate<Func<int[,]>>()();
            grid[6, -1] = 7;
            return (grid.GetLowerBound(0), Program.Corner(grid), grid.GetValue(6, -1));
        });

        object type = typeof(Identity<T[]>);
        var table = new ConditionalWeakTable<object, Cell> { { type, new Cell { Value = 3 } } };
        var weak = new WeakReference(type);
        int hash = RuntimeHelpers.GetHashCode(type);
        lock (type)
            Program.Collect();
        Program.Show("type object", () => (table.TryGetValue(type, out Cell cell) ? cell.Value : 0, weak.Target == type, hash == RuntimeHelpers.GetHashCode(type)));
        GC.KeepAlive(table);
    }
}

class Storage<T> : IPart
{
    static (long, Cell, string) mixed;
    static Cell swapped;
    [ThreadStatic] static (byte, Cell) mine;
    [ThreadStatic] static object any;

    [MethodImpl(MethodImplOptions.NoInlining)] static void Put<U>(ref U place, U value) => place = value;

    public void Run()
    {
        int wrong = 0;
        for (int i = 0; i < 200; i++)
        {
            Put(ref mixed, (i, new Cell { Value = i }, i.ToString()));
            Interlocked.Exchange(ref swapped, new Cell { Value = i });
            Put(ref mine.Item2, new Cell { Value = i });
            any = new Cell { Value = i };
            GC.Collect(0);
            for (int j = 0; j < 500; j++)
                GC.KeepAlive(new Cell { Value = -1 });
            wrong += mixed.Item2.Value == i && swapped.Value == i && mine.Item2.Value == i && ((Cell)any).Value == i ? 0 : 1;
        }
        Program.Show("wrong", () => wrong);
        var thread = new Thread(() => Program.Show("other thread", () => (mine.Item2 == null, any == null, Program.PerThread(), ++Threads.Seen, Program.PerThread())));
        thread.Start();
        thread.Join();
    }
}

class Animal
{
    public virtual Animal Copy() => new();
    public virtual string Name<U>() => "animal";
}

interface IGreeter { string Greet() => "default"; string Wave<U>() => typeof(U).Name; }
interface ILoud : IGreeter { string IGreeter.Greet() => "LOUD"; }
interface IConsumer<in T> { string Take(T value) => "took " + typeof(T).Name; }
[DynamicInterfaceCastableImplementation] interface IStandIn : IGreeter { string IGreeter.Greet() => "stand-in"; }

class Slots<T> : IPart
{
    class Dog : Animal { public override Dog Copy() => new(); public override string Name<U>() => "dog" + typeof(U).Name; }
    class Puppy : Dog { public override Puppy Copy() => new(); }
    class Hider : Dog { public new virtual string Name<U>() => "hidden"; }
    class Plain : IGreeter, IConsumer<object> { }
    struct Shouter : ILoud, IConsumer<IComparable> { }
    enum Late : uint { One = 1 }
    class Chameleon : IDynamicInterfaceCastable
    {
        public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool throws) => type.Equals(typeof(IGreeter).TypeHandle);
        public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) => typeof(IStandIn).TypeHandle;
    }

    public void Run()
    {
        foreach (Animal animal in new Animal[] { new Dog(), new Puppy(), new Hider() })
            Program.Show("animal", () => Program.Speak(animal));
        Program.Show("defaults", () => (Program.Greet(new Plain()), Program.Greet(new Shouter()), Program.Feed(new Plain()), Program.Feed(new Shouter())));
        Program.Show("castable", () => (Program.Cast(new Chameleon()), Program.Greet((IGreeter)new Chameleon()), Program.Bind((IGreeter)new Chameleon())()));
        Program.Show("arrays", () => (Program.CountObjects(new Dog[2]), Program.CountObjects(new Dog[3][]), Program.CountObjects(new List<Dog> { null }),
                                      Program.CountObjects(new Late[1][,])));
        Program.Show("enums as numbers", () => ((IList<int>)(object)new[] { Late.One })[0] + ((IEnumerable<Small>)(object)new[] { Late.One }).Count());
        object[] things = [new Late[1], new Late[1, 1], Late.One, new Shouter(), new Dog[1][], (Func<Dog>)(() => null), (Func<Late>)(() => 0), new List<Dog>[1]];
        foreach (object thing in things)
            Program.Show("kinds", () => Program.Kinds(thing) == Program.Kinds(thing) ? Program.Kinds(thing) : "changed");
        var plain = new Plain();
        Program.Show("delegates", () => Program.Bind(plain).Equals((Func<string>)((IGreeter)plain).Greet));
    }
}

class Lifetimes<T> : IPart
{
    static readonly List<Func<int, int>> revived = [];
    static int sum;

    sealed class Mortal(Func<int, int> function)
    {
        ~Mortal()
        {
            sum += function(1);
            revived.Add(function);
        }
    }

    static DynamicMethod Adder(int amount, MethodInfo callee = null)
    {
        var method = new DynamicMethod("", typeof(int), [typeof(int)]);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        if (callee != null)
            il.Emit(OpCodes.Call, callee);
        il.Emit(OpCodes.Ldc_I4, amount);
        il.Emit(OpCodes.Add);
        il.Emit(OpCodes.Ret);
        return method;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Func<int, int> Function(int amount, bool nests = false) => Adder(amount, nests ? Adder(1000) : null).CreateDelegate<Func<int, int>>();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Churn()
    {
        Program.Collect();
        for (int i = 0; i < 100; i++)
            Function(-1000000)(0);
    }

    public void Run()
    {
        Func<int, int> nested = Function(1, nests: true), both = Function(2) + Function(3);
        var thread = new Thread(() => { for (int i = 0; i < 20; i++) new Mortal(Function(i)); });
        thread.Start();
        thread.Join();
        Churn();
        Churn();
        Program.Show("called by finalizers", () => sum);
        Program.Show("revived", () => revived.Sum(function => function(1)));
        Program.Show("kept by callers", () => (nested(0), both(0)));
        Program.Show("left by a tail call", () => Enumerable.Range(0, 3).Sum(i => Leaver()(i)));
        Program.Show("tail calls in turn", () => PingPong()(3_000_000));
    }

    static int Busy(int x)
    {
        for (int i = 0; i < 4; i++)
            Churn();
        return x;
    }

    static void EndWithTailCall(ILGenerator il, MethodInfo callee)
    {
        il.Emit(OpCodes.Tailcall);
        il.Emit(OpCodes.Call, callee);
        il.Emit(OpCodes.Ret);
    }

    // Nothing but its own frame keeps this method alive, and that is gone while its callee runs.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Func<int, int> Leaver()
    {
        var method = new DynamicMethod("", typeof(int), [typeof(object), typeof(int)], true);
        var callee = new DynamicMethod("", typeof(int), [typeof(int)], true);
        ILGenerator il = callee.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Call, new Func<int, int>(Busy).Method);
        il.Emit(OpCodes.Ldc_I4_5);
        il.Emit(OpCodes.Add);
        il.Emit(OpCodes.Ret);
        il = method.GetILGenerator();
        il.Emit(OpCodes.Ldarg_1);
        EndWithTailCall(il, callee);
        return method.CreateDelegate<Func<int, int>>(new object());
    }

    static Func<int, int> PingPong()
    {
        DynamicMethod[] pair = [new("", typeof(int), [typeof(int)], typeof(Program)), new("", typeof(int), [typeof(int)], typeof(Program))];
        for (int i = 0; i < 2; i++)
        {
            ILGenerator il = pair[i].GetILGenerator();
            Label more = il.DefineLabel();
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Brtrue, more);
            il.Emit(OpCodes.Ldc_I4, 10 + i);
            il.Emit(OpCodes.Ret);
            il.MarkLabel(more);
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Ldc_I4_1);
            il.Emit(OpCodes.Sub);
            EndWithTailCall(il, pair[1 - i]);
        }
        return pair[0].CreateDelegate<Func<int, int>>();
    }
}

class Failures<T> : IPart
{
    static TypeBuilder Overrider(ModuleBuilder module, string name, bool hasBody)
    {
        TypeBuilder type = module.DefineType(name, TypeAttributes.Public | TypeAttributes.Interface | TypeAttributes.Abstract, null, [typeof(IOpen)]);
        const MethodAttributes Flags = MethodAttributes.Private | MethodAttributes.Virtual | MethodAttributes.Final;
        MethodBuilder method = type.DefineMethod("Get", hasBody ? Flags : Flags | MethodAttributes.Abstract, typeof(int), null);
        if (hasBody)
        {
            method.GetILGenerator().Emit(OpCodes.Ldc_I4_2);
            method.GetILGenerator().Emit(OpCodes.Ret);
        }
        type.DefineMethodOverride(method, typeof(IOpen).GetMethod("Get"));
        return type;
    }

    static IOpen Make(ModuleBuilder module, string name, params Type[] interfaces) =>
        (IOpen)Activator.CreateInstance(module.DefineType(name, TypeAttributes.Public, null, interfaces).CreateType());

    public void Run()
    {
        ModuleBuilder module = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Made"), AssemblyBuilderAccess.Run).DefineDynamicModule("Made");
        Type left = Overrider(module, "Left", true).CreateType(), right = Overrider(module, "Right", true).CreateType();
        Type abstracted = Overrider(module, "Abstracted", false).CreateType();
        Program.Show("one override", () => Program.Get(Make(module, "One", left)));
        Program.Show("two overrides", () => Program.Get(Make(module, "Two", left, right)));
        Program.Show("made abstract again", () => Program.Get(Make(module, "None", abstracted)));

        TypeBuilder broken = module.DefineType("Broken", TypeAttributes.Public, null, [typeof(IOpen)]);
        broken.DefineMethod("Get", MethodAttributes.Public | MethodAttributes.Virtual, typeof(int), null).GetILGenerator().Emit(OpCodes.Ret);
        var invalid = (IOpen)Activator.CreateInstance(broken.CreateType());
        var thread = new Thread(() => Program.Show("invalid, on a small stack", () => Program.Get(invalid)), 128 * 1024);
        thread.Start();
        thread.Join();
    }
}

public interface IOpen { int Get() => 1; }
