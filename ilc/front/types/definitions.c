// Finds TypeDef rows by name, through references and forwarders, and makes their types.
#include "ilc/front/types/internal.h"

enum { TYPE_IS_INTERFACE = 0x20, PARAMETER_VARIANCE_MASK = 3 };

const Primitive primitive_facts[TYPE_F64 + 1] = {
    [TYPE_VOID] = {"Void", "void", "Void", 1},         [TYPE_BOOL] = {"Boolean", "bool", "Bool", 1},
    [TYPE_CHAR] = {"Char", "char", "Char", 2},         [TYPE_I8] = {"SByte", "sbyte", "Int8", 1},
    [TYPE_U8] = {"Byte", "byte", "UInt8", 1},          [TYPE_I16] = {"Int16", "short", "Int16", 2},
    [TYPE_U16] = {"UInt16", "ushort", "UInt16", 2},    [TYPE_I32] = {"Int32", "int", "Int32", 4},
    [TYPE_U32] = {"UInt32", "uint", "UInt32", 4},      [TYPE_I64] = {"Int64", "long", "Int64", 8},
    [TYPE_U64] = {"UInt64", "ulong", "UInt64", 8},     [TYPE_NINT] = {"IntPtr", "nint", "IntPtr", 8},
    [TYPE_NUINT] = {"UIntPtr", "nuint", "UIntPtr", 8}, [TYPE_F32] = {"Single", "float", "Single", 4},
    [TYPE_F64] = {"Double", "double", "Double", 8},
};

// A definition whose type need not have been made. The row is zero if there is none.
typedef struct {
    Module *module;
    uint32_t row;
} Location;

// ---- By name

// `scope` is the enclosing type, or a module with row zero.
static Location locate_name(Location scope, TypeName name) {
    Module *module = scope.module;
    for (uint32_t hops = 0; hops < MAX_NESTING; hops++) {
        Type *exported;
        if (module_bound_export(module, name, &exported))
            return exported ? (Location){exported->module, exported->row} : (Location){module, 0};
        uint32_t token = metadata_find_type(module->metadata, scope.row, name);
        if (token_table(token) != TABLE_ASSEMBLY_REF)
            return (Location){module, token_row(token)};
        module = module_reference(module, token_row(token));
    }
    failure_raise(FAILURE_BAD_FILE, "%s: the forwarders of the type %s form a cycle", scope.module->path, name.name);
}

static Location locate_reference(Module *module, uint32_t row, uint32_t nesting) {
    TypeName name = metadata_type_name(module->metadata, make_token(TABLE_TYPE_REF, row));
    if (nesting > MAX_ANCESTRY)
        failure_raise(FAILURE_BAD_FILE, "%s: the type %s is nested in itself, or more than %d deep", module->path,
                      name.name, MAX_ANCESTRY);
    uint32_t token = metadata_token(module->metadata, COL_TYPE_REF_SCOPE, row);
    Location scope = {module, 0};
    if (token_table(token) == TABLE_TYPE_REF)
        scope = locate_reference(module, token_row(token), nesting + 1);
    else if (token_table(token) == TABLE_ASSEMBLY_REF)
        scope.module = module_reference(module, token_row(token));
    Location found = locate_name(scope, name);
    if (!found.row)
        failure_raise(FAILURE_TYPE_LOAD, "%s: refers to the type %s%s%s, which the assembly %s does not have",
                      module->path, name.namespace_name, *name.namespace_name ? "." : "", name.name,
                      found.module->name);
    return found;
}

static Type *type_at(Location location) {
    return location.row ? module_definition(location.module, location.row) : NULL;
}

Type *module_type_reference(Module *module, uint32_t row) {
    Published *place = module_row(module, make_token(TABLE_TYPE_REF, row));
    return *place ? *place : publish_once(place, type_at(locate_reference(module, row, 0)));
}

Type *module_find_top_level(Module *module, TypeName name) {
    return type_at(locate_name((Location){module, 0}, name));
}

Type *type_find_nested(Type *enclosing, TypeName name) {
    return type_at(locate_name((Location){enclosing->module, enclosing->row}, name));
}

// ---- Making the type of a definition. Its kind is read from names alone, so that making it needs no other type.

