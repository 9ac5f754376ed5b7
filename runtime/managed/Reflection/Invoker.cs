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

// On the JIT the caller's arguments change only if the callee returns. The class library writes to them also when it
// throws, so it gets a copy of them.
[StackTraceHidden]
[Replaces("System.Reflection.DynamicInvokeInfo")]
static class ArgumentCopyBodies
{
    public static object? Invoke(DynamicInvokeInfo self, object? receiver, nint code, object?[]? arguments,
                                 BinderBundle? binder, bool wrapsExceptions)
    {
        object?[]? copy = CopyIfWritten(self, arguments);
        object? result = self.Invoke(receiver, code, copy ?? arguments, binder, wrapsExceptions);
        for (int i = 0; i < copy?.Length; i++)
        {
            if (IsWritten(self, i, arguments![i]))
                arguments[i] = copy[i];
        }
        return result;
    }

    public static object? Invoke(DynamicInvokeInfo self, object? receiver, nint code, Span<object?> arguments)
    {
        object?[]? copy = CopyIfWritten(self, arguments);
        object? result = self.Invoke(receiver, code, copy ?? arguments);
        for (int i = 0; i < copy?.Length; i++)
        {
            if (IsWritten(self, i, arguments[i]))
                arguments[i] = copy[i];
        }
        return result;
    }

    static object?[]? CopyIfWritten(DynamicInvokeInfo info, ReadOnlySpan<object?> arguments)
    {
        for (int i = 0; i < arguments.Length && i < info._argumentCount; i++)
        {
            if (IsWritten(info, i, arguments[i]))
                return arguments.ToArray();
        }
        return null;
    }

    // Type.Missing gives way to the parameter's default value.
    static bool IsWritten(DynamicInvokeInfo info, int index, object? argument) =>
        (info._arguments[index].Transform & DynamicInvokeInfo.Transform.ByRef) != 0 ||
        argument is System.Reflection.Missing;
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
