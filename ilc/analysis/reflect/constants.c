// The records of default values and custom attributes.
#include "ilc/analysis/reflect/describer.h"
#include "ilc/front/metadata/tables.h"

enum { CONSTANT_F64 = 0x0D, CONSTANT_STRING = 0x0E };

// The record for an array of each kind is the one before.
static const struct {
    RecordKind record;
    uint32_t size;
    bool is_signed;
} numbers[TYPE_STRUCT] = {
    [TYPE_BOOL] = {RECORD_BOOL, 1, false}, [TYPE_CHAR] = {RECORD_CHAR, 2, false}, [TYPE_I8] = {RECORD_I8, 1, true},
    [TYPE_U8] = {RECORD_U8, 1, false},     [TYPE_I16] = {RECORD_I16, 2, true},    [TYPE_U16] = {RECORD_U16, 2, false},
    [TYPE_I32] = {RECORD_I32, 4, true},    [TYPE_U32] = {RECORD_U32, 4, false},   [TYPE_I64] = {RECORD_I64, 8, true},
    [TYPE_U64] = {RECORD_U64, 8, false},   [TYPE_F32] = {RECORD_F32, 4, false},   [TYPE_F64] = {RECORD_F64, 8, false},
};

static uint64_t take_number(Blob *bytes, TypeKind kind) {
    uint32_t spare = 64 - 8 * numbers[kind].size;
    uint64_t value = blob_integer(bytes, numbers[kind].size);
    return numbers[kind].is_signed ? (uint64_t)((int64_t)(value << spare) >> spare) : value;
}

static RecordId number_record(Records *records, TypeKind kind, Blob bytes) {
    return RECORD(records, numbers[kind].record, cell_of(take_number(&bytes, kind)));
}

static RecordId null_record(Records *records) {
    return RECORD(records, RECORD_NULL, cell_of(0));
}

RecordId constant_record(Describer *describer, Module *module, uint32_t token) {
    Records *records = &describer->records;
    uint32_t row = metadata_search_one(module->metadata, COL_CONSTANT_PARENT, token);
    if (!row)
        return 0;
    uint32_t type = metadata_cell(module->metadata, COL_CONSTANT_TYPE, row) & UINT8_MAX;
    Blob bytes = metadata_blob(module->metadata, COL_CONSTANT_VALUE, row);
    if (type >= TYPE_BOOL && type <= CONSTANT_F64)
        return number_record(records, type <= TYPE_U64 ? type : type + (TYPE_F64 - CONSTANT_F64), bytes);
    if (type != CONSTANT_STRING)
        return null_record(records);
    Text text = {0};
    text_add_utf16(&text, bytes.bytes, bytes.size);
    RecordId id = RECORD(records, RECORD_STRING, cell_of_bytes(text.items, text.count));
    vec_free(&text);
    return id;
}

static RecordId value_record(Describer *describer, const AttributeValue *value);

static Cell value_records(Describer *describer, const AttributeValue *values, uint32_t count) {
    RecordIds list = {0};
    for (uint32_t i = 0; i < count; i++)
        vec_push(&list, value_record(describer, &values[i]));
    return records_list(&describer->records, &list);
}

static RecordId array_value_record(Describer *describer, const AttributeValue *array) {
    Records *records = &describer->records;
    Type *element = array->type->element;
    if (!type_is_value(element))
        return RECORD(records, type_is(element, KNOWN_STRING) ? RECORD_STRINGS : RECORD_OBJECTS,
                      value_records(describer, array->items, array->count));
    uint64_t *values = arena_new(&records->arena, uint64_t, array->count);
    Blob bytes = array->bytes;
    for (uint32_t i = 0; i < array->count; i++)
        values[i] = take_number(&bytes, element->kind);
    RecordKind kind = numbers[element->kind].record;
    RecordId id = RECORD(records, kind - 1, records_numbers(records, kind, values, array->count));
    return element->is_enum ? RECORD(records, RECORD_ENUMS, cell_of(type_record(describer, element)), cell_of(id)) : id;
}

static RecordId value_record(Describer *describer, const AttributeValue *value) {
    Records *records = &describer->records;
    Type *type = value->type;
    if (value->is_null)
        return null_record(records);
    if (value->named)
        return type_record(describer, value->named);
    if (type->kind == TYPE_ARRAY)
        return array_value_record(describer, value);
    if (!type_is_value(type))
        return RECORD(records, RECORD_STRING, cell_of_bytes(value->bytes.bytes, value->bytes.size));
    RecordId id = number_record(records, type->kind, value->bytes);
    return type->is_enum ? RECORD(records, RECORD_ENUM, cell_of(id), cell_of(type_record(describer, type))) : id;
}

static RecordId attribute_record(Describer *describer, const Attribute *attribute) {
    Records *records = &describer->records;
    Method *constructor = attribute->constructor;
    Module *module = constructor->owner->module;
    Blob blob = metadata_blob(module->metadata, COL_METHOD_SIGNATURE, constructor->row);
    RecordId owner = type_record(describer, constructor->owner);
    RecordId signature = method_signature_record(describer, module, &blob);
    RecordId reference = RECORD(records, RECORD_MEMBER_REFERENCE, cell_of(owner),
                                cell_of(records_string(records, constructor->name)), cell_of(signature));
    Cell values = value_records(describer, attribute->values, attribute->value_count);
    RecordIds list = {0};
    for (uint32_t i = 0; i < attribute->named_count; i++) {
        const NamedValue *named = &attribute->named[i];
        RecordId name = records_string(records, named->name);
        RecordId type = type_record(describer, named->declared);
        vec_push(&list, RECORD(records, RECORD_NAMED_ARGUMENT, cell_of(named->is_field), cell_of(name), cell_of(type),
                               cell_of(value_record(describer, &named->value))));
    }
    return RECORD(records, RECORD_ATTRIBUTE, cell_of(reference), values, records_list(records, &list));
}

Cell attribute_records(Describer *describer, Module *module, uint32_t token) {
    RecordIds list = {0};
    Rows rows = metadata_search(module->metadata, COL_ATTRIBUTE_PARENT, token);
    for (uint32_t row = rows.first; row < rows.end; row++) {
        const Attribute *attribute = kept_attribute(describer->reflection, module, row);
        if (attribute)
            vec_push(&list, attribute_record(describer, attribute));
    }
    return records_list(&describer->records, &list);
}
