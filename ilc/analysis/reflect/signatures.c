// The records of types as signatures spell them (ECMA-335 II.23.2).
//
// They are made from the blobs and not from Types, to keep custom modifiers, and since a signature may mention an
// absent assembly: reflection then fails only if it looks at that type.
#include "ilc/analysis/reflect/describer.h"
#include "ilc/front/metadata/tables.h"

enum {
    ELEMENT_VOID = 1,
    ELEMENT_F64 = 0x0D,
    ELEMENT_STRING = 0x0E,
    ELEMENT_POINTER = 0x0F,
    ELEMENT_BYREF = 0x10,
    ELEMENT_VALUE = 0x11,
    ELEMENT_CLASS = 0x12,
    ELEMENT_VARIABLE = 0x13,
    ELEMENT_ARRAY = 0x14,
    ELEMENT_INSTANCE = 0x15,
    ELEMENT_TYPED_REFERENCE = 0x16,
    ELEMENT_NINT = 0x18,
    ELEMENT_NUINT = 0x19,
    ELEMENT_FUNCTION_POINTER = 0x1B,
    ELEMENT_OBJECT = 0x1C,
    ELEMENT_VECTOR = 0x1D,
    ELEMENT_METHOD_VARIABLE = 0x1E,
    ELEMENT_REQUIRED = 0x1F,
    ELEMENT_OPTIONAL = 0x20
};
enum { CONVENTION_GENERIC = 0x10, CONVENTION_UNMANAGED = 9, MAX_NESTING = 256 };

static RecordId specified(Describer *describer, RecordKind kind, const Cell *cells) {
    return RECORD(&describer->records, RECORD_TYPE_SPEC, cell_of(records_add(&describer->records, kind, cells)));
}

static RecordId around(Describer *describer, RecordKind kind, uint64_t subject) {
    return specified(describer, kind, (const Cell[]){cell_of(subject)});
}

static RecordId array_record(Describer *describer, RecordId element, uint32_t rank) {
    return specified(describer, RECORD_ARRAY_SIGNATURE, (const Cell[]){cell_of(element), cell_of(rank), {0}, {0}});
}

static Cell type_records(Describer *describer, TypeList types) {
    RecordIds list = {0};
    for (uint32_t i = 0; i < types.count; i++)
        vec_push(&list, type_record(describer, types.items[i]));
    return records_list(&describer->records, &list);
}

static RecordId function_pointer_record(Describer *describer, const Signature *signature) {
    RecordId result = type_record(describer, signature->result);
    Cell cells[] = {cell_of(signature->is_unmanaged ? CONVENTION_UNMANAGED : 0),
                    cell_of(0),
                    cell_of(result),
                    type_records(describer, signature->params),
                    {0}};
    return around(describer, RECORD_FUNCTION_POINTER, records_add(&describer->records, RECORD_METHOD_SIGNATURE, cells));
}

RecordId type_record(Describer *describer, Type *type) {
    switch (type->kind) {
    case TYPE_ARRAY: return around(describer, RECORD_VECTOR_SIGNATURE, type_record(describer, type->element));
    case TYPE_BYREF: return around(describer, RECORD_BYREF_SIGNATURE, type_record(describer, type->element));
    case TYPE_POINTER: return around(describer, RECORD_POINTER_SIGNATURE, type_record(describer, type->element));
    case TYPE_RECTANGULAR_ARRAY: return array_record(describer, type_record(describer, type->element), type->rank);
    case TYPE_FUNCTION_POINTER: return function_pointer_record(describer, type->signature);
    case TYPE_PARAMETER: return around(describer, RECORD_TYPE_VARIABLE, type->rank);
    case TYPE_METHOD_PARAMETER: return around(describer, RECORD_METHOD_VARIABLE, type->rank);
    default: break;
    }
    RecordId definition = definition_record(describer, type->module, type->row);
    if (!type->arguments.count)
        return definition;
    return specified(describer, RECORD_INSTANTIATION,
                     (const Cell[]){cell_of(definition), type_records(describer, type->arguments)});
}

// ---- Tokens

// Names a type that could not be loaded. The class library joins the parts of a namespace, so one part will do.
static RecordId reference_record(Describer *describer, Module *module, uint32_t row) {
    Records *records = &describer->records;
    const Metadata *metadata = module->metadata;
    uint32_t scope = metadata_token(metadata, COL_TYPE_REF_SCOPE, row);
    for (int i = 0; token_table(scope) == TABLE_TYPE_REF && i < MAX_NESTING; i++)
        scope = metadata_token(metadata, COL_TYPE_REF_SCOPE, token_row(scope));
    const char *assembly = token_table(scope) == TABLE_ASSEMBLY_REF
                               ? metadata_text(metadata, COL_ASSEMBLY_REF_NAME, token_row(scope))
                               : module->name;
    Cell identity[8] = {[1] = cell_of(records_string(records, assembly))};
    RecordId parent = records_add(records, RECORD_SCOPE_REFERENCE, identity);
    parent = RECORD(records, RECORD_NAMESPACE_REFERENCE, cell_of(parent), cell_of(0));
    TypeName name = metadata_type_name(metadata, make_token(TABLE_TYPE_REF, row));
    if (*name.namespace_name)
        parent = RECORD(records, RECORD_NAMESPACE_REFERENCE, cell_of(parent),
                        cell_of(records_string(records, name.namespace_name)));
    return RECORD(records, RECORD_TYPE_REFERENCE, cell_of(parent), cell_of(records_string(records, name.name)));
}

static RecordId take_nested(Describer *describer, Module *module, Blob *signature, uint32_t nesting);

