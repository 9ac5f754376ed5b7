// The ways from managed code into ilc/engine, by which a method gets its code.
using System;
using System.Diagnostics;
using System.Runtime;
using System.Runtime.InteropServices;

namespace Ilc;

[WithEngine, StackTraceHidden]
static unsafe class Engine
{
    /// <summary>FailureKind, of support/failure.h.</summary>
    enum FailureKind
    {
        BadFile, MissingAssembly, TypeLoad, MissingMethod, MissingField, InvalidProgram, BadDeclaration, Unsupported, TooDeep,
        OutOfMemory, Internal
    }

    /// <summary>The exception for this thread's last call into the engine, which failed.</summary>
    internal static Exception Failure()
    {
        FailureKind kind;
        string message = Texts.FromUtf8(ilc_engine_failure(&kind));
        return kind switch
        {
            FailureKind.BadFile or FailureKind.BadDeclaration => new BadImageFormatException(message),
            FailureKind.MissingAssembly => AssemblyBinding.Refusal(message),
            FailureKind.TypeLoad or FailureKind.TooDeep => new TypeLoadException(message),
            FailureKind.MissingMethod => new MissingMethodException(message),
            FailureKind.MissingField => new MissingFieldException(message),
            FailureKind.InvalidProgram or FailureKind.Internal => new InvalidProgramException(message),
            FailureKind.OutOfMemory => new OutOfMemoryException(message),
            _ => new NotSupportedException(message)
        };
    }

    /// <summary>For a function of the engine that gives null when it fails.</summary>
    internal static void* Checked(void* result) => result != null ? result : throw Failure();

    // Throwing may need code that the engine cannot make either, and so on until the stack is full. A thread may have less
    // stack from the start than RuntimeHelpers calls sufficient, and must still get its exception.
    static void* CheckedCode(void* code)
    {
        const int LeastStack = 32 * 1024;
        if (code != null)
            return code;
        RuntimeImports.RhGetCurrentThreadStackBounds(out nint low, out _);
        if ((nint)(&low) - low < LeastStack)
            ilc_engine_give_up();
        throw Failure();
    }

    // Unless they fail, these two must call nothing that may be left to the engine.

    [Export("ilc_managed_first_call")]
    static void* FirstCall(void* cell) => CheckedCode(ilc_engine_compile(cell));

    [Export("ilc_managed_resolve_slot")]
    static void* ResolveSlot(void* selector, void* first, void* second) => CheckedCode(ilc_engine_fill_slot(selector, first, second));

    [DllImport("*")]
    static extern byte* ilc_engine_failure(FailureKind* kind);

    [DllImport("*")]
    static extern void ilc_engine_give_up();

    [DllImport("*")]
    static extern void* ilc_engine_compile(void* cell);

    [DllImport("*")]
    static extern void* ilc_engine_fill_slot(void* selector, void* first, void* second);
}
