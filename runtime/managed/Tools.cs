// The managed side of runtime/diagnostics, which answers dotnet-trace and its kin. Each use of `entries` stands behind
// EventSource.IsSupported, which is folded, so that a program without event sources carries none of this.
using System;
using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.Runtime.InteropServices;
using Internal.Runtime;

namespace Ilc;

[StackTraceHidden]
static unsafe class Tools
{
#pragma warning disable CS0649 // the runtime fills them in
    internal struct Entries // DiagEntries
    {
        internal delegate* unmanaged<Program*, byte> Start;
        internal delegate* unmanaged<void> FinishTraces;
        internal delegate* unmanaged<int, void> TakeUncanceledSignal;
    }
#pragma warning restore CS0649

    internal struct Program // DiagProgram
    {
        internal nint Name, Version, RuntimeIdentifier;
        internal byte** Arguments;
        internal delegate* unmanaged<MethodTable*, nint> NameType;
    }

    internal static Entries* entries;

    /// <summary>Comes before the module initializer, in a program whose settings turn event sources on.</summary>
    public static void Start(Entries* linked, byte** arguments)
    {
        // A tool that holds the start turns these on before Main, so they come first.
        EventSource.InitializeDefaultEventSources();
        Exceptions.TellListeners = &ListenerBodies.TellOfException;
        var program = new Program
        {
            Name = Marshal.StringToCoTaskMemUTF8(NoMetadata.ProgramName()),
            Version = Marshal.StringToCoTaskMemUTF8(RuntimeInformation.FrameworkDescription.Substring(".NET ".Length)),
            RuntimeIdentifier = Marshal.StringToCoTaskMemUTF8(RuntimeInformation.RuntimeIdentifier),
            Arguments = arguments,
            NameType = &NameType
        };
        if (linked->Start(&program) != 0)
            entries = linked;
    }

    [UnmanagedCallersOnly]
    static nint NameType(MethodTable* type)
    {
        try
        {
            return Marshal.StringToCoTaskMemUTF8(TypeNames.Spell(type, TypeNames.Style.Display));
        }
        catch (OutOfMemoryException)
        {
            return 0;
        }
    }
}

[Replaces("Interop+Sys")]
static unsafe class SignalBodies
{
    public static void HandleNonCanceledPosixSignal(int signal)
    {
        Interop.Sys.HandleNonCanceledPosixSignal(signal);
        if (EventSource.IsSupported && Tools.entries != null)
            Tools.entries->TakeUncanceledSignal(signal);
    }
}
