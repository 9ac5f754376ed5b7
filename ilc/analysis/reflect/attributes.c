// Chooses the custom attributes to keep.
//
// The program's own are all kept, and so is any whose class is not the class library's. The library's classes are
// mostly notes to tools, so one of those is kept elsewhere only if reachable code names that class, or a base of it.
#include "ilc/analysis/reflect/internal.h"
#include "ilc/front/metadata/tables.h"

const Attribute *kept_attribute(const Reflection *reflection, Module *module, uint32_t row) {
    return map_get(&reflection->attributes, key_of(module, row)).pointer;
}

static void keep_value(Reflection *reflection, const AttributeValue *value) {
    keep_values(reflection, value->type);
    if (value->type->kind == TYPE_ARRAY)
        keep_array_of(reflection, value->type->element);
    for (uint32_t i = 0; value->items && i < value->count; i++)
        keep_value(reflection, &value->items[i]);
    if (value->named && !is_generated(value->named)) {
        // Attributes name converters, factories and subtypes, which their reader then creates.
        keep_members(reflection, value->named, PUBLIC_CONSTRUCTORS);
        if (is_generic_definition(value->named))
            note_generic_type(reflection, value->named);
        else if (!value->named->module || !value->named->module->is_framework)
            add_to_list(reflection, LIST_NAMED, value->named);
    }
}

typedef struct {
    Reflection *reflection;
    Module *module;
    uint32_t row;
} Site;

static void keep_decoded(void *context) {
    const Site *site = context;
    Reflection *reflection = site->reflection;
    if (kept_attribute(reflection, site->module, site->row))
        return;
    const Attribute *attribute = attribute_decode(&reflection->arena, site->module, site->row);
    if (!attribute)
        return;
    map_at(&reflection->attributes, key_of(site->module, site->row))->pointer = (void *)attribute;
    Method *constructor = attribute->constructor;
    keep_method(reflection, constructor);
    for (uint32_t i = 0; i < attribute->value_count; i++) {
        const AttributeValue *value = &attribute->values[i];
        keep_value(reflection, value);
        Members members = value->is_null ? 0 : argument_annotation(reflection, constructor, i + 1);
        Type *type = value->named;
        if (members && !type)
            type = keep_type_by_name(
                reflection, site->module,
                arena_format(&reflection->arena, "%.*s", (int)value->bytes.size, (const char *)value->bytes.bytes));
        if (members && type)
            keep_members(reflection, type, members);
    }
    for (uint32_t i = 0; i < attribute->named_count; i++) {
        keep_named_members(reflection, constructor->owner, PUBLIC_FIELDS | PUBLIC_PROPERTIES, attribute->named[i].name);
        keep_value(reflection, &attribute->named[i].value);
    }
}

static void consider(void *context) {
    const Site *site = context;
    Reflection *reflection = site->reflection;
    if (reflection->setup.has_engine && !is_own(reflection, site->module))
        return;
    uint32_t token = metadata_token(site->module->metadata, COL_ATTRIBUTE_CONSTRUCTOR, site->row);
    Type *type = module_method(site->module, token, (GenericContext){0})->owner;
    bool is_wanted = is_own(reflection, site->module) || !type->module->is_framework;
    for (Type *base = type; !is_wanted && base && !type_is_named(base, "System", "Attribute"); base = type_base(base)) {
        TypeFacts *facts = facts_of(reflection, base);
        is_wanted = facts->is_named;
        if (!is_wanted)
            vec_push(&facts->awaiting, (uint64_t)module_facts(reflection, site->module)->index << 32 | site->row);
    }
    if (is_wanted)
        keep_decoded(context);
}

static bool is_attribute(Type *type) {
    while (type && !type_is_named(type, "System", "Attribute"))
        type = type_base(type);
    return type != NULL;
}

