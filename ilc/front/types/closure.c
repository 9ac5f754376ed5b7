// Loads all that a type's run-time descriptor can mention, so that a broken type fails where it is used, as on the JIT.
#include "ilc/front/types/internal.h"

typedef struct {
    VEC(Type *) stack, found;
    Map seen;
} Search;

static void add_types(Search *search, TypeList types) {
    for (uint32_t i = 0; i < types.count; i++) {
        Type *type = types.items[i];
        if (type && !type->state->is_closure_loaded && !map_at(&search->seen, key_of(type, 0))->number++)
            vec_push(&search->stack, type);
    }
}

// Depth first, so that bases which grow without end, as in `class A<T> : B<A<A<T>>>`, soon reach the limit on nesting.
static void load_all(void *context) {
    Search *search = context;
    while (search->stack.count) {
        Type *type = vec_pop(&search->stack);
        vec_push(&search->found, type);
        add_types(search, (TypeList){&type->element, 1});
        add_types(search, type->arguments);
        if (type->signature) {
            add_types(search, (TypeList){&type->signature->result, 1});
            add_types(search, type->signature->params);
        }
        if (type->is_open || type->kind > TYPE_ARRAY)
            continue;
        TypeList interfaces = type_interfaces(type);
        if (type->kind == TYPE_STRUCT)
            type_layout(type);
        // The class library's own bases and interfaces are sound, and many.
        if (type->module && !type->module->is_framework) {
            add_types(search, (TypeList){(Type *[]){type_base(type)}, 1});
            add_types(search, interfaces);
        }
    }
}

void type_load_closure(Type *type) {
    Search search = {0};
    Failure failure;
    add_types(&search, (TypeList){&type, 1});
    bool is_loaded = !search.stack.count || failure_try(load_all, &search, &failure);
    for (uint32_t i = 0; is_loaded && i < search.found.count; i++)
        search.found.items[i]->state->is_closure_loaded = true;
    vec_free(&search.stack);
    vec_free(&search.found);
    map_free(&search.seen);
    if (!is_loaded)
        failure_raise_again(&failure);
}
