// The names that a program copies into its heap snapshots, as an IlcSnapshotNames and JSON text.

#include "ilc/emit/image/writer.h"
#include "ilc/emit/json_text.h"
#include "ilc/front/metadata/tables.h"
#include "ilc/front/types/names.h"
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

static json_t *type_name(Type *type) {
    Text name = {0};
    name_type(&name, type);
    return take_text(&name);
}

// ---- Fields

// C# gives an event's field the event's name, and Visual Basic adds "Event". The answer is the event's name, or NULL.
static const char *event_of(const Field *field) {
    const Metadata *metadata = field->owner->module->metadata;
    uint32_t map_rows =
        type_is_delegate(field_type((Field *)field)) ? metadata_row_count(metadata, TABLE_EVENT_MAP) : 0;
    for (uint32_t map_row = 1; map_row <= map_rows; map_row++) {
        if (token_row(metadata_token(metadata, COL_EVENT_MAP_PARENT, map_row)) != field->owner->row)
            continue;
        Rows events = metadata_run(metadata, COL_EVENT_MAP_EVENTS, map_row);
        for (uint32_t row = events.first; row < events.end; row++) {
            const char *name = metadata_text(metadata, COL_EVENT_NAME, row);
            const char *rest = starts_with(field->name, name) ? field->name + strlen(name) : NULL;
            if ((rest && (!*rest || same_text(rest, "Event"))) ||
                (field->name[0] == '_' && strcasecmp(field->name + 1, name) == 0))
                return name;
        }
    }
    return NULL;
}

// The field of a property or of a captured variable has that name in angle brackets.
static void add_field_name(Text *path, const Field *field) {
    size_t length = field->name[0] == '<' ? strcspn(field->name + 1, ">") : 0;
    text_add(path, path->count ? "." : "");
    if (event_of(field))
        text_add(path, event_of(field));
    else
        text_add_bytes(path, length ? field->name + 1 : field->name, length ? length : strlen(field->name));
}

// Appends an object for each reference in the field, however deep in structs.
static void describe_field(json_t *list, Field *field, Type *owner, uint32_t offset, Text *path) {
    Type *type = field_type(field);
    uint32_t outer_length = path->count;
    if (!type_holds_references(type))
        return;
    add_field_name(path, field);
    if (type_is_reference(type))
        json_array_append_new(list, json_pack("{si so so sb}", "word", offset / WORD, "owner", type_name(owner), "name",
                                              text_value(path->items), "event", event_of(field) != NULL));
    FieldList inner = type_is_value(type) ? type_fields(type) : (FieldList){0};
    for (uint32_t i = 0; i < inner.count; i++)
        if (!(inner.items[i]->attributes & FIELD_STATIC))
            describe_field(list, inner.items[i], owner, offset + field_offset(inner.items[i]), path);
    path->count = outer_length;
}

static json_t *describe_fields(Type *type) {
    json_t *list = json_array();
    Text path = {0};
    for (; type && type->definition; type = type_base(type)) {
        FieldList fields = type_fields(type);
        for (uint32_t i = 0; i < fields.count; i++)
            if (!(fields.items[i]->attributes & FIELD_STATIC))
                describe_field(list, fields.items[i], type,
                               field_offset(fields.items[i]) - (type_is_value(type) ? 0 : ILC_FIELDS_OFFSET), &path);
    }
    vec_free(&path);
    return list;
}

// ---- The three lists

static void add_type(Names *names, Type *type) {
    bool is_array = type_is_array(type);
    Type *holder = is_array ? (type_is_value(type->element) ? type->element : NULL) : type;
    json_array_append_new(names->types,
                          json_pack("{so sb sb so}", "name", type_name(type), "array", is_array, "library",
                                    is_array || type->module->is_framework, "fields", describe_fields(holder)));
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
        note_addresses_taken(world_body(names->world, *method), &taken);
    vec_each (method, &names->world->methods) {
        Symbol *code = symbol_for_method(SYMBOL_CODE, *method);
        const Method *declared = (*method)->kind == METHOD_UNBOXING_STUB ? (*method)->target : *method;
        if (declared->kind != METHOD_DECLARED ||
            !(map_get(&taken, key_of(code, 0)).number ||
              (declared->attributes & METHOD_VIRTUAL && !declared->owner->module->is_framework)))
            continue;
        json_array_append_new(names->methods, json_pack("{so so}", "owner", type_name(declared->owner), "name",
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
        describe_field(names->statics, (*symbol)->field, (*symbol)->field->owner, 0, &path);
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
