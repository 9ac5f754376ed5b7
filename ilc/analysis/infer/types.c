// Which types have escaped.
#include "ilc/analysis/infer/internal.h"

TypeFacts *facts_of_type(Inference *inference, Type *type) {
    MapValue *facts = map_at(&inference->types, key_of(type, 0));
    if (!facts->pointer)
        facts->pointer = arena_new(&inference->arena, TypeFacts, 1);
    return facts->pointer;
}

void escape_type(Inference *inference, Type *type) {
    TypeFacts *facts = facts_of_type(inference, type);
    if (facts->has_escaped)
        return;
    facts->has_escaped = true;
    if (world_has(inference->world, symbol_for_type(SYMBOL_CONSTRUCTED, type)))
        vec_push(&inference->escaping, type);
}

void spread_escape(Inference *inference, Type *type) {
    TypeFacts *facts = facts_of_type(inference, type);
    Fact yes = fact_of(number_atom(1));
    escape_method(inference, type_finalizer(type));
    vec_each (test, &facts->tests)
        write_cell(inference, *test, &yes);
    vec_each (selector, &facts->selectors)
        add_override(inference, *selector, type);
    vec_free(&facts->tests);
    vec_free(&facts->selectors);
}

// Array types that are made at run time are in no list.
static bool may_fit_new_array(const World *world, Type *type) {
    return world->makes_array_types &&
           (type_is_array(type) || (type->kind == TYPE_INTERFACE && type->module == universe_corelib(world->universe)));
}

static Cell *watch_instances(Inference *inference, Type *type) {
    Cell *cell = arena_new(&inference->arena, Cell, 1);
    TypeList instances = world_instances(inference->world, type);
    bool has_one = may_fit_new_array(inference->world, type);
    for (uint32_t i = 0; i < instances.count && !has_one; i++) {
        TypeFacts *facts = facts_of_type(inference, instances.items[i]);
        has_one = facts->has_escaped;
        if (!has_one)
            vec_push(&facts->tests, cell);
    }
    if (has_one)
        cell->fact = fact_of(number_atom(1));
    return cell;
}

bool may_have_instance(Inference *inference, Type *type, Callable *asker) {
    TypeFacts *facts = facts_of_type(inference, type);
    if (!facts->instances)
        facts->instances = watch_instances(inference, type);
    return !is_empty(&facts->instances->fact) || !is_empty(read_cell(facts->instances, asker));
}
