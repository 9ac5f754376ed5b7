// The rules that the JIT checks when it loads a type. A compiler's output keeps them, so ilc/front does not look; but a
// program that emits a type expects to be told.
#include "ilc/engine/emit/emit.h"
#include "ilc/front/metadata/tables.h"

enum { ACCESS_FAMILY = 4, ACCESS_FAMILY_OR_ASSEMBLY = 5 };

static const char *dot_after(const Type *type) {
    return *type->namespace_name ? "." : "";
}

static _Noreturn void refuse_method(const Type *type, const Method *method, const char *cause) {
    failure_raise(FAILURE_TYPE_LOAD, "Method '%s' in type '%s%s%s' from assembly '%s' %s.", method->name,
                  type->namespace_name, dot_after(type), type->name, type->module->path, cause);
}

static _Noreturn void refuse(const Type *type, const char *cause) {
    failure_raise(FAILURE_TYPE_LOAD, "Could not load type '%s%s%s' from assembly '%s' because %s.",
                  type->namespace_name, dot_after(type), type->name, type->module->path, cause);
}

static void check_base(Type *type) {
    uint32_t token = metadata_token(type->module->metadata, COL_TYPE_DEF_EXTENDS, type->row);
    const Type *base = token ? module_type(type->module, token, (GenericContext){0}) : NULL;
    if (base && type->kind == TYPE_INTERFACE && !type_is(base, KNOWN_OBJECT))
        refuse(type, "an interface must not have a parent");
    if (base && (base->attributes & TYPE_SEALED || type_is_array(base)))
        refuse(type, "the parent type is sealed");
}

static void check_fields(Type *type) {
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++)
        if (type->kind == TYPE_INTERFACE && !(fields.items[i]->attributes & FIELD_STATIC))
            refuse(type, "an interface has a field that is not static");
    if (!type->is_open && type->kind != TYPE_INTERFACE)
        type_layout(type);
}

// ---- Overrides

static void check_overridable(Type *type, Method *body, Method *slot) {
    Method *inherited = NULL;
    bool is_inherited = slot->owner->kind != TYPE_INTERFACE && slot->owner->definition != type;
    if (is_inherited && method_resolve(slot, type_base(type), &inherited) == RESOLVED &&
        inherited->attributes & METHOD_FINAL)
        refuse_method(type, body, "overrides a final method");
}

// From another assembly, "protected internal" is only "protected".
static bool narrows_access(const Method *method, const Method *overridden) {
    uint32_t own = method->attributes & METHOD_ACCESS_MASK, inherited = overridden->attributes & METHOD_ACCESS_MASK;
    return own < inherited && !(own == ACCESS_FAMILY && inherited == ACCESS_FAMILY_OR_ASSEMBLY);
}

static void check_method(Type *type, Method *method) {
    if ((method->attributes & (METHOD_ABSTRACT | METHOD_VIRTUAL)) == METHOD_ABSTRACT)
        refuse_method(type, method, "is abstract, but not virtual");
    Method *slot = method_slot(method);
    if (slot == method)
        return;
    check_overridable(type, method, slot);
    if (narrows_access(method, slot))
        refuse_method(type, method, "cannot reduce the access of the method that it overrides");
}

// Only an override of a class's method may have a narrower result.
static bool can_stand_for(Method *body, Method *declaration) {
    const Signature *own = method_signature(body), *wanted = method_signature(declaration);
    bool is_same = own->has_this == wanted->has_this && own->params.count == wanted->params.count &&
                   body->parameter_count == declaration->parameter_count;
    for (uint32_t i = 0; is_same && i < own->params.count; i++)
        is_same = own->params.items[i] == wanted->params.items[i];
    if (!is_same || own->result == wanted->result)
        return is_same;
    return declaration->owner->kind != TYPE_INTERFACE && !type_is_value(own->result) &&
           (own->result->is_open || type_is_assignable(own->result, wanted->result));
}

static Method *override_part(Type *type, Column column, uint32_t row) {
    return module_method(type->module, metadata_token(type->module->metadata, column, row), (GenericContext){0});
}

static void check_override(Type *type, uint32_t row) {
    Method *body = override_part(type, COL_METHOD_IMPL_BODY, row);
    Method *declaration = override_part(type, COL_METHOD_IMPL_DECLARATION, row);
    if (declaration->definition == body)
        refuse_method(type, body, "overrides itself");
    if (!(declaration->attributes & METHOD_VIRTUAL) || !(body->attributes & (METHOD_VIRTUAL | METHOD_STATIC)))
        refuse_method(type, body, "overrides a method, but they are not both virtual");
    if (declaration->owner->definition != type && !type_is_assignable(type, declaration->owner))
        refuse_method(type, body, "overrides a method that the type does not inherit");
    if (!can_stand_for(body, declaration))
        refuse_method(type, body, "does not have the signature of the method that it overrides");
    check_overridable(type, body, declaration);
}

// ---- Abstract methods

static void check_implements(Type *type, Type *ancestor) {
    MethodList methods = type_methods(ancestor);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *method = methods.items[i], *target = NULL;
        // An interface's final method stands for another interface's, and is not called itself.
        if ((method->attributes & (METHOD_ABSTRACT | METHOD_FINAL)) != METHOD_ABSTRACT)
            continue;
        Resolution resolution = method_resolve(method, type, &target);
        if (resolution == RESOLUTION_MISSING ||
            (resolution == RESOLUTION_ABSTRACT && target->owner->kind != TYPE_INTERFACE))
            refuse_method(type, method, "does not have an implementation");
    }
}

static void check_rules(void *subject) {
    Type *type = subject;
    check_base(type);
    TypeList interfaces = type_interfaces(type);
    check_fields(type);
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++)
        check_method(type, methods.items[i]);
    for (uint32_t row = 1; row <= metadata_row_count(type->module->metadata, TABLE_METHOD_IMPL); row++)
        check_override(type, row);
    if (type->attributes & TYPE_ABSTRACT)
        return;
    for (Type *base = type_base(type); base; base = type_base(base))
        if (base->attributes & TYPE_ABSTRACT)
            check_implements(type, base);
    for (uint32_t i = 0; i < interfaces.count; i++)
        check_implements(type, interfaces.items[i]);
}

// What would be a damaged file elsewhere, such as a struct that holds itself, is only a bad type here.
static const void *check(void *type) {
    Failure failure;
    if (failure_try(check_rules, type, &failure))
        return type;
    failure.kind = FAILURE_TYPE_LOAD;
    failure_raise_again(&failure);
}

const void *ilc_engine_check_type(Type *type) {
    return emit_run(check, type);
}
