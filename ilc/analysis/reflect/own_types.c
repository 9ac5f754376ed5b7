// What is kept for code that reflects on types which cannot be known: the members that it asks for, on the program's
// own types and on the packages' types that code names.
//
// With an engine this is a hint of what will run, so that it is in the image; a miss costs time, and a needless hint
// costs size. Without one it serves the class library's own reflection, and builds that have refused the engine.
#include "ilc/analysis/reflect/internal.h"
#include "ilc/front/metadata/tables.h"

static void list_own_types(Reflection *reflection, Module *module) {
    for (uint32_t row = 2; row <= metadata_row_count(module->metadata, TABLE_TYPE_DEF); row++) {
        Type *type = try_type(module, make_token(TABLE_TYPE_DEF, row));
        if (!type || is_generated(type))
            continue;
        if (!reflection->setup.has_engine)
            describe_type(reflection, type);
        if (!type->is_open)
            add_to_list(reflection, LIST_NAMED, type);
        else if (type->kind == TYPE_CLASS && !(type->attributes & TYPE_ABSTRACT))
            note_generic_type(reflection, type);
    }
}

// A project that no code mentions may be loaded by its name. An engine is left to do that, since it may well not be.
static void list_all_own_types(Reflection *reflection) {
    const ReflectionSetup *setup = &reflection->setup;
    bool lists_projects = !setup->has_engine && reflection->uses & (USES_ANY_TYPE | USES_REFERENCES);
    for (uint32_t i = 0; lists_projects && i < setup->project_count; i++)
        module_facts(reflection, universe_open(setup->universe, setup->projects[i], false));
    for (uint32_t i = 0; i < reflection->modules.count; i++) {
        const ModuleFacts *facts = reflection->modules.items[i];
        if (is_own(reflection, facts->module) && is_first(reflection, facts->module, SEEN_MEMBER))
            list_own_types(reflection, facts->module);
    }
}

// Of a package's type, only what creates it, and reads and writes its properties.
static Members members_for(const Reflection *reflection, const Type *type) {
    if (!type->module || type->module->is_framework)
        return 0;
    Members members = is_own(reflection, type->module) ? ALL_MEMBERS & ~(3 * PUBLIC_NESTED_TYPES)
                                                       : DEFAULT_CONSTRUCTOR | PUBLIC_CONSTRUCTORS | PUBLIC_PROPERTIES;
    return members & reflection->unknown;
}

static void hint_named(Reflection *reflection, Type *type) {
    reflection->guessed = type;
    if (type->module && !type->module->is_framework && !type_is_delegate(type))
        keep_declared_members(reflection, type, members_for(reflection, type));
}

static void keep_named(Reflection *reflection, Type *type) {
    reflection->guessed = type;
    keep_members(reflection, type, members_for(reflection, type) | ALL_INTERFACES);
    keep_requested_names(reflection, type);
}

void keep_for_unknown_types(Reflection *reflection) {
    uint32_t uses = reflection->setup.has_engine ? USES_ANY_TYPE : USES_ANY_TYPE | USES_MAKE_ARRAY | USES_BOXES;
    if (!(reflection->unknown || reflection->name_count || reflection->uses & uses) ||
        reflection->setup.trusts_annotations)
        return;
    if (!blame_request(reflection, UINT32_MAX, NULL))
        blame_use(reflection, uses, "may come upon any type");
    reflection->origin.condition = NULL;
    list_all_own_types(reflection);
    for_each(reflection, &reflection->lists[LIST_NAMED], reflection->setup.has_engine ? hint_named : keep_named);
    reflection->guessed = NULL;
}
