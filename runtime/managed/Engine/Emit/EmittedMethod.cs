// The builders of methods, constructors and parameters.
using System;
using System.Globalization;
using System.Reflection;
using System.Reflection.Emit;

namespace Ilc.Emit;

sealed class EmittedMethod : MethodBuilder
{
    internal readonly EmittedType Owner;
    internal readonly int Row;
    internal readonly Annotations Notes;

    /// <summary>Of a P/Invoke.</summary>
    internal (string Library, string Entry, int Flags)? Import;

    internal EmittedGenericParameter[] GenericParameters = [];
    internal EmittedParameter?[] Parameters = [];

    /// <summary>Once it has been written.</summary>
    internal byte[]? Code;

    readonly string name;
    readonly CallingConventions conventions;
    readonly CallSignature signature;
    MethodImplAttributes implementation;
    Generator? generator;
    bool mayLackBody;

    internal EmittedMethod(EmittedType owner, int row, string name, MethodAttributes attributes, CallingConventions conventions,
                           Modified result, Modified[] parameters)
    {
        if (name[0] == '\0')
            throw new ArgumentException(SR.Argument_IllegalName, nameof(name));
        if ((attributes & MethodAttributes.Static) == 0)
            conventions |= CallingConventions.HasThis;
        else if ((attributes & (MethodAttributes.Virtual | MethodAttributes.Abstract)) == MethodAttributes.Virtual && !owner.IsInterface)
            throw new ArgumentException(SR.Arg_NoStaticVirtual);
        (Owner, Row, this.name, this.conventions, Notes) = (owner, row, name, conventions, new((int)attributes));
        signature = new CallSignature(Convention.Of(conventions), result, parameters);
        MetadataToken = owner.Home.Scope.Add(Table.Method, this);
    }

    // ---- Defining

    public override bool InitLocalsCore { get; set; } = true;

    public override GenericTypeParameterBuilder[] DefineGenericParametersCore(params string[] names)
    {
        Owner.CheckOpen();
        if (GenericParameters.Length > 0)
            throw new InvalidOperationException(SR.InvalidOperation_GenericParametersAlreadySet);
        GenericParameters = EmittedGenericParameter.List(names, Owner, this);
        signature.GenericCount = names.Length;
        return [.. GenericParameters];
    }

    public override ParameterBuilder DefineParameterCore(int position, ParameterAttributes attributes, string? name)
    {
        Owner.CheckOpen();
        if (position < 0 || position > signature.Parameters.Length)
            throw new ArgumentOutOfRangeException(SR.ArgumentOutOfRange_ParamSequence);
        if (position >= Parameters.Length)
            Array.Resize(ref Parameters, signature.Parameters.Length + 1);
        return Parameters[position] = new EmittedParameter(this, position, attributes & ~ParameterAttributes.ReservedMask, name);
    }

    internal Type TypeAt(int position) => position == 0 ? signature.Result.Type : signature.Parameters[position - 1].Type;

    bool TakesNoBody =>
        (implementation & (MethodImplAttributes.CodeTypeMask | MethodImplAttributes.Unmanaged)) != 0 || Import is not null ||
        (Attributes & MethodAttributes.PinvokeImpl) != 0;

    public override ILGenerator GetILGeneratorCore(int size)
    {
        if (TakesNoBody)
            throw new InvalidOperationException(SR.InvalidOperation_ShouldNotHaveMethodBody);
        return generator ??= new Generator(this, Owner.Home.Scope, size);
    }

    public override void SetImplementationFlagsCore(MethodImplAttributes attributes)
    {
        Owner.CheckOpen();
        (implementation, mayLackBody) = (attributes, true);
    }

    public override void SetSignatureCore(Type? result, Type[]? resultRequired, Type[]? resultOptional, Type[]? parameters,
                                          Type[][]? required, Type[][]? optional)
    {
        signature.Result = new(result ?? ReturnType, resultRequired, resultOptional);
        if (parameters is not null || required?.Length == signature.Parameters.Length || optional?.Length == signature.Parameters.Length)
            signature.Parameters = Modified.List(parameters ?? GetParameterTypes(), required, optional);
    }

    public override void SetCustomAttributeCore(ConstructorInfo con, ReadOnlySpan<byte> blob)
    {
        switch (PseudoAttribute.KindOf(con))
        {
            case PseudoAttribute.Kind.SpecialName:
                Notes.Flags |= (int)MethodAttributes.SpecialName;
                break;
            case PseudoAttribute.Kind.PreserveSig:
                implementation |= MethodImplAttributes.PreserveSig;
                break;
            case PseudoAttribute.Kind.MethodImpl:
                var options = new PseudoAttribute(con, blob);
                implementation |= (MethodImplAttributes)((options.Number(PseudoAttribute.First) ?? 0) | (options.Number("MethodCodeType") ?? 0));
                mayLackBody = true;
                break;
            case PseudoAttribute.Kind.DllImport:
                var import = new PseudoAttribute(con, blob);
                Import = (import.Text(PseudoAttribute.First) ?? "", import.Text("EntryPoint") ?? name, import.ImportFlags());
                Notes.Flags |= (int)MethodAttributes.PinvokeImpl;
                implementation |= import.Number("PreserveSig") == 0 ? 0 : MethodImplAttributes.PreserveSig;
                break;
            default:
                Notes.Add(con, blob);
                break;
        }
    }

