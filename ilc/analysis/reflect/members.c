// The records of a described type's members. They lie in the order of their rows, which reflection then shows.
#include "ilc/analysis/reflect/describer.h"
#include "ilc/front/metadata/tables.h"

enum { CONVENTION_HAS_THIS = 0x20, CONVENTION_STANDARD = 1 };

static Cell number_at(Module *module, Column column, uint32_t row) {
    return cell_of(metadata_cell(module->metadata, column, row));
}

static Cell name_at(Describer *describer, Module *module, Column column, uint32_t row) {
    return cell_of(records_string(&describer->records, metadata_text(module->metadata, column, row)));
}

RecordId member_record(const Describer *describer, Module *module, uint32_t token) {
    return (RecordId)map_get(&describer->ids, key_of(module, token)).number;
}

static RecordId define_member(Describer *describer, Module *module, uint32_t token, RecordKind kind,
                              const Cell *cells) {
    RecordId id = records_reserve(&describer->records, kind);
    records_define(&describer->records, id, cells);
    map_at(&describer->ids, key_of(module, token))->number = id;
    return id;
}

static Cell each_row(Describer *describer, Module *module, Rows rows,
                     RecordId (*make)(Describer *describer, Module *module, uint32_t row)) {
    RecordIds list = {0};
    for (uint32_t row = rows.first; row < rows.end; row++)
        vec_push(&list, make(describer, module, row));
    return records_list(&describer->records, &list);
}

static RecordId constraint_record(Describer *describer, Module *module, uint32_t row) {
    return token_record(describer, module, metadata_token(module->metadata, COL_CONSTRAINT_TYPE, row));
}

static RecordId generic_parameter_record(Describer *describer, Module *module, uint32_t row) {
    uint32_t token = make_token(TABLE_GENERIC_PARAM, row);
    uint32_t owner = metadata_token(module->metadata, COL_GENERIC_PARAM_OWNER, row);
    Cell name = name_at(describer, module, COL_GENERIC_PARAM_NAME, row);
    Cell constraints =
        each_row(describer, module, metadata_search(module->metadata, COL_CONSTRAINT_OWNER, token), constraint_record);
    return RECORD(&describer->records, RECORD_GENERIC_PARAMETER, number_at(module, COL_GENERIC_PARAM_NUMBER, row),
                  number_at(module, COL_GENERIC_PARAM_FLAGS, row), cell_of(token_table(owner) == TABLE_METHOD), name,
                  constraints, attribute_records(describer, module, token));
}

Cell generic_parameter_records(Describer *describer, Module *module, uint32_t owner_token) {
    return each_row(describer, module, metadata_search(module->metadata, COL_GENERIC_PARAM_OWNER, owner_token),
                    generic_parameter_record);
}

static RecordId parameter_record(Describer *describer, Module *module, uint32_t row) {
    uint32_t token = make_token(TABLE_PARAM, row);
    Cell cells[5] = {number_at(module, COL_PARAM_FLAGS, row), number_at(module, COL_PARAM_SEQUENCE, row)};
    if (*metadata_text(module->metadata, COL_PARAM_NAME, row))
        cells[2] = name_at(describer, module, COL_PARAM_NAME, row);
    cells[3] = cell_of(constant_record(describer, module, token));
    cells[4] = attribute_records(describer, module, token);
    return records_add(&describer->records, RECORD_PARAMETER, cells);
}

static RecordId method_record(Describer *describer, Module *module, uint32_t row) {
    uint32_t token = make_token(TABLE_METHOD, row);
    Blob signature = metadata_blob(module->metadata, COL_METHOD_SIGNATURE, row);
    Cell cells[7] = {number_at(module, COL_METHOD_FLAGS, row), number_at(module, COL_METHOD_IMPL_FLAGS, row),
                     name_at(describer, module, COL_METHOD_NAME, row)};
    cells[3] = cell_of(method_signature_record(describer, module, &signature));
    cells[4] = each_row(describer, module, metadata_run(module->metadata, COL_METHOD_PARAMS, row), parameter_record);
    cells[5] = generic_parameter_records(describer, module, token);
    cells[6] = attribute_records(describer, module, token);
    return define_member(describer, module, token, RECORD_METHOD, cells);
}

Cell method_records(Describer *describer, Module *module, uint32_t type_row) {
    return each_row(describer, module, metadata_run(module->metadata, COL_TYPE_DEF_METHODS, type_row), method_record);
}

