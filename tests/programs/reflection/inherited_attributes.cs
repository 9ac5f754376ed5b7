// Overrides inherit the attributes of what they override, and an attribute's own exceptions reach the caller.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
class NoteAttribute(string text) : Attribute { public override string ToString() => text; }

class BrokenAttribute : Attribute
{
    public BrokenAttribute(bool throws) { if (throws) throw new InvalidOperationException("constructor"); }
    public BrokenAttribute() => throw new TargetInvocationException("its own", new FormatException("inner"));
    public int Size { get => 0; set => throw new ArgumentException("setter"); }
}

class Base<T>
{
    [Note("generic")] public virtual void Generic<U>([Note("parameter")] U value) { }
    [Note("list")] public virtual void Generic<U>(List<U> values, T other) { }
    [Note("two")] public virtual void Generic<U, V>(V value) { }
    [Note("plain")] public virtual void Plain(T value) { }
    [Note("by number")] public virtual int this[int index] { get => 0; set { } }
    [Note("by text")] public virtual int this[string key] { get => 0; set { } }
    [Note("by argument")] public virtual int this[T key, int index] => 0;
    [Note("property")] public virtual int Half { get; set; }
    [Note("hidden")] public virtual void Hidden<U>() { }
}

class Middle : Base<long>
{
    [Note("middle")] public override void Generic<U>(U value) { }
    public override int this[string key] { set { } }
}

class Derived : Middle
{
    public override void Generic<W>(W value) { }
    public override void Generic<W>(List<W> values, long other) { }
    public override void Generic<W, X>(X value) { }
    public override void Plain(long value) { }
    public override int this[int index] { get => 1; set { } }
    public override int this[string key] { set { } }
    public override int this[long key, int index] => 1;
    public override int Half { set { } }
    public new virtual void Hidden<U>() { }
}

[Broken(true)] class ByConstructor;
[Broken] class ByItsOwn;
[Broken(false, Size = 1)] class BySetter;

static class Program
{
    const BindingFlags Declared = BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly;

    static void Show(object name, Func<IEnumerable<object>> attributes)
    {
        try { Console.WriteLine($"{name}: {string.Join(", ", attributes())}"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name} {e.Message} [{e.InnerException?.GetType().Name} {e.InnerException?.InnerException?.Message}]"); }
    }

    static void Main()
    {
        foreach (MethodInfo method in typeof(Derived).GetMethods(Declared).Where(method => !method.IsSpecialName))
        {
            Show(method, () => method.GetCustomAttributes<NoteAttribute>(true));
            Show("  asked itself", () => method.GetCustomAttributes(typeof(NoteAttribute), true));
            foreach (ParameterInfo parameter in method.GetParameters())
            {
                Show("  parameter", () => parameter.GetCustomAttributes<NoteAttribute>(true));
                Show("  parameter itself", () => parameter.GetCustomAttributes(typeof(NoteAttribute), true));
            }
        }
        foreach (PropertyInfo property in typeof(Derived).GetProperties(Declared))
        {
            Show(property, () => property.GetCustomAttributes<NoteAttribute>(true));
            Show("  asked itself", () => property.GetCustomAttributes(typeof(NoteAttribute), true));
        }
        MethodInfo instance = new Action<int>(new Derived().Generic).Method;
        Show(instance, () => instance.GetCustomAttributes<NoteAttribute>(true));
        Show("  parameter", () => instance.GetParameters()[0].GetCustomAttributes<NoteAttribute>(true));
        Show("  defined", () => [instance.IsDefined(typeof(NoteAttribute), true), instance.IsDefined(typeof(NoteAttribute), false)]);

        Show("constructor", () => typeof(ByConstructor).GetCustomAttributes<BrokenAttribute>());
        Show("its own", () => typeof(ByItsOwn).GetCustomAttributes<BrokenAttribute>());
        Show("setter", () => typeof(BySetter).GetCustomAttributes<BrokenAttribute>());
    }
}