    // ---- Writing

    Body? FinishBody()
    {
        if (TakesNoBody)
            return null;
        if (IsAbstract && !Owner.IsAbstract)
            throw new InvalidOperationException(SR.InvalidOperation_BadTypeAttributesNotAbstract);
        if (!IsAbstract && generator is { ILOffset: > 0 })
            return generator.Finish();
        if (!IsAbstract && generator is not null && !mayLackBody)
            throw new InvalidOperationException(SR.Format(SR.InvalidOperation_BadEmptyMethodBody, name));
        return null;
    }

    internal void Write(ModuleWriter writer)
    {
        Body? body = FinishBody();
        Code = body?.Code;
        int address = body is null ? 0 : writer.Data(body, InitLocalsCore);
        int flags = Notes.Flags & (int)~MethodAttributes.ReservedMask | (name is ".ctor" or ".cctor" ? (int)MethodAttributes.RTSpecialName : 0);
        int token = writer.Add(Table.Method, address, (int)implementation, flags, writer.Text(name), writer.Blob(signature),
                               writer.Next(Table.Param));
        Notes.Write(writer, token);
        foreach (EmittedParameter? parameter in Parameters)
            parameter?.Write(writer);
        if (Import is var (library, entry, importFlags))
            writer.Add(Table.ImplMap, importFlags, token, writer.Text(entry), writer.Add(Table.ModuleRef, writer.Text(library)));
    }

    // ---- Reflection

    internal MethodBase? Created => Owner.Loaded is { } home ? Resolver.MethodOf(home, Tokens.Make(Table.Method, Row)) : null;

    public override string Name => name;

    public override int MetadataToken { get; }

    public override Module Module => Owner.Home;

    public override Type? DeclaringType => Owner.IsGlobal ? null : Owner;

    public override Type? ReflectedType => DeclaringType;

    public override MethodAttributes Attributes => (MethodAttributes)Notes.Flags;

    public override CallingConventions CallingConvention => conventions;

    public override MethodImplAttributes GetMethodImplementationFlags() => implementation;

    public override Type ReturnType => signature.Result.Type;

    public override Type[] GetParameterTypes() => signature.ParameterTypes();

    public override ParameterInfo[] GetParameters() =>
        (Created ?? throw new NotSupportedException(SR.InvalidOperation_TypeNotCreated)).GetParameters();

    public override ParameterInfo ReturnParameter =>
        ((MethodInfo?)Created ?? throw new InvalidOperationException(SR.InvalidOperation_TypeNotCreated)).ReturnParameter;

    public override ICustomAttributeProvider ReturnTypeCustomAttributes => new EmptyCAHolder();

    public override MethodInfo GetBaseDefinition() => this;

    public override bool IsGenericMethod => GenericParameters.Length > 0;

    public override bool IsGenericMethodDefinition => IsGenericMethod;

    public override bool ContainsGenericParameters => IsGenericMethod || Owner.IsGenericType;

    public override Type[] GetGenericArguments() => [.. GenericParameters];

    public override MethodInfo GetGenericMethodDefinition() => IsGenericMethod ? this : throw new InvalidOperationException();

    public override MethodInfo MakeGenericMethod(params Type[] arguments) => MethodBuilderInstantiation.MakeGenericMethod(this, arguments);

    byte[] SignatureBytes()
    {
        var bytes = new Bytes();
        new OpenSignature(Owner.Home, 0).Add(bytes, signature);
        return bytes.Span.ToArray();
    }

    public override bool Equals(object? obj) =>
        ReferenceEquals(this, obj) || (obj is EmittedMethod other && name == other.name && Attributes == other.Attributes &&
                                       ReferenceEquals(Module, other.Module) && SignatureBytes().AsSpan().SequenceEqual(other.SignatureBytes()));

    public override int GetHashCode() => name.GetHashCode();

    public override string ToString() =>
        $"Name: {name} \nAttributes: {Notes.Flags}\nMethod Signature: {OpenSignature.Describe(SignatureBytes())}\n\n";

    internal static NotSupportedException Unsupported() => new(SR.NotSupported_DynamicModule);

    public override RuntimeMethodHandle MethodHandle => throw Unsupported();

    public override object Invoke(object? obj, BindingFlags flags, Binder? binder, object?[]? arguments, CultureInfo? culture) =>
        throw Unsupported();

    public override object[] GetCustomAttributes(bool inherit) => throw Unsupported();

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => throw Unsupported();

    public override bool IsDefined(Type attributeType, bool inherit) => throw Unsupported();
}

sealed class EmittedConstructor(EmittedMethod method) : ConstructorBuilder
{
    internal bool IsDefault;

    internal EmittedMethod Method => method;

