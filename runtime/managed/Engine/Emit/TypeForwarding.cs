// What the three builders that are types leave to the type that was created. Each has a base class of its own in the
// class library, so they cannot share these.
using System;
using System.Globalization;
using System.Reflection;

namespace Ilc.Emit;

sealed partial class EmittedType
{
    public override Guid GUID => Finished.GUID;
    public override ConstructorInfo? GetConstructorImpl(BindingFlags flags, Binder? binder, CallingConventions conventions, Type[] types,
                                                        ParameterModifier[]? modifiers) =>
        Finished.GetConstructorImpl(flags, binder, conventions, types, modifiers);
    public override ConstructorInfo[] GetConstructors(BindingFlags flags) => Finished.GetConstructors(flags);
    public override MethodInfo? GetMethodImpl(string name, BindingFlags flags, Binder? binder, CallingConventions conventions,
                                              Type[]? types, ParameterModifier[]? modifiers) =>
        Finished.GetMethodImpl(name, flags, binder, conventions, types, modifiers);
    public override MethodInfo[] GetMethods(BindingFlags flags) => Finished.GetMethods(flags);
    public override FieldInfo? GetField(string name, BindingFlags flags) => Finished.GetField(name, flags);
    public override FieldInfo[] GetFields(BindingFlags flags) => Finished.GetFields(flags);
    public override PropertyInfo? GetPropertyImpl(string name, BindingFlags flags, Binder? binder, Type? result, Type[]? types,
                                                  ParameterModifier[]? modifiers) =>
        Finished.GetPropertyImpl(name, flags, binder, result, types, modifiers);
    public override PropertyInfo[] GetProperties(BindingFlags flags) => Finished.GetProperties(flags);
    public override EventInfo? GetEvent(string name, BindingFlags flags) => Finished.GetEvent(name, flags);
    public override EventInfo[] GetEvents(BindingFlags flags) => Finished.GetEvents(flags);
    public override Type? GetNestedType(string name, BindingFlags flags) => Finished.GetNestedType(name, flags);
    public override Type[] GetNestedTypes(BindingFlags flags) => Finished.GetNestedTypes(flags);
    public override MemberInfo[] GetMember(string name, MemberTypes kinds, BindingFlags flags) => Finished.GetMember(name, kinds, flags);
    public override MemberInfo[] GetMembers(BindingFlags flags) => Finished.GetMembers(flags);
    public override Type? GetInterface(string name, bool ignoreCase) => Finished.GetInterface(name, ignoreCase);
    public override InterfaceMapping GetInterfaceMap(Type interfaceType) => Finished.GetInterfaceMap(interfaceType);
    public override object? InvokeMember(string name, BindingFlags flags, Binder? binder, object? target, object?[]? arguments,
                                         ParameterModifier[]? modifiers, CultureInfo? culture, string[]? names) =>
        Finished.InvokeMember(name, flags, binder, target, arguments, modifiers, culture, names);
    public override object[] GetCustomAttributes(bool inherit) => Finished.GetCustomAttributes(inherit);
    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => Finished.GetCustomAttributes(attributeType, inherit);
    public override bool IsDefined(Type attributeType, bool inherit) => Finished.IsDefined(attributeType, inherit);
    public override bool IsAssignableFrom(TypeInfo? typeInfo) => typeInfo is not null && IsAssignableFrom(typeInfo.AsType());
    public override RuntimeTypeHandle TypeHandle => throw EmittedMethod.Unsupported();
    public override Type GetElementType() => throw EmittedMethod.Unsupported();
    public override bool HasElementTypeImpl() => false;
    public override bool IsArrayImpl() => false;
    public override bool IsSZArray => false;
    public override bool IsByRefImpl() => false;
    public override bool IsPointerImpl() => false;
    public override bool IsPrimitiveImpl() => false;
    public override bool IsCOMObjectImpl() => false;
    public override bool IsConstructedGenericType => false;
    public override bool IsByRefLike => false;
}

