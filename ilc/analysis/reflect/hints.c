// With an engine, reflection needs nothing kept. These rules only guess what it will run, so that this is in the image
// and need not be compiled while the program runs. A miss costs time, and a needless hint costs size and build time.
#include "ilc/analysis/reflect/internal.h"
#include "ilc/front/metadata/tables.h"

static bool asks_any_type(const Reflection *reflection) {
    return reflection->unknown || reflection->name_count || reflection->uses & USES_ANY_TYPE;
}

static void list_own_types(Reflection *reflection, Module *module) {
    for (uint32_t row = 2; row <= metadata_row_count(module->metadata, TABLE_TYPE_DEF); row++) {
        Type *type = try_type(module, make_token(TABLE_TYPE_DEF, row));
        if (!type || is_generated(type))
            continue;
        if (!type->is_open)
            add_to_list(reflection, LIST_SEEDS, type);
        else if (type->kind == TYPE_CLASS && !(type->attributes & TYPE_ABSTRACT))
            note_generic_type(reflection, type, NULL, false);
    }
}

// A project that no code mentions may be loaded by its name. It is left to the engine, since it may well not be.
static void list_all_own_types(Reflection *reflection) {
    for (uint32_t i = 0; i < reflection->modules.count; i++) {
        const ModuleFacts *facts = reflection->modules.items[i];
        if (is_own(reflection, facts->module) && is_first(reflection, facts->module, SEEN_MEMBER))
            list_own_types(reflection, facts->module);
    }
}

// What creates a type from outside the class library, and reads and writes its properties.
static void hint_named(Reflection *reflection, Type *type) {
    if (!type->module || type->module->is_framework || type_is_delegate(type))
        return;
    Members members = is_own(reflection, type->module) ? ALL_MEMBERS & ~(3 * PUBLIC_NESTED_TYPES)
                                                       : DEFAULT_CONSTRUCTOR | PUBLIC_CONSTRUCTORS | PUBLIC_PROPERTIES;
    keep_declared_members(reflection, type, members & reflection->unknown);
}

void hint_unknown_types(Reflection *reflection) {
    if (!asks_any_type(reflection))
        return;
    list_all_own_types(reflection);
    for_each(reflection, &reflection->lists[LIST_SEEDS], hint_named);
    for_each(reflection, &reflection->lists[LIST_NAMED], hint_named);
}
