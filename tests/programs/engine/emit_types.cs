// AssemblyBuilder and its builders: the types that they make run, reflect and fail as on the JIT.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Reflection.Emit.OpCodes;
using A = System.Reflection.MethodAttributes;

public interface IGreeter { string Greet(in int times); T Echo<T>(T value) where T : IComparable<T>; }
public interface ICounter { int Count { get; } }
public abstract class Animal { public abstract string Sound(); public sealed override string ToString() => "It says " + Sound(); }
public class NoDefault(int value) { public int Value = value; }

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
public class NoteAttribute(string text, object extra) : Attribute
{
    public DayOfWeek[] Days;
    public Type Kind { get; set; }
    public override string ToString() => $"{text}/{extra}/{string.Join("+", Days ?? [])}/{Kind}";
}

static class Program
{
    const A Virtual = A.Public | A.Virtual | A.HideBySig, Static = A.Public | A.Static;
    const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

    static readonly AssemblyBuilder assembly =
        AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Made, Version=1.2"), AssemblyBuilderAccess.Run, [Note("first")]);
    static readonly ModuleBuilder module = assembly.DefineDynamicModule("Made");

    static CustomAttributeBuilder Note(string text, object extra = null) => new(typeof(NoteAttribute).GetConstructors()[0], [text, extra]);

    static CustomAttributeBuilder Use<T>(params object[] arguments) =>
        new(typeof(T).GetConstructor([.. arguments.Select(a => a.GetType())]), arguments);

    static string Notes(ICustomAttributeProvider owner) => string.Join(",", owner.GetCustomAttributes(typeof(NoteAttribute), false));

    // Each part is an opcode, or the operand of the one before it.
    static void Write(this ILGenerator il, params object[] parts)
    {
        for (int i = 0; i < parts.Length; i++)
        {
            var opcode = (OpCode)parts[i];
            switch (i + 1 < parts.Length && parts[i + 1] is not OpCode ? parts[++i] : null)
            {
                case null: il.Emit(opcode); break;
                case string text: il.Emit(opcode, text); break;
                case int number: il.Emit(opcode, number); break;
                case Type type: il.Emit(opcode, type); break;
                case FieldInfo field: il.Emit(opcode, field); break;
                case MethodInfo method: il.Emit(opcode, method); break;
                case ConstructorInfo constructor: il.Emit(opcode, constructor); break;
            }
        }
    }

    static MethodBuilder Add(this TypeBuilder type, string name, A attributes, Type result, Type[] parameters, params object[] code)
    {
        MethodBuilder method = type.DefineMethod(name, attributes, result, parameters);
        method.GetILGenerator().Write(code);
        return method;
    }

    static object Run(this Type type, string name, params object[] arguments) => type.GetMethod(name).Invoke(null, arguments);

    static void Try(string what, Func<object> work)
    {
        try { Console.WriteLine($"{what}: {work()}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name} {e.InnerException?.GetType().Name}"); }
    }

