// Methods of the class library that are rewritten around what the compiler knows of a type argument.
using System;
using System.Reflection;

namespace Ilc;

/// <summary>The compiler expands each call to these.</summary>
static class Intrinsics
{
    public static bool HasDefaultConstructor<T>() where T : allows ref struct => throw new NotSupportedException();

    /// <summary>It need not be public.</summary>
    public static bool HasAnyDefaultConstructor<T>() where T : allows ref struct => throw new NotSupportedException();

    public static T Construct<T>() where T : allows ref struct => throw new NotSupportedException();
}

[Replaces("System.Activator")]
static class NewOfTypeArgument
{
    public static T CreateInstance<T>() where T : allows ref struct
    {
        if (!Intrinsics.HasDefaultConstructor<T>())
        {
            return typeof(T).IsValueType
                ? default! : throw ActivationBodies.NoConstructor(typeof(T), Intrinsics.HasAnyDefaultConstructor<T>());
        }
        try
        {
            return Intrinsics.Construct<T>();
        }
        catch (Exception cause)
        {
            throw new TargetInvocationException(cause);
        }
    }
}