static RecordId nested_token(Describer *describer, Module *module, uint32_t token, uint32_t nesting) {
    if (!token_row(token))
        return 0;
    if (token_table(token) == TABLE_TYPE_DEF)
        return definition_record(describer, module, token_row(token));
    if (token_table(token) == TABLE_TYPE_SPEC) {
        Blob signature = metadata_blob(module->metadata, COL_TYPE_SPEC_SIGNATURE, token_row(token));
        return take_nested(describer, module, &signature, nesting + 1);
    }
    RecordId id = (RecordId)map_get(&describer->ids, key_of(module, token)).number;
    if (!id) {
        Type *type = try_type(module, token);
        id = type ? type_record(describer, type) : reference_record(describer, module, token_row(token));
        map_at(&describer->ids, key_of(module, token))->number = id;
    }
    return id;
}

RecordId token_record(Describer *describer, Module *module, uint32_t type_token) {
    return nested_token(describer, module, type_token, 0);
}

// ---- Blobs

static Cell take_list(Describer *describer, Module *module, Blob *signature, uint32_t count, uint32_t nesting) {
    RecordIds list = {0};
    for (uint32_t i = 0; i < count; i++)
        vec_push(&list, take_nested(describer, module, signature, nesting));
    return records_list(&describer->records, &list);
}

static RecordId take_method(Describer *describer, Module *module, Blob *signature, uint32_t nesting) {
    uint32_t convention = (uint32_t)blob_integer(signature, 1);
    uint32_t arity = convention & CONVENTION_GENERIC ? blob_compressed(signature) : 0;
    uint32_t count = blob_compressed(signature);
    RecordId result = take_nested(describer, module, signature, nesting);
    Cell params = take_list(describer, module, signature, count, nesting);
    return RECORD(&describer->records, RECORD_METHOD_SIGNATURE, cell_of(convention & ~CONVENTION_GENERIC),
                  cell_of(arity), cell_of(result), params, {0});
}

static RecordId take_array(Describer *describer, RecordId element, Blob *signature) {
    uint32_t rank = blob_compressed(signature);
    for (int list = 0; list < 2; list++) // the sizes and the lower bounds, which are no part of the type
        for (uint32_t count = blob_compressed(signature); count > 0; count--)
            blob_compressed(signature);
    return array_record(describer, element, rank);
}

static Type *built_in_type(Universe *universe, uint32_t element) {
    switch (element) {
    case ELEMENT_STRING: return universe_known(universe, KNOWN_STRING);
    case ELEMENT_OBJECT: return universe_known(universe, KNOWN_OBJECT);
    case ELEMENT_TYPED_REFERENCE: return universe_known(universe, KNOWN_TYPED_REFERENCE);
    case ELEMENT_NINT: return universe_primitive(universe, TYPE_NINT);
    case ELEMENT_NUINT: return universe_primitive(universe, TYPE_NUINT);
    default: break;
    }
    if (element < ELEMENT_VOID || element > ELEMENT_F64)
        return NULL;
    return universe_primitive(universe, element <= TYPE_U64 ? element : element + (TYPE_F64 - ELEMENT_F64));
}

static RecordId take_nested(Describer *describer, Module *module, Blob *signature, uint32_t nesting) {
    if (++nesting > MAX_NESTING)
        metadata_damaged(module->metadata, "a signature nests too deeply");
    uint32_t element = (uint32_t)blob_integer(signature, 1);
    Type *built_in = built_in_type(module->universe, element);
    if (built_in)
        return type_record(describer, built_in);
    switch (element) {
    case ELEMENT_VALUE:
    case ELEMENT_CLASS: return nested_token(describer, module, blob_type_token(signature), nesting);
    case ELEMENT_VARIABLE: return around(describer, RECORD_TYPE_VARIABLE, blob_compressed(signature));
    case ELEMENT_METHOD_VARIABLE: return around(describer, RECORD_METHOD_VARIABLE, blob_compressed(signature));
    case ELEMENT_FUNCTION_POINTER:
        return around(describer, RECORD_FUNCTION_POINTER, take_method(describer, module, signature, nesting));
    case ELEMENT_REQUIRED:
    case ELEMENT_OPTIONAL: {
        RecordId modifier = nested_token(describer, module, blob_type_token(signature), nesting);
        RecordId type = take_nested(describer, module, signature, nesting);
        return RECORD(&describer->records, RECORD_MODIFIED_TYPE, cell_of(element == ELEMENT_OPTIONAL),
                      cell_of(modifier), cell_of(type));
    }
    default: break;
    }
    RecordId inner = take_nested(describer, module, signature, nesting);
    switch (element) {
    case ELEMENT_POINTER: return around(describer, RECORD_POINTER_SIGNATURE, inner);
    case ELEMENT_BYREF: return around(describer, RECORD_BYREF_SIGNATURE, inner);
    case ELEMENT_VECTOR: return around(describer, RECORD_VECTOR_SIGNATURE, inner);
    case ELEMENT_ARRAY: return take_array(describer, inner, signature);
    case ELEMENT_INSTANCE: {
        Cell arguments = take_list(describer, module, signature, blob_compressed(signature), nesting);
        return specified(describer, RECORD_INSTANTIATION, (const Cell[]){cell_of(inner), arguments});
    }
    default: metadata_damaged(module->metadata, "a signature holds an unknown kind of type");
    }
}

RecordId take_type_record(Describer *describer, Module *module, Blob *signature) {
    return take_nested(describer, module, signature, 0);
}

Cell take_type_records(Describer *describer, Module *module, Blob *signature, uint32_t count) {
    return take_list(describer, module, signature, count, 0);
}

RecordId method_signature_record(Describer *describer, Module *module, Blob *signature) {
    return take_method(describer, module, signature, 0);
}
