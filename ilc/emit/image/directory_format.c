// Keys, written and read. Each starts with a tag: its RecordKind, and above that the form that it takes.
#include "ilc/emit/image/directory_format.h"

#include "codegen/numbers.h"
#include "support/leb128.h"

enum { FORM_SHIFT = 3, FORM_DEFINITION = 0, FORM_INSTANCE = 1 }; // the other forms of a type are its TypeKind
enum { HAS_THIS = 1, IS_UNMANAGED = 2, IS_VARARG = 4, SUPPRESSES_TRANSITION = 8 }; // the form of a signature

static RecordKind kind_behind(SymbolKind kind) {
    switch (kind) {
    case SYMBOL_TYPE:
    case SYMBOL_INIT_STATE: return RECORD_TYPE;
    case SYMBOL_STATIC:
    case SYMBOL_FIELD_HANDLE: return RECORD_FIELD;
    default: return RECORD_METHOD;
    }
}

Subject subject_of_symbol(const Symbol *symbol) {
    if (symbol->kind == SYMBOL_TYPE || symbol->kind == SYMBOL_CODE || symbol->kind == SYMBOL_STATIC)
        return (Subject){kind_behind(symbol->kind), symbol->subject};
    return (Subject){RECORD_SYMBOL, symbol};
}

// ---- Writing

typedef struct {
    Text *key;
    RecordFinder *find;
    void *context;
    bool lacks_part;
} KeyWriter;

static void put_tag(KeyWriter *writer, RecordKind kind, uint32_t form) {
    write_number(writer->key, kind | form << FORM_SHIFT);
}

static void put_part(KeyWriter *writer, RecordKind kind, const void *part) {
    uint32_t offset = part && !writer->lacks_part ? writer->find(writer->context, (Subject){kind, part}) : 0;
    writer->lacks_part |= part && !offset;
    write_number(writer->key, offset);
}

static void put_types(KeyWriter *writer, TypeList types) {
    write_number(writer->key, types.count);
    for (uint32_t i = 0; i < types.count; i++)
        put_part(writer, RECORD_TYPE, types.items[i]);
}

static void put_type(KeyWriter *writer, const Type *type) {
    put_tag(writer, RECORD_TYPE,
            type->arguments.count ? FORM_INSTANCE
            : type->definition    ? FORM_DEFINITION
                                  : type->kind);
    if (type->arguments.count) {
        put_part(writer, RECORD_TYPE, type->definition);
        put_types(writer, type->arguments);
    } else if (type->definition) {
        put_part(writer, RECORD_MODULE, type->module);
        write_number(writer->key, type->row);
    } else {
        put_part(writer, type->signature ? RECORD_SIGNATURE : RECORD_TYPE,
                 type->signature ? (const void *)type->signature : type->element);
        write_number(writer->key, type->rank);
    }
}

static void put_signature(KeyWriter *writer, const Signature *signature) {
    put_tag(writer, RECORD_SIGNATURE,
            (signature->has_this ? HAS_THIS : 0) | (signature->is_unmanaged ? IS_UNMANAGED : 0) |
                (signature->is_vararg ? IS_VARARG : 0) |
                (signature->suppresses_transition ? SUPPRESSES_TRANSITION : 0));
    put_part(writer, RECORD_TYPE, signature->result);
    put_types(writer, signature->params);
}

// An unboxing stub, by far the commonest of the methods that the compiler makes, follows from its target alone.
static void put_method(KeyWriter *writer, Method *method) {
    put_tag(writer, RECORD_METHOD, method->kind);
    if (method->kind == METHOD_UNBOXING_STUB) {
        put_part(writer, RECORD_METHOD, method->target);
        return;
    }
    put_part(writer, RECORD_TYPE, method->owner);
    if (method->kind == METHOD_DECLARED) {
        write_number(writer->key, method->row);
        put_types(writer, method->arguments);
    } else {
        put_part(writer, RECORD_METHOD, method->target);
        write_number(writer->key, method->number);
        put_part(writer, RECORD_SIGNATURE, method_signature(method));
    }
}

static void put_text(KeyWriter *writer, RecordKind kind, const char *text) {
    put_tag(writer, kind, 0);
    text_add_bytes(writer->key, text, strlen(text) + 1);
}

bool directory_key(Text *key, Subject subject, RecordFinder *find, void *context) {
    KeyWriter writer = {key, find, context, false};
    const Field *field = subject.pointer;
    const Symbol *symbol = subject.pointer;
    switch (subject.kind) {
    case RECORD_MODULE: put_text(&writer, RECORD_MODULE, ((const Module *)subject.pointer)->name); break;
    case RECORD_SWITCH: put_text(&writer, RECORD_SWITCH, subject.pointer); break;
    case RECORD_TYPE: put_type(&writer, subject.pointer); break;
    case RECORD_SIGNATURE: put_signature(&writer, subject.pointer); break;
    case RECORD_METHOD: put_method(&writer, (Method *)subject.pointer); break;
    case RECORD_FIELD:
        put_tag(&writer, RECORD_FIELD, 0);
        put_part(&writer, RECORD_TYPE, field->owner);
        write_number(writer.key, field->row);
        break;
    case RECORD_SYMBOL:
        put_tag(&writer, RECORD_SYMBOL, symbol->kind);
        put_part(&writer, kind_behind(symbol->kind), symbol->subject);
        break;
    }
    return !writer.lacks_part;
}

