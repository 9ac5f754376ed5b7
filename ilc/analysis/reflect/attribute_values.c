#include "ilc/analysis/reflect/attribute_values.h"

#include "ilc/front/metadata/tables.h"

enum {
    TAG_BOOL = 2,
    TAG_F64 = 0x0D,
    TAG_STRING = 0x0E,
    TAG_ARRAY = 0x1D,
    TAG_TYPE = 0x50,
    TAG_OBJECT = 0x51,
    TAG_FIELD = 0x53,
    TAG_ENUM = 0x55
};
enum { MAX_NESTING = 16 };

typedef struct {
    Arena *arena;
    Module *module;
    uint32_t row;
    Blob rest;
    Attribute *attribute;
} Decoder;

static _Noreturn void malformed(const Decoder *decoder) {
    metadata_damaged(decoder->module->metadata, "a custom attribute is malformed");
}

static const char *text_of(Decoder *decoder, Blob text) {
    if (!text.bytes)
        malformed(decoder);
    return arena_format(decoder->arena, "%.*s", (int)text.size, (const char *)text.bytes);
}

static Type *named_type(Decoder *decoder, Blob text) {
    const char *name = text_of(decoder, text);
    Type *type = module_find_type_by_spelling(decoder->module, name);
    if (!type)
        failure_raise(FAILURE_TYPE_LOAD, "%s: an attribute names the missing type %s", decoder->module->path, name);
    return type;
}

static Type *take_type(Decoder *decoder) {
    Universe *universe = decoder->module->universe;
    uint32_t tag = (uint32_t)blob_integer(&decoder->rest, 1);
    bool is_array = tag == TAG_ARRAY;
    if (is_array)
        tag = (uint32_t)blob_integer(&decoder->rest, 1);
    Type *type = NULL;
    if (tag >= TAG_BOOL && tag <= TAG_F64) // the tags have no native integers between the integers and the floats
        type = universe_primitive(universe, tag <= TYPE_U64 ? tag : tag + (TYPE_F64 - TAG_F64));
    else if (tag == TAG_ENUM)
        type = named_type(decoder, blob_string(&decoder->rest));
    else if (tag == TAG_STRING || tag == TAG_TYPE || tag == TAG_OBJECT)
        type = universe_known(universe, tag == TAG_STRING ? KNOWN_STRING : tag == TAG_TYPE ? KNOWN_TYPE : KNOWN_OBJECT);
    else
        malformed(decoder);
    return is_array ? type_array(type) : type;
}

static bool is_number(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_F64 && type->kind != TYPE_NINT && type->kind != TYPE_NUINT;
}

static AttributeValue take_value(Decoder *decoder, Type *type, uint32_t nesting);

static void take_elements(Decoder *decoder, AttributeValue *array, uint32_t nesting) {
    Type *element = array->type->element;
    uint32_t count = (uint32_t)blob_integer(&decoder->rest, sizeof count);
    array->is_null = count == UINT32_MAX;
    if (array->is_null)
        return;
    if (count > decoder->rest.size)
        malformed(decoder);
    array->count = count;
    if (is_number(element)) {
        array->bytes = blob_take(&decoder->rest, count * type_layout(element)->size);
        return;
    }
    AttributeValue *items = arena_new(decoder->arena, AttributeValue, count + 1);
    for (uint32_t i = 0; i < count; i++)
        items[i] = take_value(decoder, element, nesting + 1);
    array->items = items;
}

static AttributeValue take_value(Decoder *decoder, Type *type, uint32_t nesting) {
    if (nesting > MAX_NESTING)
        malformed(decoder);
    if (type_is(type, KNOWN_OBJECT))
        return take_value(decoder, take_type(decoder), nesting + 1);
    AttributeValue value = {.type = type};
    if (is_number(type)) {
        value.bytes = blob_take(&decoder->rest, type_layout(type)->size);
    } else if (type->kind == TYPE_ARRAY) {
        take_elements(decoder, &value, nesting);
    } else if (type_is(type, KNOWN_STRING) || type_is(type, KNOWN_TYPE)) {
        value.bytes = blob_string(&decoder->rest);
        value.is_null = !value.bytes.bytes;
        if (!value.is_null && type_is(type, KNOWN_TYPE))
            value.named = named_type(decoder, value.bytes);
    } else {
        malformed(decoder);
    }
    return value;
}

static void decode(void *context) {
    Decoder *decoder = context;
    Attribute *attribute = decoder->attribute;
    const Metadata *metadata = decoder->module->metadata;
    uint32_t token = metadata_token(metadata, COL_ATTRIBUTE_CONSTRUCTOR, decoder->row);
    attribute->constructor = module_method(decoder->module, token, (GenericContext){0});
    TypeList params = method_signature(attribute->constructor)->params;
    decoder->rest = metadata_blob(metadata, COL_ATTRIBUTE_VALUE, decoder->row);
    if (!decoder->rest.size && !params.count)
        return;

    blob_take(&decoder->rest, sizeof(uint16_t)); // the prolog
    attribute->values = arena_new(decoder->arena, AttributeValue, params.count + 1);
    attribute->value_count = params.count;
    for (uint32_t i = 0; i < params.count; i++)
        attribute->values[i] = take_value(decoder, params.items[i], 0);
    attribute->named_count = (uint32_t)blob_integer(&decoder->rest, sizeof(uint16_t));
    attribute->named = arena_new(decoder->arena, NamedValue, attribute->named_count + 1);
    for (uint32_t i = 0; i < attribute->named_count; i++) {
        NamedValue *named = &attribute->named[i];
        named->is_field = blob_integer(&decoder->rest, 1) == TAG_FIELD;
        named->declared = take_type(decoder);
        named->name = text_of(decoder, blob_string(&decoder->rest));
        named->value = take_value(decoder, named->declared, 0);
    }
}

const Attribute *attribute_decode(Arena *arena, Module *module, uint32_t row) {
    Decoder decoder = {.arena = arena, .module = module, .row = row, .attribute = arena_new(arena, Attribute, 1)};
    return failure_try(decode, &decoder, NULL) ? decoder.attribute : NULL;
}
