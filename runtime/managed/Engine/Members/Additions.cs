// Private members of the JIT's CoreLib which this one lacks, and which libraries find by reflection. Reflection shows the
// methods of each class here as those of its base, so they may be called on any instance of that.
// A program that names one of them gets the engine (ilc/analysis/reflect/doors.c).
using System;

namespace Ilc;

static class Additions
{
    internal static NamedType? To(Type type) =>
        type == typeof(Exception) ? (NamedType)LoadedType.Of((RuntimeType)typeof(ExceptionAdditions)) : null;

    /// <summary>The classes of runtime members, such as RuntimeMethodInfo, have the JIT's names, but lie in this assembly.</summary>
    internal static LoadedModule? SecondHomeOf(string name) =>
        name.StartsWith("System.Reflection.", StringComparison.Ordinal) ? LoadedType.Of((RuntimeType)typeof(Additions)).Home : null;
}

abstract class ExceptionAdditions : Exception
{
    /// <summary>Keeps the trace so far, which the next throw would discard.</summary>
    internal void InternalPreserveStackTrace()
    {
        _source = Source;
        if (StackTrace is { Length: > 0 } trace)
            _remoteStackTraceString = trace + "\n";
        (_stackTraceString, _idxFirstFreeStackTraceEntry) = (null, 0);
    }
}
