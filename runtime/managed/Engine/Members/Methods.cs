// The classes of members have the JIT's names, which programs print and libraries test. There is one object for each member
// and reflected type, so they are compared by address.
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Reflection.Emit;
using Ilc;

namespace System.Reflection;

sealed class RuntimeMethodInfo(MethodCore core, LoadedType reflected) : MethodInfo, IDeclared
{
    internal readonly MethodCore Core = core;
    ParameterInfo[]? described;
    Instances? instances;

    /// <summary>Its arguments are known to meet the constraints.</summary>
    bool isChecked;

    public override Type? ReflectedType => DeclaringType is null ? null : reflected.Type;

    public override Type ReturnType => Core.Types[0].Type;

    public override ParameterInfo ReturnParameter => Described[0];

    public override ICustomAttributeProvider ReturnTypeCustomAttributes => ReturnParameter;

    public override MethodInfo GetBaseDefinition()
    {
        if (!IsVirtual || IsStatic || Core.Owner.IsInterface)
            return this;
        MethodRow slot = Core.Row.Slot;
        LoadedType owner = Core.Owner.Ancestor(slot.Owner.Definition)!;
        return (MethodInfo)owner.Members.Method(owner, slot);
    }

    // ---- Generics

    public override bool IsGenericMethod => Core.Arguments.Length > 0;

    public override bool IsGenericMethodDefinition => IsGenericMethod && Core.Instantiation.Length == 0;

    public override int GenericParameterCount => Core.Arguments.Length;

    public override Type[] GetGenericArguments() => LoadedType.ToTypes(Core.Arguments);

    public override MethodInfo GetGenericMethodDefinition() =>
        IsGenericMethod ? (MethodInfo)Core.Owner.Members.Method(Core.Owner, Core.Row) : throw new InvalidOperationException();

    public override MethodInfo MakeGenericMethod(params Type[] methodInstantiation)
    {
        ArgumentNullException.ThrowIfNull(methodInstantiation);
        if (!IsGenericMethodDefinition)
            throw new InvalidOperationException(SR.Format(SR.Arg_NotGenericMethodDefinition, this));
        if (Casting.Arguments(methodInstantiation) is not { } arguments)
            return MethodBuilderInstantiation.MakeGenericMethod(this, (Type[])methodInstantiation.Clone());
        if (arguments.Length != GenericParameterCount)
            throw new ArgumentException(SR.Format(SR.Argument_NotEnoughGenArguments, arguments.Length, GenericParameterCount));
        RuntimeMethodInfo made = Instantiate(arguments);
        if (!made.isChecked)
            Casting.CheckConstraints(this, Core.Arguments, arguments, made.Core.Context);
        made.isChecked = true;
        return made;
    }

    /// <summary>For a definition. It checks no constraints, and keeps the array.</summary>
    internal RuntimeMethodInfo Instantiate(LoadedType[] arguments)
    {
        if (Instances.AreSame(arguments, Core.Arguments))
            return this;
        Instances made = instances ?? Once.Publish(ref instances, new Instances());
        return (RuntimeMethodInfo)(made.Find(arguments) ??
                                   made.Publish(arguments, new RuntimeMethodInfo(new MethodCore(Core.Owner, Core.Row, arguments), reflected)));
    }

    // ---- Calls

    [StackTraceHidden]
    public override object? Invoke(object? obj, BindingFlags invokeAttr, Binder? binder, object?[]? parameters, CultureInfo? culture) =>
        Caller.Of(this, Core).Invoke(obj, parameters, Caller.Bundle(binder, invokeAttr, culture), Caller.Wraps(invokeAttr));

    public override Delegate CreateDelegate(Type delegateType) =>
        Binding.Bind(Binding.DelegateType(delegateType), this, null, mayBeClosed: false) ?? throw Binding.Mismatch();

    public override Delegate CreateDelegate(Type delegateType, object? target) =>
        Binding.Bind(Binding.DelegateType(delegateType), this, target, mayBeClosed: true) ?? throw Binding.Mismatch();

    // ---- As for a constructor

    public (LoadedModule Home, int Token) Declaration => Core.Declaration;

    public override string Name => Core.Row.Name;

    public override Type? DeclaringType => Core.DeclaringType;

    public override MethodAttributes Attributes => Core.Row.Attributes;

    public override CallingConventions CallingConvention => Core.CallingConvention;

    public override bool ContainsGenericParameters => Core.IsOpen;

