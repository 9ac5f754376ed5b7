using System;
using System.Diagnostics;
using System.Globalization;
using System.Reflection;
using System.Reflection.Runtime.General;
using System.Runtime;
using System.Runtime.CompilerServices;
using Internal.Reflection.Core.Execution;
using Internal.Runtime;
using Internal.Runtime.CompilerHelpers;

namespace Ilc;

/// <summary>
/// Calls one method or constructor. The class library checks and converts the arguments, and passes them to a thunk that the
/// engine compiles for the signature. Only the first call enters the engine.
/// </summary>
[StackTraceHidden]
sealed unsafe class Caller(MethodBase method, MethodCore core) : MethodBaseInvoker
{
    /// <summary>The first type of receiver, which most calls have again, and the code for it.</summary>
    sealed class Seen(MethodTable* type, nint code)
    {
        internal readonly MethodTable* Type = type;
        internal readonly nint Code = code;
    }

    readonly bool isStatic = core.Row.IsStatic;
    DynamicInvokeInfo? info;
    Seen? seen;
    nint code, dispatcher;
    void* selector;
    bool canCreate;

    internal static Caller Of(MethodBase method, MethodCore core) => core.Caller ??= new Caller(method, core);

    internal static Caller Of(MethodBase method) => Of(method, Resolver.CoreOf(method)!);

    internal static BinderBundle? Bundle(Binder? binder, BindingFlags flags, CultureInfo? culture) => binder!.ToBinderBundle(flags, culture!);

    internal static bool Wraps(BindingFlags flags) => (flags & BindingFlags.DoNotWrapExceptions) == 0;

    // ---- Code

    internal DynamicInvokeInfo Info => info ??= Prepare();

    DynamicInvokeInfo Prepare()
    {
        if (core.IsOpen)
            throw new InvalidOperationException(SR.Arg_UnboundGenParam);
        if (core.Owner.IsByRefLike || core.Types[0].IsByRefLike || (core.CallingConvention & CallingConventions.VarArgs) != 0)
            throw new NotSupportedException();
        return new DynamicInvokeInfo(method, (nint)Questions.Ask(Question.Thunk, core.Native));
    }

    /// <summary>Whether the receiver's type chooses the code.</summary>
    internal bool IsDispatched => core.Row.IsVirtual && !isStatic && !method.IsFinal && !core.Owner.Type.IsSealed;

    /// <summary>The method's own code. It takes an object first, even for a struct.</summary>
    internal nint Code => code != 0 ? code
        : code = (nint)Questions.Ask(core.Owner.IsValueType && !isStatic ? Question.BoxedCode : Question.Code, core.Native);

    /// <summary>Code that calls it virtually.</summary>
    internal nint Dispatcher => dispatcher != 0 ? dispatcher : dispatcher = (nint)Questions.Ask(Question.Dispatcher, core.Native);

    public override nint LdFtnResult =>
        core.IsOpen ? throw new InvalidOperationException("Could not execute the method because either the method itself or the containing type is not fully instantiated.")
                    : (nint)Questions.Ask(Question.FunctionAddress, core.Native);

    /// <summary>For a receiver that is known to have the method.</summary>
    internal nint CodeFor(object receiver)
    {
        if (!IsDispatched)
            return Code;
        if (core.Owner.IsInterface && receiver.GetMethodTable()->IsIDynamicInterfaceCastable)
            return Dispatcher;
        if (selector == null)
            selector = Questions.Ask(Question.Selector, core.Native);
        return VirtualAddress(selector, receiver);
    }

    [Native("ilc_virtual_address")]
    static extern nint VirtualAddress(void* selector, object receiver);

