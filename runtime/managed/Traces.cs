// Stack traces, from the runtime's table of frames. A frame is a return address and a depth of inlining (abi.h).
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Text;

namespace Ilc;

[StackTraceHidden]
static unsafe class Traces
{
#pragma warning disable CS0649 // the runtime fills it in
    internal struct FrameInfo // IlcFrameInfo
    {
        internal byte* Owner, Name, Parameters, File, Alias;
        internal nint Start;
        internal uint Line;
        internal bool IsHidden, IsAsync;
    }
#pragma warning restore CS0649

    const int DepthShift = 56;

#pragma warning disable CS0626 // the compiler binds them
    [Native("ilc_capture_frames")]
    static extern int CaptureFrames(nint* frames, int capacity);

    [Native("ilc_describe_frame")]
    internal static extern bool Describe(nint frame, FrameInfo* info);
#pragma warning restore CS0626

    internal static nint AddressOf(nint frame) => frame & (((nint)1 << DepthShift) - 1);

    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static Span<nint> CaptureAll()
    {
        const int UsualDepth = 64;
        nint[] frames;
        int count = -UsualDepth;
        do
        {
            frames = new nint[-count];
            fixed (nint* first = frames)
                count = CaptureFrames(first, frames.Length);
        } while (count < 0);
        return new Span<nint>(frames, 0, count);
    }

    /// <summary>This thread's frames, from the one that asked for a trace outward.</summary>
    internal static Span<nint> Capture()
    {
        Span<nint> frames = CaptureAll();
        FrameInfo info;
        while (!frames.IsEmpty && Describe(frames[0], &info) && (info.IsHidden || IsOfTraceClass(&info)))
            frames = frames[1..];
        return frames;
    }

    internal static bool IsOfTraceClass(FrameInfo* info) =>
        Texts.StartsWith(info->Owner, "System.Diagnostics.StackTrace\0") ||
        Texts.StartsWith(info->Owner, "System.Diagnostics.StackFrame\0");

    /// <summary>One line for each frame, with no line break after the last.</summary>
    internal static string Format(ReadOnlySpan<nint> frames)
    {
        var builder = new StringBuilder();
        for (int i = 0; i < frames.Length; i++)
            AppendLines(builder, frames[i], true, i + 1 < frames.Length && frames[i + 1] == Exception.EdiSeparator);
        return builder.ToString(0, Math.Max(builder.Length - 1, 0));
    }

    internal static void AppendLines(StringBuilder builder, nint frame, bool showsFile, bool endsPreviousThrow)
    {
        FrameInfo info;
        if (frame == Exception.EdiSeparator || !Describe(frame, &info) || info.IsHidden)
            return;
        AppendMethod(builder.Append("   at "), &info);
        if (showsFile && info.File != null)
        {
            builder.Append(" in ").AppendUtf8(info.File);
            builder.Append(":line ").AppendDecimal(info.Line);
        }
        builder.Append('\n');
        if (endsPreviousThrow && !info.IsAsync)
            builder.Append("--- End of stack trace from previous location ---\n");
    }

    internal static void AppendMethod(StringBuilder builder, FrameInfo* info)
    {
        if (*info->Alias != 0)
        {
            builder.AppendUtf8(info->Alias);
            return;
        }
        builder.AppendUtf8(info->Owner);
        if (*info->Owner != 0)
            builder.Append('.');
        builder.AppendUtf8(info->Name);
        builder.AppendUtf8(info->Parameters);
    }
}

[Replaces("System.Exception")]
static class ExceptionTraceBodies
{
    public static string GetStackTrace(Exception self) =>
        Traces.Format(new ReadOnlySpan<nint>(self._corDbgStackTrace, 0, self._idxFirstFreeStackTraceEntry));
}

[Replaces("System.Diagnostics.StackTrace")]
static class StackTraceBodies
{
    public static void InitializeForCurrentThread(StackTrace self, int skipped, bool needsFile)
    {
        nint[] frames = Traces.Capture().ToArray();
        self.InitializeForIpAddressArray(frames, skipped, frames.Length, needsFile);
    }
}

[Replaces("System.Diagnostics.StackFrame")]
static unsafe class StackFrameBodies
{
    public static void BuildStackFrame(StackFrame self, int skipped, bool needsFile)
    {
        Span<nint> frames = Traces.Capture();
        self.InitializeForIpAddress((uint)skipped < (uint)frames.Length ? frames[skipped] : 0, needsFile);
    }

    public static void InitializeForIpAddress(StackFrame self, nint frame, bool needsFile)
    {
        self._ipAddress = frame;
        self._needFileInfo = needsFile;
        self._ilOffset = StackFrame.OFFSET_UNKNOWN;
        self._isLastFrameFromForeignExceptionStackTrace = frame == Exception.EdiSeparator;
        Traces.FrameInfo info;
        if (!Traces.Describe(frame, &info))
            return;
        self._nativeOffset = (int)(Traces.AddressOf(frame) - info.Start);
        if (needsFile && info.File != null)
        {
            self._fileName = Texts.FromUtf8(info.File);
            self._lineNumber = (int)info.Line;
        }
    }

    public static nint GetNativeIPAddress(StackFrame self) => Traces.AddressOf(self._ipAddress);

    public static void AppendToStackTrace(StackFrame self, StringBuilder builder) =>
        Traces.AppendLines(builder, self._ipAddress, self._needFileInfo, self._isLastFrameFromForeignExceptionStackTrace);

    public static bool AppendStackFrameWithoutMethodBase(StackFrame self, StringBuilder builder)
    {
        Traces.FrameInfo info;
        if (!Traces.Describe(self._ipAddress, &info))
            return false;
        builder.AppendUtf8(info.Name);
        return true;
    }
}

[Replaces("System.Diagnostics.DiagnosticMethodInfo")]
static unsafe class DiagnosticMethodInfoBodies
{
    public static DiagnosticMethodInfo? Create(StackFrame frame)
    {
        ArgumentNullException.ThrowIfNull(frame);
        Traces.FrameInfo info;
        if (!Traces.Describe(frame._ipAddress, &info))
            return null;
        return new DiagnosticMethodInfo(Texts.FromUtf8(info.Name), Texts.FromUtf8(info.Owner), null!);
    }
}

[Replaces("System.Runtime.RuntimeImports")]
static unsafe class FrameImportBodies
{
    public static nint RhFindMethodStartAddress(nint frame)
    {
        Traces.FrameInfo info;
        return Traces.Describe(frame, &info) ? info.Start : 0;
    }
}