// Whether the token is CoreLib's type of this name in System.
static bool is_system_type(Module *module, uint32_t token, const char *name) {
    if (token_table(token) == TABLE_TYPE_SPEC)
        return false;
    TypeName actual = metadata_type_name(module->metadata, token);
    if (!same_text(actual.name, name) || !same_text(actual.namespace_name, "System"))
        return false;
    if (token_table(token) != TABLE_TYPE_REF)
        return module == module->universe->corelib;
    const Type *known = *module_row(module, token);
    return (known ? known->module : locate_reference(module, token_row(token), 0).module) == module->universe->corelib;
}

static TypeKind underlying_kind(const Type *type) {
    const Metadata *metadata = type->module->metadata;
    Rows fields = metadata_run(metadata, COL_TYPE_DEF_FIELDS, type->row);
    for (uint32_t row = fields.first; row < fields.end; row++) {
        if (metadata_cell(metadata, COL_FIELD_FLAGS, row) & FIELD_STATIC)
            continue;
        TypeKind kind = read_field_primitive(metadata_blob(metadata, COL_FIELD_SIGNATURE, row));
        if (kind > TYPE_VOID)
            return kind;
    }
    failure_raise(FAILURE_TYPE_LOAD, "%s: the enum %s has no underlying type", type->module->path, type->name);
}

static TypeKind struct_kind(const Type *type) {
    if (type->module == type->universe->corelib && same_text(type->namespace_name, "System"))
        for (TypeKind kind = TYPE_VOID; kind <= TYPE_F64; kind++)
            if (same_text(type->name, primitive_facts[kind].name))
                return kind;
    return TYPE_STRUCT;
}

static void classify(Type *type) {
    Module *module = type->module;
    uint32_t base = metadata_token(module->metadata, COL_TYPE_DEF_EXTENDS, type->row);
    if (type->attributes & TYPE_IS_INTERFACE) {
        type->kind = TYPE_INTERFACE;
    } else if (is_system_type(module, base, "Enum")) {
        type->kind = underlying_kind(type);
        type->is_enum = true;
    } else if (is_system_type(module, base, "ValueType") && !is_system_type(module, type_token(type), "Enum")) {
        type->kind = struct_kind(type);
    } else {
        type->kind = TYPE_CLASS;
    }
}

static Type *load_enclosing(Module *module, uint32_t row) {
    uint32_t enclosing = metadata_enclosing_row(module->metadata, row);
    uint32_t nesting = 0;
    for (uint32_t outer = enclosing; outer; outer = metadata_enclosing_row(module->metadata, outer))
        if (++nesting > MAX_ANCESTRY)
            failure_raise(FAILURE_BAD_FILE, "%s: the type %s is nested in itself, or more than %d deep", module->path,
                          metadata_text(module->metadata, COL_TYPE_DEF_NAME, row), MAX_ANCESTRY);
    return type_at((Location){module, enclosing});
}

Type *type_read_definition(Module *module, uint32_t row) {
    const Metadata *metadata = module->metadata;
    Rows parameters = metadata_search(metadata, COL_GENERIC_PARAM_OWNER, make_token(TABLE_TYPE_DEF, row));
    Type model = {.universe = module->universe,
                  .is_open = parameters.first < parameters.end,
                  .module = module,
                  .row = row,
                  .attributes = metadata_cell(metadata, COL_TYPE_DEF_FLAGS, row),
                  .namespace_name = metadata_text(metadata, COL_TYPE_DEF_NAMESPACE, row),
                  .name = metadata_text(metadata, COL_TYPE_DEF_NAME, row),
                  .parameter_count = parameters.end - parameters.first};
    classify(&model);
    Type *enclosing = load_enclosing(module, row);
    Type *type = type_publishable(model);
    type->state->enclosing = enclosing;
    type->state->parameters = parameters;
    for (uint32_t i = 0; i < type->parameter_count; i++)
        type->state->is_variant |= (type_parameter_attributes(type, i) & PARAMETER_VARIANCE_MASK) != 0;
    return type;
}

Type *module_definition(Module *module, uint32_t row) {
    Published *place = module_row(module, make_token(TABLE_TYPE_DEF, row));
    return *place ? *place : publish_once(place, type_read_definition(module, row));
}

uint16_t type_parameter_attributes(Type *definition, uint32_t index) {
    uint32_t row = definition->definition->state->parameters.first + index;
    return (uint16_t)metadata_cell(definition->module->metadata, COL_GENERIC_PARAM_FLAGS, row);
}
