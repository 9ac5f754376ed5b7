// How this assembly tells the compiler where its methods go.
using System;

namespace Ilc;

/// <summary>
/// Each public static method of the class supplies the body of the method with the same name and parameter types in
/// <paramref name="type"/>, which is spelled "Name.Space.Outer+Inner". <c>this</c> comes first, by reference for a
/// struct, and the type's generic parameters come before the method's own. <c>Constructor</c> and
/// <c>StaticConstructor</c> stand for .ctor and .cctor. Calling the replaced method from its replacement reaches the
/// original body.
/// </summary>
[AttributeUsage(AttributeTargets.Class)]
sealed class ReplacesAttribute : Attribute
{
    public ReplacesAttribute(string type) { }

    public ReplacesAttribute(string type, string assembly) { }
}

/// <summary>Calls a C function of the runtime directly, in managed mode. It may take and give objects.</summary>
[AttributeUsage(AttributeTargets.Method)]
sealed class NativeAttribute : Attribute
{
    public NativeAttribute(string name) { }
}

/// <summary>Gives a static method a C name, and keeps it in every program. It is called in managed mode.</summary>
[AttributeUsage(AttributeTargets.Method)]
sealed class ExportAttribute : Attribute
{
    public ExportAttribute(string name) { }
}
