// Methods and fields: one object for each row, owner and list of arguments, and finding them by name.
#include "ilc/front/types/internal.h"

static const Metadata *metadata_of(const Type *type) {
    return type->module->metadata;
}

// ---- Methods

static Method *method_publishable(Method model) {
    struct {
        Method method;
        MethodState state;
    } *both = universe_allocate(model.owner->universe, sizeof *both);
    both->method = model;
    both->method.state = &both->state;
    if (!model.definition)
        both->method.definition = &both->method;
    return &both->method;
}

Method *module_method_definition(Module *module, uint32_t row) {
    Published *place = module_row(module, make_token(TABLE_METHOD, row));
    if (*place)
        return *place;
    const Metadata *metadata = module->metadata;
    Method model = {.owner = module_definition(module, metadata_run_owner(metadata, COL_TYPE_DEF_METHODS, row)),
                    .name = metadata_text(metadata, COL_METHOD_NAME, row),
                    .row = row,
                    .attributes = (uint16_t)metadata_cell(metadata, COL_METHOD_FLAGS, row),
                    .implementation = (uint16_t)metadata_cell(metadata, COL_METHOD_IMPL_FLAGS, row),
                    .parameter_count =
                        read_method_counts(metadata_blob(metadata, COL_METHOD_SIGNATURE, row)).generic_parameters};
    return publish_once(place, method_publishable(model));
}

Method *method_with(Method *definition, Type *owner, TypeList arguments) {
    if (owner == definition->owner && !arguments.count)
        return definition;
    Universe *universe = owner->universe;
    Key key = arguments.count ? key_of_list(arguments, owner) : key_of(owner, 0);
    key.second += (uintptr_t)definition;
    Method *method = universe_recall(universe, MEMO_MEMBERS, key);
    if (method)
        return method;
    if (owner->definition != definition->owner)
        type_fail(FAILURE_MISSING_METHOD, owner, definition->name, "is not a method of this type");
    Method model = *definition;
    model.owner = owner;
    model.arguments = arguments.count ? type_list_copy(universe, arguments) : (TypeList){0};
    return universe_remember(universe, MEMO_MEMBERS, key, method_publishable(model));
}

Method *method_instantiate(Method *method, TypeList arguments) {
    if (arguments.count != method->parameter_count)
        type_fail(FAILURE_MISSING_METHOD, method->owner, method->name, "is given the wrong number of type arguments");
    return method_with(method->definition, method->owner, arguments);
}

Method *method_on(Type *owner, Method *method) {
    return method_with(method->definition, owner, method->arguments);
}

GenericContext method_context(const Method *method) {
    while (method->target)
        method = method->target;
    return (GenericContext){method->owner->arguments, method->arguments};
}

MethodShape method_shape(Method *definition) {
    MethodState *state = definition->state;
    if (!state->signature) {
        Blob blob = metadata_blob(metadata_of(definition->owner), COL_METHOD_SIGNATURE, definition->row);
        MethodShape shape = read_method_shape(definition->owner->module, blob);
        state->modifiers = shape.modifiers;
        state->signature = shape.signature;
    }
    return (MethodShape){state->signature, state->modifiers, definition->parameter_count};
}

const Signature *method_signature(Method *method) {
    const Signature *signature = method->state->signature;
    if (signature)
        return signature;
    signature = signature_substitute(method_shape(method->definition).signature, method_context(method));
    method->state->signature = signature;
    return signature;
}

Method *method_synthesize(MethodKind kind, Type *owner, Method *target, uint32_t number, const char *name,
                          const Signature *signature) {
    Universe *universe = owner->universe;
    uintptr_t identity[] = {kind, (uintptr_t)owner, (uintptr_t)target, number, (uintptr_t)signature};
    Key key = key_of_bytes(identity, sizeof identity, 0);
    Method *method = universe_recall(universe, MEMO_MEMBERS, key);
    if (method)
        return method;
    // A stub between managed and native code is never inlined, since the collector must find no references in its
    // frame.
    bool is_crossing = kind == METHOD_NATIVE_CALL || kind == METHOD_NATIVE_ENTRY;
    method = method_publishable((Method){.owner = owner,
                                         .kind = kind,
                                         .name = universe_copy(universe, name, strlen(name) + 1),
                                         .attributes = signature->has_this ? 0 : METHOD_STATIC,
                                         .implementation = is_crossing ? IMPL_NO_INLINING : 0,
                                         .target = target,
                                         .number = number});
    method->state->signature = signature;
    return universe_remember(universe, MEMO_MEMBERS, key, method);
}

Method *method_unboxing_stub(Method *method) {
    return method_synthesize(METHOD_UNBOXING_STUB, method->owner, method, 0, method->name, method_signature(method));
}

