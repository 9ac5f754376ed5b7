using System;
using System.Diagnostics;
using System.IO;
using System.Runtime;

namespace Ilc;

/// <summary>What the importer calls by name, where an instruction or a missing body needs more than a few steps.</summary>
[StackTraceHidden]
static class Compiler
{
    public static object? BoxNullable<T>(T? value) where T : struct => value.HasValue ? (object)value.GetValueOrDefault() : null;

    // Unlike a plain unbox, this does not take an enum for its underlying type.
    public static unsafe T? UnboxNullable<T>(object? box) where T : struct
    {
        if (box is T value)
            return value;
        if (box != null)
            Casts.ThrowInvalidCast(box, Internal.Runtime.MethodTable.Of<T?>());
        return null;
    }

    public static void ThrowAmbiguous(string message) => throw new AmbiguousImplementationException(message);

    public static void ThrowBadImageFormat(string message) => throw new BadImageFormatException(message);

    public static void ThrowFileNotFound(string message) => throw new FileNotFoundException(message);

    public static void ThrowInvalidProgram(string message) => throw new InvalidProgramException(message);

    public static void ThrowMissingField(string message) => throw new MissingFieldException(message);

    public static void ThrowMissingMethod(string message) => throw new MissingMethodException(message);

    public static void ThrowNoEntryPoint(string message) => throw new EntryPointNotFoundException(message);

    public static void ThrowNotSupported(string message) => throw new NotSupportedException(message);

    public static void ThrowTypeLoad(string message) => throw new TypeLoadException(message);
}
