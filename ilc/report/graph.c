#include "ilc/report/graph.h"

#include "depgraph/dot.h"
#include "ilc/types/names.h"

typedef struct {
    const World *world;
    bool draws_everything;
    Text label;
} Drawing;

static const struct {
    const char *shape, *style;
} marks[SYMBOL_KIND_COUNT] = {
    [SYMBOL_CODE] = {"box", "solid"},
    [SYMBOL_VIRTUAL_USE] = {"box", "dashed"},
    [SYMBOL_CONSTRUCTED] = {"ellipse", "solid"},
    [SYMBOL_TYPE] = {"ellipse", "dotted"},
};

static bool is_users(const Type *type) {
    return type->module && !type->module->is_framework && !starts_with(type->name, "<PrivateImplementationDetails>");
}

static bool is_drawn(const Drawing *drawing, const Symbol *symbol) {
    if (!marks[symbol->kind].shape)
        return false;
    if (symbol->kind == SYMBOL_CODE || symbol->kind == SYMBOL_VIRTUAL_USE)
        return drawing->draws_everything || symbol->method == drawing->world->root ||
               (symbol->method->kind == METHOD_DECLARED && is_users(symbol->method->owner));
    // A constructed type's one ellipse stands for its MethodTable too.
    if (symbol->kind == SYMBOL_TYPE && world_has(drawing->world, symbol_for_type(SYMBOL_CONSTRUCTED, symbol->type)))
        return false;
    return drawing->draws_everything || is_users(symbol->type);
}

static bool describe(void *context, DepNode node, DotLook *look) {
    Drawing *drawing = context;
    const Symbol *symbol = dep_subject(drawing->world->graph, node);
    if (!is_drawn(drawing, symbol))
        return false;
    drawing->label.count = 0;
    name_symbol(&drawing->label, symbol);
    *look = (DotLook){drawing->label.items, marks[symbol->kind].shape, marks[symbol->kind].style};
    return true;
}

bool graph_write(const World *world, const char *path, bool draws_everything) {
    Drawing drawing = {world, draws_everything, {0}};
    bool is_written = dep_write_dot(world->graph, path, describe, &drawing);
    vec_free(&drawing.label);
    return is_written;
}
