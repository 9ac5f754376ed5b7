// The set of open assemblies, and the memory and tables that their types share.
#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "ilc/front/types/internal.h"

enum { SUPPORTED_MAJOR_VERSION = 10 };
static const char corelib_name[] = "System.Private.CoreLib";

static void universe_lock(Universe *universe) {
    failure_lock(&universe->lock);
}

static void universe_unlock(Universe *universe) {
    failure_unlock(&universe->lock);
}

void *universe_allocate(Universe *universe, size_t size) {
    universe_lock(universe);
    void *memory = arena_allocate(&universe->arena, size);
    universe_unlock(universe);
    return memory;
}

void *universe_copy(Universe *universe, const void *bytes, size_t size) {
    void *copy = universe_allocate(universe, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *universe_remember(Universe *universe, MemoKind memo, Key key, void *value) {
    universe_lock(universe);
    value = memo_add(&universe->memos[memo], &universe->arena, key, value);
    universe_unlock(universe);
    return value;
}

void *publish_once(Published *place, void *value) {
    void *first = NULL;
    return atomic_compare_exchange_strong(place, &first, value) ? value : first;
}

// ---- Modules

// Assembly names are compared without regard to case.
static Key module_key(const char *name) {
    Text lower = {0};
    text_add(&lower, name);
    vec_each (letter, &lower)
        *letter = (char)tolower((unsigned char)*letter);
    Key key = key_of_text(lower.items, 0);
    vec_free(&lower);
    return key;
}

Module *universe_add(Universe *universe, Metadata *metadata, bool is_framework) {
    static const uint8_t cached_tables[] = {TABLE_TYPE_REF,   TABLE_TYPE_DEF,  TABLE_FIELD,       TABLE_METHOD,
                                            TABLE_MEMBER_REF, TABLE_TYPE_SPEC, TABLE_METHOD_SPEC, TABLE_ASSEMBLY_REF};
    universe_lock(universe);
    Module *module = arena_new(&universe->arena, Module, 1);
    *module = (Module){.universe = universe,
                       .path = metadata_path(metadata),
                       .is_framework = is_framework,
                       .metadata = metadata,
                       .state = arena_new(&universe->arena, ModuleState, 1)};
    vec_push(&universe->modules, module);
    module->name = metadata_text(metadata, COL_ASSEMBLY_NAME, 1);
    for (size_t i = 0; i < COUNT_OF(cached_tables); i++)
        module->state->rows[cached_tables[i]] =
            arena_new(&universe->arena, Published, metadata_row_count(metadata, cached_tables[i]) + 1);
    universe_unlock(universe);
    return module;
}

Module *universe_open(Universe *universe, const char *path, bool is_framework) {
    Key path_key = key_of_owned(path, strlen(path), 1);
    universe_lock(universe);
    Module *module = universe_recall(universe, MEMO_MODULES, path_key);
    if (!module) {
        module = universe_add(universe, metadata_open(path), is_framework);
        universe_remember(universe, MEMO_MODULES, path_key, module);
        universe_remember(universe, MEMO_MODULES, module_key(module->name), module);
    }
    universe_unlock(universe);
    return module;
}

static Module *open_by_name(Universe *universe, const char *name) {
    const UniverseSetup *setup = &universe->setup;
    if (setup->open_assembly)
        return setup->open_assembly(setup->context, universe, name);
    bool is_framework = false;
    const char *path = setup->find_assembly(setup->context, name, &is_framework);
    return path ? universe_open(universe, path, is_framework) : NULL;
}

Module *universe_module(Universe *universe, const char *name) {
    Key key = module_key(name);
    Module *module = universe_recall(universe, MEMO_MODULES, key);
    if (module)
        return module;
    universe_lock(universe);
    module = universe_recall(universe, MEMO_MODULES, key);
    if (!module)
        module = open_by_name(universe, name);
    if (module)
        module = universe_remember(universe, MEMO_MODULES, key, module);
    universe_unlock(universe);
    return module;
}

Published *module_row(Module *module, uint32_t token) {
    if (token_row(token) - 1 >= metadata_row_count(module->metadata, token_table(token)))
        metadata_damaged(module->metadata, "a token refers to a row that does not exist");
    return &module->state->rows[token_table(token)][token_row(token)];
}

Module *module_reference(Module *module, uint32_t assembly_ref_row) {
    Published *place = module_row(module, make_token(TABLE_ASSEMBLY_REF, assembly_ref_row));
    if (*place)
        return *place;
    const char *name = metadata_text(module->metadata, COL_ASSEMBLY_REF_NAME, assembly_ref_row);
    ReferenceBinder *binder = module->universe->binder;
    Module *target = binder ? binder(module, assembly_ref_row) : universe_module(module->universe, name);
    if (target)
        return publish_once(place, target);
    Failure failure = {.kind = FAILURE_MISSING_ASSEMBLY, .culprit = module};
    snprintf(failure.message, sizeof failure.message, "%s: refers to the assembly %s, which was not found",
             module->path, name);
    failure_raise_again(&failure);
}

void universe_set_binder(Universe *universe, ReferenceBinder *binder) {
    universe->binder = binder;
}

Module *module_named(Module *home, const char *name) {
    if (strcasecmp(home->name, name) == 0)
        return home;
    for (uint32_t row = 1; home->universe->binder && row <= metadata_row_count(home->metadata, TABLE_ASSEMBLY_REF);
         row++)
        if (strcasecmp(metadata_text(home->metadata, COL_ASSEMBLY_REF_NAME, row), name) == 0)
            return module_reference(home, row);
    return universe_module(home->universe, name);
}

bool module_find_attribute(Module *module, uint32_t token, const char *full_name, Blob *arguments) {
    return metadata_find_attribute(module->metadata, token, full_name, arguments);
}

static bool has_debug_flag(Module *module) {
    enum { DISABLE_OPTIMIZATIONS = 0x100 };
    Blob arguments;
    if (!module_find_attribute(module, make_token(TABLE_ASSEMBLY, 1), "System.Diagnostics.DebuggableAttribute",
                               &arguments))
        return false;
    // Either the flags as an integer or two booleans; in both, the second byte's low bit is the answer.
    return blob_integer(&arguments, 2) & DISABLE_OPTIMIZATIONS;
}

bool module_disables_optimization(Module *module) {
    if (module->state->disables_optimization == LAZY_UNSET)
        module->state->disables_optimization = lazy_bool(has_debug_flag(module));
    return module->state->disables_optimization == LAZY_TRUE;
}

// ---- The universe

static Type *required_type(Module *corelib, const char *full_name) {
    Type *type = module_find_type(corelib, full_name);
    if (!type)
        failure_raise(FAILURE_BAD_FILE, "%s: is not the NativeAOT class library: it lacks %s", corelib->path,
                      full_name);
    return type;
}

static void load_corelib(void *context) {
#define KNOWN_TYPE_NAME(id, name) name,
    static const char *const known_names[] = {KNOWN_TYPES(KNOWN_TYPE_NAME)};
    Universe *universe = context;
    Module *corelib = universe->corelib = universe_module(universe, corelib_name);
    if (!corelib)
        failure_raise(FAILURE_MISSING_ASSEMBLY, "the class library's %s.dll was not found", corelib_name);
    uint32_t major = metadata_cell(corelib->metadata, COL_ASSEMBLY_MAJOR, 1);
    if (major != SUPPORTED_MAJOR_VERSION)
        failure_raise(FAILURE_UNSUPPORTED, "%s: is the class library of .NET %u, and ilc needs that of .NET %d",
                      corelib->path, major, SUPPORTED_MAJOR_VERSION);
    for (size_t i = 0; i < KNOWN_TYPE_COUNT; i++)
        universe->known[i] = required_type(corelib, known_names[i]);
    for (TypeKind kind = TYPE_VOID; kind <= TYPE_F64; kind++)
        universe->primitives[kind] =
            required_type(corelib, arena_format(&universe->arena, "System.%s", primitive_facts[kind].name));
}

Universe *universe_new(UniverseSetup setup) {
    Universe *universe = allocate(1, sizeof *universe);
    universe->setup = setup;
    universe->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    Failure failure;
    if (failure_try(load_corelib, universe, &failure))
        return universe;
    universe_free(universe);
    failure.culprit = NULL;
    failure_raise_again(&failure);
}

void universe_free(Universe *universe) {
    vec_each (module, &universe->modules)
        metadata_close((*module)->metadata);
    vec_free(&universe->modules);
    arena_free(&universe->arena);
    pthread_mutex_destroy(&universe->lock);
    free(universe);
}

VectorSetup universe_vectors(const Universe *universe) {
    return universe->setup.vectors;
}

Module *universe_corelib(Universe *universe) {
    return universe->corelib;
}

Type *universe_known(Universe *universe, KnownType which) {
    return universe->known[which];
}

Type *universe_primitive(Universe *universe, TypeKind kind) {
    return universe->primitives[kind];
}
