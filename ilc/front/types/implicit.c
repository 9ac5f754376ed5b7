#include "ilc/front/types/implicit.h"

static const char *const thunk_names[THUNK_KIND_COUNT] = {
    [THUNK_MULTICAST] = "InvokeMulticastThunk",      [THUNK_CLOSED_STATIC] = "InvokeClosedStaticThunk",
    [THUNK_OPEN_STATIC] = "InvokeOpenStaticThunk",   [THUNK_OPEN_INSTANCE] = "InvokeOpenInstanceThunk",
    [THUNK_OBJECT_ARRAY] = "InvokeObjectArrayThunk", [THUNK_NATIVE] = "InvokeNativeThunk",
};

Method *delegate_invoke(Type *delegate) {
    Method *invoke = type_find_method(delegate, "Invoke", -1);
    if (!invoke || !method_signature(invoke)->has_this)
        failure_raise(FAILURE_TYPE_LOAD, "the delegate type %s has no Invoke method", delegate->name);
    return invoke;
}

static Type *erased(Type *type) {
    if (type_is_reference(type))
        return universe_known(type->universe, KNOWN_OBJECT);
    return type->is_enum ? universe_primitive(type->universe, type->kind) : type;
}

static const Signature *erased_signature(const Signature *signature) {
    Type **params = (Type **)allocate(signature->params.count + 1, sizeof(Type *));
    for (uint32_t i = 0; i < signature->params.count; i++)
        params[i] = erased(signature->params.items[i]);
    Signature model = {
        .result = erased(signature->result), .params = {params, signature->params.count}, .has_this = true};
    signature = signature_intern(model.result->universe, model);
    free((void *)params);
    return signature;
}

Method *delegate_thunk(Type *delegate, ThunkKind kind) {
    const Signature *signature = method_signature(delegate_invoke(delegate));
    if (kind < THUNK_OBJECT_ARRAY) {
        signature = erased_signature(signature);
        delegate = universe_known(delegate->universe, KNOWN_DELEGATE);
    }
    return method_synthesize(METHOD_DELEGATE_THUNK, delegate, NULL, kind, thunk_names[kind], signature);
}

static Method *selector(Type *owner, Method *target, uint32_t number, const char *name) {
    Signature signature = {.result = universe_primitive(owner->universe, TYPE_VOID), .has_this = true};
    return method_synthesize(METHOD_SELECTOR, owner, target, number, name,
                             signature_intern(owner->universe, signature));
}

Method *thunk_selector(Universe *universe, ThunkKind kind) {
    return selector(universe_known(universe, KNOWN_DELEGATE), NULL, kind, thunk_names[kind]);
}

bool type_may_be_marshalled(Type *type) {
    return type->module && !type->parameter_count && type->kind != TYPE_VOID && !type_is_byref_like(type) &&
           (type->attributes & TYPE_LAYOUT_MASK || type_is_delegate(type));
}

Method *marshalling_selector(Method *generic) {
    return selector(universe_known(generic->owner->universe, KNOWN_OBJECT), generic, 0, "GetMarshaller");
}

Method *selected_method(Method *selector, Type *type) {
    if (!selector->target)
        return delegate_thunk(type, selector->number);
    if (!type_may_be_marshalled(type))
        type = selector->owner;
    return method_instantiate(selector->target, (TypeList){&type, 1});
}

Method *filter_method(Method *method, uint32_t clause) {
    Universe *universe = method->owner->universe;
    Type *params[] = {type_byref(universe_primitive(universe, TYPE_U8)), universe_known(universe, KNOWN_OBJECT)};
    Signature signature = {.result = universe_primitive(universe, TYPE_I32), .params = {params, 2}};
    return method_synthesize(METHOD_FILTER, method->owner, method, clause, "Filter",
                             signature_intern(universe, signature));
}
