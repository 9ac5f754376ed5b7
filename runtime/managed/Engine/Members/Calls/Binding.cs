// Delegates that reflection makes. They are laid out like those of compiled code (ilc/front/import/stubs/delegates.c), so
// that two for one method and target are equal.
using System;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;
using Internal.Runtime;

namespace Ilc;

static unsafe class Binding
{
    internal static LoadedType DelegateType(Type delegateType, [CallerArgumentExpression(nameof(delegateType))] string? name = null)
    {
        ArgumentNullException.ThrowIfNull(delegateType, name);
        LoadedType type = LoadedType.Of(delegateType as RuntimeType ?? throw new ArgumentException(SR.Argument_MustBeRuntimeType, name));
        return type.IsDelegate ? type : throw new ArgumentException(SR.Arg_MustBeDelegate, name);
    }

    internal static ArgumentException Mismatch() => new(SR.Arg_DlgtTargMeth);

    /// <summary>Null if the method does not fit (ECMA-335 II.14.6). An exact fit allows no variance.</summary>
    internal static Delegate? Bind(LoadedType type, MethodInfo method, object? target, bool mayBeClosed, bool isExact = false)
    {
        MethodCore core = Resolver.CoreOf(method)!;
        if (core.IsOpen || type.ContainsGenericParameters)
            return null;
        LoadedType[] given = type.Members.Invoke.Types, taken = core.Types;
        int extra = taken.Length + (method.IsStatic ? 0 : 1) - given.Length;
        bool isOpen = extra == 0;
        if ((isOpen ? target is not null : extra != 1 || !mayBeClosed) || !Fits(taken[0], given[0], isExact))
            return null;

        if (!isOpen)
        {
            LoadedType first = method.IsStatic ? taken[1] : core.Owner;
            bool takesObject = method.IsStatic ? Casting.IsReference(first) : !first.Table->IsNullable;
            if (!takesObject || (target is not null && !first.Type.IsInstanceOfType(target)))
                return null;
        }
        else if (!method.IsStatic && !Fits(given[1], core.Owner.IsValueType ? core.Owner.ByRefTo : core.Owner, isExact))
        {
            return null;
        }
        for (int last = 1; last < Math.Min(given.Length, taken.Length); last++)
        {
            if (!Fits(given[^last], taken[^last], isExact))
                return null;
        }
        return Make(type.Table, method, target, isOpen);
    }

    // An enum passes for its underlying type, and the reverse.
    static bool Fits(LoadedType from, LoadedType to, bool isExact) =>
        from == to ||
        (from.Table->IsPrimitive && from.Table->ElementType == to.Table->ElementType) ||
        (!isExact && (Casting.IsReference(from) || from.IsPointer) && Casting.CanCast(from, to));

    internal static Delegate Make(MethodTable* type, MethodBase method, object? target, bool isOpen)
    {
        Caller caller = Caller.Of(method);
        var made = Unsafe.As<Delegate>(RuntimeImports.RhNewObject(type));
        if (!isOpen && !method.IsStatic)
        {
            (made._firstParameter, made._functionPointer) = (target!, target is null ? caller.Code : caller.CodeFor(target));
            return made;
        }
        made._firstParameter = made;
        made._helperObject = target!;
        made._functionPointer = isOpen ? made.GetThunk(Delegate.OpenStaticThunk) : made.GetThunk(Delegate.ClosedStaticThunk);
        made._extraFunctionPointerOrData = method.IsStatic ? caller.Code : caller.IsDispatched ? caller.Dispatcher
            : (nint)Questions.Ask(Question.Code, Resolver.NativeOf(method));
        return made;
    }

    /// <summary>What a delegate's constructor does.</summary>
    internal static Delegate FromAddress(LoadedType type, object? target, nint address)
    {
        if (address == 0)
            throw new ArgumentNullException("method");
        MethodBase method = MethodAt(address) ?? throw Mismatch();
        MethodCore core = Resolver.CoreOf(method)!;
        bool isOpen = core.Types.Length + (method.IsStatic ? 0 : 1) == type.Members.Invoke.Types.Length;
        if (isOpen || method.IsStatic)
            return Make(type.Table, method, isOpen ? null : target, isOpen);
        // The address chooses the very method, even a virtual one.
        Delegate made = Make(type.Table, method, null, isOpen: false);
        made._firstParameter = target ?? throw new ArgumentException(SR.Arg_DlgtNullInst);
        return made;
    }

