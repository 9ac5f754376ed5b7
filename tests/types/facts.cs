// Writes what the JIT says about the types below to the file that its argument names, for like_the_jit.c.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using static Facts;

static class Facts
{
    const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;
    static StreamWriter output;

    static void Write(params object[] words) =>
        output.WriteLine(string.Join('\t', words.Select(word => word is Type type ? type.FullName : word)));

    static IEnumerable<Type> Within(string space) => typeof(Facts).Assembly.GetTypes().Where(t => t.Namespace == space);

    static T Run<T>(Action<ILGenerator> emit, object argument = null)
    {
        var method = new DynamicMethod("probe", typeof(T), [typeof(object)], typeof(Facts), skipVisibility: true);
        emit(method.GetILGenerator());
        method.GetILGenerator().Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<object, T>>()(argument);
    }

    static int OffsetOf(FieldInfo field) => Run<int>(il =>
    {
        Type owner = field.DeclaringType;
        LocalBuilder local = il.DeclareLocal(owner);
        void LoadStart() { if (owner.IsValueType) il.Emit(OpCodes.Ldloca, local); else il.Emit(OpCodes.Ldarg_0); }
        LoadStart();
        il.Emit(OpCodes.Ldflda, field);
        LoadStart();
        il.Emit(OpCodes.Sub);
        il.Emit(OpCodes.Conv_I4);
    }, field.DeclaringType.IsValueType ? null : RuntimeHelpers.GetUninitializedObject(field.DeclaringType));

    static void WriteLayouts()
    {
        Type[] values = [typeof(byte), typeof(short), typeof(int), typeof(double), typeof(string), typeof(decimal),
                         typeof(Int128), typeof(Guid), typeof(DateTime), typeof(Vector64<int>), typeof(Vector128<int>),
                         typeof(Vector256<int>), typeof(long?), typeof((byte, short, byte)), typeof((long, byte)),
                         typeof(KeyValuePair<int, string>), typeof(Layouts.Three), typeof(Layouts.Empty)];
        var random = new Random(1);
        Type Close(Type type) => type.MakeGenericType([.. type.GetGenericArguments().Select(_ => values[random.Next(values.Length)])]);
        foreach (Type open in Within("Layouts"))
        foreach (Type type in open.IsGenericType ? Enumerable.Repeat(open, 40).Select(Close) : [open])
        {
            if (type.IsValueType)
                Write("size", type, RuntimeHelpers.SizeOf(type.TypeHandle));
            foreach (FieldInfo field in type.GetFields(Declared | BindingFlags.Instance))
                Write("offset", type, field.Name, OffsetOf(field));
        }
    }

    static readonly Type[] Receivers =
    [
        .. Within("Calls").Where(type => !type.IsGenericType), typeof(Calls.Overloads<int>), typeof(Calls.Overloads<string>),
        typeof(Calls.Both<string, object>), typeof(Calls.Both<object, string>), typeof(Calls.Both<string, string>)
    ];

    static readonly Type[] Targets =
    [
        .. Receivers, typeof(Calls.IOut<object>), typeof(Calls.IOut<string>), typeof(Calls.IOut<IComparable>),
        typeof(Calls.IIn<object>), typeof(Calls.IIn<string>), typeof(Calls.IIn<Calls.Circular>), typeof(Calls.IOut<int>)
    ];

    static void WriteCasts()
    {
        Type[] elements = [typeof(object), typeof(string), typeof(int), typeof(uint), typeof(DayOfWeek), typeof(long), typeof(nint),
                           typeof(bool), typeof(byte), typeof(char), typeof(ushort), typeof(float), typeof(Guid), typeof(int[]),
                           typeof(uint[]), typeof(IComparable), typeof(Enum), typeof(ValueType), typeof(Array), typeof(IList)];
        Type[] wrappers = [typeof(IEnumerable<>), typeof(IList<>), typeof(List<>), typeof(Action<>), typeof(Func<>)];
        Type[] types = [.. Targets, .. elements, typeof(int*[]), typeof(uint*[]),
                        .. elements.SelectMany(e => new[] { e.MakeArrayType(), e.MakeArrayType(1), e.MakeArrayType(2) }),
                        .. elements.SelectMany(e => wrappers.Select(wrapper => wrapper.MakeGenericType(e)))];
        foreach (Type from in types)
        foreach (Type to in types)
            Write("cast", from, to, to.IsAssignableFrom(from));
    }

    static StackTrace lastTrace;

    // Each method in Calls tells that it ran by calling this.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Here()
    {
        lastTrace = new StackTrace(1, fNeedFileInfo: true);
        return "";
    }

    static object CallStatic<R>() where R : Calls.IDefault => R.Static();
    static object CallMake<R, T>() where R : Calls.IIn<T> => R.Make();

    static void Call(Type receiver, MethodInfo method)
    {
        if (method.IsStatic)
            method = typeof(Facts).GetMethod("Call" + method.Name, Declared | BindingFlags.Static)
                                  .MakeGenericMethod([receiver, .. method.DeclaringType.GenericTypeArguments]);
        else if (method.IsGenericMethod)
            method = method.MakeGenericMethod(typeof(int));
        method.Invoke(Activator.CreateInstance(receiver), new object[method.GetParameters().Length]);
    }

