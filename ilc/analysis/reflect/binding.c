#include "ilc/analysis/reflect/binding.h"

enum { NEEDS_CLASS = 4, NEEDS_STRUCT = 8, NEEDS_NEW = 0x10 }; // ECMA-335 II.23.1.7

Parameters parameters_of(Type *type, Method *method) {
    Module *module = type ? type->module : method->owner->module;
    Rows rows = metadata_search(module->metadata, COL_GENERIC_PARAM_OWNER,
                                type ? make_token(TABLE_TYPE_DEF, type->row) : make_token(TABLE_METHOD, method->row));
    return (Parameters){method, module, rows.first, rows.end - rows.first};
}

bool unify(const Parameters *parameters, Type *pattern, Type *type, Binding *binding) {
    if (pattern->kind == (parameters->method ? TYPE_METHOD_PARAMETER : TYPE_PARAMETER)) {
        if (pattern->rank >= parameters->count)
            return false;
        if (!binding->items[pattern->rank])
            binding->items[pattern->rank] = type;
        return binding->items[pattern->rank] == type;
    }
    if (!pattern->is_open || pattern->kind != type->kind)
        return pattern == type;
    if (pattern->element)
        return unify(parameters, pattern->element, type->element, binding);
    bool agrees = pattern->definition && pattern->definition == type->definition;
    for (uint32_t i = 0; agrees && i < pattern->arguments.count; i++)
        agrees = unify(parameters, pattern->arguments.items[i], type->arguments.items[i], binding);
    return agrees;
}

Type *ancestor_of(Type *type, Type *definition) {
    for (Type *base = type; base; base = type_base(base))
        if (base->definition == definition)
            return base;
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++)
        if (interfaces.items[i]->definition == definition)
            return interfaces.items[i];
    return NULL;
}

static Rows constraints_of(const Parameters *parameters, uint32_t index) {
    return metadata_search(parameters->module->metadata, COL_CONSTRAINT_OWNER,
                           make_token(TABLE_GENERIC_PARAM, parameters->first_row + index));
}

static Type *constraint_at(const Parameters *parameters, uint32_t row, GenericContext context) {
    return module_type(parameters->module, metadata_token(parameters->module->metadata, COL_CONSTRAINT_TYPE, row),
                       context);
}

bool complete_binding(const Parameters *parameters, Binding *binding) {
    for (uint32_t i = 0; i < parameters->count; i++) {
        Rows rows = binding->items[i] ? constraints_of(parameters, i) : (Rows){0};
        for (uint32_t row = rows.first; row < rows.end; row++) {
            Type *pattern = constraint_at(parameters, row, (GenericContext){0});
            Type *ancestor = pattern->arguments.count ? ancestor_of(binding->items[i], pattern->definition) : NULL;
            if (ancestor)
                unify(parameters, pattern, ancestor, binding);
        }
    }
    for (uint32_t i = 0; i < parameters->count; i++)
        if (!binding->items[i])
            return false;
    return true;
}

static bool has_default_constructor(Type *type) {
    Method *constructor = type->kind == TYPE_CLASS ? type_find_method(type, ".ctor", 0) : NULL;
    return type_is_value(type) || (constructor && !(type->attributes & TYPE_ABSTRACT) &&
                                   (constructor->attributes & METHOD_ACCESS_MASK) == METHOD_PUBLIC);
}

static bool admits(const Parameters *parameters, uint32_t index, Type *type, GenericContext context) {
    uint32_t flags =
        metadata_cell(parameters->module->metadata, COL_GENERIC_PARAM_FLAGS, parameters->first_row + index);
    if (type->kind == TYPE_VOID || type->kind > TYPE_ARRAY || (type->kind == TYPE_STRUCT && type_is_byref_like(type)) ||
        (flags & NEEDS_CLASS && type_is_value(type)) ||
        (flags & NEEDS_STRUCT && (!type_is_value(type) || type_is(type, KNOWN_NULLABLE))) ||
        (flags & NEEDS_NEW && !has_default_constructor(type)))
        return false;
    Rows rows = constraints_of(parameters, index);
    for (uint32_t row = rows.first; row < rows.end; row++)
        if (!type_is_assignable(type, constraint_at(parameters, row, context)))
            return false;
    return true;
}

bool meets_constraints(const Parameters *parameters, const Binding *binding) {
    TypeList list = {binding->items, parameters->count};
    GenericContext context = {list, {0}};
    if (parameters->method)
        context = (GenericContext){parameters->method->owner->arguments, list};
    for (uint32_t i = 0; i < parameters->count; i++)
        if (!admits(parameters, i, binding->items[i], context))
            return false;
    return true;
}
