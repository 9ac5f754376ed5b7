// DynamicMethod and ILGenerator: instructions, handlers, delegates, traces, invalid IL, and freeing.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading.Tasks;
using static System.Reflection.Emit.OpCodes;

struct Pair { public long First; public string Second; public double Third; }
class Box<T> { public T Value; public static int Count; public U Pick<U>(U given) => given; }
delegate int Negate(int value);
delegate void Swap(ref int first, out string second);

static unsafe class Program
{
    static readonly MethodInfo Say = typeof(Console).GetMethod("WriteLine", [typeof(string)]);
    static string kept;

    static DynamicMethod Make(string name, Type result, Type[] parameters, Action<ILGenerator> write)
    {
        var method = new DynamicMethod(name, result, parameters, typeof(Program), true);
        write(method.GetILGenerator());
        return method;
    }

    static T Make<T>(Action<ILGenerator> write) where T : Delegate
    {
        MethodInfo invoke = typeof(T).GetMethod("Invoke");
        return Make("made", invoke.ReturnType, [.. invoke.GetParameters().Select(p => p.ParameterType)], write).CreateDelegate<T>();
    }

    static void All(this ILGenerator il, params OpCode[] opcodes) => Array.ForEach(opcodes, il.Emit);

    static void Try(string what, Func<object> work)
    {
        try { Console.WriteLine($"{what}: {work()}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name} {e.InnerException?.GetType().Name}"); }
    }

    static void Try(string what, Action work) => Try(what, () => { work(); return "done"; });

    static MethodInfo Own(string name) => typeof(Program).GetMethod(name, BindingFlags.Static | BindingFlags.NonPublic);

    static int Twice(int value) => value * 2;

