// Makes types and members usable by reflection, by adding what they need to the graph.
#include "ilc/analysis/reflect/internal.h"
#include "ilc/front/metadata/tables.h"

enum { FIELD_ACCESS_MASK = 7, FIELD_PUBLIC = 6, METHOD_SPECIAL_NAME = 0x800 };

void keep_symbol(Reflection *reflection, Symbol *symbol, const char *reason) {
    if (reflection->is_reading_keep_file)
        is_first(reflection, symbol, SEEN_IN_KEEP_FILE);
    if (!is_first(reflection, symbol, SEEN_ROOT))
        return;
    Kept kept = {symbol, reflection->cause, reflection->origin};
    if (!kept.origin.reason)
        kept.origin.reason = reason;
    vec_push(&reflection->roots, kept);
    world_require_for(reflection->world, kept.cause, symbol, kept.origin);
}

static void keep_code(Reflection *reflection, Method *method) {
    if (method)
        keep_symbol(reflection, symbol_for_method(SYMBOL_CODE, method), "may call by reflection");
}

// ---- Types

static void describe_ancestors(Reflection *reflection, Type *definition) {
    if (type_base(definition))
        describe_type(reflection, type_base(definition));
    TypeList interfaces = type_interfaces(definition);
    for (uint32_t i = 0; i < interfaces.count && !definition->module->is_framework; i++)
        describe_type(reflection, interfaces.items[i]);
}

void describe_type(Reflection *reflection, Type *type) {
    if (type->element)
        describe_type(reflection, type->element);
    Type *definition = type_is_array(type) ? universe_known(type->universe, KNOWN_ARRAY) : type->definition;
    // With an engine all types are described, so this only hints at the constructors of the program's own attributes.
    if (!definition || facts_of(reflection, definition)->is_described ||
        (reflection->setup.has_engine && !is_own(reflection, definition->module)))
        return;
    facts_of(reflection, definition)->is_described = true;
    map_at(&reflection->types, key_of(definition->module, definition->row))->number = true;
    vec_push(&reflection->described, definition);
    keep_attributes(reflection, definition, true);
    try_on_type(reflection, describe_ancestors, definition);
}

bool is_described(const Reflection *reflection, Module *module, uint32_t row) {
    return map_get(&reflection->types, key_of(module, row)).number;
}

// Loading comes first, so that a type which needs an absent assembly fails here and not in the graph.
static void keep_type(Reflection *reflection, SymbolKind kind, Type *type) {
    if (type->is_open && !is_generic_definition(type))
        return;
    if (type->kind <= TYPE_ARRAY)
        type_interfaces(type);
    if (kind == SYMBOL_CONSTRUCTED && !type_is_array(type))
        type_layout(type);
    keep_symbol(reflection, symbol_for_type(kind, type),
                kind == SYMBOL_CONSTRUCTED ? "may create by reflection" : "may name by reflection");
}

void keep_values(Reflection *reflection, Type *type) {
    if (type->kind == TYPE_BYREF)
        type = type->element;
    if (type->is_open || has_seen(reflection, type, SEEN_VALUE))
        return;
    keep_type(reflection, SYMBOL_TYPE, type);
    bool can_box = type_is_value(type) && type->kind != TYPE_VOID && !type_is_byref_like(type);
    if (can_box && (!reflection->setup.has_engine || is_own(reflection, type->module)))
        keep_type(reflection, SYMBOL_CONSTRUCTED, type);
    if (type_is(type, KNOWN_NULLABLE))
        keep_values(reflection, type->arguments.items[0]);
    is_first(reflection, type, SEEN_VALUE);
    if (type->module && type_is_delegate(type))
        add_to_list(reflection, LIST_DELEGATES, type);
}

void keep_array_of(Reflection *reflection, Type *element) {
    if (element->is_open || element->kind == TYPE_VOID || element->kind == TYPE_BYREF ||
        (element->kind == TYPE_STRUCT && (type_is_byref_like(element) || type_layout(element)->size > UINT16_MAX)))
        return;
    keep_values(reflection, element);
    keep_type(reflection, SYMBOL_CONSTRUCTED, type_array(element));
}

// ---- Methods and fields

static bool can_be_boxed(Type *type) {
    type = type->kind == TYPE_BYREF ? type->element : type;
    return type->kind != TYPE_STRUCT || !type_is_byref_like(type);
}