    static void Proxy()
    {
        TypeBuilder type = module.DefineType("Zoo.Dog", TypeAttributes.Public, typeof(Animal), [typeof(IGreeter), typeof(ICounter)]);
        FieldBuilder count = type.DefineField("count", typeof(int), FieldAttributes.Private);
        FieldBuilder sound = type.DefineField("sound", typeof(string), FieldAttributes.Static);
        type.DefineTypeInitializer().GetILGenerator().Write(Ldstr, "woof", Stsfld, sound, Ret);
        MethodBuilder speak = type.Add("Sound", Virtual, typeof(string), [], Ldsfld, sound, Ret);
        MethodBuilder counter = type.Add("Hidden", A.Private | A.Virtual | A.Final | A.NewSlot, typeof(int), [], Ldarg_0, Ldfld, count, Ret);
        type.DefineMethodOverride(counter, typeof(ICounter).GetMethod("get_Count"));
        ParameterInfo times = typeof(IGreeter).GetMethod("Greet").GetParameters()[0];
        type.DefineMethod("Greet", Virtual, CallingConventions.Standard, typeof(string), null, null, [times.ParameterType], [times.GetRequiredCustomModifiers()], null)
            .GetILGenerator().Write(Ldarg_0, Ldarg_1, Ldind_I4, Stfld, count, Ldarg_0, Callvirt, speak, Ret);
        MethodBuilder echo = type.DefineMethod("Echo", Virtual);
        GenericTypeParameterBuilder t = echo.DefineGenericParameters("T")[0];
        t.SetInterfaceConstraints(typeof(IComparable<>).MakeGenericType(t));
        echo.SetSignature(t, null, null, [t], null, null);
        echo.GetILGenerator().Write(Ldtoken, typeof(IGreeter).GetMethod("Echo").MakeGenericMethod(t), Call, typeof(MethodBase).GetMethod("GetMethodFromHandle", [typeof(RuntimeMethodHandle)]),
                                    Call, typeof(Console).GetMethod("WriteLine", [typeof(object)]), Ldarg_1, Ret);
        Console.WriteLine($"{typeof(Animal).IsAssignableFrom(type)} {typeof(ICounter).IsAssignableFrom(type)} {type.IsCreated()} {type.AssemblyQualifiedName}");
        Try("early", () => type.GetMethods());

        Type made = type.CreateType();
        var dog = (IGreeter)Activator.CreateInstance(made);
        Console.WriteLine($"{dog} {dog.Greet(3)} {((ICounter)dog).Count} {dog.Echo(2.5)} {dog.Echo("text")} {dog is IDisposable}");
        Console.WriteLine($"{made.AssemblyQualifiedName} {made == type.CreateType()} {type.Equals(made)} {made.GetMethod("Echo").GetGenericArguments()[0].GetGenericParameterConstraints()[0]}");
        Console.WriteLine(string.Join("; ", made.GetMembers(Declared).Select(m => m.ToString()).Order(StringComparer.Ordinal)));
        Console.WriteLine($"{made.GetInterfaceMap(typeof(ICounter)).TargetMethods[0].Name} {made.GetMethod("Sound").MetadataToken == speak.MetadataToken} {made.Module.ResolveMethod(speak.MetadataToken)}");
        Try("late", () => type.DefineField("late", typeof(int), 0));

        TypeBuilder puppy = module.DefineType("Zoo.Puppy", TypeAttributes.Public, type);
        puppy.Add("Sound", Virtual, typeof(string), [], Ldstr, "small ", Ldarg_0, Call, speak, Call, typeof(string).GetMethod("Concat", [typeof(string), typeof(string)]), Ret);
        Type second = puppy.CreateType();
        Console.WriteLine($"{Activator.CreateInstance(second)} {second.Module == made.Module} {second.Assembly == made.Assembly} {second.Assembly.IsDynamic}");
        Console.WriteLine($"{second.MetadataToken != made.MetadataToken} {second.GetMethod("Sound").MetadataToken != speak.MetadataToken} {second.GetMethod("Sound").GetBaseDefinition().DeclaringType}");
    }

