// DynamicMethod and DynamicILInfo, whose classes are stubs in the class library.
using System;
using System.Buffers.Binary;
using System.Diagnostics;
using System.Globalization;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Runtime.General;
using System.Runtime.CompilerServices;
using System.Text;

namespace Ilc.Emit;

sealed class DynamicParameter : ParameterInfo
{
    internal DynamicParameter(DynamicMethod method, Type type, int position) =>
        (MemberImpl, ClassImpl, PositionImpl) = (method, type, position);

    public override bool HasDefaultValue => false;

    public override object? DefaultValue => null;

    public override object? RawDefaultValue => null;

    public override System.Collections.Generic.IList<CustomAttributeData> GetCustomAttributesData() => [];
}

[WithEngine, Replaces("System.Reflection.Emit.DynamicMethod")]
static class DynamicMethodBodies
{
    static DynamicCode StateOf(DynamicMethod method) => DynamicCode.Of(method);

    static void Start(DynamicMethod self, string name, Type? result, Type[]? parameters, Module? module, bool compilesAtOnce = false,
                      MethodAttributes attributes = MethodAttributes.Public | MethodAttributes.Static,
                      CallingConventions conventions = CallingConventions.Standard)
    {
        ArgumentNullException.ThrowIfNull(name);
        AssemblyBuilder.EnsureDynamicCodeSupported();
        if (attributes != (MethodAttributes.Public | MethodAttributes.Static) || conventions != CallingConventions.Standard)
            throw new NotSupportedException(SR.NotSupported_DynamicMethodFlags);
        var types = new Modified[parameters?.Length ?? 0];
        for (int i = 0; i < types.Length; i++)
        {
            types[i] = parameters![i]?.UnderlyingSystemType is RuntimeType type && type != typeof(void)
                ? new(type) : throw new ArgumentException(SR.Arg_InvalidTypeInSignature);
        }
        if (result is not null)
            result = result.UnderlyingSystemType as RuntimeType ?? throw new NotSupportedException(SR.Arg_InvalidTypeInRetType);
        Hidden.Attach(self, new DynamicCode(self, name, new CallSignature(0, new(result), types), module, compilesAtOnce));
    }

    static Module Checked(Module m) => m is EmittedModule builder ? builder.Shown : m ?? throw new ArgumentNullException(nameof(m));

    static Module ModuleOf(Type owner)
    {
        ArgumentNullException.ThrowIfNull(owner);
        if (owner.UnderlyingSystemType is not RuntimeType type || type.HasElementType || type.ContainsGenericParameters ||
            type.IsInterface)
            throw new ArgumentException(SR.Argument_InvalidTypeForDynamicMethod);
        return type.Module;
    }

    public static void Constructor(DynamicMethod self, string name, Type? result, Type[]? parameters) =>
        Start(self, name, result, parameters, null);

    public static void Constructor(DynamicMethod self, string name, Type? result, Type[]? parameters, bool skipsVisibility) =>
        Start(self, name, result, parameters, null, skipsVisibility);

    public static void Constructor(DynamicMethod self, string name, Type? result, Type[]? parameters, Module m) =>
        Start(self, name, result, parameters, Checked(m));

    public static void Constructor(DynamicMethod self, string name, Type? result, Type[]? parameters, Module m, bool skipsVisibility) =>
        Start(self, name, result, parameters, Checked(m));

    public static void Constructor(DynamicMethod self, string name, Type? result, Type[]? parameters, Type owner) =>
        Start(self, name, result, parameters, ModuleOf(owner));

    public static void Constructor(DynamicMethod self, string name, Type? result, Type[]? parameters, Type owner, bool skipsVisibility) =>
        Start(self, name, result, parameters, ModuleOf(owner));

    public static void Constructor(DynamicMethod self, string name, MethodAttributes attributes, CallingConventions conventions,
                                   Type? result, Type[]? parameters, Module m, bool skipsVisibility) =>
        Start(self, name, result, parameters, Checked(m), false, attributes, conventions);

    public static void Constructor(DynamicMethod self, string name, MethodAttributes attributes, CallingConventions conventions,
                                   Type? result, Type[]? parameters, Type owner, bool skipsVisibility) =>
        Start(self, name, result, parameters, ModuleOf(owner), false, attributes, conventions);

    // ---- Making and running it