static bool can_box_signature(const Signature *signature) {
    bool can_box = can_be_boxed(signature->result);
    for (uint32_t i = 0; i < signature->params.count; i++)
        can_box &= can_be_boxed(signature->params.items[i]);
    return can_box;
}

Invocation invocation_of(Method *method) {
    const Signature *signature = method_signature(method);
    Type *owner = method->owner;
    if (same_text(method->name, ".cctor"))
        return (Invocation){.code = initializer_of(owner)};
    Invocation invocation = {.thunk = can_box_signature(signature) ? invoke_thunk_of(signature) : NULL};
    bool is_final =
        (method->attributes & METHOD_FINAL && owner->kind != TYPE_INTERFACE) || owner->attributes & TYPE_SEALED;
    invocation.is_dispatched = signature->has_this && method->attributes & METHOD_VIRTUAL && !is_final;
    if (signature->has_this && type_is_value(owner)) {
        invocation.unboxed = method;
        invocation.code = method_unboxing_stub(method);
    } else if (!invocation.is_dispatched) {
        invocation.code = method;
    }
    return invocation;
}

// The class library itself stands in for the members of Nullable and the constructors of String.
static bool can_be_called(Method *method) {
    Type *owner = method->owner;
    if (method->attributes & METHOD_STATIC)
        return !(method->attributes & METHOD_ABSTRACT) &&
               !method_has_attribute(method, "System.Runtime.InteropServices.UnmanagedCallersOnlyAttribute");
    if (type_is_delegate(owner))
        return same_text(method->name, "Invoke");
    if (is_constructor(method) && (owner->attributes & TYPE_ABSTRACT || type_is(owner, KNOWN_STRING)))
        return false;
    return !type_is(owner, KNOWN_NULLABLE) && can_be_boxed(owner) && !method_signature(method)->is_vararg;
}

typedef struct {
    Reflection *reflection;
    Method *method;
    Field *field;
} Member;

static void keep_callable(void *context) {
    Reflection *reflection = ((Member *)context)->reflection;
    Method *method = ((Member *)context)->method;
    if (!can_be_called(method))
        return;
    const Signature *signature = method_signature(method);
    Invocation invocation = invocation_of(method);
    keep_values(reflection, method->owner);
    keep_values(reflection, signature->result);
    for (uint32_t i = 0; i < method->arguments.count; i++)
        keep_type(reflection, SYMBOL_TYPE, method->arguments.items[i]);
    for (uint32_t i = 0; i < signature->params.count; i++) {
        keep_values(reflection, signature->params.items[i]);
        if (is_constructor(method))
            demand_type(reflection, signature->params.items[i]);
    }
    if (is_constructor(method))
        keep_type(reflection, SYMBOL_CONSTRUCTED, method->owner);
    if (invocation.is_dispatched)
        keep_symbol(reflection, symbol_for_method(SYMBOL_VIRTUAL_USE, method), "may call by reflection");
    // Objects of a class that the image lacks may inherit the method.
    bool has_code = reflection->is_reading_keep_file && !(method->attributes & METHOD_ABSTRACT);
    keep_code(reflection,
              invocation.is_dispatched && has_code && reflection->setup.has_engine ? method : invocation.code);
    keep_code(reflection, invocation.unboxed);
    keep_code(reflection, invocation.thunk);
    if (is_first(reflection, method, SEEN_ENTRY))
        vec_push(&reflection->methods, method);
}

void keep_method(Reflection *reflection, Method *method) {
    if (method->kind != METHOD_DECLARED || !is_first(reflection, method, SEEN_MEMBER))
        return;
    describe_type(reflection, method->owner);
    if (method->owner->is_open)
        return;
    if (method->arguments.count == method->parameter_count)
        failure_try(keep_callable, &(Member){reflection, .method = method}, NULL);
    else
        note_generic_method(reflection, method);
}

void keep_method_object(Reflection *reflection, Method *method) {
    keep_method(reflection, method);
    if (method->arguments.count)
        keep_method(reflection, method_on(method->owner, method->definition));
}

static bool mentions_struct(const Signature *signature) {
    for (uint32_t i = 0; i <= signature->params.count; i++) {
        const Type *type = i < signature->params.count ? signature->params.items[i] : signature->result;
        if (type->kind == TYPE_STRUCT || type->kind == TYPE_BYREF)
            return true;
    }
    return false;
}