    static void Generics()
    {
        TypeBuilder type = module.DefineType("Stack`1", TypeAttributes.Public);
        Type t = type.DefineGenericParameters("T")[0], list = typeof(List<>).MakeGenericType(t);
        FieldBuilder items = type.DefineField("items", list, FieldAttributes.Public);
        ConstructorBuilder constructor = type.DefineConstructor(A.Public, CallingConventions.Standard, []);
        constructor.GetILGenerator().Write(Ldarg_0, Newobj, TypeBuilder.GetConstructor(list, typeof(List<>).GetConstructor([])), Stfld, items, Ret);
        MethodBuilder push = type.Add("Push", A.Public, type, [t], Ldarg_0, Ldfld, items, Ldarg_1, Call, TypeBuilder.GetMethod(list, typeof(List<>).GetMethod("Add")), Ldarg_0, Ret);
        MethodBuilder pair = type.DefineMethod("Pair", Static);
        Type u = pair.DefineGenericParameters("U")[0];
        pair.SetReturnType(typeof(object));
        pair.GetILGenerator().Write(Ldc_I4_1, Newarr, typeof(KeyValuePair<,>).MakeGenericType(t, u.MakeArrayType()), Ret);
        type.Add("Definition", Static, typeof(RuntimeTypeHandle), [], Ldtoken, type, Ret);

        TypeBuilder user = module.DefineType("User", TypeAttributes.Public);
        Type longs = type.MakeGenericType(typeof(long));
        user.Add("Fill", Static, typeof(object), [], Newobj, TypeBuilder.GetConstructor(longs, constructor), Ldc_I4_5, Conv_I8,
                 Call, TypeBuilder.GetMethod(longs, push), Ldfld, TypeBuilder.GetField(longs, items), Ret);
        user.Add("Pair", Static, typeof(object), [], Call, TypeBuilder.GetMethod(longs, pair).MakeGenericMethod(user), Ret);
        user.Add("Jagged", Static, typeof(object), [], Ldc_I4_1, Newarr, typeof(int[]), Ret);
        user.Add("Empty", Static, typeof(object), [], Call, typeof(Array).GetMethod("Empty").MakeGenericMethod(user), Ret);
        user.Add("Grid", Static, typeof(object), [], Ldc_I4_1, Ldc_I4_2,
                 Newobj, module.GetArrayMethod(user.MakeArrayType(2), ".ctor", CallingConventions.HasThis, null, [typeof(int), typeof(int)]), Ret);
        Type first = user.CreateType(), stack = type.CreateType();
        Console.WriteLine($"{((List<long>)first.Run("Fill"))[0]} {first.Run("Pair")} {first.Run("Empty")} {first.Run("Grid")} {stack} {stack.GetMethod("Push")}");
        Console.WriteLine(Type.GetTypeFromHandle((RuntimeTypeHandle)stack.MakeGenericType(typeof(string)).Run("Definition")));

        TypeBuilder derived = module.DefineType("Names", TypeAttributes.Public);
        derived.SetParent(typeof(List<>).MakeGenericType(derived));
        Console.WriteLine(Activator.CreateInstance(derived.CreateType()).GetType().BaseType);
    }

    static void Cycles()
    {
        TypeBuilder ping = module.DefineType("Ping", TypeAttributes.Public), pong = module.DefineType("Pong", TypeAttributes.Public);
        TypeBuilder contract = module.DefineType("IPlay", TypeAttributes.Public | TypeAttributes.Interface | TypeAttributes.Abstract);
        contract.DefineMethod("Play", Virtual | A.Abstract, pong, [ping]);
        ping.AddInterfaceImplementation(contract);
        ping.DefineField("other", pong, FieldAttributes.Public);
        ping.Add("Play", Virtual, pong, [ping], Newobj, pong.DefineDefaultConstructor(A.Public), Ret);
        pong.DefineField("other", ping, FieldAttributes.Public);
        Type played = contract.CreateType(), first = ping.CreateType();
        pong.CreateType();
        Console.WriteLine($"{played.GetMethod("Play").Invoke(Activator.CreateInstance(first), [null])} {first.GetField("other")}");

        TypeBuilder outer = module.DefineType("Space.Outer", TypeAttributes.Public);
        TypeBuilder point = outer.DefineNestedType("Point", TypeAttributes.NestedPublic | TypeAttributes.Sealed | TypeAttributes.SequentialLayout, typeof(ValueType));
        TypeBuilder later = outer.DefineNestedType("Later", TypeAttributes.NestedPublic);
        point.DefineField("X", typeof(long), FieldAttributes.Public);
        outer.DefineField("Where", point, FieldAttributes.Public);
        ResolveEventHandler handler = (_, e) => { Console.WriteLine("asked for " + e.Name); return point.CreateType().Assembly; };
        AppDomain.CurrentDomain.TypeResolve += handler;
        Type made = outer.CreateType();
        AppDomain.CurrentDomain.TypeResolve -= handler;
        Type inner = later.CreateType();
        Console.WriteLine($"{made.GetField("Where").GetValue(Activator.CreateInstance(made))} {point.CreateType().DeclaringType == made} {inner.FullName} {inner.Namespace}");
        Console.WriteLine($"{made.GetNestedTypes().Length} {made.Assembly.GetType("Space.Outer+Later[]")} {module.GetType("space.outer", true)} {assembly.GetType("Nothing") == null}");
    }

