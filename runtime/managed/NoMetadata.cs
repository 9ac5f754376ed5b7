// What stands in for reflection in a program that carries no metadata.
using System;
using System.Diagnostics;
using System.Reflection;
using Internal.Runtime;

namespace Ilc;

/// <summary>The replacements of the class apply only if the program carries reflection metadata, and then come first.</summary>
[AttributeUsage(AttributeTargets.Class)]
sealed class WithMetadataAttribute : Attribute { }

/// <summary>Likewise for a program that carries the engine, which has no other metadata. Its exports too apply only there.</summary>
[AttributeUsage(AttributeTargets.Class)]
sealed class WithEngineAttribute : Attribute { }

/// <summary>The replacements of the class apply only if it carries neither.</summary>
[AttributeUsage(AttributeTargets.Class)]
sealed class WithoutMetadataAttribute : Attribute { }

static class NoMetadata
{
    /// <summary>If this is reachable, the compiler starts again with metadata. So it never runs.</summary>
    public static void Door() => throw new UnreachableException();

    public static void NotReached() => throw new NullReferenceException();

    /// <summary>The compiler supplies this.</summary>
    internal static string ProgramName() => throw new UnreachableException();

    /// <summary>Likewise: the name of the program's file, without its folder.</summary>
    internal static string ProgramFile() => throw new UnreachableException();

    internal static NotSupportedException For(string request, object? subject) =>
        new(request + " on '" + subject + "' needs reflection metadata. Compile with --keep and a file that names the type.");
}

[WithoutMetadata, Replaces("System.RuntimeType")]
static class RuntimeTypeWithoutMetadata
{
    public static Type[] get_GenericTypeParameters(RuntimeType self) =>
        self.IsGenericTypeDefinition ? throw NoMetadata.For("Type.GetGenericArguments", self) : [];
}

[WithoutMetadata, Replaces("System.Reflection.Assembly")]
static class AssemblyWithoutMetadata
{
    public static Assembly? GetEntryAssemblyInternal()
    {
        NoMetadata.Door();
        return null;
    }
}

[WithoutMetadata, Replaces("Internal.Runtime.Augments.RuntimeAugments")]
static unsafe class AllocationWithoutMetadata
{
    public static void EnsureMethodTableSafeToAllocate(MethodTable* type)
    {
        if (type->NumVtableSlots == 0)
            throw NoMetadata.For("Creating an instance by reflection", Type.GetTypeFromMethodTable(type));
    }
}

// Every program that writes to the console has an AppDomain.
[Replaces("System.AppDomain")]
static class AppDomainBodies
{
    public static string get_FriendlyName(AppDomain self) => NoMetadata.ProgramName();
}

// These are documented to give null when there is nothing to tell.
[Replaces("Internal.Reflection.Augments.ReflectionAugments")]
static class FrameMethodBodies
{
    public static MethodBase? GetMethodBaseFromStartAddressIfAvailable(nint address) => null;
}

[Replaces("System.Delegate")]
static class DelegateDiagnosticBodies
{
    public static DiagnosticMethodInfo? GetDiagnosticMethodInfo(Delegate self) => null;
}

[Replaces("Internal.Runtime.Augments.RuntimeAugments")]
static class TypeMapBodies
{
    public static ReadOnlySpan<TypeManagerHandle> GetLoadedModules() =>
        throw new NotSupportedException("ilc does not support TypeMapping.");
}
