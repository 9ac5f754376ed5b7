// Names for people: as C# spells them, and as the JIT's stack traces do.
#include "ilc/front/types/names.h"

#include "ilc/front/types/internal.h"

typedef struct {
    Text *text;
    uint32_t limit; // the length at which further types are left out
    Type *type;     // whose parameters !n names
    Method *method; // whose parameters !!n names
} Writer;

static void write_type(Writer *writer, Type *type);

// Metadata that cannot be read shows as a question mark.
static void write_safely(void (*write)(void *writer), Text *text, Type *type, Method *method) {
    Writer writer = {text, text->count + MAX_NAME_GROWTH, type, method};
    text_add(text, "");
    if (!failure_try(write, &writer, NULL))
        text_add(text, "?");
}

static void write_parameter(Writer *writer, TypeKind kind, uint32_t index) {
    Type *owner = writer->type;
    Rows rows = {0};
    if (kind == TYPE_PARAMETER && owner->definition)
        rows = owner->definition->state->parameters;
    else if (kind == TYPE_METHOD_PARAMETER && writer->method && writer->method->row)
        rows = metadata_search(owner->module->metadata, COL_GENERIC_PARAM_OWNER,
                               make_token(TABLE_METHOD, writer->method->row));
    if (index < rows.end - rows.first)
        text_add(writer->text, metadata_text(owner->module->metadata, COL_GENERIC_PARAM_NAME, rows.first + index));
    else
        text_format(writer->text, "%s%u", kind == TYPE_PARAMETER ? "!" : "!!", index);
}

static void write_dimensions(Text *text, const Type *array) {
    text_add(text, array->kind == TYPE_RECTANGULAR_ARRAY && array->rank == 1 ? "[*" : "[");
    for (uint32_t i = 1; i < array->rank; i++)
        text_add(text, ",");
    text_add(text, "]");
}

static void write_namespace(Text *text, const Type *type) {
    text_add(text, type->namespace_name);
    text_add(text, *type->namespace_name ? "." : "");
}

// ---- As C# would

static void write_list(Writer *writer, TypeList list) {
    for (uint32_t i = 0; i < list.count; i++) {
        text_add(writer->text, i ? ", " : "");
        write_type(writer, list.items[i]);
    }
}

// Writes `level`, which is the type's definition or encloses it, with the arguments that belong to that level.
static void write_level(Writer *writer, Type *type, Type *level) {
    Type *enclosing = type_enclosing(level);
    if (enclosing) {
        write_level(writer, type, enclosing);
        text_add(writer->text, ".");
    }
    write_namespace(writer->text, level);
    text_add_bytes(writer->text, level->name, level->parameter_count ? strcspn(level->name, "`") : strlen(level->name));
    uint32_t first = enclosing ? enclosing->parameter_count : 0;
    uint32_t end = level->parameter_count < type->parameter_count ? level->parameter_count : type->parameter_count;
    for (uint32_t i = first; i < end; i++) {
        text_add(writer->text, i == first ? "<" : ", ");
        if (type->arguments.count)
            write_type(writer, type->arguments.items[i]);
        else
            write_parameter(&(Writer){.text = writer->text, .type = type}, TYPE_PARAMETER, i);
    }
    text_add(writer->text, first < end ? ">" : "");
}

static const char *keyword_of(const Type *type) {
    if (type->kind < TYPE_STRUCT && !type->is_enum)
        return primitive_facts[type->kind].keyword;
    if (type_is(type, KNOWN_STRING))
        return "string";
    return type_is(type, KNOWN_OBJECT) ? "object" : NULL;
}

static void write_function_pointer(Writer *writer, const Signature *signature) {
    text_add(writer->text, signature->is_unmanaged ? "delegate* unmanaged<" : "delegate*<");
    write_list(writer, signature->params);
    text_add(writer->text, signature->params.count ? ", " : "");
    write_type(writer, signature->result);
    text_add(writer->text, ">");
}

// C# writes the dimensions of an array of arrays from the outside in.
static void write_array(Writer *writer, Type *type) {
    Type *innermost = type;
    while (type_is_array(innermost))
        innermost = innermost->element;
    write_type(writer, innermost);
    for (; type != innermost; type = type->element)
        write_dimensions(writer->text, type);
}

static void write_type(Writer *writer, Type *type) {
    if (writer->text->count > writer->limit) {
        text_add(writer->text, "...");
    } else if (keyword_of(type)) {
        text_add(writer->text, keyword_of(type));
    } else if (type->definition) {
        write_level(writer, type, type->definition);
    } else if (type_is_array(type)) {
        write_array(writer, type);
    } else if (type->element) {
        text_add(writer->text, type->kind == TYPE_BYREF ? "ref " : "");
        write_type(writer, type->element);
        text_add(writer->text, type->kind == TYPE_POINTER ? "*" : "");
    } else if (type->signature) {
        write_function_pointer(writer, type->signature);
    } else {
        write_parameter(writer, type->kind, type->rank);
    }
}

