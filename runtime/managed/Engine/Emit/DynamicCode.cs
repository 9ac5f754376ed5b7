using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Internal.Runtime;

namespace Ilc.Emit;

/// <summary>
/// The state of a DynamicMethod, and the owner of its code. Its delegates, its callers and its frames keep it alive, and
/// it keeps alive all that the code mentions by address.
/// </summary>
sealed unsafe class DynamicCode(DynamicMethod method, string name, CallSignature signature, Module? module, bool compilesAtOnce)
{
    // A stub has no frame that would keep its method alive, so those that could not be compiled stay for good.
    static List<DynamicCode>? uncompiled;
    static Module? anonymous;

    internal readonly TokenScope Scope = new(false);
    internal bool ZeroesLocals = true;
    internal Generator? Generator;
    internal DynamicILInfo? Info;
    internal Body? Given;

    void* holder;
    ParameterInfo[]? parameters;
    DynamicInvokeInfo? invoker;
    volatile nint code;
    bool isDefined;

    internal static DynamicCode Of(DynamicMethod method) => (DynamicCode)Hidden.StateOf(method);

    internal DynamicMethod Method => method;

    internal string Name => name;

    internal CallSignature Signature => signature;

    internal Module Module =>
        module ?? (anonymous ??= new EmittedAssembly(new AssemblyName("Anonymously Hosted DynamicMethods Assembly"), false).Home.Shown);

    internal ParameterInfo[] Parameters
    {
        get
        {
            if (parameters is not null)
                return parameters;
            var made = new ParameterInfo[signature.Parameters.Length];
            for (int i = 0; i < made.Length; i++)
                made[i] = new DynamicParameter(method, signature.Parameters[i].Type, i);
            return parameters = made;
        }
    }

    // ---- Compiling

    nint Code => code != 0 ? code : Compile(false);

    /// <summary>What a forwarder calls, with the address of the callee's state.</summary>
    [StackTraceHidden]
    internal static nint CodeAt(nint state) => Unsafe.As<nint, DynamicCode>(ref state).Code;

    /// <summary>Unless it is to fail now, a method that cannot be compiled throws from each call.</summary>
    nint Compile(bool failsNow)
    {
        lock (this)
        {
            if (code != 0)
                return code;
            Define();
            nint compiled = Natives.CompileDynamic(holder);
            if (compiled != 0)
                return code = compiled;
            if (failsNow)
                throw Engine.Failure();
            lock (typeof(DynamicCode))
                (uncompiled ??= []).Add(this);
            return code = Natives.StubOfDynamic(holder);
        }
    }

    void Define()
    {
        if (isDefined)
            return;
        Body body = Given ?? (Generator is { ILOffset: > 0 } ? Generator.Finish() :
            throw new InvalidOperationException(SR.Format(SR.InvalidOperation_BadEmptyMethodBody, name)));
        var writer = new DynamicWriter(this);
        writer.AddMethods(body);
        if (holder == null)
            holder = Holders.Take(this);
        writer.Define(holder);
        isDefined = true;
    }

    [StackTraceHidden]
    internal object? Invoke(object?[]? arguments, BinderBundle? binder, bool wrapsExceptions)
    {
        nint target = Code;
        invoker ??= new DynamicInvokeInfo(method, Natives.InvokeThunkOfDynamic(holder));
        object? result = invoker.Invoke(null, target, arguments, binder, wrapsExceptions);
        GC.KeepAlive(this);
        return result;
    }

    // ---- Delegates

    /// <summary>Whether a value of one type can be passed as the other with no conversion.</summary>
    static bool Passes(Type from, Type to)
    {
        if (from == to)
            return true;
        if (from.IsByRef || to.IsByRef)
            return false;
        if (from.IsValueType || to.IsValueType)
            return (from.IsEnum ? from.GetEnumUnderlyingType() : from) == (to.IsEnum ? to.GetEnumUnderlyingType() : to);
        return to.IsAssignableFrom(from);
    }

    static MethodInfo InvokeOf(Type delegateType) =>
        delegateType.GetMethod("Invoke", BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic) ??
        throw new MissingMethodException(delegateType.FullName, "Invoke");

    bool Fits(MethodInfo invoke, object? target, out bool isClosed)
    {
        ReadOnlySpan<ParameterInfo> given = invoke.GetParametersAsSpan();
        ReadOnlySpan<Modified> taken = signature.Parameters;
        isClosed = taken.Length == given.Length + 1;
        if (isClosed)
        {
            Type first = taken[0].Type;
            if (first.IsValueType || first.IsByRef || first.IsPointer || (target is not null && !first.IsInstanceOfType(target)))
                return false;
            taken = taken[1..];
        }
        if (taken.Length != given.Length || (!isClosed && target is not null))
            return false;
        for (int i = 0; i < given.Length; i++)
        {
            if (!Passes(given[i].ParameterType, taken[i].Type))
                return false;
        }
        return Passes(signature.Result.Type, invoke.ReturnType);
    }

    // A closed delegate calls the code as if it were an instance method. So in both kinds the helper is free to hold this.
    internal Delegate Bind(Type delegateType, object? target)
    {
        nint address = code != 0 ? code : Compile(compilesAtOnce);
        ArgumentNullException.ThrowIfNull(delegateType, "type");
        if (delegateType is not RuntimeType)
            throw new ArgumentException(SR.Argument_MustBeRuntimeType, "type");
        if (delegateType.BaseType != typeof(MulticastDelegate))
            throw new ArgumentException(SR.Arg_MustBeDelegate, "type");
        if (delegateType.ContainsGenericParameters || !Fits(InvokeOf(delegateType), target, out bool isClosed))
            throw new ArgumentException(SR.Arg_DlgtTargMeth);
        Delegate made = Delegate.CreateDelegate(delegateType.TypeHandle.ToMethodTable(), address, target!, !isClosed, !isClosed);
        made._helperObject = this;
        return made;
    }
}