static void keep_named_attribute(Reflection *reflection, Type *type) {
    if (type->kind != TYPE_CLASS || reflection->setup.has_engine || !is_attribute(type))
        return;
    keep_array_of(reflection, type); // GetCustomAttributes answers with one
    const TypeFacts *facts = facts_of(reflection, type);
    for (uint32_t i = 0; i < facts->awaiting.count; i++) {
        uint64_t place = facts->awaiting.items[i];
        failure_try(keep_decoded, &(Site){reflection, reflection->modules.items[place >> 32]->module, (uint32_t)place},
                    NULL);
    }
}

void note_named(Reflection *reflection, Type *type) {
    TypeFacts *facts = facts_of(reflection, type);
    if (facts->is_named)
        return;
    facts->is_named = true;
    try_on_type(reflection, keep_named_attribute, type);
}

// The row of the TypeDef that an attribute's parent lies in, or zero.
static uint32_t enclosing_type_row(const Metadata *metadata, uint32_t token) {
    if (token_table(token) == TABLE_GENERIC_PARAM)
        token = metadata_token(metadata, COL_GENERIC_PARAM_OWNER, token_row(token));
    uint32_t row = token_row(token);
    switch (token_table(token)) {
    case TABLE_TYPE_DEF: return row;
    case TABLE_FIELD: return metadata_run_owner(metadata, COL_TYPE_DEF_FIELDS, row);
    case TABLE_METHOD: return metadata_run_owner(metadata, COL_TYPE_DEF_METHODS, row);
    case TABLE_PARAM:
        return metadata_run_owner(metadata, COL_TYPE_DEF_METHODS, metadata_run_owner(metadata, COL_METHOD_PARAMS, row));
    case TABLE_PROPERTY:
        return metadata_cell(metadata, COL_PROPERTY_MAP_PARENT,
                             metadata_run_owner(metadata, COL_PROPERTY_MAP_PROPERTIES, row));
    case TABLE_EVENT:
        return metadata_cell(metadata, COL_EVENT_MAP_PARENT, metadata_run_owner(metadata, COL_EVENT_MAP_EVENTS, row));
    default: return 0;
    }
}

static void chain_attributes(Reflection *reflection, ModuleFacts *facts) {
    const Metadata *metadata = facts->module->metadata;
    uint32_t count = metadata_row_count(metadata, TABLE_ATTRIBUTE);
    uint32_t types = metadata_row_count(metadata, TABLE_TYPE_DEF);
    facts->first_attribute = arena_new(&reflection->arena, uint32_t, types + 1);
    facts->next_attribute = arena_new(&reflection->arena, uint32_t, count + 1);
    for (uint32_t row = count; row > 0; row--) {
        uint32_t owner = enclosing_type_row(metadata, metadata_token(metadata, COL_ATTRIBUTE_PARENT, row));
        if (owner > types)
            continue;
        facts->next_attribute[row] = facts->first_attribute[owner];
        facts->first_attribute[owner] = row;
    }
}

static void consider_token(Reflection *reflection, Module *module, uint32_t token) {
    Rows rows = metadata_search(module->metadata, COL_ATTRIBUTE_PARENT, token);
    for (uint32_t row = rows.first; row < rows.end; row++)
        failure_try(consider, &(Site){reflection, module, row}, NULL);
}

void keep_attributes(Reflection *reflection, Type *definition, bool with_members) {
    ModuleFacts *module = module_facts(reflection, definition->module);
    TypeFacts *facts = facts_of(reflection, definition);
    bool had_attributes = facts->has_attributes;
    facts->has_attributes = true;
    if (!with_members) {
        if (!had_attributes)
            consider_token(reflection, module->module, make_token(TABLE_TYPE_DEF, definition->row));
        return;
    }
    if (!module->first_attribute)
        chain_attributes(reflection, module);
    for (uint32_t row = module->first_attribute[definition->row]; row; row = module->next_attribute[row])
        failure_try(consider, &(Site){reflection, module->module, row}, NULL);
}

void keep_assembly_attributes(Reflection *reflection, Module *module) {
    if (reflection->setup.has_engine)
        return;
    consider_token(reflection, module, make_token(TABLE_ASSEMBLY, 1));
    consider_token(reflection, module, make_token(TABLE_MODULE, 1));
}
