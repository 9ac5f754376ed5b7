// Reads signatures (ECMA-335 II.23.2) into types that still mention their generic parameters.
//
// Custom modifiers are no part of a type, yet they tell methods apart. So the reader folds each into a hash, along with
// its position: the index of the parameter and the depth within it, which substitution does not change.
#include "ilc/front/types/internal.h"

enum {
    ELEMENT_VOID = 1,
    ELEMENT_U64 = 0x0B,
    ELEMENT_F32,
    ELEMENT_F64,
    ELEMENT_STRING,
    ELEMENT_POINTER,
    ELEMENT_BYREF,
    ELEMENT_VALUE_TYPE,
    ELEMENT_CLASS,
    ELEMENT_PARAMETER,
    ELEMENT_RECTANGULAR_ARRAY,
    ELEMENT_INSTANCE,
    ELEMENT_TYPED_REFERENCE,
    ELEMENT_NINT = 0x18,
    ELEMENT_NUINT,
    ELEMENT_FUNCTION_POINTER = 0x1B,
    ELEMENT_OBJECT,
    ELEMENT_ARRAY,
    ELEMENT_METHOD_PARAMETER,
    ELEMENT_REQUIRED_MODIFIER,
    ELEMENT_OPTIONAL_MODIFIER,
    ELEMENT_SENTINEL = 0x41,
    ELEMENT_PINNED = 0x45
};

enum {
    CONVENTION_MASK = 0x0F,
    CONVENTION_VARARG = 5,
    CONVENTION_FIELD,
    CONVENTION_LOCALS,
    CONVENTION_ARGUMENTS = 0x0A,
    CONVENTION_GENERIC = 0x10,
    CONVENTION_HAS_THIS = 0x20,
    CONVENTION_EXPLICIT_THIS = 0x40
};

typedef struct {
    Module *module;
    Blob blob;
    uint32_t nesting, param_index;
    uint64_t modifiers;
    bool saw_pinned, saw_suppression;
} Reader;

static Type *read_type(Reader *reader);

static uint32_t take_byte(Reader *reader) {
    return (uint32_t)blob_integer(&reader->blob, 1);
}

static uint32_t peek_byte(Blob blob) {
    return (uint32_t)blob_integer(&blob, 1);
}

static _Noreturn void malformed(const Reader *reader) {
    metadata_damaged(reader->blob.metadata, "a signature is malformed");
}

static uint32_t take_count(Reader *reader) {
    uint32_t count = blob_compressed(&reader->blob);
    if (count > reader->blob.size)
        malformed(reader);
    return count;
}

static void add_modifier(Reader *reader, uint64_t what) {
    uint64_t words[] = {reader->modifiers, what, reader->param_index, reader->nesting};
    reader->modifiers = key_of_bytes(words, sizeof words, 0).first;
}

// Reads what may precede a type.
static void read_modifiers(Reader *reader) {
    for (;;) {
        uint32_t element = peek_byte(reader->blob);
        if (element == ELEMENT_PINNED || element == ELEMENT_SENTINEL) {
            reader->saw_pinned |= take_byte(reader) == ELEMENT_PINNED;
        } else if (element == ELEMENT_REQUIRED_MODIFIER || element == ELEMENT_OPTIONAL_MODIFIER) {
            take_byte(reader);
            TypeName name = metadata_type_name(reader->blob.metadata, blob_type_token(&reader->blob));
            add_modifier(reader,
                         key_of_text(name.name, 0).first + key_of_text(name.namespace_name, 0).second + element);
            reader->saw_suppression |= same_text(name.name, "CallConvSuppressGCTransition");
        } else {
            return;
        }
    }
}

static TypeKind primitive_kind(uint32_t element) {
    switch (element) {
    case ELEMENT_F32: return TYPE_F32;
    case ELEMENT_F64: return TYPE_F64;
    case ELEMENT_NINT: return TYPE_NINT;
    case ELEMENT_NUINT: return TYPE_NUINT;
    default: return (TypeKind)(element <= ELEMENT_U64 ? element : 0);
    }
}