    static void Instructions()
    {
        var sum = Make<Func<int, long>>(il =>
        {
            LocalBuilder[] locals = [.. Enumerable.Range(0, 300).Select(_ => il.DeclareLocal(typeof(long)))];
            Label again = il.DefineLabel(), done = il.DefineLabel();
            il.MarkLabel(again);
            il.Emit(Ldarg, 0);
            il.Emit(Brfalse_S, done);
            il.Emit(Ldloc, locals[299]);
            il.All(Ldarg_0, Conv_I8, Add);
            il.Emit(Stloc, locals[299]);
            il.Emit(Ldarg_0);
            il.Emit(Ldc_I4, 1);
            il.Emit(Sub);
            il.Emit(Starg, 0);
            il.Emit(Br, again);
            il.MarkLabel(done);
            il.Emit(Ldloca, locals[299]);
            il.Emit(Ldind_I8);
            il.Emit(Ldloc, locals[5]);
            il.Emit(Ldc_I4, -100);
            il.Emit(Ldc_R4, 1000.5f);
            il.All(Conv_I4, Add, Conv_I8, Add, Add, Ret);
            Console.WriteLine("size " + il.ILOffset);
        });
        Console.WriteLine(sum(100));

        var choose = Make<Func<int, string>>(il =>
        {
            Label[] cases = [il.DefineLabel(), il.DefineLabel()];
            il.Emit(Ldarg_0);
            il.Emit(OpCodes.Switch, cases);
            foreach (int i in new[] { -1, 0, 1 })
            {
                if (i >= 0)
                    il.MarkLabel(cases[i]);
                il.Emit(Ldstr, "case " + i);
                il.Emit(Ret);
            }
        });
        Console.WriteLine($"{choose(0)}, {choose(1)}, {choose(2)}");
        Console.WriteLine(ReferenceEquals(Make<Func<string>>(il => { il.Emit(Ldstr, "literal"); il.Emit(Ret); })(), "literal"));

        Console.WriteLine(Make<Func<Pair, Pair>>(il =>
        {
            il.Emit(Newobj, typeof(Box<Pair>).GetConstructor([]));
            il.All(Dup, Dup, Ldarg_0);
            il.Emit(Stfld, typeof(Box<Pair>).GetField("Value"));
            il.Emit(Ldc_I4_7);
            il.Emit(Stsfld, typeof(Box<Pair>).GetField("Count"));
            il.Emit(Ldfld, typeof(Box<Pair>).GetField("Value"));
            il.Emit(Callvirt, typeof(Box<Pair>).GetMethod("Pick").MakeGenericMethod(typeof(Pair)));
            il.Emit(Ret);
        })(new Pair { Second = "through a box" }).Second + Box<Pair>.Count);

        Console.WriteLine(Make<Func<short>>(il =>
        {
            il.All(Ldc_I4_2, Ldc_I4_3);
            il.Emit(Newobj, typeof(short[,]).GetConstructor([typeof(int), typeof(int)]));
            il.All(Dup, Ldc_I4_1, Ldc_I4_2, Ldc_I4_8);
            il.Emit(Call, typeof(short[,]).GetMethod("Set"));
            il.All(Ldc_I4_1, Ldc_I4_2);
            il.Emit(Call, typeof(short[,]).GetMethod("Get"));
            il.Emit(Ret);
        })());

        foreach (Type type in new[] { typeof(Box<>), typeof(Box<int>[]), typeof(int).MakeByRefType(), typeof(Box<>).GetField("Value").FieldType, typeof(List<>).GetInterface("IList`1") })
            Console.WriteLine(Type.GetTypeFromHandle(Make<Func<RuntimeTypeHandle>>(il => { il.Emit(Ldtoken, type); il.Emit(Ret); })()));
        Console.WriteLine(MethodBase.GetMethodFromHandle(Make<Func<RuntimeMethodHandle>>(il => { il.Emit(Ldtoken, Own("Twice")); il.Emit(Ret); })()));

        SignatureHelper helper = SignatureHelper.GetMethodSigHelper(CallingConventions.Standard, typeof(int));
        helper.AddArgument(typeof(int));
        Console.WriteLine(Convert.ToHexString(helper.GetSignature()));
        Console.WriteLine(Make<Func<int>>(il =>
        {
            il.Emit(Ldc_I4, -5);
            il.Emit(Ldc_I8, (long)NativeLibrary.GetExport(NativeLibrary.Load("libc.so.6"), "abs"));
            il.Emit(Conv_I);
            il.EmitCalli(Calli, CallingConvention.Cdecl, typeof(int), [typeof(int)]);
            il.Emit(Ldftn, Own("Twice"));
            il.EmitCalli(Calli, CallingConventions.Standard, typeof(int), [typeof(int)], null);
            il.Emit(Ldftn, Own("Twice"));
            il.Emit(Calli, helper);
            il.Emit(Ret);
        })());
    }

    static void Handlers()
    {
        var guarded = Make<Action<Exception>>(il =>
        {
            il.BeginExceptionBlock();
            il.BeginExceptionBlock();
            Label quiet = il.DefineLabel();
            il.Emit(Ldarg_0);
            il.Emit(Brfalse, quiet);
            il.All(Ldarg_0, Throw);
            il.MarkLabel(quiet);
            il.BeginFaultBlock();
            il.EmitWriteLine("fault");
            il.EndExceptionBlock();
            il.BeginExceptFilterBlock();
            il.Emit(Callvirt, typeof(object).GetMethod("GetType"));
            il.Emit(Callvirt, typeof(MemberInfo).GetMethod("get_Name"));
            il.Emit(Ldstr, nameof(FormatException));
            il.Emit(Call, typeof(string).GetMethod("op_Equality"));
            il.BeginCatchBlock(null);
            il.Emit(Pop);
            il.EmitWriteLine("filtered");
            il.BeginCatchBlock(typeof(ArgumentException));
            il.Emit(Pop);
            il.EmitWriteLine("caught");
            il.BeginFinallyBlock();
            il.EmitWriteLine("finally");
            il.EndExceptionBlock();
            il.Emit(Ret);
            Console.WriteLine("size " + il.ILOffset);
        });
        foreach (Exception thrown in new Exception[] { null, new FormatException(), new ArgumentNullException(), new TimeoutException() })
            Try("guarded", () => guarded(thrown));
    }