static void write_subject_type(void *context) {
    Writer *writer = context;
    write_type(writer, writer->type);
}

static void write_method(void *context) {
    Writer *writer = context;
    Method *method = writer->method;
    write_type(writer, method->owner);
    text_add(writer->text, ".");
    text_add(writer->text, method->name);
    for (uint32_t i = 0; i < method->parameter_count; i++) {
        text_add(writer->text, i ? ", " : "<");
        if (method->arguments.count)
            write_type(writer, method->arguments.items[i]);
        else
            write_parameter(writer, TYPE_METHOD_PARAMETER, i);
    }
    text_add(writer->text, method->parameter_count ? ">" : "");
    TypeList params = method_signature(method)->params;
    text_add(writer->text, "(");
    write_list(writer, params);
    text_add(writer->text, ")");
}

void name_type(Text *text, Type *type) {
    write_safely(write_subject_type, text, type, NULL);
}

const Derivation method_derivations[METHOD_KIND_COUNT] = {
    [METHOD_UNBOXING_STUB] = {"unboxing stub", "unbox_"}, [METHOD_FILTER] = {"filter", "filter_"},
    [METHOD_ORIGINAL] = {"original", "original_"},        [METHOD_NATIVE_ENTRY] = {"native entry", "entry_"},
    [METHOD_DISPATCHER] = {"dispatcher", "dispatch_"},    [METHOD_NO_TARGET] = {"no implementation", "unimplemented_"},
};

static bool is_derived(const Method *method) {
    return method->target && method_derivations[method->kind].description;
}

void name_method(Text *text, Method *method) {
    if (!is_derived(method)) {
        write_safely(write_method, text, method->owner, method);
        return;
    }
    name_method(text, method->target);
    text_format(text, " [%s", method_derivations[method->kind].description);
    if (method->kind == METHOD_FILTER)
        text_format(text, " %u", method->number);
    text_add(text, "]");
}

void name_field(Text *text, Field *field) {
    name_type(text, field->owner);
    text_format(text, ".%s", field->name);
}

// ---- As stack traces do. They show definitions, and the method that the compiler made another one from.

static Method *traced(Method *method) {
    while (is_derived(method))
        method = method->target;
    return method->definition;
}

// As Type.Name.
static void write_short_name(Writer *writer, Type *type) {
    if (type->definition) {
        text_add(writer->text, type->name);
    } else if (type->element) {
        write_short_name(writer, type->element);
        if (type_is_array(type))
            write_dimensions(writer->text, type);
        else
            text_add(writer->text, type->kind == TYPE_BYREF ? "&" : "*");
    } else if (!type->signature) {
        write_parameter(writer, type->kind, type->rank);
    }
}

static void write_full_name(Text *text, Type *type) {
    if (type_enclosing(type)) {
        write_full_name(text, type_enclosing(type));
        text_add(text, ".");
    }
    if (!type->definition) {
        name_type(text, type);
        return;
    }
    write_namespace(text, type);
    text_add(text, type->name);
}

void trace_owner(Text *text, Method *method) {
    write_full_name(text, traced(method)->owner);
}

static void write_traced_name(void *context) {
    Writer *writer = context;
    text_add(writer->text, writer->method->name);
    for (uint32_t i = 0; i < writer->method->parameter_count; i++) {
        text_add(writer->text, i ? "," : "[");
        write_parameter(writer, TYPE_METHOD_PARAMETER, i);
    }
    text_add(writer->text, writer->method->parameter_count ? "]" : "");
}

void trace_name(Text *text, Method *method) {
    write_safely(write_traced_name, text, traced(method)->owner, traced(method));
}

static void write_traced_parameters(void *context) {
    Writer *writer = context;
    Method *method = writer->method;
    TypeList params = method_signature(method)->params;
    for (uint32_t i = 0; i < params.count; i++) {
        text_add(writer->text, i ? ", " : "");
        write_short_name(writer, params.items[i]);
        const char *name =
            method->row ? metadata_parameter(method->owner->module->metadata, method->row, i + 1).name : NULL;
        if (name)
            text_format(writer->text, " %s", name);
    }
}

void trace_parameters(Text *text, Method *method) {
    text_add(text, "(");
    write_safely(write_traced_parameters, text, traced(method)->owner, traced(method));
    text_add(text, ")");
}
