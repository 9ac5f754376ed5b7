#include "ilc/analysis/reflect/tables.h"

#include "ilc/analysis/reflect/describer.h"
#include "ilc/front/metadata/tables.h"

static uint32_t member_handle(const Describer *describer, Type *owner, uint32_t table, uint32_t row) {
    RecordId id = member_record(describer, owner->module, make_token(table, row));
    if (!id)
        internal_error("a member of %s is kept, but not described", owner->name);
    return records_handle(&describer->records, id);
}

static uint32_t method_handle(const Describer *describer, const Method *method) {
    return member_handle(describer, method->owner, TABLE_METHOD, method->row);
}

static uint32_t field_handle(const Describer *describer, const Field *field) {
    return member_handle(describer, field->owner, TABLE_FIELD, field->row);
}

static int compare_entries(const void *left, const void *right) {
    const KeptEntry *a = left;
    const KeptEntry *b = right;
    if (a->handle != b->handle)
        return a->handle < b->handle ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static KeptEntries sorted(KeptEntries entries) {
    for (uint32_t i = 0; i < entries.count; i++)
        entries.items[i].order = i;
    vec_sort(&entries, compare_entries);
    return entries;
}

// Only a definition has a handle.
static KeptEntries list_types(Describer *describer, const World *world) {
    KeptEntries entries = {0};
    vec_each (symbol, &world->symbols) {
        Type *type = (*symbol)->kind == SYMBOL_TYPE ? (*symbol)->type : NULL;
        if (!type || (type->is_open && !is_generic_definition(type)))
            continue;
        RecordId id = type->definition == type ? definition_record(describer, type->module, type->row) : 0;
        vec_push(&entries, (KeptEntry){id ? records_handle(&describer->records, id) : 0, .type = type});
    }
    return sorted(entries);
}

static Method *if_compiled(const World *world, Method *method) {
    return method && world_has(world, symbol_for_method(SYMBOL_CODE, method)) ? method : NULL;
}

static KeptEntries list_methods(const Describer *describer, const World *world) {
    KeptEntries entries = {0};
    vec_each (method, &describer->reflection->methods) {
        uint32_t handle = method_handle(describer, *method);
        Invocation invocation = invocation_of(*method);
        bool is_invoked = has_seen(describer->reflection, *method, SEEN_MEMBER);
        KeptMethod kept = {*method, if_compiled(world, invocation.is_dispatched ? *method : invocation.code),
                           if_compiled(world, invocation.unboxed),
                           is_invoked ? if_compiled(world, invocation.thunk) : NULL, invocation.is_dispatched};
        vec_push(&entries, (KeptEntry){handle, .method = kept});
    }
    return sorted(entries);
}

static KeptEntries list_fields(const Describer *describer, const World *world) {
    KeptEntries entries = {0};
    vec_each (field, &describer->reflection->fields) {
        Method *locator = (*field)->attributes & FIELD_STATIC ? if_compiled(world, static_locator_of(*field)) : NULL;
        vec_push(&entries, (KeptEntry){field_handle(describer, *field), .field = {*field, locator}});
    }
    return sorted(entries);
}

// An assembly keeps the contents of its resources if it is the program's own, or if its code reads some.
static KeptEntries list_resources(Describer *describer) {
    const Reflection *reflection = describer->reflection;
    KeptEntries entries = {0};
    Module *module = NULL;
    for (uint32_t m = 0; reflection->uses & USES_RESOURCES && (module = describer_module(describer, m)); m++) {
        const ModuleFacts *facts = map_get(&reflection->module_facts, key_of(module, 0)).pointer;
        KeptResource resource = {.is_kept = is_own(reflection, module) || (facts && facts->uses & USES_RESOURCES)};
        uint32_t scope = records_handle(&describer->records, scope_record(describer, module));
        for (uint32_t i = 0; metadata_resource(module->metadata, i, &resource.name, &resource.bytes); i++)
            vec_push(&entries, (KeptEntry){scope, .resource = resource});
    }
    return sorted(entries);
}

static KeptEntries list_references(Describer *describer) {
    KeptEntries entries = {0};
    Module *module = NULL;
    for (uint32_t m = 0; describer->reflection->uses & USES_REFERENCES && (module = describer_module(describer, m));
         m++) {
        uint32_t scope = records_handle(&describer->records, scope_record(describer, module));
        for (uint32_t row = 1; row <= metadata_row_count(module->metadata, TABLE_ASSEMBLY_REF); row++)
            vec_push(&entries, (KeptEntry){scope, .reference = {module->metadata, row}});
    }
    return sorted(entries);
}

static KeptEntries list_tokens(const Describer *describer, const World *world) {
    KeptEntries entries = {0};
    vec_each (symbol, &world->symbols) {
        if ((*symbol)->kind == SYMBOL_METHOD_HANDLE)
            vec_push(&entries, (KeptEntry){method_handle(describer, (*symbol)->method), .token = *symbol});
        else if ((*symbol)->kind == SYMBOL_FIELD_HANDLE)
            vec_push(&entries, (KeptEntry){field_handle(describer, (*symbol)->field), .token = *symbol});
    }
    return entries;
}

ReflectionTables reflection_tables(const Reflection *reflection, const World *world) {
    Describer describer = {.reflection = reflection};
    ReflectionTables tables = {0};
    describer_run(&describer, world, &tables.metadata);
    tables.types = list_types(&describer, world);
    tables.methods = list_methods(&describer, world);
    tables.fields = list_fields(&describer, world);
    tables.resources = list_resources(&describer);
    tables.references = list_references(&describer);
    tables.tokens = list_tokens(&describer, world);
    describer_free(&describer);
    return tables;
}