    static void Delegates()
    {
        DynamicMethod join = Make("Join", typeof(string), [typeof(object), typeof(DayOfWeek)], il =>
        {
            il.All(Ldarg_0, Ldarg_1);
            il.Emit(OpCodes.Box, typeof(DayOfWeek));
            il.Emit(Call, typeof(string).GetMethod("Concat", [typeof(object), typeof(object)]));
            il.Emit(Ret);
        });
        join.DefineParameter(2, ParameterAttributes.In, "day");
        var open = join.CreateDelegate<Func<string, int, object>>();
        var closed = join.CreateDelegate<Func<DayOfWeek, string>>("on ");
        Console.WriteLine($"{open("at ", 1)} {closed(DayOfWeek.Friday)} {join.CreateDelegate<Func<DayOfWeek, string>>(null)(0)}");
        Console.WriteLine($"{open.Target ?? "none"} {closed.Target} {open.Method == join} {closed.Method} {closed.DynamicInvoke(DayOfWeek.Monday)}");
        Console.WriteLine($"{closed == join.CreateDelegate<Func<DayOfWeek, string>>("on ")} {(open + open).Target ?? "none"} {(closed + closed)(0)}");
        Console.WriteLine($"{join.Invoke(null, [1, DayOfWeek.Sunday])} {join.Module == typeof(Program).Module} {join.DeclaringType == null}");
        Console.WriteLine($"{join.Attributes} {join.GetParameters()[1].Name} {join.GetParameters()[1].IsIn} {join.ReturnParameter.ParameterType}");
        Try("wrong delegate", () => join.CreateDelegate<Func<int, int, string>>());
        Try("wrong target", () => join.CreateDelegate<Func<object, int, string>>("extra"));
        Try("wrong count", () => join.Invoke(null, []));
        Try("handle", () => join.MethodHandle);

        DynamicMethod swap = Make("Swap", null, [typeof(int).MakeByRefType(), typeof(string).MakeByRefType()], il =>
        {
            il.All(Ldarg_0, Ldc_I4_4, Stind_I4, Ldarg_1);
            il.Emit(Ldstr, "out");
            il.All(Stind_Ref, Ret);
        });
        object[] arguments = [0, null];
        int number = 0;
        swap.Invoke(null, arguments);
        swap.CreateDelegate<Swap>()(ref number, out string text);
        Console.WriteLine($"{swap} {arguments[0]} {arguments[1]} {number} {text}");

        var negate = Make<Negate>(il => il.All(Ldarg_0, Neg, Ret));
        RuntimeHelpers.PrepareDelegate(negate);
        Console.WriteLine(((delegate* unmanaged<int, int>)Marshal.GetFunctionPointerForDelegate(negate))(3));
        GC.KeepAlive(negate);
        Console.WriteLine(Make<Func<object>>(il => { il.Emit(Call, typeof(MethodBase).GetMethod("GetCurrentMethod")); il.Emit(Ret); })());
        Console.WriteLine(Make<Func<object>>(il => { il.Emit(Call, typeof(Assembly).GetMethod("GetExecutingAssembly")); il.Emit(Ret); })() == (object)typeof(Program).Assembly);
        Console.WriteLine(Make<Func<string, Type>>(il => { il.Emit(Ldarg_0); il.Emit(Call, typeof(Type).GetMethod("GetType", [typeof(string)])); il.Emit(Ret); })("Pair"));

        // A struct that comes back through a buffer, from a closed delegate.
        Console.WriteLine(Make("Wide", typeof(Guid?[]).GetElementType(), [typeof(object)], il =>
        {
            il.Emit(Ldarg_0);
            il.Emit(Unbox_Any, typeof(Guid?));
            il.Emit(Ret);
        }).CreateDelegate<Func<Guid?>>(Guid.AllBitsSet)());
        Console.WriteLine(Make("Wider", typeof((Pair, Pair)), [typeof(object)], il =>
        {
            il.Emit(Ldarg_0);
            il.Emit(Unbox_Any, typeof((Pair, Pair)));
            il.Emit(Ret);
        }).CreateDelegate<Func<(Pair, Pair)>>((new Pair(), new Pair { Third = 1.5 }))().Item2.Third);
    }

