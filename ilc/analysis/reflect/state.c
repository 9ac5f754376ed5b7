#include "ilc/analysis/reflect/internal.h"

#include <stdarg.h>

TypeFacts *facts_of(Reflection *reflection, Type *type) {
    MapValue *entry = map_at(&reflection->types, key_of(type, 0));
    if (!entry->pointer)
        entry->pointer = arena_new(&reflection->arena, TypeFacts, 1);
    return entry->pointer;
}

ModuleFacts *module_facts(Reflection *reflection, Module *module) {
    ModuleFacts *facts = map_get(&reflection->module_facts, key_of(module, 0)).pointer;
    if (facts)
        return facts;
    facts = map_at(&reflection->module_facts, key_of(module, 0))->pointer =
        arena_new(&reflection->arena, ModuleFacts, 1);
    *facts = (ModuleFacts){.module = module, .index = reflection->modules.count};
    vec_push(&reflection->modules, facts);
    keep_assembly_attributes(reflection, module);
    return facts;
}

bool is_first(Reflection *reflection, const void *subject, Occasion occasion) {
    return map_at(&reflection->seen, key_of(subject, occasion))->number++ == 0;
}

bool has_seen(const Reflection *reflection, const void *subject, Occasion occasion) {
    return map_get(&reflection->seen, key_of(subject, occasion)).number != 0;
}

void add_to_list(Reflection *reflection, ListName list, Type *type) {
    TypeFacts *facts = facts_of(reflection, type);
    // Keeping those of the other lists may bring deeper ones.
    bool is_too_deep = list != LIST_DELEGATES && type->depth > MAX_KEPT_DEPTH;
    if (facts->lists >> list & 1 || is_too_deep)
        return;
    if (!facts->lists && !facts->is_in_keep_file)
        facts->origin = reflection->origin;
    facts->lists |= 1U << list;
    vec_push(&reflection->lists[list], type);
}

void warn(Reflection *reflection, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    reflection->setup.warn(reflection->setup.context, message);
}

typedef struct {
    Reflection *reflection;
    void (*step)(Reflection *reflection, Type *type);
    Type *type;
} Step;

static void run_step(void *context) {
    Step *step = context;
    step->step(step->reflection, step->type);
}

void try_on_type(Reflection *reflection, void (*step)(Reflection *reflection, Type *type), Type *type) {
    failure_try(run_step, &(Step){reflection, step, type}, NULL);
}

void for_each(Reflection *reflection, const Types *types, void (*step)(Reflection *reflection, Type *type)) {
    Origin origin = reflection->origin;
    for (uint32_t i = 0; i < types->count; i++) {
        reflection->origin = origin;
        // The program's own types need no one to name them.
        Type *type = types->items[i];
        reflection->origin.condition =
            is_own(reflection, type->module) ? NULL : facts_of(reflection, type)->origin.symbol;
        try_on_type(reflection, step, type);
    }
}

typedef struct {
    Module *module;
    uint32_t token;
    const char *spelling;
    Type *type;
} Search;

static void search_type(void *context) {
    Search *search = context;
    search->type = search->spelling ? module_find_type_by_spelling(search->module, search->spelling)
                                    : module_type(search->module, search->token, (GenericContext){0});
}

Type *try_type(Module *module, uint32_t token) {
    Search search = {.module = module, .token = token};
    return failure_try(search_type, &search, NULL) ? search.type : NULL;
}

Type *try_spelling(Module *home, const char *spelling) {
    Search search = {.module = home, .spelling = spelling};
    return failure_try(search_type, &search, NULL) ? search.type : NULL;
}

bool is_own(const Reflection *reflection, const Module *module) {
    return module && !module->is_framework && reflection->setup.is_own(reflection->setup.context, module);
}

bool is_corelib_or_support(const Module *module) {
    return module == universe_corelib(module->universe) || same_text(module->name, "Ilc.Support");
}

Type *outermost_type(Type *definition) {
    while (type_enclosing(definition))
        definition = type_enclosing(definition);
    return definition;
}

bool is_generic_definition(const Type *type) {
    return type->definition == type && type->parameter_count > 0;
}

bool is_generated(Type *type) {
    for (; type && type->name; type = type_enclosing(type))
        if (strpbrk(type->name, "<@") && !strstr(type->name, "AnonymousType"))
            return true;
    return false;
}

bool is_collection(Type *type) {
    if (type_is_array(type))
        return true;
    TypeList interfaces = type->module && !type_is(type, KNOWN_STRING) ? type_interfaces(type) : (TypeList){0};
    for (uint32_t i = 0; i < interfaces.count; i++)
        if (type_is_named(interfaces.items[i], "System.Collections", "IEnumerable"))
            return true;
    return false;
}

bool is_constructor(const Method *method) {
    return same_text(method->name, ".ctor");
}