    internal static MethodBase? MethodAt(nint address)
    {
        void* method = Questions.Ask(Question.MethodAt, (void*)address);
        return method == null ? null : Resolver.MethodOf(method);
    }

    /// <summary>The nearest method of that name that fits exactly. With a target it is an instance method, and else a static one.</summary>
    internal static Delegate? BindByName(LoadedType type, RuntimeType owner, object? target, string name, bool ignoresCase)
    {
        StringComparison comparison = ignoresCase ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal;
        for (LoadedType? level = LoadedType.Of(owner); level is not null; level = level.Base)
        {
            foreach (MethodRow row in level.Definition?.Methods ?? [])
            {
                if (!row.IsConstructor && row.IsStatic == target is null && row.Name.Equals(name, comparison) &&
                    Bind(type, (MethodInfo)level.Members.Method(level, row), target, target is not null, isExact: true) is { } made)
                    return made;
            }
        }
        return null;
    }
}

[WithEngine, Replaces("Internal.Reflection.Augments.ReflectionAugments")]
static class BindingBodies
{
    static Delegate? Checked(Delegate? made, bool throws) => made is null && throws ? throw Binding.Mismatch() : made;

    static Delegate? Bind(Type type, MethodInfo method, object? target, bool mayBeClosed)
    {
        ArgumentNullException.ThrowIfNull(type);
        ArgumentNullException.ThrowIfNull(method);
        if (method is not RuntimeMethodInfo)
            throw new ArgumentException(SR.Argument_MustBeRuntimeMethodInfo, nameof(method));
        return Binding.Bind(Binding.DelegateType(type), method, target, mayBeClosed);
    }

    public static Delegate? CreateDelegate(Type type, object? target, MethodInfo method, bool throws) =>
        Checked(Bind(type, method, target, mayBeClosed: true), throws);

    public static Delegate? CreateDelegate(Type type, MethodInfo method, bool throws) => Checked(Bind(type, method, null, mayBeClosed: false), throws);

    public static Delegate? CreateDelegate(Type type, object target, string method, bool ignoresCase, bool throws)
    {
        ArgumentNullException.ThrowIfNull(type);
        ArgumentNullException.ThrowIfNull(target);
        ArgumentNullException.ThrowIfNull(method);
        return Checked(Binding.BindByName(Binding.DelegateType(type), (RuntimeType)target.GetType(), target, method, ignoresCase), throws);
    }

    public static Delegate? CreateDelegate(Type type, Type target, string method, bool ignoresCase, bool throws)
    {
        ArgumentNullException.ThrowIfNull(type);
        ArgumentNullException.ThrowIfNull(target);
        ArgumentNullException.ThrowIfNull(method);
        if (target.ContainsGenericParameters)
            throw new ArgumentException(SR.Arg_UnboundGenParam, nameof(target));
        RuntimeType owner = target as RuntimeType ?? throw new ArgumentException(SR.Argument_MustBeRuntimeType, nameof(target));
        return Checked(Binding.BindByName(Binding.DelegateType(type), owner, null, method, ignoresCase), throws);
    }

    public static MethodInfo GetDelegateMethod(Delegate callback) =>
        (callback._helperObject as Emit.DynamicCode)?.Method ??
        Binding.MethodAt(callback._extraFunctionPointerOrData != 0 ? callback._extraFunctionPointerOrData : callback._functionPointer)
            as MethodInfo ?? callback.GetType().GetMethod("Invoke")!;

    public static DynamicInvokeInfo GetDelegateDynamicInvokeInfo(Type type)
    {
        LoadedType loaded = LoadedType.Of((RuntimeType)type);
        MethodCore invoke = loaded.Members.Invoke;
        return (invoke.Caller ?? Caller.Of(loaded.Members.Method(loaded, invoke.Row))).Info;
    }
}