    /// <summary>Checks the receiver, and gives the code for it. A Nullable's methods get one of those in place of its value.</summary>
    nint Enter(ref object? receiver, bool wrapsExceptions)
    {
        if (isStatic)
            return code != 0 ? code : EnterStatic(wrapsExceptions);
        if (receiver is null)
            throw new TargetException(SR.RFLCT_Targ_StatMethReqTarg);
        MethodTable* type = receiver.GetMethodTable(), owner = core.Owner.Table;
        if (seen is { } known && known.Type == type)
            return known.Code;
        if (!core.Owner.Type.IsInstanceOfType(receiver))
            throw new TargetException(SR.Format(SR.RFLCT_Targ_ITargMismatch_WithType, core.Owner.Type, receiver.GetType()));
        nint found = CodeFor(receiver);
        if (owner->IsNullable)
        {
            object value = receiver;
            RuntimeImports.RhUnbox(value, ref (receiver = RuntimeImports.RhNewObject(owner)).GetRawData(), owner);
        }
        else if (seen is null && !type->IsIDynamicInterfaceCastable)
        {
            seen = new Seen(type, found);
        }
        return found;
    }

    nint EnterStatic(bool wrapsExceptions)
    {
        if (method.IsAbstract)
            throw Wrapped(new BadImageFormatException("An attempt was made to load a program with an incorrect format.\n (0x8007000B)"), wrapsExceptions);
        return Code;
    }

    static Exception Wrapped(Exception cause, bool wrapsExceptions) => wrapsExceptions ? new TargetInvocationException(cause) : cause;

    // ---- Methods

    bool IsInitializer => isStatic && core.Row.IsConstructor;

    // A static constructor runs once, whoever asks for it.
    object? Initialize(bool wrapsExceptions)
    {
        if (core.IsOpen)
            throw new InvalidOperationException(SR.Arg_UnboundGenParam);
        try
        {
            Activation.RunClassConstructor(core.Owner);
            return null;
        }
        catch (Exception cause) when (wrapsExceptions)
        {
            throw new TargetInvocationException(cause);
        }
    }

    public override object? Invoke(object? receiver, object?[]? arguments, BinderBundle? binder, bool wrapsExceptions)
    {
        if (info is null && IsInitializer)
            return Initialize(wrapsExceptions);
        DynamicInvokeInfo call = Info;
        nint target = Enter(ref receiver, wrapsExceptions);
        if (!call.IsSupportedSignature)
            BlameArgument(arguments);
        return call.Invoke(receiver, target, arguments, binder, wrapsExceptions);
    }

    // No object can be a ref struct. Where none is given for one, the class library words the refusal.
    void BlameArgument(ReadOnlySpan<object?> arguments)
    {
        for (int i = 0; i < arguments.Length && i + 1 < core.Types.Length; i++)
        {
            if (core.Types[i + 1].IsByRefLike && arguments[i] is { } given)
                throw new ArgumentException(SR.Format(SR.Arg_ObjObjEx, given.GetType(), core.Types[i + 1].Type));
        }
    }

    public override object? Invoke(object? receiver, Span<object?> arguments)
    {
        if (info is null && IsInitializer)
            return Initialize(wrapsExceptions: false);
        DynamicInvokeInfo call = Info;
        nint target = Enter(ref receiver, wrapsExceptions: false);
        return call.Invoke(receiver, target, arguments);
    }

    public override object? InvokeDirectWithFewArgs(object? receiver, Span<object?> arguments) => Invoke(receiver, arguments);

    // ---- Constructors

    /// <summary>False if the type's objects are not made by allocating one and then calling the constructor.</summary>
    bool CheckCreation()
    {
        Type type = core.Owner.Type;
        if (type.IsAbstract)
            throw new MemberAccessException(SR.Format(SR.Acc_CreateAbstEx, type));
        if (core.IsOpen)
            throw new MemberAccessException(SR.Format(SR.Acc_CreateGenericEx, type));
        if (isStatic)
            throw new MemberAccessException(SR.Acc_NotClassInit);
        if (type.IsByRefLike)
            throw new TargetException();
        return canCreate = !type.IsArray && type != typeof(string) && !core.Owner.IsDelegate;
    }

    public override object CreateInstance(object?[]? arguments, BinderBundle? binder, bool wrapsExceptions)
    {
        if (!canCreate && !CheckCreation())
            return Factory.Create(method, arguments, binder, wrapsExceptions);
        DynamicInvokeInfo call = Info;
        object instance = RuntimeImports.RhNewObject(core.Owner.Table);
        call.Invoke(instance, Code, arguments, binder, wrapsExceptions);
        return Finished(instance);
    }

