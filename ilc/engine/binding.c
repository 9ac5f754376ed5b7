#include "ilc/engine/binding.h"

#include "ilc/engine/engine.h"
#include "ilc/front/metadata/tables.h"
#include "runtime/processor.h"

Module *ilc_managed_bind(Module *module, uint32_t row);

static Map loaded_modules, is_reached; // sets
static VEC(Module *) reached;
static const Binding *answers;
static Binding *question;

void binding_begin(const Binding *known, Binding *next) {
    answers = known;
    question = next;
}

void binding_ask(Binding *asked) {
    IlcTransition transition;
    ilc_enter_managed(&transition);
    asked->target = ilc_managed_bind(asked->module, asked->row);
    ilc_leave_managed(&transition);
}

void binding_ask_for_all(Module *module) {
    map_at(&loaded_modules, key_of(module, 0))->number = true;
}

static bool is_loaded(const Module *module) {
    return map_get(&loaded_modules, key_of(module, 0)).number;
}

static Module *reach(Module *embedded) {
    if (!map_at(&is_reached, key_of(embedded, 0))->number++)
        vec_push(&reached, embedded);
    return embedded;
}

Module *binding_reached(uint32_t index) {
    return index < reached.count ? reached.items[index] : NULL;
}

Module *binding_find(Module *module, uint32_t row) {
    for (const Binding *answer = answers; answer; answer = answer->earlier)
        if (answer->module == module && answer->row == row)
            return answer->target;
    if (!is_loaded(module) || !question) {
        Module *embedded =
            universe_module(module->universe, metadata_text(module->metadata, COL_ASSEMBLY_REF_NAME, row));
        // Any context may have its own copy of a package, but hardly of the framework.
        if (embedded && (embedded->is_framework || !is_loaded(module)))
            return reach(embedded);
    }
    if (!question)
        return NULL;
    *question = (Binding){module, row, NULL, answers};
    failure_raise(FAILURE_POSTPONED, "%s: waits for an assembly", module->path);
}

// ---- Dispatch

typedef struct {
    Module *module;
    uint32_t token;
} Mention;

static void load_signature(void *context) {
    const Mention *mention = context;
    method_signature(module_method(mention->module, mention->token, (GenericContext){0}));
}

// A method that lacks an assembly fails only when it is called.
static void load_virtual_methods(const Type *type) {
    static Map prepared; // a set of definitions
    Module *module = type->module;
    if (!module || !is_loaded(module) || map_get(&prepared, key_of(type->definition, 0)).number)
        return;
    const Metadata *metadata = module->metadata;
    Rows rows = metadata_run(metadata, COL_TYPE_DEF_METHODS, type->row);
    for (uint32_t row = rows.first; row < rows.end; row++)
        if (metadata_cell(metadata, COL_METHOD_FLAGS, row) & METHOD_VIRTUAL)
            failure_try(load_signature, &(Mention){module, make_token(TABLE_METHOD, row)}, NULL);
    rows = metadata_search(metadata, COL_METHOD_IMPL_CLASS, make_token(TABLE_TYPE_DEF, type->row));
    for (uint32_t row = rows.first; row < rows.end; row++)
        failure_try(load_signature, &(Mention){module, metadata_token(metadata, COL_METHOD_IMPL_DECLARATION, row)},
                    NULL);
    map_at(&prepared, key_of(type->definition, 0))->number = question != NULL;
}

void binding_prepare_dispatch(Type *type) {
    for (Type *base = type; base; base = type_base(base))
        load_virtual_methods(base);
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++)
        load_virtual_methods(interfaces.items[i]);
}