    static void Calls()
    {
        static DynamicMethod Named(string name) => new(name, typeof(bool), [typeof(int)]);
        static void Write(DynamicMethod method, OpCode atZero, DynamicMethod next)
        {
            ILGenerator il = method.GetILGenerator();
            Label more = il.DefineLabel();
            il.Emit(Ldarg_0);
            il.Emit(Brtrue_S, more);
            il.All(atZero, Ret);
            il.MarkLabel(more);
            il.All(Ldarg_0, Ldc_I4_1, Sub);
            il.Emit(Call, next);
            il.Emit(Ret);
        }
        DynamicMethod even = Named("Even"), odd = Named("Odd"), self = Named("Self");
        Write(even, Ldc_I4_1, odd);
        var isEven = even.CreateDelegate<Func<int, bool>>();
        Write(odd, Ldc_I4_0, even);
        Write(self, Ldc_I4_1, self);
        Console.WriteLine($"{isEven(10)} {isEven(7)} {self.Invoke(null, [5])} {self.Module.Assembly.GetName().Name}");
    }

    static void FromBytes()
    {
        var method = new DynamicMethod("Raw", typeof(string), [typeof(Exception)]);
        DynamicILInfo info = method.GetDynamicILInfo();
        SignatureHelper locals = SignatureHelper.GetLocalVarSigHelper();
        locals.AddArgument(typeof(List<Pair>));
        locals.AddArgument(typeof(string));
        info.SetLocalSignature(locals.GetSignature());
        static byte[] Token(int token) => BitConverter.GetBytes(token);
        info.SetCode([0x02, 0x7A, // try { throw argument }
                      0x6F, .. Token(info.GetTokenFor(typeof(Exception).GetMethod("get_Message").MethodHandle)), 0x0B, 0xDE, 0,
                      0x07, 0x72, .. Token(info.GetTokenFor("!")),
                      0x28, .. Token(info.GetTokenFor(typeof(string).GetMethod("Concat", [typeof(string), typeof(string)]).MethodHandle)), 0x2A], 2);
        info.SetExceptions([1, 16, 0, 0, 0, 0, 0, 0, 2, 2, 0, 8, .. Token(info.GetTokenFor(typeof(Exception).TypeHandle))]);
        Console.WriteLine(method.Invoke(null, [new Exception("raw")]) + " " + (info.DynamicMethod == method));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Caller() => new StackFrame(1).GetMethod().ToString();

    static void Traces()
    {
        DynamicMethod inner = Make("Inner", null, [typeof(int), typeof(string)], il => il.ThrowException(typeof(TimeoutException)));
        try
        {
            Make<Action<long>>(il => { il.All(Ldc_I4_0, Ldnull); il.Emit(Call, inner); il.All(Nop, Ldarg_0, Pop, Ret); })(0);
        }
        catch (TimeoutException e)
        {
            Console.WriteLine(string.Join("|", e.StackTrace.Split('\n').Take(2)) + " " + (e.TargetSite == inner));
        }
        Make<Action>(il => { il.Emit(Call, Own("Caller")); il.Emit(Call, Say); il.Emit(Ret); })();
    }

    static void Mistakes()
    {
        void Run(string what, Action<ILGenerator> write) => Try(what, () => Make<Func<int, int>>(write)(1));
        Run("empty", il => { });
        Run("underflow", il => il.All(Add, Ret));
        Run("no result", il => il.Emit(Ret));
        Run("left over", il => il.All(Ldarg_0, Ldarg_0, Ret));
        Run("falls off", il => il.Emit(Ldarg_0));
        Run("no such argument", il => il.All(Ldarg_3, Ret));
        Run("no such local", il => il.All(Ldloc_0, Ret));
        Run("cut short", il => il.All(Ldarg_0, Ldc_I4));
        Run("branch outside", il => { il.Emit(Br, 1000); il.All(Ldarg_0, Ret); });
        Run("uneven stacks", il => { Label join = il.DefineLabel(); il.Emit(Ldarg_0); il.Emit(Brtrue, join); il.Emit(Ldarg_0); il.MarkLabel(join); il.All(Ldarg_0, Ret); });
        Run("stray endfinally", il => il.All(Endfinally, Ldarg_0, Ret));
        Run("stray rethrow", il => il.All(Rethrow));
        Run("return in try", il => { il.BeginExceptionBlock(); il.All(Ldarg_0, Ret); il.BeginFinallyBlock(); il.EndExceptionBlock(); il.All(Ldarg_0, Ret); });
        Run("bad token", il => { il.Emit(Call, 0x06001234); il.Emit(Ret); });
        Run("unmarked", il => il.Emit(Br, il.DefineLabel()));
        Run("marked twice", il => { Label label = il.DefineLabel(); il.MarkLabel(label); il.MarkLabel(label); });
        Run("too far", il => { Label far = il.DefineLabel(); il.Emit(Br_S, far); il.All([.. Enumerable.Repeat(Nop, 200)]); il.MarkLabel(far); });
        Run("unclosed", il => { il.BeginExceptionBlock(); il.Emit(Nop); });
        Run("no handler", il => { il.BeginExceptionBlock(); il.EndExceptionBlock(); });
        Run("no block", il => il.BeginFinallyBlock());
        Run("scope", il => il.BeginScope());
        Try("void parameter", () => new DynamicMethod("m", null, [typeof(void)]));
        Try("interface owner", () => new DynamicMethod("m", null, null, typeof(IDisposable)));

        foreach (bool skips in new[] { false, true })
        {
            var method = new DynamicMethod("Bad", null, null, skips);
            method.GetILGenerator().All(Pop, Ret);
            Try("bind", () => method.CreateDelegate<Action>());
            Try("invoke", () => method.Invoke(null, null));
        }
    }

    static void Collect()
    {
        for (int i = 0; i < 3; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    static Func<string> Numbered(int number) => Make<Func<string>>(il =>
    {
        LocalBuilder result = il.DeclareLocal(typeof(string));
        il.BeginExceptionBlock();
        if (number % 500 == 0)
            il.ThrowException(typeof(Exception));
        il.BeginExceptFilterBlock();
        il.Emit(Pop);
        il.Emit(Ldstr, "filter " + number);
        il.Emit(Stsfld, typeof(Program).GetField("kept", BindingFlags.Static | BindingFlags.NonPublic));
        il.Emit(Ldc_I4_1);
        il.BeginCatchBlock(null);
        il.Emit(Pop);
        il.EndExceptionBlock();
        il.Emit(Ldstr, "number " + number);
        il.Emit(Ret);
    });

    // It makes others while nothing but its frame keeps its caller alive.
    static void Churn()
    {
        Collect();
        for (int i = 0; i < 50; i++)
            Numbered(i)();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Exception Thrown()
    {
        try { Make("Forgotten", null, [], il => il.ThrowException(typeof(Exception))).CreateDelegate<Action>()(); }
        catch (Exception e) { return e; }
        return null;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference[] Dropped() => [.. Enumerable.Range(0, 100).Select(i => new WeakReference(Numbered(i).Method, true))];

    static void Freeing()
    {
        Exception thrown = Thrown();
        Func<string> survivor = Numbered(-1);
        Console.WriteLine(Make<Func<string>>(il => { il.Emit(Call, Own("Churn")); il.Emit(Call, Own("Churn")); il.Emit(Ldstr, "still " + 1); il.Emit(Ret); })());
        int wrong = 0;
        for (int round = 0; round < 4; round++)
        {
            Parallel.For(round * 500, round * 500 + 500, i => { if (Numbered(i)() != "number " + i) wrong++; });
            Collect();
            Console.WriteLine(kept);
        }
        WeakReference[] dropped = Dropped();
        Collect();
        Console.WriteLine($"{wrong} {survivor()} {thrown.StackTrace.Split('\n')[0]} {dropped.Count(method => method.IsAlive) < 10}");
    }

    static void Main()
    {
        Console.WriteLine($"{RuntimeFeature.IsDynamicCodeSupported} {RuntimeFeature.IsDynamicCodeCompiled} {RuntimeFeature.IsSupported("IsDynamicCodeCompiled")}");
        foreach (Action part in new[] { Instructions, Handlers, Delegates, Calls, FromBytes, Traces, Mistakes, Freeing })
            part();
    }
}
