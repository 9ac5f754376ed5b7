// Names for symbols, as NativeAOT spells them.
#include "ilc/front/types/internal.h"
#include "ilc/front/types/names.h"

// Each character but ASCII letters and digits becomes an underscore.
static void add_sanitized(Text *text, const char *name) {
    uint32_t kept = text->count;
    text_add(text, name);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        bool is_plain = (*at >= '0' && *at <= '9') || ((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z');
        if ((*at & 0xC0) != 0x80) // not the continuation of a character
            text->items[kept++] = (char)(is_plain ? *at : '_');
    }
    text->count = kept;
    text->items[kept] = '\0';
}

static void add_identifier(Text *text, const char *name) {
    text_add(text, *name >= '0' && *name <= '9' ? "_" : "");
    add_sanitized(text, name);
}

// ---- Types

static void add_type(Text *text, Type *type, uint32_t limit);

static void add_list(Text *text, TypeList list, uint32_t limit) {
    for (uint32_t i = 0; i < list.count; i++) {
        text_add(text, i ? "__" : "<");
        add_type(text, list.items[i], limit);
    }
    text_add(text, list.count ? ">" : "");
}

static void add_assembly(Text *text, const char *name) {
    static const char private_prefix[] = "System.Private.";
    if (starts_with(name, private_prefix)) {
        text_add(text, "S_P_");
        name += strlen(private_prefix);
    }
    add_identifier(text, name);
}

static void add_definition(Text *text, Type *type) {
    if (type_enclosing(type))
        add_definition(text, type_enclosing(type));
    else
        add_assembly(text, type->module->name);
    text_add(text, "_");
    add_sanitized(text, type->namespace_name);
    text_add(text, *type->namespace_name ? "_" : "");
    add_sanitized(text, type->name);
}

static void add_signature(Text *text, const Signature *signature, uint32_t limit) {
    add_list(text, (TypeList){&signature->result, 1}, limit);
    add_list(text, signature->params, limit);
}

static void add_type(Text *text, Type *type, uint32_t limit) {
    if (text->count > limit) {
        text_add(text, "_");
    } else if (type->kind < TYPE_STRUCT && !type->is_enum) {
        text_add(text, primitive_facts[type->kind].mangled);
    } else if (type_is(type, KNOWN_OBJECT) || type_is(type, KNOWN_STRING)) {
        text_add(text, type->name);
    } else if (type->definition) {
        add_definition(text, type);
        add_list(text, type->arguments, limit);
    } else if (type->kind == TYPE_ARRAY) {
        text_add(text, "__Array");
        add_list(text, (TypeList){&type->element, 1}, limit);
    } else if (type->kind == TYPE_RECTANGULAR_ARRAY) {
        text_add(text, "__MDArray<");
        add_type(text, type->element, limit);
        text_format(text, ",%u>", type->rank);
    } else if (type->element) {
        add_type(text, type->element, limit);
        text_add(text, type->kind == TYPE_BYREF ? "<ByRef>" : "<Pointer>");
    } else if (type->signature) {
        text_add(text, type->signature->is_unmanaged ? "__UnmanagedFnPtr" : "__FnPtr");
        add_signature(text, type->signature, limit);
    } else {
        text_format(text, "%s%u", type->kind == TYPE_PARAMETER ? "T" : "M", type->rank);
    }
}

void mangle_type(Text *text, Type *type) {
    add_type(text, type, text->count + MAX_NAME_GROWTH);
}

void mangle_field(Text *text, Field *field) {
    mangle_type(text, field->owner);
    text_add(text, "__");
    add_identifier(text, field->name);
}

// ---- Methods

typedef struct {
    uint32_t first_row;
    uint32_t suffixes[]; // for each method, zero for none, or one more than its number
} Overloads;

// In row order, a method whose name is taken gets the first of _0, _1 and so on that is free. `taken` maps each name to
// one more than the next number to try.
static uint32_t choose_suffix(Map *taken, Text *name) {
    Key plain = key_of_text(name->items, 0);
    uint32_t length = name->count;
    uint32_t suffix = (uint32_t)map_get(taken, plain).number;
    for (; suffix; suffix++) {
        name->count = length;
        text_format(name, "_%u", suffix - 1);
        MapValue *numbered = map_at(taken, key_of_text(name->items, 0));
        if (!numbered->number) {
            numbered->number = 1;
            break;
        }
    }
    map_at(taken, plain)->number = suffix + 1;
    return suffix;
}

static void number_overloads(void *context) {
    Type *definition = context;
    const Metadata *metadata = definition->module->metadata;
    Rows rows = metadata_run(metadata, COL_TYPE_DEF_METHODS, definition->row);
    for (uint32_t row = rows.first; row < rows.end; row++)
        metadata_text(metadata, COL_METHOD_NAME, row); // fails while there is nothing to free
    Overloads *overloads =
        universe_allocate(definition->universe, sizeof *overloads + (rows.end - rows.first) * sizeof(uint32_t));
    overloads->first_row = rows.first;
    Map taken = {0};
    Text name = {0};
    for (uint32_t row = rows.first; row < rows.end; row++) {
        name.count = 0;
        add_identifier(&name, metadata_text(metadata, COL_METHOD_NAME, row));
        overloads->suffixes[row - rows.first] = choose_suffix(&taken, &name);
    }
    vec_free(&name);
    map_free(&taken);
    publish_once(&definition->state->overloads, overloads);
}

static void add_overload_number(Text *text, const Method *method) {
    Type *definition = method->owner->definition;
    if (!definition->state->overloads && !failure_try(number_overloads, definition, NULL))
        return;
    const Overloads *overloads = definition->state->overloads;
    uint32_t suffix = overloads->suffixes[method->row - overloads->first_row];
    if (suffix)
        text_format(text, "_%u", suffix - 1);
}

void mangle_method(Text *text, Method *method) {
    uint32_t limit = text->count + MAX_NAME_GROWTH;
    if (method->target && method_derivations[method->kind].prefix) {
        text_add(text, method_derivations[method->kind].prefix);
        mangle_method(text, method->target);
        if (method->kind == METHOD_FILTER || method->kind == METHOD_NO_TARGET)
            text_format(text, "_%u", method->number);
        return;
    }
    add_type(text, method->owner, limit);
    text_add(text, "__");
    add_identifier(text, method->name);
    if (method->kind == METHOD_DECLARED)
        add_overload_number(text, method);
    else if (method->kind == METHOD_NATIVE_CALL || method->kind == METHOD_DELEGATE_THUNK)
        add_signature(text, method_signature(method), limit);
    else if (method->kind == METHOD_INVOKE_THUNK)
        add_signature(text, method_signature(method->target), limit);
    add_list(text, method->arguments, text->count + MAX_NAME_GROWTH);
}
