// Loads every row of every assembly of the class library, with several threads racing for the same objects.
#include <glob.h>
#include <stdatomic.h>
#include <stdio.h>

#include "ilc/metadata/tables.h"
#include "ilc/types/names.h"
#include "support/parallel.h"
#include "tests/types/pack.h"
#include "tests/unit.h"

#undef fail // cmocka's

enum { THREADS = 4 };

static const GenericContext no_context;

static void require(bool holds, const char *what) {
    if (!holds)
        fail(FAILURE_TYPE_LOAD, "%s", what);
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
    uint64_t digest; // of the addresses of what has loaded
} Walk;

static void load_row(void *context) {
    Walk *walk = context;
    const void *object = loaders[walk->loader].load(walk->module, make_token(loaders[walk->loader].table, walk->row));
    walk->digest = walk->digest * 31 + (uintptr_t)object;
}

typedef struct {
    Universe *universe;
    glob_t paths;
    uint64_t *digests; // two for each assembly
    _Atomic uint32_t rows, failures;
} Sweep;

static void walk_assembly(void *context, uint32_t index) {
    Sweep *sweep = context;
    Walk walk = {.module = universe_open(sweep->universe, sweep->paths.gl_pathv[index / 2], true)};
    for (; walk.loader < COUNT_OF(loaders); walk.loader++) {
        uint32_t table = loaders[walk.loader].table;
        uint32_t count = metadata_row_count(walk.module->metadata, table);
        sweep->rows += count;
        for (walk.row = 1; walk.row <= count; walk.row++) {
            Failure failure;
            if (attempt(load_row, &walk, &failure))
                continue;
            fprintf(stderr, "%s, token %08x: %s\n", walk.module->name, make_token(table, walk.row), failure.message);
            sweep->failures++;
        }
    }
    sweep->digests[index] = walk.digest;
}

TEST(every_row_loads_as_one_object) {
    Sweep sweep = {.universe = pack_universe()};
    assert_int_equal(glob(PACK_CORELIB_FOLDER "/System.Private.CoreLib.dll", 0, NULL, &sweep.paths), 0);
    assert_int_equal(glob(PACK_FRAMEWORK_FOLDER "/*.dll", GLOB_APPEND, NULL, &sweep.paths), 0);
    uint32_t walks = 2 * (uint32_t)sweep.paths.gl_pathc;
    sweep.digests = allocate(walks, sizeof(uint64_t));
    parallel_for(THREADS, walks, walk_assembly, &sweep);
    assert_int_equal(sweep.failures, 0);
    assert_true(sweep.rows > 500000);
    for (uint32_t i = 0; i < walks; i += 2)
        assert_int_equal(sweep.digests[i], sweep.digests[i + 1]);
    free(sweep.digests);
    globfree(&sweep.paths);
    universe_free(sweep.universe);
}

TEST(a_message_is_found_among_resources) {
    static const uint16_t key[] = u"Arg_NullReferenceException";
    Universe *universe = pack_universe();
    const char *name = NULL;
    Blob resources;
    Blob value = {0};
    for (uint32_t i = 0; metadata_resource(universe_corelib(universe)->metadata, i, &name, &resources); i++)
        resources_find_string(resources, key, COUNT_OF(key) - 1, &value);
    assert_true(blob_equals(value, "Object reference not set to an instance of an object."));
    universe_free(universe);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_row_loads_as_one_object),
                                       cmocka_unit_test(a_message_is_found_among_resources)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
