// Types that the program names in strings.
#include "ilc/analysis/reflect/internal.h"

Module *find_assembly(Reflection *reflection, const char *name) {
    name += strspn(name, " ");
    int length = (int)strcspn(name, ",");
    while (length && name[length - 1] == ' ')
        length--;
    return universe_module(reflection->setup.universe, arena_format(&reflection->arena, "%.*s", length, name));
}

// The name may lead through an assembly that only forwards the type.
static void keep_forwarder(Reflection *reflection, const char *spelling, Type *type) {
    const char *bracket = strrchr(spelling, ']');
    const char *comma = strchr(bracket ? bracket : spelling, ',');
    Module *named = comma && type->definition ? find_assembly(reflection, comma + 1) : NULL;
    if (!named || named == type->module)
        return;
    Type *outermost = outermost_type(type->definition);
    if (!map_at(&reflection->seen, key_of_pair(named, outermost))->number++)
        vec_push(&reflection->forwarders, (Forwarder){named, outermost});
}

Type *keep_type_by_name(Reflection *reflection, Module *home, const char *spelling) {
    Type *type = try_spelling(home, spelling);
    if (!type)
        return NULL;
    keep_members(reflection, type, ALL_INTERFACES);
    note_named(reflection, type);
    if (is_generic_definition(type))
        note_generic_type(reflection, type);
    else
        add_to_list(reflection, LIST_NAMED, type);
    keep_forwarder(reflection, spelling, type);
    return type;
}

// False if it may yet name a type of an assembly that the program has not reached.
static bool resolve_literal(Reflection *reflection, const Literal *literal) {
    if (literal->home && keep_type_by_name(reflection, literal->home->module, literal->text))
        return true;
    if (strchr(literal->text, ',') || (literal->home && !(literal->home->uses & USES_TYPE_IN_ASSEMBLY)))
        return true;
    for (uint32_t i = 0; i < reflection->modules.count; i++)
        if (keep_type_by_name(reflection, reflection->modules.items[i]->module, literal->text))
            return true;
    return false;
}

// The class library's strings count only for its own searches.
static bool may_be_searched_for(const Reflection *reflection, const Literal *literal) {
    return !literal->home ||
           (literal->home->module->is_framework ? literal->home->uses : reflection->uses) & USES_COMPUTED_NAME;
}

void keep_literal_types(Reflection *reflection) {
    for (uint32_t i = 0; i < reflection->literals.count; i++) {
        Literal *literal = &reflection->literals.items[i];
        if (literal->modules_seen >= reflection->modules.count || !may_be_searched_for(reflection, literal))
            continue;
        blame(reflection, literal->origin, "names a type in a string");
        literal->modules_seen = resolve_literal(reflection, literal) ? UINT32_MAX : reflection->modules.count;
    }
}