    public override bool InitLocalsCore
    {
        get => method.InitLocals;
        set => method.InitLocals = value;
    }

    public override ParameterBuilder DefineParameterCore(int position, ParameterAttributes attributes, string? name) =>
        method.DefineParameter(position, attributes, name);

    public override ILGenerator GetILGeneratorCore(int size) =>
        IsDefault ? throw new InvalidOperationException(SR.InvalidOperation_DefaultConstructorILGen) : method.GetILGenerator(size);

    public override void SetCustomAttributeCore(ConstructorInfo con, ReadOnlySpan<byte> blob) => method.SetCustomAttributeCore(con, blob);

    public override void SetImplementationFlagsCore(MethodImplAttributes attributes) => method.SetImplementationFlags(attributes);

    public override string Name => method.Name;

    public override int MetadataToken => method.MetadataToken;

    public override Module Module => method.Module;

    public override Type? DeclaringType => method.DeclaringType;

    public override Type? ReflectedType => method.DeclaringType;

    public override MethodAttributes Attributes => method.Attributes;

    public override CallingConventions CallingConvention =>
        method.Owner.IsGenericType ? CallingConventions.HasThis : CallingConventions.Standard;

    public override MethodImplAttributes GetMethodImplementationFlags() => method.GetMethodImplementationFlags();

    public override Type[] GetParameterTypes() => method.GetParameterTypes();

    public override ParameterInfo[] GetParameters() => method.GetParameters();

    public override string ToString() => method.ToString();

    public override RuntimeMethodHandle MethodHandle => throw EmittedMethod.Unsupported();

    public override object Invoke(object? obj, BindingFlags flags, Binder? binder, object?[]? arguments, CultureInfo? culture) =>
        throw EmittedMethod.Unsupported();

    public override object Invoke(BindingFlags flags, Binder? binder, object?[]? arguments, CultureInfo? culture) =>
        throw EmittedMethod.Unsupported();

    public override object[] GetCustomAttributes(bool inherit) => throw EmittedMethod.Unsupported();

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => throw EmittedMethod.Unsupported();

    public override bool IsDefined(Type attributeType, bool inherit) => throw EmittedMethod.Unsupported();
}

sealed class EmittedParameter(EmittedMethod method, int position, ParameterAttributes attributes, string? name) : ParameterBuilder
{
    readonly Annotations notes = new((int)attributes);

    public override int Attributes => (int)attributes;

    public override string? Name => name;

    public override int Position => position;

    public override void SetConstant(object? value)
    {
        notes.SetConstant(method.TypeAt(position), value);
        notes.Flags |= (int)ParameterAttributes.HasDefault;
    }

    public override void SetCustomAttributeCore(ConstructorInfo con, ReadOnlySpan<byte> blob)
    {
        PseudoAttribute.Kind kind = PseudoAttribute.KindOf(con);
        ParameterAttributes flag = kind switch
        {
            PseudoAttribute.Kind.In => ParameterAttributes.In,
            PseudoAttribute.Kind.Out => ParameterAttributes.Out,
            PseudoAttribute.Kind.Optional => ParameterAttributes.Optional,
            PseudoAttribute.Kind.MarshalAs => ParameterAttributes.HasFieldMarshal,
            _ => 0
        };
        notes.Flags |= (int)flag;
        if (kind == PseudoAttribute.Kind.MarshalAs)
            notes.Marshalling = new PseudoAttribute(con, blob).MarshalDescriptor();
        else if (flag == 0)
            notes.Add(con, blob);
    }

    internal void Write(ModuleWriter writer) => notes.Write(writer, writer.Add(Table.Param, notes.Flags, position, writer.Text(name)));
}

/// <summary>What ModuleBuilder.GetArrayMethod gives.</summary>
sealed class ArrayMethod(Module module, Type array, string name, CallingConventions conventions, Type result, Type[] parameters) : MethodInfo
{
    static NotSupportedException Unsupported() => new(SR.NotSupported_SymbolMethod);

    public override string Name => name;

    public override Module Module => module;

    public override Type DeclaringType => array;

    public override Type ReflectedType => array;

    public override CallingConventions CallingConvention => conventions;

    public override Type ReturnType => result;

    public override Type[] GetParameterTypes() => parameters;

    public override ICustomAttributeProvider ReturnTypeCustomAttributes => new EmptyCAHolder();

    public override MethodInfo GetBaseDefinition() => this;

    public override MethodAttributes Attributes => throw Unsupported();

    public override RuntimeMethodHandle MethodHandle => throw Unsupported();

    public override ParameterInfo[] GetParameters() => throw Unsupported();

    public override MethodImplAttributes GetMethodImplementationFlags() => throw Unsupported();

    public override object Invoke(object? obj, BindingFlags flags, Binder? binder, object?[]? arguments, CultureInfo? culture) =>
        throw Unsupported();

    public override object[] GetCustomAttributes(bool inherit) => throw Unsupported();

    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => throw Unsupported();

    public override bool IsDefined(Type attributeType, bool inherit) => throw Unsupported();
}
