using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

namespace Ilc.Emit;

/// <summary>A TypeBuilder. This part takes definitions and answers questions; TypeCreation.cs makes the type.</summary>
sealed partial class EmittedType : TypeBuilder
{
    const int MaxNameLength = 1023, MaxDataSize = 0x3F0000;

    internal readonly EmittedModule Home;
    internal readonly EmittedType? Enclosing;
    internal readonly List<EmittedType> Nested = [];
    internal readonly bool IsGlobal;

    internal Type? EnumUnderlyingType { get; private set; }

    readonly string name, space;
    readonly Annotations notes;
    readonly List<Type> interfaces = [];
    readonly List<EmittedField> fields = [];
    readonly List<EmittedMethod> methods = [];
    readonly List<EmittedProperty> properties = [];
    readonly List<EmittedEvent> events = [];
    readonly List<(EmittedMethod Body, MethodInfo Declaration)> overrides = [];
    EmittedGenericParameter[] parameters = [];
    Type? parent;
    PackingSize packing;
    int size;
    bool hasConstructor;

    /// <summary>The type that holds global methods and data.</summary>
    internal EmittedType(EmittedModule home)
    {
        (Home, IsGlobal, name, space, notes) = (home, true, "<Module>", "", new(0));
        MetadataToken = home.Scope.Add(Table.TypeDef, this);
    }

    internal EmittedType(EmittedModule home, EmittedType? enclosing, string fullname, TypeAttributes attributes, Type? parent,
                         Type[]? interfaces, PackingSize packing, int size)
    {
        if (fullname[0] == '\0')
            throw new ArgumentException(SR.Argument_IllegalName, nameof(fullname));
        if (fullname.Length > MaxNameLength)
            throw new ArgumentException(SR.Argument_TypeNameTooLong, nameof(fullname));
        CheckAttributes(attributes, enclosing is not null);
        int dot = fullname.LastIndexOf('.');
        (space, name) = dot > 0 ? (fullname[..dot], fullname[(dot + 1)..]) : ("", fullname);
        (Home, Enclosing, notes, this.packing, this.size) = (home, enclosing, new((int)attributes), packing, size);
        foreach (Type implemented in interfaces ?? [])
            this.interfaces.Add(implemented ?? throw new ArgumentNullException(nameof(interfaces)));
        SetParentCore(parent);
        home.Register(this);
        MetadataToken = home.Scope.Add(Table.TypeDef, this);
    }

    static void CheckAttributes(TypeAttributes attributes, bool isNested)
    {
        if ((attributes & TypeAttributes.VisibilityMask) >= TypeAttributes.NestedPublic != isNested)
        {
            throw new ArgumentException(isNested ? SR.Argument_BadTypeAttrNonNestedVisibilityNestedType :
                                                   SR.Argument_BadTypeAttrNestedVisibilityOnNonNestedType, "attr");
        }
        if ((attributes & TypeAttributes.LayoutMask) == TypeAttributes.LayoutMask)
            throw new ArgumentException(SR.Argument_BadTypeAttrInvalidLayout, "attr");
        if ((attributes & TypeAttributes.ReservedMask) != 0)
            throw new ArgumentException(SR.Argument_BadTypeAttrReservedBitsSet, "attr");
    }

    internal void CheckOpen()
    {
        if (isClosed)
            throw new InvalidOperationException(SR.InvalidOperation_TypeHasBeenCreated);
    }

    // ---- The type itself

    public override void SetParentCore(Type? given)
    {
        CheckOpen();
        if (given is { IsInterface: true })
            throw new ArgumentException(SR.Argument_CannotSetParentToInterface);
        if (given is null && IsInterface && !IsAbstract)
            throw new InvalidOperationException(SR.InvalidOperation_BadInterfaceNotAbstract);
        parent = given ?? (IsInterface ? null : typeof(object));
    }

    public override void AddInterfaceImplementationCore(Type interfaceType)
    {
        CheckOpen();
        interfaces.Add(interfaceType);
    }

    public override GenericTypeParameterBuilder[] DefineGenericParametersCore(params string[] names)
    {
        if (parameters.Length > 0)
            throw new InvalidOperationException();
        return [.. parameters = EmittedGenericParameter.List(names, this, null)];
    }

    public override void SetCustomAttributeCore(ConstructorInfo con, ReadOnlySpan<byte> blob)
    {
        const int Serializable = 0x2000;
        switch (PseudoAttribute.KindOf(con))
        {
            case PseudoAttribute.Kind.Serializable: notes.Flags |= Serializable; break;
            case PseudoAttribute.Kind.SpecialName: notes.Flags |= (int)TypeAttributes.SpecialName; break;
            case PseudoAttribute.Kind.ComImport: notes.Flags |= (int)TypeAttributes.Import; break;
            case PseudoAttribute.Kind.StructLayout: SetLayout(new PseudoAttribute(con, blob)); break;
            default: notes.Add(con, blob); break;
        }
    }