    static void Described()
    {
        TypeBuilder type = module.DefineType("Described", TypeAttributes.Public);
        type.SetCustomAttribute(new CustomAttributeBuilder(typeof(NoteAttribute).GetConstructors()[0], ["type", DayOfWeek.Monday],
            [typeof(NoteAttribute).GetProperty("Kind")], [typeof(List<int>)], [typeof(NoteAttribute).GetField("Days")], [new[] { DayOfWeek.Friday, DayOfWeek.Sunday }]));
        type.SetCustomAttribute(Use<SerializableAttribute>());
        FieldBuilder field = type.DefineField("Limit", typeof(string), FieldAttributes.Public | FieldAttributes.Static | FieldAttributes.Literal);
        field.SetConstant("constant");
        field.SetCustomAttribute(Note("field", 1.5));
        type.DefineField("PerThread", typeof(int), FieldAttributes.Public | FieldAttributes.Static).SetCustomAttribute(Use<ThreadStaticAttribute>());
        MethodBuilder getter = type.Add("get_Item", A.Public | A.SpecialName, typeof(int), [typeof(int)], Ldarg_1, Ret);
        getter.SetCustomAttribute(Note("method", typeof(int)));
        getter.SetCustomAttribute(Use<MethodImplAttribute>(MethodImplOptions.NoInlining));
        ParameterBuilder parameter = getter.DefineParameter(1, ParameterAttributes.Optional | ParameterAttributes.HasDefault, "index");
        parameter.SetConstant(42);
        parameter.SetCustomAttribute(Note("parameter"));
        parameter.SetCustomAttribute(Use<InAttribute>());
        getter.DefineParameter(0, 0, null).SetCustomAttribute(Note("result"));
        PropertyBuilder property = type.DefineProperty("Item", 0, typeof(int), [typeof(int)]);
        property.SetGetMethod(getter);
        property.SetCustomAttribute(Note("property", 'c'));
        EventBuilder changed = type.DefineEvent("Changed", 0, typeof(Action));
        changed.SetAddOnMethod(type.Add("add_Changed", A.Public, null, [typeof(Action)], Ldarg_1, Callvirt, typeof(Action).GetMethod("Invoke"), Ret));
        changed.SetCustomAttribute(Note("event", new[] { 1 }));
        foreach (string name in new[] { "First", "Second" })
            type.Add(name, Static, null, [], Ret).DefineGenericParameters("Of" + name)[0].SetCustomAttribute(Note(name));
        assembly.SetCustomAttribute(Note("assembly"));
        module.SetCustomAttribute(Note("module"));

        Type made = type.CreateType();
        MethodInfo method = made.GetMethod("get_Item");
        ParameterInfo index = method.GetParameters()[0];
        foreach (ICustomAttributeProvider owner in new ICustomAttributeProvider[] { made, made.GetField("Limit"), method, index, method.ReturnParameter, made.GetProperty("Item"),
                                                                                    made.GetEvent("Changed"), made.GetMethod("Second").GetGenericArguments()[0], assembly, made.Assembly, made.Module })
            Console.WriteLine(Notes(owner));
        type.SetCustomAttribute(Note("late"));
        Console.WriteLine(Notes(made) + " " + made.Module.ResolveMethod(BitConverter.ToInt32(made.GetMethod("add_Changed").GetMethodBody().GetILAsByteArray(), 2)));
        object instance = Activator.CreateInstance(made);
        Console.WriteLine($"{made.Attributes} | {method.MethodImplementationFlags} | {index.Name} {index.Attributes} {index.DefaultValue} | {made.GetField("Limit").GetValue(null)}");
        Console.WriteLine($"{made.GetProperty("Item").GetValue(instance, [7])} {method.Invoke(instance, [Type.Missing])} {method.GetMethodBody().GetILAsByteArray().Length}");
        made.GetEvent("Changed").AddEventHandler(instance, () => Console.WriteLine("added"));
        made.GetField("PerThread").SetValue(null, 5);
        var other = new System.Threading.Thread(() => Console.WriteLine(made.GetField("PerThread").GetValue(null)));
        other.Start();
        other.Join();
        Try("wrong constant", () => { module.DefineType("Unused").DefineField("f", typeof(int), 0).SetConstant("text"); return 0; });
        Try("wrong argument", () => new CustomAttributeBuilder(typeof(NoteAttribute).GetConstructors()[0], [1, null]));
    }

