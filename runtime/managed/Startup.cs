// What runs before and after Main. Work that few programs need hangs on a function pointer, which is set by the one
// method that makes it necessary, so that the others do not carry it.
using System;
using System.Diagnostics;
using System.Runtime;
using System.Runtime.InteropServices;
using System.Threading;

namespace Ilc;

[StackTraceHidden]
static unsafe class Startup
{
    static int argumentCount;
    static byte** arguments;

    internal static delegate*<void> WaitForThreads;

    public static void Initialize(int argc, byte** argv)
    {
        argumentCount = argc;
        arguments = argv;
        PreallocatedOutOfMemoryException.Initialize();
        _ = ManagedThreadId.Current; // the first to ask gets id 1, which makes it a foreground thread
    }

    /// <summary>Main's parameter.</summary>
    public static string[] Arguments() => ArgumentsFrom(argumentCount > 0 ? 1 : 0);

    public static void SetExitCode(int code) => Environment.ExitCode = code;

    /// <summary>Gives the exit code.</summary>
    public static int Shutdown()
    {
        if (WaitForThreads != null)
            WaitForThreads();
        Environment.ShutdownCore();
        return Environment.ExitCode;
    }

    [Export("ilc_managed_run_finalizers")]
    static void RunFinalizers() => ((delegate* unmanaged<void>)&__Finalizer.ProcessFinalizers)();

    internal static string[] ArgumentsFrom(int first)
    {
        string[] texts = new string[argumentCount - first];
        for (int i = 0; i < texts.Length; i++)
            texts[i] = Texts.FromUtf8(arguments[first + i]);
        return texts;
    }
}

[Replaces("System.Environment")]
static class ProcessBodies
{
    static int processorCount;

    // Counting reads the container's files, which a program that never asks is spared.
    public static int get_ProcessorCount() =>
        processorCount != 0 ? processorCount : processorCount = RuntimeImports.RhGetProcessCpuCount();

    public static int GetProcessorCount() => 0;

    // A program's first is its assembly's file. A library gives its host's as they are.
    public static unsafe string[] GetCommandLineArgs()
    {
        string[] arguments = Startup.ArgumentsFrom(0);
        if (arguments.Length > 0 && AssemblyFiles.LibraryPath() == null)
            arguments[0] = AssemblyFiles.ProgramPath;
        return arguments;
    }
}

[Replaces("System.Runtime.RuntimeImports")]
static unsafe class ThreadStartBodies
{
    public static delegate* unmanaged<nint, nint> RhGetThreadEntryPointAddress()
    {
        Startup.WaitForThreads = &Thread.WaitForForegroundThreads;
        return &Thread.ThreadEntryPoint;
    }
}

// On the JIT, the host supplies this.
[Replaces("System.Runtime.InteropServices.RuntimeInformation")]
static class RuntimeInformationBodies
{
    public static string get_RuntimeIdentifier() =>
        RuntimeInformation.ProcessArchitecture == Architecture.Arm64 ? "linux-arm64" : "linux-x64";
}
