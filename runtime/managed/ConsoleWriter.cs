// Console.Out and Console.Error for programs that only write. The class library's would bring streams, safe handles,
// every built-in encoding, terminfo and a signal thread. Each of those comes back with the first call that needs it.
extern alias console;

using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using Microsoft.Win32.SafeHandles;
using Console = console::System.Console;
using ConsolePal = console::System.ConsolePal;

namespace Ilc;

/// <summary>Acts as a StreamWriter that flushes after each call. Its caller holds a lock.</summary>
sealed unsafe class ConsoleWriter(int file) : TextWriter
{
    internal const int Output = 1, Error = 2;

    /// <summary>Set once the program may have chosen an encoding.</summary>
    internal static delegate*<int, TextWriter> OpenLibraryWriter;

    /// <summary>Set once the program uses the terminal, whose cursor the class library then tracks.</summary>
    internal static delegate*<ConsoleWriter, ReadOnlySpan<byte>, void> SendThroughLibrary;

    // A copy, so that output goes where it did at first, whatever happens to the original.
    readonly int copy = Duplicate(file);
    readonly Charset charset = Charsets.OfLocale();
    char highSurrogate; // waits for its other half
    object? handle;

    public override Encoding Encoding => console::System.Text.EncodingExtensions.RemovePreamble(Console.OutputEncoding);

    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static TextWriter Open(ref TextWriter? field, int file)
    {
        TextWriter writer = OpenLibraryWriter != null ? OpenLibraryWriter(file) : Synchronized(new ConsoleWriter(file));
        return Interlocked.CompareExchange(ref field, writer, null) ?? writer;
    }

    internal static TextWriter OpenWithEncoding(int file) =>
        Console.CreateOutputWriter(file == Output ? ConsolePal.OpenStandardOutput() : ConsolePal.OpenStandardError());

    internal static void SendToTerminal(ConsoleWriter writer, ReadOnlySpan<byte> bytes) =>
        ConsolePal.WriteFromConsoleStream((SafeFileHandle)(writer.handle ??= new SafeFileHandle(writer.copy, false)), bytes);

    public override void Write(char value) => Write(new ReadOnlySpan<char>(in value), default);

    public override void Write(string? value) => Write(value.AsSpan(), default(ReadOnlySpan<char>));

    public override void Write(ReadOnlySpan<char> text) => Write(text, default);

    public override void Write(char[] buffer, int index, int count)
    {
        ArgumentNullException.ThrowIfNull(buffer);
        ArgumentOutOfRangeException.ThrowIfNegative(index);
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        if (buffer.Length - index < count)
            throw new ArgumentException(SR.Argument_InvalidOffLen);
        Write(buffer.AsSpan(index, count), default);
    }

    public override void WriteLine(string? value) => Write(value.AsSpan(), CoreNewLine);

    public override void WriteLine(ReadOnlySpan<char> text) => Write(text, CoreNewLine);

    public override void Flush()
    {
        if (highSurrogate == 0)
            return;
        highSurrogate = '\0';
        Write((char)UnicodeUtility.ReplacementChar);
    }

    [SkipLocalsInit, MethodImpl(MethodImplOptions.NoInlining)]
    void Write(ReadOnlySpan<char> text, ReadOnlySpan<char> ending)
    {
        const int BufferSize = 4096;
        byte* buffer = stackalloc byte[BufferSize + Charsets.MostBytes * 2];
        byte* next = buffer;
        for (; !text.IsEmpty || !ending.IsEmpty; text = ending, ending = default)
        {
            foreach (char letter in text)
            {
                if (letter < 0x80 && highSurrogate == 0)
                    *next++ = (byte)letter;
                else
                    next = Encode(letter, next);
                if (next - buffer >= BufferSize)
                    next = Send(buffer, next);
            }
        }
        Send(buffer, next);
    }

    byte* Encode(char letter, byte* next)
    {
        char high = highSurrogate;
        highSurrogate = char.IsHighSurrogate(letter) ? letter : '\0';
        if (high != 0 && char.IsLowSurrogate(letter))
            return charset.Encode(UnicodeUtility.GetScalarFromUtf16SurrogatePair(high, letter), next);
        if (high != 0)
            next = charset.Encode(UnicodeUtility.ReplacementChar, next);
        if (highSurrogate != 0)
            return next;
        return charset.Encode(char.IsLowSurrogate(letter) ? UnicodeUtility.ReplacementChar : (uint)letter, next);
    }

    /// <summary>Gives the start again.</summary>
    byte* Send(byte* start, byte* end)
    {
        if (SendThroughLibrary != null)
            SendThroughLibrary(this, MemoryMarshal.CreateReadOnlySpan(ref *start, (int)(end - start)));
        else if (ilc_write_all(copy, start, (nuint)(end - start)) is int error and not (0 or BrokenPipe))
            throw Failure(error);
        return start;
    }

    const int NotPermitted = 1, BadFile = 9, AccessDenied = 13, BrokenPipe = 32; // errno

    static int Duplicate(int file)
    {
        const int DuplicateAndCloseOnExec = 1030;
        int copy = fcntl(file, DuplicateAndCloseOnExec, 0);
        return copy >= 0 ? copy : throw Failure(Interop.Sys.GetErrNo());
    }

    static Exception Failure(int error)
    {
        var failure = new IOException(Texts.FromUtf8(strerror(error)), error);
        return error is NotPermitted or BadFile or AccessDenied
                   ? new UnauthorizedAccessException(SR.UnauthorizedAccess_IODenied_NoPathName, failure)
                   : failure;
    }

    [DllImport("*")] static extern int ilc_write_all(int file, byte* bytes, nuint size);
    [DllImport("*"), SuppressGCTransition] static extern int fcntl(int file, int command, int argument);
    [DllImport("*"), SuppressGCTransition] static extern byte* strerror(int error);
}

[Replaces("System.Console", "System.Console")]
static unsafe class ConsoleBodies
{
    public static TextWriter get_Out() =>
        Volatile.Read(ref Console.s_out) ?? ConsoleWriter.Open(ref Console.s_out!, ConsoleWriter.Output);

    public static TextWriter get_Error() =>
        Volatile.Read(ref Console.s_error) ?? ConsoleWriter.Open(ref Console.s_error!, ConsoleWriter.Error);

    public static void set_OutputEncoding(Encoding value)
    {
        ConsoleWriter.OpenLibraryWriter = &ConsoleWriter.OpenWithEncoding;
        Console.OutputEncoding = value;
    }
}

[Replaces("System.ConsolePal", "System.Console")]
static unsafe class TerminalBodies
{
    public static void EnsureInitializedCore()
    {
        ConsolePal.EnsureInitializedCore();
        ConsoleWriter.SendThroughLibrary = &ConsoleWriter.SendToTerminal;
    }
}

// A provider may know the locale's character set.
[Replaces("System.Text.Encoding")]
static unsafe class EncodingProviderBodies
{
    public static void RegisterProvider(EncodingProvider provider)
    {
        Encoding.RegisterProvider(provider);
        ConsoleWriter.OpenLibraryWriter = &ConsoleWriter.OpenWithEncoding;
    }
}