    void SetLayout(PseudoAttribute layout)
    {
        TypeAttributes flags = Attributes & ~TypeAttributes.LayoutMask | (LayoutKind?)layout.Number(PseudoAttribute.First) switch
        {
            LayoutKind.Sequential => TypeAttributes.SequentialLayout,
            LayoutKind.Explicit => TypeAttributes.ExplicitLayout,
            _ => 0
        };
        if ((CharSet?)layout.Number("CharSet") is { } charSet)
        {
            flags = flags & ~TypeAttributes.StringFormatMask |
                    (charSet == CharSet.Unicode ? TypeAttributes.UnicodeClass : charSet == CharSet.Auto ? TypeAttributes.AutoClass : 0);
        }
        (notes.Flags, packing, size) = ((int)flags, (PackingSize?)layout.Number("Pack") ?? packing, layout.Number("Size") ?? size);
    }

    public override TypeBuilder DefineNestedTypeCore(string name, TypeAttributes attributes, Type? parent, Type[]? interfaces,
                                                     PackingSize packing, int size) =>
        new EmittedType(Home, this, name, attributes, parent, interfaces, packing, size);

    // ---- Methods

    EmittedMethod AddMethod(string name, MethodAttributes attributes, CallingConventions conventions, Modified result, Modified[] parameters)
    {
        lock (Home)
        {
            CheckOpen();
            methods.Add(new EmittedMethod(this, methods.Count + 1, name, attributes, conventions, result, parameters));
            hasConstructor |= name == ConstructorInfo.ConstructorName;
            return methods[^1];
        }
    }

    public override MethodBuilder DefineMethodCore(
        string name, MethodAttributes attributes, CallingConventions conventions, Type? result, Type[]? resultRequired,
        Type[]? resultOptional, Type[]? parameters, Type[][]? required, Type[][]? optional) =>
        AddMethod(name, attributes, conventions, new(result, resultRequired, resultOptional), Modified.List(parameters, required, optional));

    public override MethodBuilder DefinePInvokeMethodCore(
        string name, string library, string entry, MethodAttributes attributes, CallingConventions conventions, Type? result,
        Type[]? resultRequired, Type[]? resultOptional, Type[]? parameters, Type[][]? required, Type[][]? optional,
        CallingConvention nativeConvention, CharSet charSet)
    {
        if ((attributes & MethodAttributes.Abstract) != 0)
            throw new ArgumentException(SR.Argument_BadPInvokeMethod);
        if (IsInterface)
            throw new ArgumentException(SR.Argument_BadPInvokeOnInterface);
        EmittedMethod method = AddMethod(name, attributes | MethodAttributes.PinvokeImpl, conventions,
                                         new(result, resultRequired, resultOptional), Modified.List(parameters, required, optional));
        method.Import = (library, entry, PseudoAttribute.ImportFlags(nativeConvention, charSet));
        return method;
    }

    public override ConstructorBuilder DefineConstructorCore(MethodAttributes attributes, CallingConventions conventions,
                                                             Type[]? parameters, Type[][]? required, Type[][]? optional)
    {
        bool isStatic = (attributes & MethodAttributes.Static) != 0;
        if (IsInterface && !isStatic)
            throw new InvalidOperationException(SR.InvalidOperation_ConstructorNotAllowedOnInterface);
        return new EmittedConstructor(AddMethod(isStatic ? ConstructorInfo.TypeConstructorName : ConstructorInfo.ConstructorName,
                                                attributes | MethodAttributes.SpecialName, conventions, new(null),
                                                Modified.List(parameters, required, optional)));
    }

    public override ConstructorBuilder DefineTypeInitializerCore() =>
        DefineConstructor(MethodAttributes.Private | MethodAttributes.Static, CallingConventions.Standard, null);