    static void WriteCalls()
    {
        foreach (Type receiver in Receivers.Where(type => !type.IsAbstract))
        foreach (Type owner in Targets.Where(type => type.IsAssignableFrom(receiver)))
        foreach (MethodInfo method in owner.GetMethods(Declared | BindingFlags.Instance | BindingFlags.Static))
        {
            if (!method.IsVirtual || method.IsPrivate)
                continue;
            Call(receiver, method);
            StackFrame frame = lastTrace.GetFrame(0);
            // The C# compiler may have put a forwarding method in between.
            StackFrame entered = lastTrace.GetFrames().Last(each => each.GetMethod().DeclaringType?.Namespace == "Calls");
            Write("call", receiver, owner, method.MetadataToken, entered.GetMethod().MetadataToken);
            Write("trace", frame.GetMethod().MetadataToken, frame.GetILOffset(), new StackTrace(frame).ToString().Trim());
        }
    }

    static void Main(string[] arguments)
    {
        using (output = new StreamWriter(arguments[0]))
        {
            WriteLayouts();
            WriteCasts();
            WriteCalls();
        }
    }
}

namespace Layouts
{
    struct Empty;
    struct Three { byte a, b, c; }
    struct Sequential<A, B, C> { A a; B b; C c; }
    [StructLayout(LayoutKind.Auto)] struct Automatic<A, B, C> { A a; B b; C c; }
    [StructLayout(LayoutKind.Auto)] struct Single<A> { A a; }
    [StructLayout(LayoutKind.Sequential, Pack = 2)] struct Packed<A, B> { byte first; A a; B b; }
    [StructLayout(LayoutKind.Sequential, Size = 21)] struct Sized<A> { A a; byte last; }
    struct Holder<A, B> { byte first; Automatic<A, B, byte> automatic; Packed<A, B> packed; Sized<B> sized; }
    [InlineArray(3)] struct Inline<A> { A element; }
    struct InlineHolder<A, B> { B b; Inline<A> inline; Inline<Sized<B>> uneven; }
    unsafe struct Pointers { byte first; int* pointer; fixed char text[3]; delegate*<void> function; DayOfWeek day; }
    ref struct Byrefs<A> { byte first; ref A reference; A a; Span<int> span; short last; }
    class Base<A, B> { A a; B b; }
    class Derived<A, B, C> : Base<A, byte> { B b; short middle; C c; byte last; }
    [StructLayout(LayoutKind.Sequential)] class Ordered<A> { byte first; A a; byte last; }
    [StructLayout(LayoutKind.Sequential)] class OrderedChild<A> : Ordered<A> { byte first; int second; }
    class UnorderedChild<A> : Ordered<A> { byte first; int second; }
    [StructLayout(LayoutKind.Explicit)] struct Union { [FieldOffset(0)] long all; [FieldOffset(7)] short high; }
    [StructLayout(LayoutKind.Explicit, Size = 19)] struct Mixed { [FieldOffset(8)] string text; [FieldOffset(1)] int number; }
    [StructLayout(LayoutKind.Sequential)] class Hollow { }
    [StructLayout(LayoutKind.Sequential)] class OverHollow<A> : Hollow { byte first; A a; }
    [StructLayout(LayoutKind.Explicit)] class Placed { [FieldOffset(8)] string text; [FieldOffset(17)] int number; }
    class PlacedChild : Placed { byte first; long second; }
}

namespace Calls
{
    interface IPlain { object First(); object Second(); object Generic<T>(T[] items, int times); }
    class Root : IPlain
    {
        public virtual object First() => Here();
        public object Second() => Here();
        public virtual object Generic<T>(T[] items, int times) => Here();
    }
    class Overrider : Root { public override object First() => Here(); public override object Generic<U>(U[] all, int n) => Here(); }
    class Hider : Overrider { public new virtual object First() => Here(); }
    class HiderChild : Hider { public override object First() => Here(); }
    class Again : Hider, IPlain { object IPlain.Second() => Here(); }
    class AgainChild : Again { public override object First() => Here(); }
    class Covariant : Root { public override IComparable First() => Here(); }
    class MoreCovariant : Covariant { public override string First() => Here(); }
    class AfterCovariant : MoreCovariant { public override string First() => Here(); }

    class Overloads<T> { public virtual object Take(T item) => Here(); public virtual object Take(int number) => Here(); }
    class OverloadsChild : Overloads<string> { public override object Take(string item) => Here(); }

    interface IDefault { object Method() => Here(); static virtual object Static() => Here(); }
    interface ILeft : IDefault { object IDefault.Method() => Here(); static object IDefault.Static() => Here(); }
    interface IRight : IDefault;
    class TakesDefault : IDefault;
    class Diamond : TakesDefault, IRight, ILeft;
    class OwnMethod : Diamond, IDefault { public object Method() => Here(); public static object Static() => Here(); }
    class NotAnOverride : TakesDefault { public virtual object Method() => Here(); }
    struct Value : ILeft { static object IDefault.Static() => Here(); }

    interface IOut<out T> { object Get(); }
    interface IIn<in T> { object Put(T item) => Here(); static virtual object Make() => Here(); }
    class Exact : IOut<string>, IOut<object> { object IOut<string>.Get() => Here(); object IOut<object>.Get() => Here(); }
    class GivesObjects : IOut<object> { public object Get() => Here(); }
    class GivesStrings : GivesObjects, IOut<string> { object IOut<string>.Get() => Here(); }
    class TakesObjects : IIn<object> { public static object Make() => Here(); }
    class Circular : IIn<IIn<Circular>> { public static object Make() => Here(); }
    class First<A> : IOut<A> { object IOut<A>.Get() => Here(); }
    class Both<A, B> : First<A>, IOut<B> { object IOut<B>.Get() => Here(); }
}