    static void Kinds()
    {
        EnumBuilder colours = module.DefineEnum("Colour", TypeAttributes.Public, typeof(byte));
        colours.DefineLiteral("Red", (byte)1);
        colours.DefineLiteral("Blue", (byte)4);
        colours.SetCustomAttribute(Use<FlagsAttribute>());
        Type colour = colours.CreateType();
        Console.WriteLine($"{Enum.ToObject(colour, 5)} {Enum.GetUnderlyingType(colour)} {(byte)Enum.Parse(colour, "Blue")}");

        TypeBuilder union = module.DefineType("Union", TypeAttributes.Public | TypeAttributes.Sealed | TypeAttributes.ExplicitLayout, typeof(ValueType), PackingSize.Size1, 11);
        union.DefineField("Whole", typeof(int), FieldAttributes.Public).SetOffset(0);
        union.DefineField("Second", typeof(byte), FieldAttributes.Public).SetCustomAttribute(Use<FieldOffsetAttribute>(1));
        Type overlaid = union.CreateType();
        object value = Activator.CreateInstance(overlaid);
        overlaid.GetField("Whole").SetValue(value, 0x1234);
        Console.WriteLine($"{overlaid.GetField("Second").GetValue(value)} {Marshal.SizeOf(overlaid)} {value.Equals(Activator.CreateInstance(overlaid))}");

        TypeBuilder callback = module.DefineType("Callback", TypeAttributes.Public | TypeAttributes.Sealed, typeof(MulticastDelegate));
        callback.DefineConstructor(A.Public | A.RTSpecialName, CallingConventions.Standard, [typeof(object), typeof(nint)]).SetImplementationFlags(MethodImplAttributes.Runtime);
        callback.DefineMethod("Invoke", Virtual | A.NewSlot, typeof(long), [typeof(long)]).SetImplementationFlags(MethodImplAttributes.Runtime);
        Console.WriteLine(Delegate.CreateDelegate(callback.CreateType(), typeof(Math).GetMethod("Abs", [typeof(long)])).DynamicInvoke(-9L));

        TypeBuilder hidden = module.DefineType("Hidden", TypeAttributes.Sealed, typeof(MulticastDelegate));
        hidden.DefineConstructor(A.Public, CallingConventions.Standard, [typeof(object), typeof(nint)]).SetImplementationFlags(MethodImplAttributes.Runtime);
        hidden.DefineMethod("Invoke", A.Private, typeof(int), []).SetImplementationFlags(MethodImplAttributes.Runtime);
        var six = new DynamicMethod("Six", typeof(int), []);
        six.GetILGenerator().Write(Ldc_I4_6, Ret);
        Console.WriteLine(six.CreateDelegate(hidden.CreateType()).DynamicInvoke());

        TypeBuilder native = module.DefineType("Native", TypeAttributes.Public | TypeAttributes.Abstract | TypeAttributes.Sealed);
        native.DefinePInvokeMethod("Length", "libc.so.6", "strlen", Static, CallingConventions.Standard, typeof(nint), [typeof(string)], CallingConvention.Cdecl, CharSet.Ansi)
              .SetImplementationFlags(MethodImplAttributes.PreserveSig);
        MethodBuilder parse = native.DefineMethod("atoi", Static, typeof(int), [typeof(string)]);
        parse.SetCustomAttribute(Use<DllImportAttribute>("libc.so.6"));
        parse.DefineParameter(1, 0, "text").SetCustomAttribute(Use<MarshalAsAttribute>(UnmanagedType.LPUTF8Str));
        FieldBuilder data = native.DefineInitializedData("data", [1, 2, 3], FieldAttributes.Private);
        native.Add("Bytes", Static, typeof(byte[]), [], Ldc_I4_3, Newarr, typeof(byte), Dup, Ldtoken, data, Call, typeof(RuntimeHelpers).GetMethod("InitializeArray"), Ret);
        FieldBuilder shared = module.DefineInitializedData("shared", [9, 8], FieldAttributes.Public);
        MethodBuilder global = module.DefineGlobalMethod("Global", Static, typeof(int), []);
        global.GetILGenerator().Write(Ldsflda, shared, Ldind_U1, Ret);
        native.Add("ByToken", Static, typeof(string), [], Call, module.GetMethodMetadataToken(global), Pop, Ldstr, module.GetStringMetadataToken("by token"), Ret);
        module.CreateGlobalFunctions();
        Type made = native.CreateType();
        Console.WriteLine($"{made.Run("Length", "four")} {made.Run("atoi", "12")} {Convert.ToHexString((byte[])made.Run("Bytes"))} {made.Run("ByToken")} {module.GetMethod("Global").Invoke(null, null)}");
    }

