// The calls into ilc/engine/emit, and what Emit needs to know about members that already exist.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

namespace Ilc.Emit;

static unsafe class Natives
{
    internal static bool IsRuntime(MemberInfo member) => member is IDeclared;

    /// <summary>The engine's Type.</summary>
    internal static void* Of(Type type) => type switch
    {
        RuntimeType => Resolver.NativeOf(type),
        EmittedType builder => builder.Native,
        EmittedEnum builder => builder.Builder.Native,
        _ => throw new ArgumentException(SR.Argument_MustBeRuntimeType)
    };

    internal static void* Of(MethodBase method) => Resolver.NativeOf(method);

    internal static void* Of(FieldInfo field) => Resolver.NativeOf(field);

    /// <summary>Of the member's definition, in the module that holds it or will.</summary>
    internal static int RowOf(MemberInfo member) => member switch
    {
        EmittedMethod method => method.Row,
        EmittedConstructor constructor => constructor.Method.Row,
        EmittedField field => field.Row,
        MethodBuilderInstantiation instantiation => RowOf(instantiation._method),
        MethodOnTypeBuilderInstantiation method => RowOf(method._method),
        ConstructorOnTypeBuilderInstantiation constructor => RowOf(constructor._ctor),
        FieldOnTypeBuilderInstantiation field => RowOf(field.FieldInfo),
        IDeclared => Tokens.RowOf(Resolver.Declaration(member).Token),
        FieldInfo => throw new ArgumentException(SR.Argument_MustBeRuntimeFieldInfo),
        _ => throw new ArgumentException(SR.Argument_MustBeRuntimeMethodInfo)
    };

    /// <summary>The type &lt;Module&gt; that holds a member which shows no declaring type.</summary>
    internal static Type GlobalTypeOf(MemberInfo member) =>
        member is IDeclared { Declaration.Home: { } home } ? Resolver.TypeOf(home, ModuleWriter.First(Table.TypeDef)) :
        throw new ArgumentException(SR.Argument_MustBeRuntimeMethodInfo);

    // ---- Types

    /// <summary>Outline, of ilc/front/types/bound.h.</summary>
    internal struct Outline
    {
        internal byte* Assembly, Namespace, Name;
        internal void* Enclosing, Underlying;
        internal int Attributes, ParameterCount;
        internal bool IsGlobal, IsValue;
    }

    internal static void* Declare(Outline* outline) => Engine.Checked(ilc_engine_declare_type(outline));

    internal static void Define(void* type, ModuleWriter.Draft* draft) => Engine.Checked(ilc_engine_define_type(type, draft));

    /// <summary>Throws if the JIT would refuse to load the type.</summary>
    internal static void Check(void* type) => Engine.Checked(ilc_engine_check_type(type));

    internal static void Nest(void* type, void* enclosing) => ilc_engine_nest_type(type, enclosing);

    internal static void* DeclareAssembly(string name)
    {
        fixed (byte* text = Assemblies.ToUtf8(name))
            return Engine.Checked(ilc_engine_declare_assembly(text));
    }

    internal static void Export(void* assembly, void* type) => Engine.Checked(ilc_engine_export_type(assembly, type));

    /// <summary>For a type that has just been defined. Whatever was read of its module before that is dropped.</summary>
    internal static LoadedModule HomeOf(void* type)
    {
        LoadedModule.Forget(ilc_engine_home_of_type(type));
        return LoadedModule.Of(ilc_engine_home_of_type(type));
    }

    // ---- A DynamicMethod is known by the type that holds it.

    /// <summary>A frame of its code keeps the owner alive. The handle is weak, and tracks resurrection.</summary>
    internal static void* TakeDynamic(GCHandle owner) => Engine.Checked(ilc_engine_take_dynamic((nint)owner));

    internal static void ReturnDynamic(void* type) => ilc_engine_return_dynamic(type);

    /// <summary>Zero if it fails.</summary>
    internal static nint CompileDynamic(void* type) => (nint)ilc_engine_compile_dynamic(type);

    /// <summary>The DynamicMethod that one of the engine's Methods belongs to, if any.</summary>
    internal static DynamicMethod? DynamicMethodOf(void* method) =>
        ilc_engine_dynamic_owner(method) is not 0 and var owner ? ((DynamicCode?)((GCHandle)owner).Target)?.Method : null;

    internal static nint StubOfDynamic(void* type) => (nint)Engine.Checked(ilc_engine_dynamic_stub(type));

    internal static nint InvokeThunkOfDynamic(void* type) => (nint)Engine.Checked(ilc_engine_dynamic_thunk(type));

    [DllImport("*")]
    static extern void* ilc_engine_declare_type(Outline* outline);

    [DllImport("*")]
    static extern void* ilc_engine_define_type(void* type, ModuleWriter.Draft* draft);

    [DllImport("*")]
    static extern void* ilc_engine_check_type(void* type);

    [DllImport("*")]
    static extern void ilc_engine_nest_type(void* type, void* enclosing);

    [DllImport("*")]
    static extern void* ilc_engine_declare_assembly(byte* name);

    [DllImport("*")]
    static extern void* ilc_engine_export_type(void* assembly, void* type);

    [DllImport("*")]
    static extern void* ilc_engine_home_of_type(void* type);

    [DllImport("*")]
    static extern void* ilc_engine_take_dynamic(nint owner);

    [DllImport("*")]
    static extern void ilc_engine_return_dynamic(void* type);

    [DllImport("*")]
    static extern void* ilc_engine_compile_dynamic(void* type);

    [DllImport("*")]
    static extern nint ilc_engine_dynamic_owner(void* method);

    [DllImport("*")]
    static extern void* ilc_engine_dynamic_stub(void* type);

    [DllImport("*")]
    static extern void* ilc_engine_dynamic_thunk(void* type);
}
