#include "tests/types/walk.h"

#include "ilc/front/metadata/tables.h"
#include "ilc/front/types/names.h"

static const GenericContext no_context;

static void require(bool holds, const char *what) {
    if (!holds)
        failure_raise(FAILURE_TYPE_LOAD, "%s", what);
}

static void check_layout(Type *type) {
    const Layout *layout = type_layout(type);
    uint32_t end = layout->fields_size + (type_is_value(type) ? 0 : sizeof(void *));
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++) {
        Field *field = fields.items[i];
        if (!(field->attributes & FIELD_STATIC))
            require(field_offset(field) + type_layout(field_type(field))->size <= end, "a field lies outside its type");
    }
}

static void check_calls(Type *owner, Type *type) {
    MethodList methods = type_methods(owner);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *method = methods.items[i];
        Method *target = NULL;
        if (!(method->attributes & METHOD_VIRTUAL))
            continue;
        require(method_resolve(method, type, &target) == RESOLVED, "a concrete type lacks an implementation");
        require(type_is_assignable(type, target->owner), "a call leads to an unrelated type");
        require(method_signature(target)->params.count == method_signature(method)->params.count,
                "a call leads to a method with other parameters");
    }
}

static void check_dispatch(Type *type) {
    for (Type *owner = type; owner; owner = type_base(owner))
        check_calls(owner, type);
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++)
        check_calls(interfaces.items[i], type);
}

static const void *load_type(Module *module, uint32_t token) {
    Type *type = module_type(module, token, no_context);
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++)
        require(type_is_assignable(type, interfaces.items[i]), "a type does not convert to its own interface");
    if (type->is_open || !type->definition || type->kind == TYPE_INTERFACE)
        return type;
    check_layout(type);
    if (!(type->attributes & TYPE_ABSTRACT) && type_base(type))
        check_dispatch(type);
    return type;
}

static const void *load_field(Module *module, uint32_t token) {
    Field *field = module_field(module, token, no_context);
    Blob bytes;
    field_type(field);
    field_initial_bytes(field, &bytes);
    require(!(field->attributes & FIELD_LITERAL) || field_constant(field, &bytes), "a literal has no value");
    return field;
}

static void load_body(Module *module, uint32_t row) {
    MethodBody body;
    Locals locals = {0};
    metadata_body(module->metadata, row, &body);
    module_locals(module, body.locals_token, no_context, &locals);
    vec_each (clause, &body.clauses)
        if (clause->kind == CLAUSE_CATCH)
            require(!type_is_value(module_type(module, clause->class_token, no_context)), "a value type is caught");
    vec_free(&body.clauses);
    vec_free(&locals);
}

static const void *load_method(Module *module, uint32_t token) {
    Method *method = module_method(module, token, no_context);
    require(method_signature(method)->has_this == !(method->attributes & METHOD_STATIC), "`this` does not match");
    if (token_table(token) == TABLE_METHOD && metadata_has_body(module->metadata, method->row))
        load_body(module, method->row);
    Text name = {0};
    mangle_method(&name, method);
    name_method(&name, method);
    vec_free(&name);
    return method;
}

static const void *load_member(Module *module, uint32_t token) {
    return module_token_is_field(module, token) ? load_field(module, token) : load_method(module, token);
}

// Between them, these tables hold every type, method and field that a body can mention.
static const struct {
    uint32_t table;
    const void *(*load)(Module *module, uint32_t token);
} loaders[] = {{TABLE_TYPE_DEF, load_type},     {TABLE_TYPE_REF, load_type}, {TABLE_TYPE_SPEC, load_type},
               {TABLE_FIELD, load_field},       {TABLE_METHOD, load_method}, {TABLE_MEMBER_REF, load_member},
               {TABLE_METHOD_SPEC, load_method}};

typedef struct {
    Module *module;
    size_t loader;
    uint32_t row;
    Walk walk;
} Cursor;

static void load_row(void *context) {
    Cursor *at = context;
    const void *object = loaders[at->loader].load(at->module, make_token(loaders[at->loader].table, at->row));
    at->walk.digest = at->walk.digest * 31 + (uintptr_t)object;
}

Walk walk_module(Module *module) {
    Cursor at = {.module = module};
    for (; at.loader < COUNT_OF(loaders); at.loader++) {
        uint32_t count = metadata_row_count(module->metadata, loaders[at.loader].table);
        at.walk.rows += count;
        for (at.row = 1; at.row <= count; at.row++)
            at.walk.failures += !failure_try(load_row, &at, &at.walk.last_failure);
    }
    return at.walk;
}