static RecordId field_record(Describer *describer, Module *module, uint32_t row) {
    uint32_t token = make_token(TABLE_FIELD, row);
    uint32_t layout = metadata_search_one(module->metadata, COL_FIELD_LAYOUT_FIELD, token);
    Blob signature = metadata_blob(module->metadata, COL_FIELD_SIGNATURE, row);
    blob_take(&signature, 1);
    Cell cells[6] = {number_at(module, COL_FIELD_FLAGS, row), name_at(describer, module, COL_FIELD_NAME, row)};
    cells[2] = cell_of(
        RECORD(&describer->records, RECORD_FIELD_SIGNATURE, cell_of(take_type_record(describer, module, &signature))));
    cells[3] = cell_of(constant_record(describer, module, token));
    cells[4] = layout ? number_at(module, COL_FIELD_LAYOUT_OFFSET, layout) : cell_of(0);
    cells[5] = attribute_records(describer, module, token);
    return define_member(describer, module, token, RECORD_FIELD, cells);
}

Cell field_records(Describer *describer, Module *module, uint32_t type_row) {
    return each_row(describer, module, metadata_run(module->metadata, COL_TYPE_DEF_FIELDS, type_row), field_record);
}

// ---- Properties and events, which follow their type's methods

static Cell accessor_records(Describer *describer, Module *module, uint32_t token) {
    RecordIds list = {0};
    Rows rows = metadata_search(module->metadata, COL_SEMANTICS_ASSOCIATION, token);
    for (uint32_t row = rows.first; row < rows.end; row++) {
        RecordId method = member_record(describer, module, metadata_token(module->metadata, COL_SEMANTICS_METHOD, row));
        if (method)
            vec_push(&list, RECORD(&describer->records, RECORD_SEMANTICS, number_at(module, COL_SEMANTICS_FLAGS, row),
                                   cell_of(method)));
    }
    return records_list(&describer->records, &list);
}

static RecordId property_record(Describer *describer, Module *module, uint32_t row) {
    uint32_t token = make_token(TABLE_PROPERTY, row);
    Blob signature = metadata_blob(module->metadata, COL_PROPERTY_SIGNATURE, row);
    uint64_t convention = CONVENTION_STANDARD | (blob_integer(&signature, 1) & CONVENTION_HAS_THIS);
    uint32_t count = blob_compressed(&signature);
    RecordId type = take_type_record(describer, module, &signature);
    Cell indices = take_type_records(describer, module, &signature, count);
    Cell cells[6] = {number_at(module, COL_PROPERTY_FLAGS, row), name_at(describer, module, COL_PROPERTY_NAME, row)};
    cells[2] =
        cell_of(RECORD(&describer->records, RECORD_PROPERTY_SIGNATURE, cell_of(convention), cell_of(type), indices));
    cells[3] = accessor_records(describer, module, token);
    cells[4] = cell_of(constant_record(describer, module, token));
    cells[5] = attribute_records(describer, module, token);
    return define_member(describer, module, token, RECORD_PROPERTY, cells);
}

static RecordId event_record(Describer *describer, Module *module, uint32_t row) {
    uint32_t token = make_token(TABLE_EVENT, row);
    Cell cells[5] = {number_at(module, COL_EVENT_FLAGS, row), name_at(describer, module, COL_EVENT_NAME, row)};
    cells[2] = cell_of(token_record(describer, module, metadata_token(module->metadata, COL_EVENT_TYPE, row)));
    cells[3] = accessor_records(describer, module, token);
    cells[4] = attribute_records(describer, module, token);
    return define_member(describer, module, token, RECORD_EVENT, cells);
}

// PropertyMap and EventMap need not be sorted, so each is indexed when first used.
static Rows mapped_rows(Describer *describer, Module *module, uint32_t table, Column parent, uint32_t type_row) {
    if (!map_get(&describer->members, key_of(module, make_token(table, 0))).number) {
        map_at(&describer->members, key_of(module, make_token(table, 0)))->number = 1;
        for (uint32_t row = 1; row <= metadata_row_count(module->metadata, table); row++) {
            uint32_t owner = metadata_cell(module->metadata, parent, row);
            map_at(&describer->members, key_of(module, make_token(table, owner)))->number = row;
        }
    }
    uint32_t row = (uint32_t)map_get(&describer->members, key_of(module, make_token(table, type_row))).number;
    return row ? metadata_run(module->metadata, parent + 1, row) : (Rows){0};
}

Cell property_records(Describer *describer, Module *module, uint32_t type_row) {
    return each_row(describer, module,
                    mapped_rows(describer, module, TABLE_PROPERTY_MAP, COL_PROPERTY_MAP_PARENT, type_row),
                    property_record);
}

Cell event_records(Describer *describer, Module *module, uint32_t type_row) {
    return each_row(describer, module, mapped_rows(describer, module, TABLE_EVENT_MAP, COL_EVENT_MAP_PARENT, type_row),
                    event_record);
}
