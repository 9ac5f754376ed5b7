// What the runtime asks of managed code while it throws, and the reports with which a process ends.
using System;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Diagnostics.Tracing;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Text;
using System.Threading;

namespace Ilc;

[StackTraceHidden]
static unsafe class Exceptions
{
    enum Fault { NullReference, Overflow, OutOfMemory, ArrayTooLong, StringTooLong, AccessViolation, Misaligned } // IlcFault

    const int FirstFrame = 1, FirstRethrownFrame = 2;

    // Set when a program subscribes to the event, so that the others do not carry AppContext.
    internal static delegate*<object, void> RaiseFirstChance, RaiseUnhandled;
    internal static delegate*<Exception, void> TellListeners;

    [ThreadStatic] static bool isOutOfMemory;
    [ThreadStatic] static bool isReporting;
    static int reporters;

    [Export("ilc_managed_throw_fault")]
    static void ThrowFault(Fault fault)
    {
        if (fault == Fault.AccessViolation)
            EndProcess("Fatal error.\nSystem.AccessViolationException: " + SR.Arg_AccessViolationException, true, null);
        if (System.Runtime.Intrinsics.Arm.ArmBase.IsSupported && fault == Fault.Misaligned)
            EndProcess("Fatal error.\nSystem.DataMisalignedException: " + SR.Arg_DataMisalignedException, true, null);
        throw fault switch
        {
            Fault.NullReference => new NullReferenceException(),
            Fault.Overflow => new OverflowException(),
            Fault.ArrayTooLong => ArrayTooLong(),
            Fault.StringTooLong => new OutOfMemoryException(),
            _ => OutOfMemory()
        };
    }

    internal static Exception ArrayTooLong() => new OutOfMemoryException("Array dimensions exceeded supported range.");

    internal static Exception OutOfMemory()
    {
        if (isOutOfMemory)
            return PreallocatedOutOfMemoryException.Instance;
        isOutOfMemory = true;
        try
        {
            return new OutOfMemoryException { _message = null }; // as on the JIT, Message then names the type
        }
        catch (OutOfMemoryException spare)
        {
            return spare;
        }
        finally
        {
            isOutOfMemory = false;
        }
    }

    [Export("ilc_managed_first_chance")]
    static void FirstChance(object exception)
    {
        if (exception is not Exception)
            throw new RuntimeWrappedException(exception);
        try
        {
            if (TellListeners != null && exception is not OutOfMemoryException)
                TellListeners((Exception)exception);
            if (RaiseFirstChance != null)
                RaiseFirstChance(exception);
        }
        catch (Exception)
        {
            // A handler cannot replace the exception that it is told about.
        }
    }

    /// <summary>What the handlers of an assembly see that does not ask for wrapped exceptions.</summary>
    internal static object Unwrap(object exception) =>
        exception is RuntimeWrappedException wrapper ? wrapper.WrappedException : exception;

    [Export("ilc_managed_add_frames")]
    static void AddFrames(object thrown, nint* frames, int count, int flags)
    {
        if (thrown is not Exception exception || exception == PreallocatedOutOfMemoryException.Instance)
            return;
        int length = exception._idxFirstFreeStackTraceEntry;
        int first = 0;
        if ((flags & FirstRethrownFrame) != 0)
            first = length > 0 ? 1 : 0; // the trace already has the frame that caught it
        else if ((flags & FirstFrame) != 0 && length > 0 &&
                 exception._corDbgStackTrace![length - 1] != Exception.EdiSeparator)
            exception._idxFirstFreeStackTraceEntry = 0;
        try
        {
            for (int i = first; i < count; i++)
                exception.AppendStackIP(frames[i], isFirstRethrowFrame: false);
        }
        catch (Exception)
        {
            // Memory ran out, or another thread throws the same object. The trace stays short.
        }
    }

    [Export("ilc_managed_unhandled")]
    static void Unhandled(object exception)
    {
        if (RaiseUnhandled != null)
            RaiseUnhandled(exception);
        ReportUnhandled(exception);
    }

    [DoesNotReturn]
    internal static void ReportUnhandled(object exception) => EndProcess("Unhandled exception. ", false, exception);

    /// <summary>Writes the report of the first thread that gets here, and aborts.</summary>
    [DoesNotReturn]
    internal static void EndProcess(string heading, bool showsStack, object? exception)
    {
        if (!isReporting)
        {
            isReporting = true;
            while (Interlocked.Exchange(ref reporters, 1) != 0)
                RuntimeImports.RhYield();
            try
            {
                Internal.Console.Error.Write(showsStack ? heading + "\n" + Traces.Format(Traces.Capture()) + "\n" : heading);
                if (exception != null)
                    Internal.Console.Error.Write(exception.ToString() + "\n");
            }
            catch (Exception)
            {
                WriteLastWords("\n   Cannot print exception string because Exception.ToString() failed.\n"u8);
            }
            if (EventSource.IsSupported && Tools.entries != null)
                Tools.entries->FinishTraces();
        }
        Interop.Sys.Abort();
    }

    static void WriteLastWords(ReadOnlySpan<byte> text)
    {
        fixed (byte* bytes = text)
            Interop.Sys.LogError(bytes, text.Length);
    }
}

[StackTraceHidden]
[Replaces("System.RuntimeExceptionHelpers")]
static class RuntimeExceptionHelpersBodies
{
    public static bool get_SafeToPerformRichExceptionSupport() => true;

    public static void SerializeCrashInfo(RhFailFastReason reason, string message, Exception exception) { }

    public static void FailFast(string? message, Exception? exception, string? source, RhFailFastReason reason,
                                nint address, nint context)
    {
        if (reason == RhFailFastReason.UnhandledException && exception != null)
            Exceptions.ReportUnhandled(exception);
        var heading = new StringBuilder("Process terminated.");
        if (source != null)
            heading.Append('\n').Append(source);
        if (message != null)
            heading.Append('\n').Append(message);
        Exceptions.EndProcess(heading.ToString(), true, exception);
    }
}

[Replaces("System.AppDomain")]
static unsafe class ExceptionEventBodies
{
    public static void add_FirstChanceException(AppDomain self, EventHandler<FirstChanceExceptionEventArgs> handler)
    {
        Exceptions.RaiseFirstChance = &AppContext.OnFirstChanceException;
        AppContext.FirstChanceException += handler;
    }

    public static void add_UnhandledException(AppDomain self, UnhandledExceptionEventHandler handler)
    {
        Exceptions.RaiseUnhandled = &AppContext.OnUnhandledException;
        AppContext.UnhandledException += handler;
    }
}