sealed partial class EmittedEnum
{
    public override Guid GUID => Finished.GUID;
    public override ConstructorInfo? GetConstructorImpl(BindingFlags flags, Binder? binder, CallingConventions conventions, Type[] types,
                                                        ParameterModifier[]? modifiers) =>
        Finished.GetConstructorImpl(flags, binder, conventions, types, modifiers);
    public override ConstructorInfo[] GetConstructors(BindingFlags flags) => Finished.GetConstructors(flags);
    public override MethodInfo? GetMethodImpl(string name, BindingFlags flags, Binder? binder, CallingConventions conventions,
                                              Type[]? types, ParameterModifier[]? modifiers) =>
        Finished.GetMethodImpl(name, flags, binder, conventions, types, modifiers);
    public override MethodInfo[] GetMethods(BindingFlags flags) => Finished.GetMethods(flags);
    public override FieldInfo? GetField(string name, BindingFlags flags) => Finished.GetField(name, flags);
    public override FieldInfo[] GetFields(BindingFlags flags) => Finished.GetFields(flags);
    public override PropertyInfo? GetPropertyImpl(string name, BindingFlags flags, Binder? binder, Type? result, Type[]? types,
                                                  ParameterModifier[]? modifiers) =>
        Finished.GetPropertyImpl(name, flags, binder, result, types, modifiers);
    public override PropertyInfo[] GetProperties(BindingFlags flags) => Finished.GetProperties(flags);
    public override EventInfo? GetEvent(string name, BindingFlags flags) => Finished.GetEvent(name, flags);
    public override EventInfo[] GetEvents(BindingFlags flags) => Finished.GetEvents(flags);
    public override Type? GetNestedType(string name, BindingFlags flags) => Finished.GetNestedType(name, flags);
    public override Type[] GetNestedTypes(BindingFlags flags) => Finished.GetNestedTypes(flags);
    public override MemberInfo[] GetMember(string name, MemberTypes kinds, BindingFlags flags) => Finished.GetMember(name, kinds, flags);
    public override MemberInfo[] GetMembers(BindingFlags flags) => Finished.GetMembers(flags);
    public override Type? GetInterface(string name, bool ignoreCase) => Finished.GetInterface(name, ignoreCase);
    public override InterfaceMapping GetInterfaceMap(Type interfaceType) => Finished.GetInterfaceMap(interfaceType);
    public override object? InvokeMember(string name, BindingFlags flags, Binder? binder, object? target, object?[]? arguments,
                                         ParameterModifier[]? modifiers, CultureInfo? culture, string[]? names) =>
        Finished.InvokeMember(name, flags, binder, target, arguments, modifiers, culture, names);
    public override object[] GetCustomAttributes(bool inherit) => Finished.GetCustomAttributes(inherit);
    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => Finished.GetCustomAttributes(attributeType, inherit);
    public override bool IsDefined(Type attributeType, bool inherit) => Finished.IsDefined(attributeType, inherit);
    public override bool IsAssignableFrom(TypeInfo? typeInfo) => typeInfo is not null && IsAssignableFrom(typeInfo.AsType());
    public override RuntimeTypeHandle TypeHandle => throw EmittedMethod.Unsupported();
    public override Type GetElementType() => throw EmittedMethod.Unsupported();
    public override bool HasElementTypeImpl() => false;
    public override bool IsArrayImpl() => false;
    public override bool IsSZArray => false;
    public override bool IsByRefImpl() => false;
    public override bool IsPointerImpl() => false;
    public override bool IsPrimitiveImpl() => false;
    public override bool IsCOMObjectImpl() => false;
    public override bool IsConstructedGenericType => false;
    public override bool IsByRefLike => false;
}

sealed partial class EmittedGenericParameter
{
    public override Guid GUID => Finished.GUID;
    public override ConstructorInfo? GetConstructorImpl(BindingFlags flags, Binder? binder, CallingConventions conventions, Type[] types,
                                                        ParameterModifier[]? modifiers) =>
        Finished.GetConstructorImpl(flags, binder, conventions, types, modifiers);
    public override ConstructorInfo[] GetConstructors(BindingFlags flags) => Finished.GetConstructors(flags);
    public override MethodInfo? GetMethodImpl(string name, BindingFlags flags, Binder? binder, CallingConventions conventions,
                                              Type[]? types, ParameterModifier[]? modifiers) =>
        Finished.GetMethodImpl(name, flags, binder, conventions, types, modifiers);
    public override MethodInfo[] GetMethods(BindingFlags flags) => Finished.GetMethods(flags);
    public override FieldInfo? GetField(string name, BindingFlags flags) => Finished.GetField(name, flags);
    public override FieldInfo[] GetFields(BindingFlags flags) => Finished.GetFields(flags);
    public override PropertyInfo? GetPropertyImpl(string name, BindingFlags flags, Binder? binder, Type? result, Type[]? types,
                                                  ParameterModifier[]? modifiers) =>
        Finished.GetPropertyImpl(name, flags, binder, result, types, modifiers);
    public override PropertyInfo[] GetProperties(BindingFlags flags) => Finished.GetProperties(flags);
    public override EventInfo? GetEvent(string name, BindingFlags flags) => Finished.GetEvent(name, flags);
    public override EventInfo[] GetEvents(BindingFlags flags) => Finished.GetEvents(flags);
    public override Type? GetNestedType(string name, BindingFlags flags) => Finished.GetNestedType(name, flags);
    public override Type[] GetNestedTypes(BindingFlags flags) => Finished.GetNestedTypes(flags);
    public override MemberInfo[] GetMember(string name, MemberTypes kinds, BindingFlags flags) => Finished.GetMember(name, kinds, flags);
    public override MemberInfo[] GetMembers(BindingFlags flags) => Finished.GetMembers(flags);
    public override Type? GetInterface(string name, bool ignoreCase) => Finished.GetInterface(name, ignoreCase);
    public override InterfaceMapping GetInterfaceMap(Type interfaceType) => Finished.GetInterfaceMap(interfaceType);
    public override object? InvokeMember(string name, BindingFlags flags, Binder? binder, object? target, object?[]? arguments,
                                         ParameterModifier[]? modifiers, CultureInfo? culture, string[]? names) =>
        Finished.InvokeMember(name, flags, binder, target, arguments, modifiers, culture, names);
    public override object[] GetCustomAttributes(bool inherit) => Finished.GetCustomAttributes(inherit);
    public override object[] GetCustomAttributes(Type attributeType, bool inherit) => Finished.GetCustomAttributes(attributeType, inherit);
    public override bool IsDefined(Type attributeType, bool inherit) => Finished.IsDefined(attributeType, inherit);
    public override bool IsAssignableFrom(TypeInfo? typeInfo) => typeInfo is not null && IsAssignableFrom(typeInfo.AsType());
    public override RuntimeTypeHandle TypeHandle => throw EmittedMethod.Unsupported();
    public override Type GetElementType() => throw EmittedMethod.Unsupported();
    public override bool HasElementTypeImpl() => false;
    public override bool IsArrayImpl() => false;
    public override bool IsSZArray => false;
    public override bool IsByRefImpl() => false;
    public override bool IsPointerImpl() => false;
    public override bool IsPrimitiveImpl() => false;
    public override bool IsCOMObjectImpl() => false;
    public override bool IsConstructedGenericType => false;
    public override bool IsByRefLike => false;
}
