// The names that a program copies into its heap snapshots, as an IlcSnapshotNames and JSON text.

#include "ilc/emit/image/writer.h"
#include "ilc/emit/json_text.h"
#include "ilc/emit/legend.h"
#include "runtime/format/abi.h"

typedef struct {
    Symbol *symbol;
    uint32_t offset;
} Address;

typedef struct {
    const World *world;
    VEC(Address) addresses;
    json_t *types, *methods, *statics;
} Names;

static void add_type(Names *names, Type *type) {
    json_array_append_new(names->types, legend_type(type));
    vec_push(&names->addresses, (Address){symbol_for_type(SYMBOL_TYPE, type), 0});
}

static void add_types(Names *names, bool delegates) {
    vec_each (type, &names->world->constructed)
        if (type_is_delegate(*type) == delegates)
            add_type(names, *type);
}

static void note_addresses_taken(const IrFunction *body, Map *taken) {
    vec_each (instr, &body->instrs) {
        bool calls_first = instr->op == IR_CALL;
        for (uint32_t i = calls_first; instr->op != IR_CHECK && i < instr->value_count; i++) {
            IrSymbol *symbol = ir_symbol_of(body, ir_values(body, instr)[i]);
            if (symbol && symbol->is_function)
                map_at(taken, key_of(symbol, 0))->number = 1;
        }
    }
}

// Those that a delegate may call. Of the virtual ones, only the user's are worth their names.
static void add_methods(Names *names) {
    Map taken = {0};
    vec_each (method, &names->world->methods)
        for (const IrFunction *body = world_body(names->world, *method); body; body = body->base)
            note_addresses_taken(body, &taken);
    vec_each (method, &names->world->methods) {
        Symbol *code = symbol_for_method(SYMBOL_CODE, *method);
        const Method *declared = (*method)->kind == METHOD_UNBOXING_STUB ? (*method)->target : *method;
        if (declared->kind != METHOD_DECLARED ||
            !(map_get(&taken, key_of(code, 0)).number ||
              (declared->attributes & METHOD_VIRTUAL && !declared->owner->module->is_framework)))
            continue;
        json_array_append_new(names->methods, json_pack("{so so}", "owner", legend_type_name(declared->owner), "name",
                                                        text_value(declared->name)));
        vec_push(&names->addresses, (Address){code, 0});
    }
    map_free(&taken);
}

static uint32_t word_of(const json_t *field) {
    return (uint32_t)json_integer_value(json_object_get(field, "word"));
}

static void add_statics(Names *names) {
    Text path = {0};
    vec_each (symbol, &names->world->symbols) {
        if ((*symbol)->kind != SYMBOL_STATIC || field_is_thread_static((*symbol)->field))
            continue;
        size_t first = json_array_size(names->statics);
        legend_add_field(names->statics, (*symbol)->field, (*symbol)->field->owner, 0, &path);
        for (size_t i = first; i < json_array_size(names->statics); i++)
            vec_push(&names->addresses, (Address){*symbol, word_of(json_array_get(names->statics, i)) * WORD});
    }
    vec_free(&path);
}

static uint32_t delegate_offset(const World *world, const char *name) {
    Field *field = type_find_field(universe_known(world->universe, KNOWN_DELEGATE), name);
    if (!field)
        failure_raise(FAILURE_MISSING_FIELD, "System.Delegate lacks the field %s", name);
    return field_offset(field);
}

void image_add_snapshot_names(Image *image, const World *world) {
    Names names = {world, .types = json_array(), .methods = json_array(), .statics = json_array()};
    add_types(&names, true);
    size_t delegate_count = json_array_size(names.types);
    add_types(&names, false);
    add_methods(&names);
    add_statics(&names);
    json_t *whole = json_pack("{so so so}", "types", names.types, "methods", names.methods, "statics", names.statics);
    char *text = json_dumps(whole, JSON_COMPACT);

    Draft draft = draft_named(image, "ilc_snapshot_names", SECTION_CONSTANT);
    draft_address(&draft, symbol_for_native(world->universe, "ilc_watch_for_snapshots", NATIVE_FUNCTION), 0);
    const size_t counts[] = {json_array_size(names.types),
                             json_array_size(names.methods),
                             json_array_size(names.statics),
                             delegate_count,
                             delegate_offset(world, "_extraFunctionPointerOrData"),
                             delegate_offset(world, "_functionPointer")};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        draft_integer(&draft, counts[i], sizeof(uint32_t));
    draft_integer(&draft, strlen(text), sizeof(uint64_t));
    vec_each (address, &names.addresses)
        draft_address(&draft, address->symbol, address->offset);
    draft_text(&draft, text);
    draft_finish(&draft, image, "HeapSnapshotLegend");
    free(text);
    json_decref(whole);
    vec_free(&names.addresses);
}