    public static bool get_InitLocals(DynamicMethod self) => StateOf(self).ZeroesLocals;

    public static void set_InitLocals(DynamicMethod self, bool value) => StateOf(self).ZeroesLocals = value;

    public static ILGenerator GetILGenerator(DynamicMethod self) => GetILGenerator(self, 64);

    public static ILGenerator GetILGenerator(DynamicMethod self, int size)
    {
        DynamicCode state = StateOf(self);
        return state.Generator ??= new Generator(self, state.Scope, size);
    }

    public static DynamicILInfo GetDynamicILInfo(DynamicMethod self)
    {
        DynamicCode state = StateOf(self);
        if (state.Info is null)
        {
            state.Given = new Body();
            Hidden.Attach(state.Info = new DynamicILInfo(), state);
        }
        return state.Info;
    }

    public static ParameterBuilder? DefineParameter(DynamicMethod self, int position, ParameterAttributes attributes, string? name)
    {
        ParameterInfo[] parameters = StateOf(self).Parameters;
        if (position < 0 || position > parameters.Length)
            throw new ArgumentOutOfRangeException(SR.ArgumentOutOfRange_ParamSequence);
        if (position > 0)
            (parameters[position - 1].NameImpl, parameters[position - 1].AttrsImpl) = (name, attributes);
        return null;
    }

    public static Delegate CreateDelegate(DynamicMethod self, Type delegateType) => StateOf(self).Bind(delegateType, null);

    public static Delegate CreateDelegate(DynamicMethod self, Type delegateType, object? target) => StateOf(self).Bind(delegateType, target);

    [StackTraceHidden]
    public static object? Invoke(DynamicMethod self, object? obj, BindingFlags flags, Binder? binder, object?[]? arguments,
                                 CultureInfo? culture) =>
        StateOf(self).Invoke(arguments, binder.ToBinderBundle(flags, culture), (flags & BindingFlags.DoNotWrapExceptions) == 0);

    // ---- Reflection

    public static string get_Name(DynamicMethod self) => StateOf(self).Name;

    public static MethodAttributes get_Attributes(DynamicMethod self) => MethodAttributes.Public | MethodAttributes.Static;

    public static CallingConventions get_CallingConvention(DynamicMethod self) => CallingConventions.Standard;

    public static MethodImplAttributes GetMethodImplementationFlags(DynamicMethod self) => MethodImplAttributes.NoInlining;

    public static RuntimeMethodHandle get_MethodHandle(DynamicMethod self) =>
        throw new InvalidOperationException(SR.InvalidOperation_NotAllowedInDynamicMethod);

    public static Type get_ReturnType(DynamicMethod self) => StateOf(self).Signature.Result.Type;

    public static ParameterInfo get_ReturnParameter(DynamicMethod self) => new DynamicParameter(self, self.ReturnType, -1);

    public static ICustomAttributeProvider get_ReturnTypeCustomAttributes(DynamicMethod self) => new EmptyCAHolder();

    public static ParameterInfo[] GetParameters(DynamicMethod self) => (ParameterInfo[])StateOf(self).Parameters.Clone();

    public static MethodInfo GetBaseDefinition(DynamicMethod self) => self;

    public static object[] GetCustomAttributes(DynamicMethod self, bool inherit) => [new MethodImplAttribute(MethodImplOptions.NoInlining)];

    public static object[] GetCustomAttributes(DynamicMethod self, Type attributeType, bool inherit)
    {
        bool isDefined = IsDefined(self, attributeType, inherit);
        var found = (object[])Array.CreateInstance(attributeType.IsValueType ? typeof(object) : attributeType, isDefined ? 1 : 0);
        if (isDefined)
            found[0] = new MethodImplAttribute(MethodImplOptions.NoInlining);
        return found;
    }

    public static bool IsDefined(DynamicMethod self, Type attributeType, bool inherit)
    {
        ArgumentNullException.ThrowIfNull(attributeType);
        return attributeType.IsAssignableFrom(typeof(MethodImplAttribute));
    }

    public static string ToString(DynamicMethod self)
    {
        var text = new ValueStringBuilder(100);
        text.Append(self.ReturnType.FormatTypeName());
        text.Append(' ');
        text.Append(self.Name);
        text.Append('(');
        MethodBase.AppendParameters(ref text, StateOf(self).Signature.ParameterTypes(), CallingConventions.Standard);
        text.Append(')');
        return text.ToString();
    }
}