/// <summary>Lends each DynamicMethod a type of the engine to hold it, and frees those whose methods have died.</summary>
static unsafe class Holders
{
    // The handles track resurrection, since a finalizer may still call a method.
    static readonly List<(GCHandle Owner, nint Holder)> lent = [];
    static SweepSchedule schedule;

    internal static void* Take(DynamicCode code)
    {
        lock (lent)
        {
            if (schedule.IsDue(lent.Count))
            {
                lent.RemoveAll(FreeIfDead);
                schedule.Note(lent.Count);
            }
            GCHandle owner = GCHandle.Alloc(code, GCHandleType.WeakTrackResurrection);
            void* holder = Natives.TakeDynamic(owner);
            lent.Add((owner, (nint)holder));
            return holder;
        }
    }

    static bool FreeIfDead((GCHandle Owner, nint Holder) loan)
    {
        if (loan.Owner.Target is not null)
            return false;
        Natives.ReturnDynamic((void*)loan.Holder);
        loan.Owner.Free();
        return true;
    }
}

/// <summary>
/// Writes the module of a DynamicMethod, which is its first method. Nothing outside may come to refer to that module, or
/// it could not be freed. So a call to another DynamicMethod goes through a forwarder, which asks managed code for it.
/// </summary>
sealed class DynamicWriter(DynamicCode owner) : ModuleWriter(owner.Scope)
{
    const MethodAttributes Flags = MethodAttributes.Public | MethodAttributes.Static;

    // The methods that follow the first: a forwarder for each DynamicCode, and a getter of the handle for each Type.
    readonly List<object> helped = [];

    internal void AddMethods(Body body)
    {
        AddMethod(owner.Name, owner.Signature, Data(body, owner.ZeroesLocals), MethodImplAttributes.NoInlining);
        foreach (object subject in helped)
        {
            var il = new Generator(owner.Method, Scope, 0);
            CallSignature signature = subject is Type type ? GetHandle(il, type) : Forward(il, (DynamicCode)subject);
            il.Emit(OpCodes.Ret);
            AddMethod("Helper", signature, Data(il.Finish(), false), MethodImplAttributes.AggressiveInlining); // so traces hide it
        }
    }

    void AddMethod(string name, CallSignature signature, int address, MethodImplAttributes implementation) =>
        Add(Table.Method, address, (int)implementation, (int)Flags, Text(name), Blob(signature), First(Table.Param));

    static CallSignature Forward(Generator il, DynamicCode callee)
    {
        for (int i = 0; i < callee.Signature.Parameters.Length; i++)
            il.Emit(OpCodes.Ldarg, i);
        CallWith(il, Header.FixedAddressOf(callee), new Func<nint, nint>(DynamicCode.CodeAt));
        il.Emit(OpCodes.Tailcall); // or methods that call each other in tail position would fill the stack
        il.EmitCalli(OpCodes.Calli, CallingConventions.Standard, callee.Signature.Result.Type, callee.Signature.ParameterTypes(), null);
        return callee.Signature;
    }

    static CallSignature GetHandle(Generator il, Type type)
    {
        CallWith(il, type.TypeHandle.Value, new Func<nint, RuntimeTypeHandle>(RuntimeTypeHandle.FromIntPtr));
        return new CallSignature(0, new(typeof(RuntimeTypeHandle)), []);
    }

    static void CallWith(Generator il, nint argument, Delegate callee)
    {
        il.Emit(OpCodes.Ldc_I8, (long)argument);
        il.Emit(OpCodes.Conv_I);
        il.Emit(OpCodes.Call, callee.Method);
    }

    int HelperFor(object subject)
    {
        if (!helped.Contains(subject))
            helped.Add(subject);
        return Tokens.Make(Table.Method, helped.IndexOf(subject) + 2);
    }

    // The engine knows a generic parameter only by its position, so only reflection has a handle for such a type.
    internal override int CallInsteadOfLoading(int token) =>
        Scope.Find(token) is Type { ContainsGenericParameters: true, IsGenericTypeDefinition: false } type ? HelperFor(type) : 0;

    protected override int MethodToken(MethodBase method, bool isLoaded)
    {
        if (method is not DynamicMethod dynamic)
            return base.MethodToken(method, isLoaded);
        DynamicCode callee = DynamicCode.Of(dynamic);
        return callee == owner ? First(Table.Method) : HelperFor(callee);
    }

    // A literal of the engine would never be freed. So the code holds the string itself, which then must not move.
    // One that is interned lives for good, and must be the same object here.
    protected override int StringToken(string text)
    {
        text = string.IsInterned(text) ?? text;
        Literals.Add64(Header.FixedAddressOf(text));
        return Tokens.Make(TokenScope.Strings, Literals.Length / sizeof(long));
    }
}

[WithEngine, Replaces("System.Delegate")]
static class DynamicDelegateBodies
{
    public static object? get_Target(Delegate self)
    {
        if (self._helperObject is Delegate.Wrapper[] list)
            self = list[self._extraFunctionPointerOrData - 1].Value;
        if (self._helperObject is DynamicCode)
            return ReferenceEquals(self._firstParameter, self) ? null : self._firstParameter;
        return DelegateBodies.get_Target(self);
    }
}