bool method_has_attribute(Method *method, const char *full_name) {
    return method->kind == METHOD_DECLARED &&
           module_find_attribute(method->owner->module, make_token(TABLE_METHOD, method->row), full_name, NULL);
}

// ---- Fields

static Field *field_publishable(Field model, Field *definition) {
    struct {
        Field field;
        FieldState state;
    } *both = universe_allocate(model.owner->universe, sizeof *both);
    both->field = model;
    both->field.state = &both->state;
    both->state.definition = definition ? definition : &both->field;
    return &both->field;
}

Field *module_field_definition(Module *module, uint32_t row) {
    Published *place = module_row(module, make_token(TABLE_FIELD, row));
    if (*place)
        return *place;
    const Metadata *metadata = module->metadata;
    Field model = {.owner = module_definition(module, metadata_run_owner(metadata, COL_TYPE_DEF_FIELDS, row)),
                   .name = metadata_text(metadata, COL_FIELD_NAME, row),
                   .row = row,
                   .attributes = (uint16_t)metadata_cell(metadata, COL_FIELD_FLAGS, row)};
    return publish_once(place, field_publishable(model, NULL));
}

Field *field_on(Type *owner, Field *field) {
    Field *definition = field->state->definition;
    if (owner == definition->owner)
        return definition;
    Key key = key_of_pair(owner, definition);
    field = universe_recall(owner->universe, MEMO_MEMBERS, key);
    if (field)
        return field;
    Field model = *definition;
    model.owner = owner;
    return universe_remember(owner->universe, MEMO_MEMBERS, key, field_publishable(model, definition));
}

Type *field_type(Field *field) {
    if (!field->state->type) {
        Type *owner = field->owner;
        Blob blob = metadata_blob(metadata_of(owner), COL_FIELD_SIGNATURE, field->row);
        field->state->type = type_substitute(read_field_type(owner->module, blob, NULL), type_context(owner));
    }
    return field->state->type;
}

bool field_has_attribute(Field *field, const char *full_name) {
    return module_find_attribute(field->owner->module, make_token(TABLE_FIELD, field->row), full_name, NULL);
}

bool field_is_thread_static(Field *field) {
    FieldState *state = field->state->definition->state;
    if (state->thread_static == LAZY_UNSET)
        state->thread_static =
            lazy_bool(field->attributes & FIELD_STATIC && field_has_attribute(field, "System.ThreadStaticAttribute"));
    return state->thread_static == LAZY_TRUE;
}

bool field_initial_bytes(Field *field, Blob *bytes) {
    const Metadata *metadata = metadata_of(field->owner);
    if (!(field->attributes & FIELD_HAS_RVA))
        return false;
    uint32_t row = metadata_search_one(metadata, COL_FIELD_RVA_FIELD, make_token(TABLE_FIELD, field->row));
    Blob rest = metadata_at_address(metadata, metadata_cell(metadata, COL_FIELD_RVA_RVA, row));
    if (type_holds_references(field_type(field)))
        type_fail(FAILURE_TYPE_LOAD, field->owner, field->name, "has initial bytes, yet holds references");
    *bytes = blob_take(&rest, type_layout(field_type(field))->size);
    return true;
}

bool field_constant(Field *field, Blob *bytes) {
    const Metadata *metadata = metadata_of(field->owner);
    uint32_t row = metadata_search_one(metadata, COL_CONSTANT_PARENT, make_token(TABLE_FIELD, field->row));
    if (row)
        *bytes = metadata_blob(metadata, COL_CONSTANT_VALUE, row);
    return row != 0;
}

// ---- Lists

static Rows member_rows(const Type *type, Column column) {
    return type->module ? metadata_run(metadata_of(type), column, type->row) : (Rows){0};
}

MethodList type_methods(Type *type) {
    Rows rows = member_rows(type, COL_TYPE_DEF_METHODS);
    uint32_t count = rows.end - rows.first;
    if (!type->state->methods) {
        Method **methods = (Method **)universe_allocate(type->universe, count * sizeof(Method *));
        for (uint32_t i = 0; i < count; i++)
            methods[i] = method_on(type, module_method_definition(type->module, rows.first + i));
        publish_once(&type->state->methods, (void *)methods);
    }
    return (MethodList){(Method **)type->state->methods, count};
}

FieldList type_fields(Type *type) {
    Rows rows = member_rows(type, COL_TYPE_DEF_FIELDS);
    uint32_t count = rows.end - rows.first;
    if (!type->state->fields) {
        Field **fields = (Field **)universe_allocate(type->universe, count * sizeof(Field *));
        for (uint32_t i = 0; i < count; i++)
            fields[i] = field_on(type, module_field_definition(type->module, rows.first + i));
        publish_once(&type->state->fields, (void *)fields);
    }
    return (FieldList){(Field **)type->state->fields, count};
}

