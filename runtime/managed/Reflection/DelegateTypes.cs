// Instantiations of generic delegate types that are made while the program runs, as expression trees need them.
//
// Compiled code cannot call a delegate whose type it never mentions, so only reflection does, and no code is needed for
// its signature: it holds a function of boxed arguments. A type that converts to a compiled one by variance is not made.
using System;
using System.Diagnostics;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Internal.Reflection.Core.Execution;
using Internal.Runtime;
using Internal.Runtime.Augments;

namespace Ilc;

/// <summary>The model of those types.</summary>
delegate void MadeDelegate();

static unsafe class DelegateTypes
{
    const uint IsGeneric = 1 << 25, IsVariant = 1 << 23;

    internal static bool IsMade(Delegate callback) => callback.GetMethodTable()->IsDynamicType;

    /// <summary>Null for any other kind of type, and in a program that makes no delegates by reflection.</summary>
    internal static MethodTable* Find(MethodTable* definition, RuntimeTypeHandle[] arguments)
    {
        MethodTable* model = MethodTable.Of<MadeDelegate>();
        if (model->NumVtableSlots == 0 || definition->NonArrayBaseType != MethodTable.Of<MulticastDelegate>())
            return null;
        lock (MadeTypes.Gate)
        {
            for (MethodTable* made = MadeTypes.Last; made != null; made = MadeTypes.Previous(made))
            {
                if (TypeIndex.IsInstantiation(made, definition, arguments))
                    return made;
            }
            MethodTable* type = Make(model, definition, arguments);
            return ConvertsToCompiledType(type) ? null : MadeTypes.Publish(type, model);
        }
    }

    static MethodTable* Make(MethodTable* model, MethodTable* definition, RuntimeTypeHandle[] arguments)
    {
        MethodTable* type = MadeTypes.Copy(model);
        type->_uFlags |= IsGeneric | (definition->Flags & IsVariant);
        void* composition = arguments[0].ToMethodTable();
        if (arguments.Length > 1)
        {
            composition = NativeMemory.Alloc((nuint)arguments.Length, (nuint)sizeof(nint));
            arguments.CopyTo(new Span<RuntimeTypeHandle>(composition, arguments.Length));
        }
        *(void**)((byte*)type + type->GetFieldOffset(EETypeField.ETF_GenericDefinition)) = definition;
        *(void**)((byte*)type + type->GetFieldOffset(EETypeField.ETF_GenericComposition)) = composition;
        return type;
    }

    static bool ConvertsToCompiledType(MethodTable* type)
    {
        ref Table<TypeEntry> types = ref Tables.Address()->Types;
        for (int i = 0; type->HasGenericVariance && i < types.Count; i++)
        {
            MethodTable* other = types[i]->Type.Type;
            if (other->IsGeneric && other->GenericDefinition == type->GenericDefinition && TypeCast.AreTypesAssignable(type, other))
                return true;
        }
        return false;
    }

    /// <summary>Delegate.CreateDelegate, for such a type.</summary>
    internal static Delegate Bind(Type type, MethodBase method, object? target, bool isOpen) =>
        Delegate.CreateObjectArrayDelegate(type, arguments =>
        {
            object?[] all = isOpen ? arguments : [target!, .. arguments];
            return method.Invoke(method.IsStatic ? null : all[0], BindingFlags.DoNotWrapExceptions, null, method.IsStatic ? all : all[1..], null)!;
        });
}

/// <summary>The Invoke method of such a type.</summary>
[StackTraceHidden]
sealed class MadeDelegateInvoker(MethodBase invoke) : MethodBaseInvoker
{
    public override nint LdFtnResult => throw Missing.Member(invoke);

    public override object? Invoke(object? receiver, object?[]? arguments, BinderBundle binder, bool wrapsExceptions)
    {
        ValidateThis(receiver!, invoke.DeclaringType!.TypeHandle);
        ReadOnlySpan<ParameterInfo> parameters = invoke.GetParametersAsSpan();
        if (parameters.Length != (arguments?.Length ?? 0))
            throw new TargetParameterCountException(SR.Arg_ParmCnt);
        var converted = new object[parameters.Length];
        for (int i = 0; i < converted.Length; i++)
        {
            Type type = parameters[i].ParameterType;
            converted[i] = RuntimeAugments.CheckArgument(arguments![i]!, (type.IsByRef ? type.GetElementType()! : type).TypeHandle, binder);
        }
        object? result = null;
        try
        {
            foreach (Delegate part in Delegate.EnumerateInvocationList((Delegate)receiver!))
                result = Delegates.CallHandler(part, converted);
        }
        catch (Exception failure) when (wrapsExceptions)
        {
            throw new TargetInvocationException(failure);
        }
        for (int i = 0; i < converted.Length; i++)
            arguments![i] = parameters[i].ParameterType.IsByRef ? converted[i] : arguments[i];
        return result;
    }

    public override object? Invoke(object? receiver, Span<object?> arguments) => Invoke(receiver, arguments.ToArray(), null!, false);

    public override object? InvokeDirectWithFewArgs(object? receiver, Span<object?> arguments) => Invoke(receiver, arguments);

    public override Delegate CreateDelegate(RuntimeTypeHandle type, object target, bool isStatic, bool isVirtual, bool isOpen) =>
        DelegateTypes.Bind(Type.GetTypeFromHandle(type)!, invoke, target, isOpen);

    public override object CreateInstance(object?[]? arguments, BinderBundle binder, bool wrapsExceptions) => throw new UnreachableException();

    public override object CreateInstance(Span<object?> arguments) => throw new UnreachableException();

    public override object CreateInstanceWithFewArgs(Span<object?> arguments) => throw new UnreachableException();
}

[WithMetadata, Replaces("System.Delegate")]
static class DynamicInvokeBodies
{
    public static object? DynamicInvoke(Delegate self, object?[]? arguments) =>
        DelegateTypes.IsMade(self) ? self.GetType().GetMethod("Invoke")!.Invoke(self, arguments) : self.DynamicInvoke(arguments);
}