    public override object CreateInstance(Span<object?> arguments)
    {
        if (!canCreate && !CheckCreation())
            return Factory.Create(method, arguments.ToArray(), null, wrapsExceptions: false);
        DynamicInvokeInfo call = Info;
        object instance = RuntimeImports.RhNewObject(core.Owner.Table);
        call.Invoke(instance, Code, arguments);
        return Finished(instance);
    }

    public override object CreateInstanceWithFewArgs(Span<object?> arguments) => CreateInstance(arguments);

    object Finished(object instance) => core.Owner.Table->IsNullable ? RuntimeExports.RhBox(core.Owner.Table, ref instance.GetRawData()) : instance;

    public override Delegate CreateDelegate(RuntimeTypeHandle type, object target, bool isStatic, bool isVirtual, bool isOpen) =>
        Binding.Make(type.ToMethodTable(), method, target, isOpen);

    /// <summary>Strings, arrays and delegates, whose constructors have no bodies.</summary>
    [StackTraceHidden]
    static class Factory
    {
        internal static object Create(MethodBase constructor, object?[]? arguments, BinderBundle? binder, bool wrapsExceptions)
        {
            MethodCore core = Resolver.CoreOf(constructor)!;
            Type[] types = LoadedType.ToTypes(core.Types.AsSpan(1));
            if (core.Owner.Type == typeof(string))
            {
                MethodInfo maker = typeof(string).GetMethod("Ctor", BindingFlags.Static | BindingFlags.NonPublic | BindingFlags.ExactBinding, types)!;
                return Of(maker).Invoke(null, arguments, binder, wrapsExceptions)!;
            }
            if (types.Length != (arguments?.Length ?? 0))
                throw new TargetParameterCountException(SR.Arg_ParmCnt);
            var values = new object?[types.Length];
            for (int i = 0; i < values.Length; i++)
                values[i] = InvokeUtils.CheckArgument(arguments![i], types[i].TypeHandle.ToMethodTable(), InvokeUtils.CheckArgumentSemantics.DynamicInvoke, binder);
            try
            {
                return core.Owner.IsArray ? NewArray(core.Owner.Table, values) : Binding.FromAddress(core.Owner, values[0], (nint)values[1]!);
            }
            catch (Exception cause) when (wrapsExceptions && !core.Owner.IsArray)
            {
                throw new TargetInvocationException(cause);
            }
        }

        static Array NewArray(MethodTable* type, object?[] values)
        {
            int* numbers = stackalloc int[values.Length];
            for (int i = 0; i < values.Length; i++)
                numbers[i] = (int)values[i]!;
            if (!type->IsSzArray && values.Length > type->ArrayRank)
                return Arrays.NewWithBounds(type, values.Length, numbers);
            if (!type->IsSzArray && values.Length == 1)
                type = LoadedType.Of(type).Element!.ArrayOf.Table;
            return type->IsSzArray ? ArrayHelpers.NewObjArrayRare(type, values.Length, numbers) : Array.NewMultiDimArray(type, numbers, values.Length);
        }
    }
}

// Their constructors take the class library's own members.

[WithEngine, Replaces("System.Reflection.MethodInvoker")]
static class MethodInvokerBodies
{
    public static MethodInvoker Create(MethodBase method)
    {
        ArgumentNullException.ThrowIfNull(method);
        MethodCore core = Resolver.CoreOf(method) ?? throw new ArgumentException(SR.Argument_MustBeRuntimeMethod, nameof(method));
        MethodInvoker invoker = Activation.Allocate<MethodInvoker>();
        (invoker._methodBaseInvoker, invoker._parameterCount) = (Caller.Of(method, core), core.Row.ParameterCount);
        return invoker;
    }
}

[WithEngine, Replaces("System.Reflection.ConstructorInvoker")]
static class ConstructorInvokerBodies
{
    public static ConstructorInvoker Create(ConstructorInfo constructor)
    {
        MethodCore core = Resolver.CoreOf(constructor) ?? throw new ArgumentException(SR.Argument_MustBeRuntimeConstructorInfo, nameof(constructor));
        ConstructorInvoker invoker = Activation.Allocate<ConstructorInvoker>();
        (invoker._methodBaseInvoker, invoker._parameterCount) = (Caller.Of(constructor, core), core.Row.ParameterCount);
        return invoker;
    }
}
