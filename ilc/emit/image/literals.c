#include "ilc/emit/image/writer.h"

static int compare_literals(const void *left, const void *right) {
    const Symbol *a = *(Symbol *const *)left, *b = *(Symbol *const *)right;
    return a->size != b->size ? (a->size > b->size) - (a->size < b->size) : memcmp(a->bytes, b->bytes, a->size);
}

static bool interns_strings(const World *world) {
    Type *literals = module_find_type(universe_module(world->universe, "Ilc.Support"), "Ilc.Literals");
    return world_has(world, symbol_for_method(SYMBOL_CODE, type_find_method(literals, "Find", 1)));
}

void image_add_literals(Image *image, const World *world) {
    if (!world->is_open && !interns_strings(world))
        return;
    VEC(Symbol *) literals = {0};
    for (uint32_t i = 0; i < world->symbols.count; i++)
        if (world->symbols.items[i]->kind == SYMBOL_STRING)
            vec_push(&literals, world->symbols.items[i]);
    vec_sort(&literals, compare_literals);

    Draft draft = draft_named(image, "ilc_literals", SECTION_CONSTANT);
    draft_integer(&draft, literals.count, sizeof(uint64_t));
    vec_each (literal, &literals)
        draft_address(&draft, *literal, 0);
    draft_finish(&draft, image, "Blob");
    vec_free(&literals);
}
