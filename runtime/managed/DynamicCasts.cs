using System;
using System.Diagnostics;
using System.Runtime.InteropServices;
using Internal.Runtime;

namespace Ilc;

/// <summary>The questions that generated code puts to an IDynamicInterfaceCastable object.</summary>
[StackTraceHidden]
static unsafe class DynamicCasts
{
    public static bool Test(bool byType, object? value, MethodTable* type, bool isCast) =>
        byType || (value is IDynamicInterfaceCastable castable &&
                   castable.IsInterfaceImplemented(new RuntimeTypeHandle(type), isCast));

    public static MethodTable* Implementation(object value, MethodTable* type)
    {
        RuntimeTypeHandle answer = ((IDynamicInterfaceCastable)value).GetInterfaceImplementation(new(type));
        if (answer.IsNull)
            Casts.ThrowInvalidCast(value, type);
        return answer.ToMethodTable();
    }

    /// <param name="code">Null if the compiler knows no such implementation.</param>
    public static void* Require(void* code, MethodTable* implementation) => code != null
        ? code
        : throw new InvalidOperationException(Casts.Quote(implementation) + " is not an interface with " +
                                              "DynamicInterfaceCastableImplementationAttribute that serves this call.");
}
