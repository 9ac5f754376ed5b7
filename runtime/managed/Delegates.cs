// What the compiler's delegate code calls.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Ilc;

[StackTraceHidden]
static class Delegates
{
    public static void ThrowNullTarget() => throw new ArgumentException(SR.Arg_DlgtNullInst);

    /// <summary>BeginInvoke and EndInvoke.</summary>
    public static void ThrowAsynchronous() => throw new PlatformNotSupportedException();

    public static void ThrowUnboxable(Delegate called) => throw new NotSupportedException(
        "An expression tree of type " + called.GetType() + " cannot run: its signature has a type that cannot be boxed.");

    public static object CallHandler(Delegate called, object?[] arguments) =>
        Unsafe.As<Func<object?[], object>>(called._helperObject)(arguments);
}

[Replaces("System.Delegate")]
static class DelegateBodies
{
    // The original compares the code with three kinds of thunk, which every delegate type would then need.
    public static object? get_Target(Delegate self)
    {
        if (self._helperObject is Delegate.Wrapper[] list)
            return list[self._extraFunctionPointerOrData - 1].Value.Target;
        if (ReferenceEquals(self._firstParameter, self))
            return self._helperObject;
        return self._firstParameter is NativeFunctionPointerWrapper ? null : self._firstParameter;
    }
}