// Boxing a struct brings its overrides, and so do the invocation's other parts.
void keep_delegate_target(Reflection *reflection, Method *method) {
    if (type_is_value(method->owner) || method->attributes & METHOD_VIRTUAL ||
        !mentions_struct(method_signature(method))) {
        keep_method(reflection, method);
    } else if (can_be_called(method) && is_first(reflection, method, SEEN_ENTRY)) {
        describe_type(reflection, method->owner);
        keep_type(reflection, SYMBOL_TYPE, method->owner);
        for (uint32_t i = 0; i < method->arguments.count; i++)
            keep_type(reflection, SYMBOL_TYPE, method->arguments.items[i]);
        vec_push(&reflection->methods, method);
    }
}

static void keep_accessible(void *context) {
    Reflection *reflection = ((Member *)context)->reflection;
    Field *field = ((Member *)context)->field;
    Type *type = field_type(field);
    if (!can_be_boxed(type) || type->kind == TYPE_BYREF)
        return;
    keep_values(reflection, field->owner);
    keep_values(reflection, type);
    if (field->attributes & FIELD_LITERAL)
        return;
    if (field->attributes & FIELD_STATIC)
        keep_code(reflection, static_locator_of(field));
    else
        field_offset(field);
    vec_push(&reflection->fields, field);
}

void keep_field(Reflection *reflection, Field *field) {
    if (!is_first(reflection, field, SEEN_MEMBER))
        return;
    describe_type(reflection, field->owner);
    if (!field->owner->is_open)
        failure_try(keep_accessible, &(Member){reflection, .field = field}, NULL);
}

// ---- Choosing members

typedef struct {
    Reflection *reflection;
    Type *type;
    Members members;
    const char *name;   // or NULL for every name
    bool skips_library; // and so the members that a type inherits from it
    bool by_request;    // choose by the names that are asked of unknown types instead
    bool has_matched;
} Choice;

static bool is_chosen(Choice *choice, Members kind, const char *name) {
    Members wanted = choice->members;
    if (choice->by_request)
        wanted = (Members)map_get(&choice->reflection->names, key_of_text(name, 0)).number;
    else if (choice->name && !same_text(choice->name, name))
        return false;
    choice->has_matched |= (wanted & kind) != 0;
    if (wanted & kind && (choice->by_request || choice->type == choice->reflection->guessed))
        blame_request(choice->reflection, wanted & kind, choice->by_request ? name : NULL);
    return wanted & kind;
}

// Accessors are known by their names, which an explicit implementation prefixes with its interface.
static bool is_chosen_accessor(Choice *choice, Method *method, bool is_public) {
    static const struct {
        const char *prefix;
        Members kind;
    } accessors[] = {{"get_", PUBLIC_PROPERTIES},
                     {"set_", PUBLIC_PROPERTIES},
                     {"add_", PUBLIC_EVENTS},
                     {"remove_", PUBLIC_EVENTS},
                     {"op_", OPERATORS}};
    const char *dot = strrchr(method->name, '.');
    const char *name = dot ? dot + 1 : method->name;
    for (size_t i = 0; i < COUNT_OF(accessors); i++) {
        if (!starts_with(name, accessors[i].prefix))
            continue;
        // A public property may have a private setter.
        bool counts_as_public = is_public || (*name == 's' && !dot && !method->owner->module->is_framework);
        Members kind = (counts_as_public ? accessors[i].kind : 0) | (is_public ? 0 : 2 * accessors[i].kind);
        return is_chosen(choice, kind, name + strlen(accessors[i].prefix));
    }
    return false;
}

static bool is_chosen_method(Choice *choice, Method *method) {
    bool is_public = (method->attributes & METHOD_ACCESS_MASK) == METHOD_PUBLIC;
    uint32_t step = is_public ? 1 : 2;
    if (method->name[0] == '.') {
        Members kind = step * PUBLIC_CONSTRUCTORS;
        Blob signature = metadata_blob(method->owner->module->metadata, COL_METHOD_SIGNATURE, method->row);
        if (is_public && signature.size > 1 && signature.bytes[1] == 0) // the count of parameters
            kind |= DEFAULT_CONSTRUCTOR;
        return method->owner == choice->type && is_chosen(choice, kind, method->name);
    }
    return is_chosen(choice, step * PUBLIC_METHODS, method->name) ||
           (method->attributes & METHOD_SPECIAL_NAME && is_chosen_accessor(choice, method, is_public));
}

