using System;
using System.Diagnostics;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;
using Internal.Reflection.Core.Execution;
using Internal.Runtime;
using Internal.Runtime.Augments;

namespace Ilc;

/// <summary>Calls one kept method. The class library checks and converts the arguments.</summary>
[StackTraceHidden]
sealed unsafe class Invoker(MethodEntry* entry, MethodBase method) : MethodBaseInvoker
{
    DynamicInvokeInfo? info;

    internal nint Thunk => entry->Thunk.Target != null ? (nint)entry->Thunk.Target : throw Refusal();

    DynamicInvokeInfo Info => info ??= new(method, Thunk);

    public override nint LdFtnResult =>
        (nint)(entry->Unboxed.Target != null ? entry->Unboxed.Target :
               entry->Code.Target != null ? entry->Code.Target : throw Missing.Member(method));

    public override object? Invoke(object? receiver, object?[]? arguments, BinderBundle binder, bool wrapsExceptions) =>
        Info.Invoke(receiver, CodeFor(receiver), arguments, binder, wrapsExceptions);

    public override object? Invoke(object? receiver, Span<object?> arguments) =>
        Info.Invoke(receiver, CodeFor(receiver), arguments);

    public override object? InvokeDirectWithFewArgs(object? receiver, Span<object?> arguments) =>
        Info.InvokeDirectWithFewArgs(receiver, CodeFor(receiver), arguments);

    public override object CreateInstance(object?[]? arguments, BinderBundle binder, bool wrapsExceptions)
    {
        object instance = RuntimeImports.RhNewObject(entry->Owner.Type);
        Info.Invoke(instance, entry->CodeFor(instance), arguments, binder, wrapsExceptions);
        return instance;
    }

    public override object CreateInstance(Span<object?> arguments)
    {
        object instance = RuntimeImports.RhNewObject(entry->Owner.Type);
        Info.Invoke(instance, entry->CodeFor(instance), arguments);
        return instance;
    }

    public override object CreateInstanceWithFewArgs(Span<object?> arguments) => CreateInstance(arguments);

    // An open delegate holds the entry, which OpenDelegateBodies resolves at each call.
    public override Delegate CreateDelegate(RuntimeTypeHandle type, object target, bool isStatic, bool isVirtual, bool isOpen)
    {
        if (type.ToMethodTable()->IsDynamicType)
            return DelegateTypes.Bind(Type.GetTypeFromHandle(type)!, method, target, isOpen);
        nint code = isStatic ? entry->CodeFor(null) :
                    isOpen ? (nint)entry :
                    target == null ? LdFtnResult : entry->CodeFor(target);
        return RuntimeAugments.CreateDelegate(type, code, target!, isStatic, isOpen);
    }

    NotSupportedException Refusal()
    {
        bool takesSpan = Array.Exists(method.GetParameters(), parameter => CannotBeBoxed(parameter.ParameterType));
        return takesSpan || (method is MethodInfo function && CannotBeBoxed(function.ReturnType))
            ? new(SR.NotSupported_ByRefLike) : Missing.Member(method);
    }

    static bool CannotBeBoxed(Type type) => (type.IsByRef ? type.GetElementType()! : type).IsByRefLike;

    nint CodeFor(object? receiver)
    {
        if (!method.IsStatic)
        {
            ValidateThis(receiver!, new RuntimeTypeHandle(entry->Owner.Type));
            if (RuntimeHelpers.GetMethodTable(receiver!)->IsDynamicType && !Casts.IsInstance(entry->Owner.Type, receiver!))
                throw Missing.Type(receiver!.GetType());
        }
        return entry->CodeFor(receiver);
    }
}

[Replaces("System.Delegate")]
static unsafe class OpenDelegateBodies
{
    public static nint GetActualTargetFunctionPointer(Delegate self, object? receiver)
    {
        var entry = (MethodEntry*)self._extraFunctionPointerOrData;
        return entry->Unboxed.Target != null ? (nint)entry->Unboxed.Target : entry->CodeFor(receiver);
    }
}