    public override RuntimeMethodHandle MethodHandle => Core.Handle;

    public override bool IsSecurityCritical => true;

    public override bool IsSecuritySafeCritical => false;

    public override bool IsSecurityTransparent => false;

    public override MethodImplAttributes GetMethodImplementationFlags() => Core.Implementation;

    public override MethodBody? GetMethodBody() => LoadedBody.Of(Core);

    ParameterInfo[] Described => described ?? Once.Publish(ref described, Core.Describe(this));

    public override ReadOnlySpan<ParameterInfo> GetParametersAsSpan() => Described.AsSpan(1);

    public override ParameterInfo[] GetParameters() => GetParametersAsSpan().ToArray();

    public override string ToString() => Core.ToString();

    public override int MetadataToken => Resolver.Shown(Declaration.Home, Declaration.Token);

    public override Module Module => Declaration.Home.Module;

    public override bool IsCollectible => false;

    public override bool HasSameMetadataDefinitionAs(MemberInfo other) => Resolver.HaveOneDefinition(this, other);

    public override IList<CustomAttributeData> GetCustomAttributesData() => Ilc.CustomAttributes.Data(Declaration.Home, Declaration.Token);

    public override object[] GetCustomAttributes(bool inherit) => Ilc.CustomAttributes.Get(this, typeof(object), inherit);

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => Ilc.CustomAttributes.Get(this, attributeType, inherit);

    public override bool IsDefined(Type attributeType, bool inherit) => Ilc.CustomAttributes.IsDefined(this, attributeType, inherit);
}

sealed class RuntimeConstructorInfo(MethodCore core) : ConstructorInfo, IDeclared
{
    internal readonly MethodCore Core = core;
    ParameterInfo[]? described;

    public override Type? ReflectedType => DeclaringType;

    [StackTraceHidden]
    public override object? Invoke(object? obj, BindingFlags invokeAttr, Binder? binder, object?[]? parameters, CultureInfo? culture) =>
        Caller.Of(this, Core).Invoke(obj, parameters, Caller.Bundle(binder, invokeAttr, culture), Caller.Wraps(invokeAttr));

    [StackTraceHidden]
    public override object Invoke(BindingFlags invokeAttr, Binder? binder, object?[]? parameters, CultureInfo? culture) =>
        Caller.Of(this, Core).CreateInstance(parameters, Caller.Bundle(binder, invokeAttr, culture), Caller.Wraps(invokeAttr));

    // ---- As for a method

    public (LoadedModule Home, int Token) Declaration => Core.Declaration;

    public override string Name => Core.Row.Name;

    public override Type? DeclaringType => Core.DeclaringType;

    public override MethodAttributes Attributes => Core.Row.Attributes;

    public override CallingConventions CallingConvention => Core.CallingConvention;

    public override bool ContainsGenericParameters => Core.IsOpen;

    public override RuntimeMethodHandle MethodHandle => Core.Handle;

    public override bool IsSecurityCritical => true;

    public override bool IsSecuritySafeCritical => false;

    public override bool IsSecurityTransparent => false;

    public override MethodImplAttributes GetMethodImplementationFlags() => Core.Implementation;

    public override MethodBody? GetMethodBody() => LoadedBody.Of(Core);

    ParameterInfo[] Described => described ?? Once.Publish(ref described, Core.Describe(this));

    public override ReadOnlySpan<ParameterInfo> GetParametersAsSpan() => Described.AsSpan(1);

    public override ParameterInfo[] GetParameters() => GetParametersAsSpan().ToArray();

    public override string ToString() => Core.ToString();

    public override int MetadataToken => Resolver.Shown(Declaration.Home, Declaration.Token);

    public override Module Module => Declaration.Home.Module;

    public override bool IsCollectible => false;

    public override bool HasSameMetadataDefinitionAs(MemberInfo other) => Resolver.HaveOneDefinition(this, other);

    public override IList<CustomAttributeData> GetCustomAttributesData() => Ilc.CustomAttributes.Data(Declaration.Home, Declaration.Token);

    public override object[] GetCustomAttributes(bool inherit) => Ilc.CustomAttributes.Get(this, typeof(object), inherit);

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => Ilc.CustomAttributes.Get(this, attributeType, inherit);

    public override bool IsDefined(Type attributeType, bool inherit) => Ilc.CustomAttributes.IsDefined(this, attributeType, inherit);
}
