// Looks through the program's own assemblies for rare features. Each costs code that does not use it, so the importer
// supports it only in a program that mentions it.
#include "ilc/front/import/census.h"

#include "ilc/front/metadata/tables.h"

enum { ELEMENT_RECTANGULAR_ARRAY = 0x14 };

typedef struct {
    Census *census;
    VEC(Module *) modules;
    Map seen;
    Module *module;
    uint32_t row;
} CensusTaker;

// Whatever cannot be loaded is passed over here, and reported if the program needs it.
static void visit_rows(CensusTaker *taker, uint32_t table, void (*visit)(void *taker)) {
    uint32_t count = metadata_row_count(taker->module->metadata, table);
    for (taker->row = 1; taker->row <= count; taker->row++)
        failure_try(visit, taker, NULL);
}

static void add_module(CensusTaker *taker, Module *module) {
    if (module && !module->is_framework && !map_at(&taker->seen, key_of(module, 0))->number++)
        vec_push(&taker->modules, module);
}

static void visit_assembly_reference(void *context) {
    CensusTaker *taker = context;
    const char *name = metadata_text(taker->module->metadata, COL_ASSEMBLY_REF_NAME, taker->row);
    add_module(taker, universe_module(taker->module->universe, name));
}

static bool is_rectangular_array(const Metadata *metadata, uint32_t token) {
    if (token_table(token) != TABLE_TYPE_SPEC)
        return false;
    Blob signature = metadata_blob(metadata, COL_TYPE_SPEC_SIGNATURE, token_row(token));
    return blob_integer(&signature, 1) == ELEMENT_RECTANGULAR_ARRAY;
}

static bool takes_lower_bounds(Method *method) {
    TypeList params = method_signature(method)->params;
    if (method->kind == METHOD_ARRAY_ACCESSOR)
        return params.count == 2 * method->owner->rank;
    return type_is(method->owner, KNOWN_ARRAY) && params.count == 3 && type_is_array(params.items[2]);
}

static void visit_member_reference(void *context) {
    CensusTaker *taker = context;
    const Metadata *metadata = taker->module->metadata;
    const char *name = metadata_text(metadata, COL_MEMBER_REF_NAME, taker->row);
    uint32_t parent = metadata_token(metadata, COL_MEMBER_REF_PARENT, taker->row);
    if (starts_with(name, "CreateInstance") || (same_text(name, ".ctor") && is_rectangular_array(metadata, parent)))
        taker->census->has_lower_bounds |= takes_lower_bounds(
            module_method(taker->module, make_token(TABLE_MEMBER_REF, taker->row), (GenericContext){0}));
}

static void visit_type_reference(void *context) {
    CensusTaker *taker = context;
    const char *name = metadata_text(taker->module->metadata, COL_TYPE_REF_NAME, taker->row);
    Census *census = taker->census;
    census->has_own_castables |= same_text(name, "IDynamicInterfaceCastable");
    census->has_dynamic_casts |=
        census->has_own_castables || same_text(name, "DynamicInterfaceCastableImplementationAttribute");
}

static void visit_type(void *context) {
    CensusTaker *taker = context;
    uint32_t token = make_token(TABLE_TYPE_DEF, taker->row);
    if (!module_find_attribute(taker->module, token,
                               "System.Runtime.InteropServices.DynamicInterfaceCastableImplementationAttribute", NULL))
        return;
    Type *type = module_type(taker->module, token, (GenericContext){0});
    if (type->kind == TYPE_INTERFACE && type_interfaces(type).count)
        vec_push(&taker->census->dynamic_implementations, type);
}

static void visit_layout(void *context) {
    CensusTaker *taker = context;
    const Metadata *metadata = taker->module->metadata;
    if (!(metadata_cell(metadata, COL_TYPE_DEF_FLAGS, taker->row) & TYPE_LAYOUT_MASK))
        return;
    Type *type = module_type(taker->module, make_token(TABLE_TYPE_DEF, taker->row), (GenericContext){0});
    for (Type *base = type->kind == TYPE_CLASS ? type_base(type) : NULL; base; base = type_base(base))
        map_at(&taker->census->extended_layouts, key_of(base, 0))->number = 1;
}

Census take_census(Module *program) {
    Census census = {0};
    CensusTaker taker = {.census = &census};
    add_module(&taker, program);
    for (uint32_t i = 0; i < taker.modules.count; i++) {
        taker.module = taker.modules.items[i];
        visit_rows(&taker, TABLE_ASSEMBLY_REF, visit_assembly_reference);
        visit_rows(&taker, TABLE_MEMBER_REF, visit_member_reference);
        visit_rows(&taker, TABLE_TYPE_REF, visit_type_reference);
        visit_rows(&taker, TABLE_TYPE_DEF, visit_layout);
        if (census.has_dynamic_casts)
            visit_rows(&taker, TABLE_TYPE_DEF, visit_type);
    }
    vec_free(&taker.modules);
    map_free(&taker.seen);
    return census;
}
