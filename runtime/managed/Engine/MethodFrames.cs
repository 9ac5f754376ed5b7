// From stack frames to their methods, in the image and in the engine's code alike. See ilc/engine/frame_methods.h.
using System;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;

namespace Ilc;

[StackTraceHidden]
static unsafe class MethodFrames
{
#pragma warning disable CS0626 // the compiler binds it
    /// <summary>False for a frame that the JIT would not have, such as a stub's.</summary>
    [Native("ilc_engine_frame_offset")]
    internal static extern bool HasMethod(nint frame, int* ilOffset);
#pragma warning restore CS0626

    [DllImport("*")]
    static extern byte ilc_engine_frame_method(nint frame, void** method);

    [DllImport("*")]
    static extern int ilc_engine_frame_column(nint frame, int ilOffset);

    internal static int ColumnOf(StackFrame frame) =>
        frame._columnNumber == 0 && frame._needFileInfo && frame._fileName != null
            ? frame._columnNumber = ilc_engine_frame_column(frame._ipAddress, frame._ilOffset)
            : frame._columnNumber;

    internal static MethodBase? MethodAt(nint frame)
    {
        void* method;
        if (ilc_engine_frame_method(frame, &method) == 0)
            throw Engine.Failure();
        return method != null ? Resolver.MethodOf(method) : null;
    }

    /// <summary>Drops the frames that have no method, but keeps the marks between throws.</summary>
    internal static Span<nint> WithMethods(Span<nint> frames)
    {
        int count = 0, offset;
        foreach (nint frame in frames)
            if (frame == Exception.EdiSeparator || HasMethod(frame, &offset))
                frames[count++] = frame;
        return frames[..count];
    }

    /// <summary>This thread's frames, from the one that asked outward. A method that traces hide has its frame too.</summary>
    internal static Span<nint> Capture()
    {
        Span<nint> frames = WithMethods(Traces.CaptureAll());
        Traces.FrameInfo info;
        while (!frames.IsEmpty && Traces.Describe(frames[0], &info) && Traces.IsOfTraceClass(&info))
            frames = frames[1..];
        return frames;
    }

    /// <summary>The JIT looks past these for a caller, so that a method which is invoked sees who invoked it.</summary>
    internal static bool IsInvocation(Type? owner) =>
        owner != null && owner.Assembly == typeof(object).Assembly &&
        (owner.Namespace is "System.Reflection" or "System.Reflection.Emit" or "System.Runtime" or "Ilc" || owner == typeof(Activator) ||
         typeof(Type).IsAssignableFrom(owner) || owner == typeof(Delegate) || owner == typeof(MulticastDelegate));

    internal static DiagnosticMethodInfo Diagnose(MethodBase method)
    {
        Type? owner = method.DeclaringType;
        owner = owner is { IsConstructedGenericType: true } ? owner.GetGenericTypeDefinition() : owner;
        return new DiagnosticMethodInfo(method.Name, owner?.FullName!, method.Module.Assembly.FullName!);
    }
}

[WithEngine, Replaces("System.Diagnostics.StackTrace")]
static class StackTraceBodiesWithEngine
{
    public static void InitializeForCurrentThread(StackTrace self, int skipped, bool needsFile)
    {
        nint[] frames = MethodFrames.Capture().ToArray();
        self.InitializeForIpAddressArray(frames, skipped, frames.Length, needsFile);
    }

    public static void InitializeForException(StackTrace self, Exception exception, int skipped, bool needsFile)
    {
        nint[] frames = exception.GetStackIPs()!;
        self.InitializeForIpAddressArray(frames, skipped, MethodFrames.WithMethods(frames).Length, needsFile);
        GC.KeepAlive(exception); // and so the code that its frames lie in
    }
}

[WithEngine, Replaces("System.Diagnostics.StackFrame")]
static unsafe class StackFrameBodiesWithEngine
{
    public static void BuildStackFrame(StackFrame self, int skipped, bool needsFile)
    {
        Span<nint> frames = MethodFrames.Capture();
        self.InitializeForIpAddress((uint)skipped < (uint)frames.Length ? frames[skipped] : 0, needsFile);
    }

    public static void InitializeForIpAddress(StackFrame self, nint frame, bool needsFile)
    {
        StackFrameBodies.InitializeForIpAddress(self, frame, needsFile);
        CodeOwners.Keep(self, frame);
        int offset;
        if (MethodFrames.HasMethod(frame, &offset))
            self._ilOffset = offset;
    }

    public static int GetFileColumnNumber(StackFrame self) => MethodFrames.ColumnOf(self);

    // ToString reads the column's field once it has the method.
    public static bool TryInitializeMethodBase(StackFrame self)
    {
        MethodFrames.ColumnOf(self);
        return (self._method ??= MethodFrames.MethodAt(self._ipAddress)!) != null;
    }

    public static bool AppendStackFrameWithoutMethodBase(StackFrame self, StringBuilder builder)
    {
        if (!self.TryInitializeMethodBase())
            return false;
        builder.Append(self._method!.Name);
        if (self._method.IsGenericMethod)
            builder.Append('<').AppendJoin(',', Array.ConvertAll(self._method.GetGenericArguments(), each => each.Name)).Append('>');
        return true;
    }
}

[WithEngine, Replaces("System.Exception")]
static unsafe class TargetSiteBodiesWithEngine
{
    public static MethodBase? get_TargetSite(Exception self)
    {
        MethodBase? method = null;
        foreach (nint frame in self.GetStackIPs()!)
            method ??= MethodFrames.MethodAt(frame);
        GC.KeepAlive(self);
        return method;
    }
}

[WithEngine, Replaces("System.Reflection.Assembly"), StackTraceHidden]
static class CallingAssemblyBodiesWithEngine
{
    public static Assembly GetCallingAssembly()
    {
        Span<nint> frames = MethodFrames.Capture();
        int asker = MethodFrames.MethodAt(frames[0]) is { Name: "GetCallingAssembly" } first && first.DeclaringType == typeof(Assembly) ? 1 : 0;
        foreach (nint frame in frames[(asker + 1)..])
            if (MethodFrames.MethodAt(frame) is { } method && !MethodFrames.IsInvocation(method.DeclaringType))
                return method.Module.Assembly;
        return MethodFrames.MethodAt(frames[asker])!.Module.Assembly;
    }
}

[WithEngine, Replaces("System.Diagnostics.DiagnosticMethodInfo")]
static class DiagnosticMethodInfoBodiesWithEngine
{
    public static DiagnosticMethodInfo? Create(StackFrame frame)
    {
        ArgumentNullException.ThrowIfNull(frame);
        return frame.GetMethod() is { } method ? MethodFrames.Diagnose(method) : null;
    }

    public static DiagnosticMethodInfo? Create(Delegate @delegate)
    {
        ArgumentNullException.ThrowIfNull(@delegate);
        return MethodFrames.Diagnose(@delegate.Method);
    }
}