static Type *open_type(Module *module, uint32_t token, uint32_t nesting) {
    switch (token_table(token)) {
    case TABLE_TYPE_DEF: return module_definition(module, token_row(token));
    case TABLE_TYPE_REF: return module_type_reference(module, token_row(token));
    case TABLE_TYPE_SPEC: break;
    default: metadata_damaged(module->metadata, "a token that should be a type's is not");
    }
    Published *place = module_row(module, token);
    if (*place)
        return *place;
    Reader reader = {.module = module,
                     .blob = metadata_blob(module->metadata, COL_TYPE_SPEC_SIGNATURE, token_row(token)),
                     .nesting = nesting};
    return publish_once(place, read_type(&reader));
}

static TypeList read_list(Reader *reader, ListBuffer *buffer) {
    uint32_t count = take_count(reader);
    Type **items = type_list_room(reader->module->universe, buffer, count);
    for (uint32_t i = 0; i < count; i++)
        items[i] = read_type(reader);
    return (TypeList){items, count};
}

static Type *read_instance(Reader *reader) {
    ListBuffer buffer;
    Type *definition = read_type(reader);
    return type_instantiate(definition, read_list(reader, &buffer));
}

static Type *read_rectangular_array(Reader *reader) {
    Type *element = read_type(reader);
    uint32_t rank = blob_compressed(&reader->blob);
    for (uint32_t list = 0; list < 2; list++) // sizes and lower bounds are no part of the type
        for (uint32_t left = take_count(reader); left > 0; left--)
            blob_compressed(&reader->blob);
    return type_rectangular_array(element, rank);
}

static MethodShape read_method(Reader *reader) {
    uint32_t flags = take_byte(reader);
    uint32_t convention = flags & CONVENTION_MASK;
    if (convention == CONVENTION_FIELD || convention == CONVENTION_LOCALS || convention >= CONVENTION_ARGUMENTS)
        malformed(reader);
    if (convention)
        add_modifier(reader, convention);
    uint32_t parameter_count = flags & CONVENTION_GENERIC ? blob_compressed(&reader->blob) : 0;
    uint32_t count = take_count(reader);
    // An explicit `this` is listed with the parameters, and is passed like one.
    Signature signature = {.has_this = (flags & CONVENTION_HAS_THIS) && !(flags & CONVENTION_EXPLICIT_THIS),
                           .is_unmanaged = convention && convention != CONVENTION_VARARG,
                           .is_vararg = convention == CONVENTION_VARARG};
    reader->saw_suppression = false;
    read_modifiers(reader);
    signature.suppresses_transition = reader->saw_suppression;
    signature.result = read_type(reader);
    ListBuffer buffer;
    Type **params = type_list_room(reader->module->universe, &buffer, count);
    for (uint32_t i = 0; i < count; i++) {
        reader->param_index += reader->nesting == 0;
        params[i] = read_type(reader);
    }
    signature.params = (TypeList){params, count};
    return (MethodShape){signature_intern(reader->module->universe, signature), reader->modifiers, parameter_count};
}

static Type *read_element(Reader *reader, uint32_t element) {
    Universe *universe = reader->module->universe;
    switch (element) {
    case ELEMENT_STRING: return universe->known[KNOWN_STRING];
    case ELEMENT_OBJECT: return universe->known[KNOWN_OBJECT];
    case ELEMENT_TYPED_REFERENCE: return universe->known[KNOWN_TYPED_REFERENCE];
    case ELEMENT_POINTER: return type_pointer(read_type(reader));
    case ELEMENT_BYREF: return type_byref(read_type(reader));
    case ELEMENT_ARRAY: return type_array(read_type(reader));
    case ELEMENT_RECTANGULAR_ARRAY: return read_rectangular_array(reader);
    case ELEMENT_INSTANCE: return read_instance(reader);
    case ELEMENT_FUNCTION_POINTER: return type_function_pointer(read_method(reader).signature);
    case ELEMENT_PARAMETER: return type_parameter(universe, TYPE_PARAMETER, blob_compressed(&reader->blob));
    case ELEMENT_METHOD_PARAMETER:
        return type_parameter(universe, TYPE_METHOD_PARAMETER, blob_compressed(&reader->blob));
    case ELEMENT_VALUE_TYPE:
    case ELEMENT_CLASS: return open_type(reader->module, blob_type_token(&reader->blob), reader->nesting);
    default: break;
    }
    if (!primitive_kind(element))
        malformed(reader);
    return universe->primitives[primitive_kind(element)];
}

