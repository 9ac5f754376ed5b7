// Finds the code that a recorded line names. The file may be older than the program, or edited, so each part is
// checked.
#include "ilc/analysis/reflect/recorded.h"

#include "ilc/analysis/reflect/internal.h"
#include "ilc/analysis/reflect/xml.h"
#include "ilc/front/types/implicit.h"
#include "ilc/front/types/names.h"

typedef struct {
    Reflection *reflection;
    const xmlNode *node;
    Methods found; // several, if the names of their parameters' types do not tell overloads apart
} Search;

typedef struct {
    Type *owner;
    const char *name;
    uint32_t number;
    Types types; // the generic arguments, or the signature's
} Parts;

static const char *attribute_or_empty(const Search *search, const xmlNode *node, const char *name) {
    const char *value = xml_attribute(&search->reflection->arena, node, name);
    return value ? value : "";
}

static Type *closed_type(const Search *search, const xmlNode *node, const char *attribute) {
    Type *type =
        try_spelling(search->reflection->setup.entry_point->owner->module, attribute_or_empty(search, node, attribute));
    return type && !type->is_open ? type : NULL;
}

static bool read_parts(const Search *search, const xmlNode *node, Parts *parts) {
    *parts = (Parts){closed_type(search, node, "Type"), attribute_or_empty(search, node, "Name"),
                     .number = (uint32_t)strtoul(attribute_or_empty(search, node, "Number"), NULL, 10)};
    for (const xmlNode *child = node->children; child; child = child->next) {
        if (!xml_is(child, "GenericArgument") && !xml_is(child, "Type"))
            continue;
        vec_push(&parts->types, closed_type(search, child, "Name"));
        if (!vec_last(&parts->types))
            return false;
    }
    return parts->owner && parts->owner->module;
}

static void find_declared(Search *search, const xmlNode *node, const Parts *parts) {
    MethodList methods = type_methods(parts->owner);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *method = methods.items[i];
        if (!same_text(method->name, parts->name) || method->parameter_count != parts->types.count ||
            method->attributes & METHOD_ABSTRACT)
            continue;
        Text parameters = {0};
        trace_parameters(&parameters, method->definition);
        bool is_same = same_text(parameters.items, attribute_or_empty(search, node, "Parameters"));
        vec_free(&parameters);
        if (is_same)
            vec_push(&search->found,
                     parts->types.count ? method_instantiate(method, (TypeList){parts->types.items, parts->types.count})
                                        : method);
    }
}

static const Signature *signature_of(const Parts *parts, bool has_this) {
    for (uint32_t i = 1; i < parts->types.count; i++)
        if (parts->types.items[i]->kind == TYPE_VOID)
            return NULL;
    if (!parts->types.count)
        return NULL;
    Signature signature = {
        parts->types.items[0], {parts->types.items + 1, parts->types.count - 1}, .has_this = has_this};
    return signature_intern(parts->owner->universe, signature);
}

// Delegate itself owns the thunks that several delegate types share.
static Method *find_delegate_thunk(const Parts *parts) {
    if (type_is_delegate(parts->owner) && parts->number < THUNK_KIND_COUNT && parts->number != THUNK_SHARED_GENERIC)
        return delegate_thunk(parts->owner, parts->number);
    const Signature *signature = signature_of(parts, true);
    bool is_shared = parts->number < THUNK_OBJECT_ARRAY && parts->number != THUNK_SHARED_GENERIC;
    if (!type_is(parts->owner, KNOWN_DELEGATE) || !signature || !is_shared)
        return NULL;
    return method_synthesize(METHOD_DELEGATE_THUNK, parts->owner, NULL, parts->number, parts->name, signature);
}

static Method *find_locator(const Parts *parts) {
    if (!parts->number)
        return initializer_of(parts->owner);
    Field *field = type_find_field(parts->owner, parts->name);
    bool has_storage = field && (field->attributes & (FIELD_STATIC | FIELD_LITERAL)) == FIELD_STATIC;
    return has_storage ? static_locator_of(field) : NULL;
}

static Method *find_field_helper(const Parts *parts) {
    Method *selector = library_method(parts->owner->universe, "System.ValueType", "__GetFieldHelper", -1);
    if (parts->owner->kind != TYPE_STRUCT && parts->owner->kind != TYPE_CLASS)
        return NULL;
    return method_synthesize(METHOD_FIELD_HELPER, parts->owner, NULL, 0, selector->name, method_signature(selector));
}

static Method *find_made(MethodKind kind, const Parts *parts) {
    const Signature *signature = signature_of(parts, parts->number);
    switch (kind) {
    case METHOD_DELEGATE_THUNK: return find_delegate_thunk(parts);
    case METHOD_FIELD_HELPER: return find_field_helper(parts);
    case METHOD_INVOKE_THUNK: return signature ? invoke_thunk_of(signature) : NULL;
    case METHOD_STATIC_LOCATOR: return find_locator(parts);
    default: return NULL;
    }
}

static Method *wrap(MethodKind kind, Method *target) {
    const Signature *signature = method_signature(target);
    bool is_wrapper = target->kind == METHOD_UNBOXING_STUB || target->kind == METHOD_DISPATCHER;
    if (!signature->has_this || is_wrapper || type_is_value(target->owner) != (kind == METHOD_UNBOXING_STUB))
        return NULL;
    if (kind == METHOD_UNBOXING_STUB)
        return method_unboxing_stub(target);
    return target->attributes & METHOD_VIRTUAL
               ? method_synthesize(kind, target->owner, target, 0, target->name, signature)
               : NULL;
}

static void find_code(Search *search, const xmlNode *node) {
    const char *word = attribute_or_empty(search, node, "Kind");
    MethodKind kind = METHOD_DECLARED;
    while (*word && kind < METHOD_KIND_COUNT && !(recorded_kinds[kind] && same_text(recorded_kinds[kind], word)))
        kind++;
    const xmlNode *inner = xmlFirstElementChild((xmlNode *)node);
    if ((kind == METHOD_UNBOXING_STUB || kind == METHOD_DISPATCHER) && inner) {
        find_code(search, inner);
        vec_each (method, &search->found)
            *method = *method ? wrap(kind, *method) : NULL;
        return;
    }
    Parts parts;
    bool is_whole = read_parts(search, node, &parts);
    if (is_whole && kind == METHOD_DECLARED)
        find_declared(search, node, &parts);
    else if (is_whole)
        vec_push(&search->found, find_made(kind, &parts));
    vec_free(&parts.types);
}

static void search_code(void *context) {
    Search *search = context;
    find_code(search, search->node);
    vec_each (method, &search->found)
        if (*method)
            type_load_closure((*method)->owner);
}

bool keep_recorded(Reflection *reflection, const xmlNode *node) {
    Search search = {.reflection = reflection, .node = node};
    bool has_matched = false;
    if (!failure_try(search_code, &search, NULL))
        search.found.count = 0;
    vec_each (method, &search.found) {
        has_matched |= *method != NULL;
        if (*method && reflection->setup.has_engine)
            keep_symbol(reflection, symbol_for_method(SYMBOL_CODE, *method), "a keep file names it");
        else if (*method)
            keep_method(reflection, *method);
    }
    vec_free(&search.found);
    return has_matched;
}