// ---- By name

static const char *row_name(const Metadata *metadata, IndexKind kind, uint32_t row) {
    if (kind != INDEX_OVERRIDES)
        return metadata_text(metadata, kind == INDEX_METHODS ? COL_METHOD_NAME : COL_FIELD_NAME, row);
    uint32_t token = metadata_token(metadata, COL_METHOD_IMPL_DECLARATION, row);
    return metadata_text(metadata, token_table(token) == TABLE_METHOD ? COL_METHOD_NAME : COL_MEMBER_REF_NAME,
                         token_row(token));
}

static int compare_named_rows(const void *first, const void *second) {
    const NamedRow *left = first;
    const NamedRow *right = second;
    int order = strcmp(left->name, right->name);
    return order ? order : (int)left->row - (int)right->row;
}

static const NamedRows *name_index(Type *definition, IndexKind kind) {
    Published *place = &definition->state->indexes[kind];
    if (*place)
        return *place;
    const Metadata *metadata = metadata_of(definition);
    Rows rows = kind == INDEX_OVERRIDES
                    ? metadata_search(metadata, COL_METHOD_IMPL_CLASS, type_token(definition))
                    : member_rows(definition, kind == INDEX_METHODS ? COL_TYPE_DEF_METHODS : COL_TYPE_DEF_FIELDS);
    uint32_t count = rows.end - rows.first;
    NamedRow *sorted = universe_allocate(definition->universe, (count + 1) * sizeof *sorted);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = (NamedRow){row_name(metadata, kind, rows.first + i), rows.first + i};
    qsort(sorted, count, sizeof *sorted, compare_named_rows);
    NamedRows index = {sorted, sorted + count};
    return publish_once(place, universe_copy(definition->universe, &index, sizeof index));
}

NamedRows type_rows_named(Type *definition, IndexKind kind, const char *name) {
    const NamedRows *index = name_index(definition, kind);
    const NamedRow *first = index->first;
    for (const NamedRow *high = index->end; first < high;) {
        const NamedRow *middle = first + (high - first) / 2;
        if (strcmp(middle->name, name) < 0)
            first = middle + 1;
        else
            high = middle;
    }
    const NamedRow *end = first;
    while (end < index->end && same_text(end->name, name))
        end++;
    return (NamedRows){first, end};
}

static uint32_t param_count_of(const Type *owner, uint32_t row) {
    return read_method_counts(metadata_blob(metadata_of(owner), COL_METHOD_SIGNATURE, row)).params;
}

static void load_shape(void *definition) {
    method_shape(definition);
}

Method *type_match_method(Type *owner, const char *name, MethodShape shape, uint16_t required) {
    NamedRows rows = type_rows_named(owner->definition, INDEX_METHODS, name);
    // Where substitution gives two methods one signature, the JIT takes the later.
    for (const NamedRow *named = rows.end; named > rows.first;) {
        Method *method = module_method_definition(owner->module, (--named)->row);
        if ((method->attributes & required) != required || method->parameter_count != shape.parameter_count)
            continue;
        // An overload that mentions a missing type is not the one wanted, since all the types of that one have loaded.
        if (!method->state->signature && (param_count_of(owner, named->row) != shape.signature->params.count ||
                                          !failure_try(load_shape, method, NULL)))
            continue;
        MethodShape candidate = method_shape(method);
        if (candidate.modifiers == shape.modifiers &&
            candidate.signature->params.count == shape.signature->params.count &&
            signature_substitute(candidate.signature, type_context(owner)) == shape.signature)
            return method;
    }
    return NULL;
}

Method *type_find_method(Type *type, const char *name, int param_count) {
    if (!type->definition)
        return NULL;
    NamedRows rows = type_rows_named(type->definition, INDEX_METHODS, name);
    for (const NamedRow *named = rows.first; named < rows.end; named++)
        if (param_count < 0 || param_count_of(type, named->row) == (uint32_t)param_count)
            return method_on(type, module_method_definition(type->module, named->row));
    return NULL;
}

Field *type_find_field(Type *type, const char *name) {
    for (; type; type = type_base(type)) {
        NamedRows rows = type->definition ? type_rows_named(type->definition, INDEX_FIELDS, name) : (NamedRows){0};
        if (rows.first != rows.end)
            return field_on(type, module_field_definition(type->module, rows.first->row));
    }
    return NULL;
}

Method *type_static_constructor(Type *type) {
    Method *method = type_find_method(type, ".cctor", 0);
    return method && method->attributes & METHOD_STATIC ? method : NULL;
}