    static void Mistakes()
    {
        int number = 0;
        void Create(string what, Type parent, Action<TypeBuilder> fill) => Try(what, () =>
        {
            TypeBuilder type = module.DefineType("Wrong" + number++, TypeAttributes.Public, parent);
            fill(type);
            return type.CreateType();
        });
        Create("abstract method left", typeof(Animal), type => { });
        Create("interface method left", null, type => type.AddInterfaceImplementation(typeof(ICounter)));
        Create("not virtual", null, type => { type.AddInterfaceImplementation(typeof(IDisposable)); type.Add("Dispose", A.Public, null, [], Ret); });
        Create("sealed base", typeof(Version), type => { });
        Create("class as interface", null, type => type.AddInterfaceImplementation(typeof(Animal)));
        Create("final method", typeof(Animal), type => { type.Add("Sound", Virtual, typeof(string), [], Ldnull, Ret); type.Add("ToString", Virtual, typeof(string), [], Ldnull, Ret); });
        Create("less access", typeof(Animal), type => type.Add("Sound", A.Private | A.Virtual, typeof(string), [], Ldnull, Ret));
        Create("other signature", null, type => type.DefineMethodOverride(type.Add("M", Virtual, typeof(int), [typeof(int)], Ldarg_1, Ret), typeof(object).GetMethod("GetHashCode")));
        Create("not inherited", null, type => type.DefineMethodOverride(type.Add("M", Virtual, null, [], Ret), typeof(IDisposable).GetMethod("Dispose")));
        Create("no body", null, type => type.DefineMethod("M", A.Public));
        Create("abstract in concrete", null, type => type.DefineMethod("M", Virtual | A.Abstract));
        Create("no default constructor", typeof(NoDefault), type => { });
        Create("holds itself", typeof(ValueType), type => type.DefineField("self", type, 0));
        Create("unfinished field", null, type => type.DefineField("f", module.DefineType("Never", TypeAttributes.Sealed, typeof(ValueType)), 0));
        Create("fine", null, type => { });
        Try("same name", () => module.DefineType("Wrong0"));
        Try("second module", () => assembly.DefineDynamicModule("Second"));

        TypeBuilder invalid = module.DefineType("Invalid", TypeAttributes.Public), pending = module.DefineType("Pending", TypeAttributes.Public);
        invalid.Add("Underflow", Static, null, [], Pop, Ret);
        invalid.Add("Early", Static, typeof(int), [], Call, pending.Add("One", Static, typeof(int), [], Ldc_I4_1, Ret), Ret);
        Type made = invalid.CreateType();
        Try("invalid", () => made.Run("Underflow"));
        Try("too early", () => made.Run("Early"));
        pending.CreateType();
        Try("in time", () => made.Run("Early"));
    }

    static void Main()
    {
        foreach (Action part in new[] { Proxy, Generics, Cycles })
            part();
        Console.WriteLine(string.Join(" ", assembly.GetTypes().Select(type => type.Name)));
        Console.WriteLine($"{assembly.FullName} {AppDomain.CurrentDomain.GetAssemblies().Count(each => each.FullName == assembly.FullName)}");
        Console.WriteLine(string.Join(" ", assembly.GetReferencedAssemblies().Select(name => name.Name).Order(StringComparer.Ordinal)));
        foreach (Action part in new[] { Described, Kinds, Mistakes })
            part();
    }
}