static void choose_declared(Choice *choice, Type *type) {
    Reflection *reflection = choice->reflection;
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *method = methods.items[i];
        if (is_chosen_method(choice, method))
            keep_method(reflection, method);
    }
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++) {
        Field *field = fields.items[i];
        bool is_public = (field->attributes & FIELD_ACCESS_MASK) == FIELD_PUBLIC;
        if (is_chosen(choice, is_public ? PUBLIC_FIELDS : 2 * PUBLIC_FIELDS, field->name))
            keep_field(reflection, field);
    }
}

static void keep_nested_types(Choice *choice) {
    Module *module = choice->type->module;
    for (uint32_t row = 1; row <= metadata_row_count(module->metadata, TABLE_NESTED_CLASS); row++) {
        if (metadata_cell(module->metadata, COL_NESTED_CLASS_ENCLOSING, row) != choice->type->row)
            continue;
        Type *nested = try_type(module, metadata_token(module->metadata, COL_NESTED_CLASS_NESTED, row));
        if (nested && !is_generated(nested) && is_chosen(choice, 3 * PUBLIC_NESTED_TYPES, nested->name))
            keep_members(choice->reflection, nested, ALL_MEMBERS);
    }
}

static void choose(void *context) {
    Choice *choice = context;
    Type *type = choice->type;
    Reflection *reflection = choice->reflection;
    keep_type(reflection, SYMBOL_TYPE, type);
    keep_values(reflection, type);
    if (choice->members & 3 * PUBLIC_NESTED_TYPES && type->module)
        keep_nested_types(choice);
    if (choice->members & ALL_INTERFACES || type->kind == TYPE_INTERFACE) {
        TypeList interfaces = type_interfaces(type);
        for (uint32_t i = 0; i < interfaces.count; i++) {
            describe_type(reflection, interfaces.items[i]);
            keep_type(reflection, SYMBOL_TYPE, interfaces.items[i]);
        }
    }
    for (Type *level = type; level; level = type_base(level)) {
        // The class library's own workings are kept only where they are asked for.
        if (level != type && level->module->is_framework && !choice->name)
            choice->members &= ~NON_PUBLIC_MEMBERS;
        if (level->module && !(choice->skips_library && level->module->is_framework))
            choose_declared(choice, level);
    }
}

static bool apply(Choice choice) {
    if (choice.type->kind > TYPE_ARRAY)
        return false;
    describe_type(choice.reflection, choice.type);
    failure_try(choose, &choice, NULL);
    return choice.has_matched;
}

void keep_members(Reflection *reflection, Type *type, Members members) {
    TypeFacts *facts = facts_of(reflection, type);
    if (!(members & ~facts->kept))
        return;
    facts->kept |= members;
    if (is_generic_definition(type))
        facts->kept_on_instances |= members;
    apply((Choice){reflection, type, .members = members});
}

bool keep_named_members(Reflection *reflection, Type *type, Members members, const char *name) {
    return apply((Choice){reflection, type, .members = members, .name = name});
}

void keep_declared_members(Reflection *reflection, Type *type, Members members) {
    TypeFacts *facts = facts_of(reflection, type);
    if (members & ~facts->kept_declared)
        apply((Choice){reflection, type, .members = members, .skips_library = true});
    if (facts->names_applied != reflection->name_count)
        apply((Choice){reflection, type, .skips_library = true, .by_request = true});
    facts->kept_declared |= members;
    facts->names_applied = reflection->name_count;
}

void request_members(Reflection *reflection, Members members, const char *name) {
    note_request(reflection, members, name);
    if (!name) {
        reflection->unknown |= members;
        return;
    }
    MapValue *entry = map_at(&reflection->names, key_of_text(name, 0));
    reflection->name_count += (members & ~entry->number) != 0;
    entry->number |= members;
}

void keep_requested_names(Reflection *reflection, Type *type) {
    TypeFacts *facts = facts_of(reflection, type);
    if (facts->names_applied == reflection->name_count)
        return;
    facts->names_applied = reflection->name_count;
    apply((Choice){reflection, type, .by_request = true});
}