    public override ConstructorBuilder DefineDefaultConstructorCore(MethodAttributes attributes)
    {
        if (IsInterface)
            throw new InvalidOperationException(SR.InvalidOperation_ConstructorNotAllowedOnInterface);
        Type searched = parent is TypeBuilderInstantiation ? parent.GetGenericTypeDefinition() : parent!;
        ConstructorInfo? inherited = searched.GetConstructor(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic, EmptyTypes);
        if (inherited is null)
            throw new NotSupportedException(SR.NotSupported_NoParentDefaultConstructor);
        var constructor = (EmittedConstructor)DefineConstructor(attributes, CallingConventions.Standard, null);
        ILGenerator il = constructor.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Call, parent is TypeBuilderInstantiation instance ? new ConstructorOnTypeBuilderInstantiation(inherited, instance) : inherited);
        il.Emit(OpCodes.Ret);
        constructor.IsDefault = true;
        return constructor;
    }

    public override void DefineMethodOverrideCore(MethodInfo body, MethodInfo declaration)
    {
        CheckOpen();
        if (body is not EmittedMethod own || !ReferenceEquals(own.Owner, this))
            throw new ArgumentException(SR.ArgumentException_BadMethodImplBody);
        overrides.Add((own, declaration));
    }

    // ---- Other members

    public override FieldBuilder DefineFieldCore(string name, Type type, Type[]? required, Type[]? optional, FieldAttributes attributes)
    {
        lock (Home)
        {
            CheckOpen();
            fields.Add(new EmittedField(this, fields.Count + 1, name, new(type, required, optional), attributes));
            if (IsEnum && (attributes & FieldAttributes.Static) == 0)
                EnumUnderlyingType ??= type;
            return fields[^1];
        }
    }

    public override FieldBuilder DefineInitializedDataCore(string name, byte[] data, FieldAttributes attributes)
    {
        var field = (EmittedField)DefineUninitializedDataCore(name, data.Length, attributes);
        data.CopyTo(field.InitialBytes.AsSpan());
        return field;
    }

    public override FieldBuilder DefineUninitializedDataCore(string name, int size, FieldAttributes attributes)
    {
        ArgumentException.ThrowIfNullOrEmpty(name);
        if (size is <= 0 or >= MaxDataSize)
            throw new ArgumentException(SR.Argument_BadSizeForData);
        CheckOpen();
        var field = (EmittedField)DefineField(name, Home.BlockOf(size), attributes | FieldAttributes.Static);
        field.InitialBytes = new byte[size];
        return field;
    }

    public override PropertyBuilder DefinePropertyCore(
        string name, PropertyAttributes attributes, CallingConventions conventions, Type? result, Type[]? resultRequired,
        Type[]? resultOptional, Type[]? parameters, Type[][]? required, Type[][]? optional)
    {
        CheckOpen();
        properties.Add(new EmittedProperty(this, name, attributes, new CallSignature(
            Convention.Property | ((int)conventions & Convention.HasThis), new(result, resultRequired, resultOptional),
            Modified.List(parameters, required, optional))));
        return properties[^1];
    }

    public override EventBuilder DefineEventCore(string name, EventAttributes attributes, Type type)
    {
        ArgumentNullException.ThrowIfNull(type);
        CheckOpen();
        events.Add(new EmittedEvent(this, name, attributes, type));
        return events[^1];
    }

    // ---- Reflection

    internal Type Finished => Created ?? throw new NotSupportedException(SR.NotSupported_TypeNotYetCreated);

    public override bool IsCreatedCore() => isClosed;

    public override PackingSize PackingSizeCore => packing;

    public override int SizeCore => size;

    public override int MetadataToken { get; }

    public override string Name => name;

    public override string Namespace => space;

    public override string? FullName => TypeNameBuilder.ToString(this, TypeNameBuilder.Format.FullName);

    public override string? AssemblyQualifiedName => TypeNameBuilder.ToString(this, TypeNameBuilder.Format.AssemblyQualifiedName);

    public override string ToString() => TypeNameBuilder.ToString(this, TypeNameBuilder.Format.ToString)!;

    public override Module Module => Home;

    public override Assembly Assembly => Home.Assembly;

    public override Type? DeclaringType => Enclosing;

    public override Type? ReflectedType => Enclosing;

    public override MethodBase? DeclaringMethod => null;

    public override Type? BaseType => parent;

    public override TypeAttributes GetAttributeFlagsImpl() => (TypeAttributes)notes.Flags;

    public override Type UnderlyingSystemType =>
        Created ?? (!IsEnum ? this : EnumUnderlyingType ?? throw new InvalidOperationException(SR.InvalidOperation_NoUnderlyingTypeOnEnum));

    public override Type GetEnumUnderlyingType() => IsEnum && EnumUnderlyingType is { } type ? type : base.GetEnumUnderlyingType();

    public override Type[] GetInterfaces() => Created?.GetInterfaces() ?? [.. interfaces];

    public override bool IsTypeDefinition => true;

    public override bool IsGenericType => parameters.Length > 0;

    public override bool IsGenericTypeDefinition => IsGenericType;

    public override int GenericParameterPosition => 0;

    public override GenericParameterAttributes GenericParameterAttributes => GenericParameterAttributes.None;

    public override Type[] GetGenericArguments() => [.. parameters];

    public override Type GetGenericTypeDefinition() => IsGenericType ? this : throw new InvalidOperationException();

    /// <summary>A builder is the same as the type that it has created.</summary>
    static bool IsSame(Type first, Type second) =>
        ReferenceEquals((first as EmittedType)?.Created ?? first, (second as EmittedType)?.Created ?? second);

    internal static bool DerivesFrom(Type? type, Type ancestor)
    {
        while (type is not null && !IsSame(type, ancestor))
            type = type.BaseType;
        return type is not null;
    }

    public override bool IsSubclassOf(Type c) => DerivesFrom(parent, c);

    public override bool IsAssignableFrom(Type? c)
    {
        if (c is null)
            return false;
        if (((c as EmittedType)?.Created ?? c) is RuntimeType runtime)
            return Created is not null && Created.IsAssignableFrom(runtime);
        return c is EmittedType builder && builder.ConvertsTo(this);
    }

    internal bool ConvertsTo(Type target) =>
        DerivesFrom(this, target) || (target.IsInterface && Array.Exists(GetInterfaces(), own => IsSame(own, target)));
}
