// Facts that take a few cells to find: attributes, parameters, native imports and accessors.
#include "ilc/front/metadata/internal.h"
#include "support/text.h"

enum { GENERIC_INSTANCE = 0x15 };

TypeName metadata_type_name(const Metadata *metadata, uint32_t token) {
    if (token_table(token) == TABLE_TYPE_SPEC) {
        Blob signature = metadata_blob(metadata, COL_TYPE_SPEC_SIGNATURE, token_row(token));
        if (blob_integer(&signature, 1) == GENERIC_INSTANCE) {
            blob_take(&signature, 1);
            token = blob_type_token(&signature);
        }
    }
    uint32_t row = token_row(token);
    if (token_table(token) == TABLE_TYPE_DEF)
        return (TypeName){metadata_text(metadata, COL_TYPE_DEF_NAMESPACE, row),
                          metadata_text(metadata, COL_TYPE_DEF_NAME, row)};
    if (token_table(token) == TABLE_TYPE_REF)
        return (TypeName){metadata_text(metadata, COL_TYPE_REF_NAMESPACE, row),
                          metadata_text(metadata, COL_TYPE_REF_NAME, row)};
    return (TypeName){"", ""};
}

TypeName metadata_attribute_name(const Metadata *metadata, uint32_t custom_attribute_row) {
    uint32_t constructor = metadata_token(metadata, COL_ATTRIBUTE_CONSTRUCTOR, custom_attribute_row);
    uint32_t row = token_row(constructor);
    if (token_table(constructor) == TABLE_MEMBER_REF)
        return metadata_type_name(metadata, metadata_token(metadata, COL_MEMBER_REF_PARENT, row));
    uint32_t owner = metadata_run_owner(metadata, COL_TYPE_DEF_METHODS, row);
    return metadata_type_name(metadata, make_token(TABLE_TYPE_DEF, owner));
}

static bool has_full_name(TypeName type, const char *full_name) {
    size_t length = strlen(type.namespace_name);
    if (!length)
        return same_text(type.name, full_name);
    return starts_with(full_name, type.namespace_name) && full_name[length] == '.' &&
           same_text(type.name, full_name + length + 1);
}

bool metadata_find_attribute(const Metadata *metadata, uint32_t token, const char *full_name, Blob *arguments) {
    Rows rows = metadata_search(metadata, COL_ATTRIBUTE_PARENT, token);
    for (uint32_t row = rows.first; row < rows.end; row++) {
        if (!has_full_name(metadata_attribute_name(metadata, row), full_name))
            continue;
        if (arguments) {
            Blob value = metadata_blob(metadata, COL_ATTRIBUTE_VALUE, row);
            *arguments = blob_from(value, value.size ? 2 : 0);
        }
        return true;
    }
    return false;
}

bool metadata_native_import(const Metadata *metadata, uint32_t method_row, NativeImport *import) {
    uint32_t row = metadata_search_one(metadata, COL_IMPL_MAP_MEMBER, make_token(TABLE_METHOD, method_row));
    if (!row)
        return false;
    import->library = metadata_text(metadata, COL_MODULE_REF_NAME, metadata_cell(metadata, COL_IMPL_MAP_SCOPE, row));
    import->entry = metadata_text(metadata, COL_IMPL_MAP_NAME, row);
    if (!*import->entry)
        import->entry = metadata_text(metadata, COL_METHOD_NAME, method_row);
    import->flags = (uint16_t)metadata_cell(metadata, COL_IMPL_MAP_FLAGS, row);
    return true;
}

Parameter metadata_parameter(const Metadata *metadata, uint32_t method_row, uint32_t sequence) {
    Rows rows = metadata_run(metadata, COL_METHOD_PARAMS, method_row);
    // Sequence numbers ascend from zero or more, so the row is no further in than its number.
    uint32_t end = rows.end - rows.first > sequence ? rows.first + sequence + 1 : rows.end;
    for (uint32_t row = end - 1; end && row >= rows.first; row--) {
        if (metadata_cell(metadata, COL_PARAM_SEQUENCE, row) != sequence)
            continue;
        const char *name = metadata_text(metadata, COL_PARAM_NAME, row);
        return (Parameter){make_token(TABLE_PARAM, row), (uint16_t)metadata_cell(metadata, COL_PARAM_FLAGS, row),
                           *name ? name : NULL};
    }
    return (Parameter){0};
}

bool metadata_marshal_descriptor(const Metadata *metadata, uint32_t param_or_field_token, Blob *descriptor) {
    uint32_t row = metadata_search_one(metadata, COL_FIELD_MARSHAL_PARENT, param_or_field_token);
    if (row)
        *descriptor = metadata_blob(metadata, COL_FIELD_MARSHAL_DESCRIPTOR, row);
    return row != 0;
}