// ---- Reading

typedef struct {
    Universe *universe;
    const uint8_t *next;
    RecordReader *read;
} KeyReader;

static uint32_t take(KeyReader *reader) {
    return (uint32_t)read_number(&reader->next);
}

static void *take_part(KeyReader *reader) {
    uint32_t offset = take(reader);
    return offset ? reader->read(offset) : NULL;
}

static TypeList take_types(KeyReader *reader) {
    uint32_t count = take(reader);
    Type **types = count ? (Type **)universe_allocate(reader->universe, count * sizeof(Type *)) : NULL;
    for (uint32_t i = 0; i < count; i++)
        types[i] = take_part(reader);
    return (TypeList){types, count};
}

static Type *take_type(KeyReader *reader, uint32_t form) {
    void *part = take_part(reader);
    switch (form) {
    case FORM_DEFINITION: return module_type(part, make_token(TOKEN_TYPE_DEF, take(reader)), (GenericContext){0});
    case FORM_INSTANCE: return type_instantiate(part, take_types(reader));
    case TYPE_ARRAY: return type_array(part);
    case TYPE_RECTANGULAR_ARRAY: return type_rectangular_array(part, take(reader));
    case TYPE_BYREF: return type_byref(part);
    case TYPE_POINTER: return type_pointer(part);
    case TYPE_FUNCTION_POINTER: return type_function_pointer(part);
    default: return type_parameter(reader->universe, (TypeKind)form, take(reader));
    }
}

static const Signature *take_signature(KeyReader *reader, uint32_t form) {
    Signature signature = {.result = take_part(reader),
                           .has_this = form & HAS_THIS,
                           .is_unmanaged = form & IS_UNMANAGED,
                           .is_vararg = form & IS_VARARG,
                           .suppresses_transition = form & SUPPRESSES_TRANSITION};
    signature.params = take_types(reader);
    return signature_intern(reader->universe, signature);
}

static Method *take_method(KeyReader *reader, MethodKind kind) {
    if (kind == METHOD_UNBOXING_STUB)
        return method_unboxing_stub(take_part(reader));
    Type *owner = take_part(reader);
    if (kind == METHOD_DECLARED) {
        uint32_t token = make_token(TOKEN_METHOD, take(reader));
        Method *method = method_on(owner, module_method(owner->module, token, (GenericContext){0}));
        TypeList arguments = take_types(reader);
        return arguments.count ? method_instantiate(method, arguments) : method;
    }
    Method *target = take_part(reader);
    uint32_t number = take(reader);
    const Signature *signature = take_part(reader);
    const char *name = (const char *)reader->next;
    return method_synthesize(kind, owner, target, number, *name || !target ? name : target->name, signature);
}

static Field *take_field(KeyReader *reader) {
    Type *owner = take_part(reader);
    return field_on(owner, module_field(owner->module, make_token(TOKEN_FIELD, take(reader)), (GenericContext){0}));
}

static Symbol *take_symbol(KeyReader *reader, SymbolKind kind) {
    void *subject = take_part(reader);
    switch (kind_behind(kind)) {
    case RECORD_TYPE: return symbol_for_type(kind, subject);
    case RECORD_FIELD: return symbol_for_field_handle(subject);
    default: return symbol_for_method(kind, subject);
    }
}

void *directory_subject(Universe *universe, const uint8_t *key, RecordReader *read) {
    KeyReader reader = {universe, key, read};
    uint32_t tag = take(&reader), form = tag >> FORM_SHIFT;
    switch ((RecordKind)(tag & ((1U << FORM_SHIFT) - 1))) {
    case RECORD_TYPE: return take_type(&reader, form);
    case RECORD_SIGNATURE: return (void *)take_signature(&reader, form);
    case RECORD_METHOD: return take_method(&reader, (MethodKind)form);
    case RECORD_FIELD: return take_field(&reader);
    case RECORD_SYMBOL: return take_symbol(&reader, (SymbolKind)form);
    default: break;
    }
    Module *module = universe_module(universe, (const char *)reader.next);
    if (!module)
        internal_error("the directory names the assembly %s, which is not embedded", (const char *)reader.next);
    return module;
}

RecordKind directory_kind(const uint8_t *key) {
    return (RecordKind)(*key & ((1U << FORM_SHIFT) - 1));
}