static Type *read_type(Reader *reader) {
    read_modifiers(reader);
    if (++reader->nesting > MAX_NESTING)
        failure_raise(FAILURE_BAD_FILE, "%s: a signature contains itself, or nests more than %d deep",
                      reader->module->path, MAX_NESTING);
    Type *type = read_element(reader, take_byte(reader));
    reader->nesting--;
    return type;
}

// ---- Whole signatures

static Reader start(Module *module, Blob blob, uint32_t convention) {
    Reader reader = {.module = module, .blob = blob};
    if ((take_byte(&reader) & CONVENTION_MASK) != convention)
        malformed(&reader);
    return reader;
}

Type *module_type(Module *module, uint32_t token, GenericContext context) {
    return type_substitute(open_type(module, token, 0), context);
}

MethodShape read_method_shape(Module *module, Blob blob) {
    Reader reader = {.module = module, .blob = blob};
    return read_method(&reader);
}

MethodCounts read_method_counts(Blob blob) {
    uint32_t generic_count = blob_integer(&blob, 1) & CONVENTION_GENERIC ? blob_compressed(&blob) : 0;
    return (MethodCounts){generic_count, blob_compressed(&blob)};
}

TypeList read_method_arguments(Module *module, Blob blob) {
    Reader reader = start(module, blob, CONVENTION_ARGUMENTS);
    ListBuffer buffer;
    return type_list_copy(module->universe, read_list(&reader, &buffer));
}

bool is_field_signature(Blob blob) {
    return (peek_byte(blob) & CONVENTION_MASK) == CONVENTION_FIELD;
}

Type *read_field_type(Module *module, Blob blob, uint64_t *modifiers) {
    Reader reader = start(module, blob, CONVENTION_FIELD);
    Type *type = read_type(&reader);
    if (modifiers)
        *modifiers = reader.modifiers;
    return type;
}

TypeKind read_field_primitive(Blob blob) {
    Reader reader = start(NULL, blob, CONVENTION_FIELD);
    read_modifiers(&reader);
    return primitive_kind(take_byte(&reader));
}

Type *read_field_storage(Module *module, Blob blob) {
    Universe *universe = module->universe;
    Reader reader = start(module, blob, CONVENTION_FIELD);
    read_modifiers(&reader);
    Blob ahead = reader.blob;
    uint64_t element = blob_integer(&ahead, 1);
    switch (element == ELEMENT_INSTANCE ? peek_byte(ahead) : element) {
    case ELEMENT_CLASS:
    case ELEMENT_ARRAY:
    case ELEMENT_RECTANGULAR_ARRAY: return universe->known[KNOWN_OBJECT];
    case ELEMENT_POINTER:
    case ELEMENT_FUNCTION_POINTER: return type_pointer(universe->primitives[TYPE_VOID]);
    case ELEMENT_BYREF: return type_byref(universe->primitives[TYPE_VOID]);
    default: return read_type(&reader);
    }
}

static Blob standalone_signature(Module *module, uint32_t token) {
    if (token_table(token) != TABLE_SIGNATURE)
        metadata_damaged(module->metadata, "a token that should be a signature's is not");
    return metadata_blob(module->metadata, COL_SIGNATURE_BLOB, token_row(token));
}

const Signature *module_call_signature(Module *module, uint32_t token, GenericContext context) {
    return signature_substitute(read_method_shape(module, standalone_signature(module, token)).signature, context);
}

void module_locals(Module *module, uint32_t token, GenericContext context, Locals *locals) {
    if (!token_row(token))
        return;
    Reader reader = start(module, standalone_signature(module, token), CONVENTION_LOCALS);
    for (uint32_t left = take_count(&reader); left > 0; left--) {
        reader.saw_pinned = false;
        Type *type = type_substitute(read_type(&reader), context);
        vec_push(locals, (Local){type, reader.saw_pinned});
    }
}