[WithEngine, Replaces("System.Reflection.MemberInfo")]
static class DynamicMethodModuleBodies
{
    // The stub does not override it.
    public static Module get_Module(MemberInfo self) =>
        self is DynamicMethod method ? DynamicCode.Of(method).Module : self is Type type ? type.Module : throw new NotImplementedException();
}

[WithEngine, Replaces("System.Reflection.Emit.DynamicILInfo")]
static unsafe class DynamicILInfoBodies
{
    static DynamicCode StateOf(DynamicILInfo info) => (DynamicCode)Hidden.StateOf(info);

    static byte[] Copy(byte* bytes, int size)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(size);
        return size > 0 && bytes == null ? throw new ArgumentNullException(nameof(bytes)) : new ReadOnlySpan<byte>(bytes, size).ToArray();
    }

    public static void Constructor(DynamicILInfo self) { }

    public static DynamicMethod get_DynamicMethod(DynamicILInfo self) => StateOf(self).Method;

    public static void SetCode(DynamicILInfo self, byte[]? code, int maxStackSize)
    {
        Body body = StateOf(self).Given!;
        (body.Code, body.MaxStack) = (code.AsSpan().ToArray(), maxStackSize);
    }

    public static void SetCode(DynamicILInfo self, byte* code, int size, int maxStackSize) => SetCode(self, Copy(code, size), maxStackSize);

    public static void SetLocalSignature(DynamicILInfo self, byte[]? signature) =>
        StateOf(self).Given!.Locals = signature is { Length: > 0 } ? signature.Clone() : null;

    public static void SetLocalSignature(DynamicILInfo self, byte* signature, int size) => SetLocalSignature(self, Copy(signature, size));

    // One section of ECMA-335 II.25.4.5, small or fat.
    public static void SetExceptions(DynamicILInfo self, byte[]? section)
    {
        const int Fat = 0x40, HeaderSize = 4, FatSize = 24, SmallSize = 12;
        Bytes clauses = StateOf(self).Given!.Clauses = new(0);
        if (section is not { Length: >= HeaderSize })
            return;
        bool isFat = (section[0] & Fat) != 0;
        int size = Math.Min(section.Length, isFat ? BinaryPrimitives.ReadInt32LittleEndian(section) >>> 8 : section[1]);
        for (int at = HeaderSize; at + (isFat ? FatSize : SmallSize) <= size;)
        {
            foreach (int width in (ReadOnlySpan<byte>)(isFat ? [4, 4, 4, 4, 4, 4] : [2, 2, 1, 2, 1, 4]))
            {
                int word = 0;
                for (int i = 0; i < width; i++)
                    word |= section[at++] << 8 * i;
                clauses.Add32(word);
            }
        }
    }

    public static void SetExceptions(DynamicILInfo self, byte* section, int size) => SetExceptions(self, Copy(section, size));

    static int Add(DynamicILInfo self, Table table, object? subject) => StateOf(self).Scope.Add(table, subject!);

    public static int GetTokenFor(DynamicILInfo self, RuntimeMethodHandle method) =>
        Add(self, Table.Method, MethodBase.GetMethodFromHandle(method));

    public static int GetTokenFor(DynamicILInfo self, RuntimeMethodHandle method, RuntimeTypeHandle owner) =>
        Add(self, Table.Method, MethodBase.GetMethodFromHandle(method, owner));

    public static int GetTokenFor(DynamicILInfo self, DynamicMethod method) => Add(self, Table.Method, method);

    public static int GetTokenFor(DynamicILInfo self, RuntimeFieldHandle field) =>
        Add(self, Table.Field, FieldInfo.GetFieldFromHandle(field, default));

    public static int GetTokenFor(DynamicILInfo self, RuntimeFieldHandle field, RuntimeTypeHandle owner) =>
        Add(self, Table.Field, FieldInfo.GetFieldFromHandle(field, owner));

    public static int GetTokenFor(DynamicILInfo self, RuntimeTypeHandle type) => Add(self, Table.TypeDef, Type.GetTypeFromHandle(type));

    public static int GetTokenFor(DynamicILInfo self, string literal) => Add(self, TokenScope.Strings, literal);

    public static int GetTokenFor(DynamicILInfo self, byte[] signature) => Add(self, Table.Signature, signature);
}
