#include "ilc/explain/graph.h"

#include "depgraph/excerpt.h"
#include "ilc/front/types/names.h"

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
    *look = (DotLook){drawing->label.items, marks[symbol->kind].shape, marks[symbol->kind].style, false};
    return true;
}

bool graph_write(const World *world, const char *path, bool draws_everything) {
    Drawing drawing = {world, draws_everything, {0}};
    bool is_written = dep_write_dot(world->graph, path, false, describe, &drawing);
    vec_free(&drawing.label);
    return is_written;
}

// ---- Details: small parts of the graph, which are copied into a graph of their own

typedef struct {
    const World *world;
    const Symbol *focus;
    DotExcerpt excerpt;
    Text label;
} Detail;

static DepNode copy_node(Detail *detail, DepNode node) {
    if (!node)
        return 0;
    const Symbol *symbol = dep_subject(detail->world->graph, node);
    detail->label.count = 0;
    name_symbol(&detail->label, symbol);
    bool has_mark = marks[symbol->kind].shape;
    return excerpt_node(&detail->excerpt, node,
                        (DotLook){detail->label.items, has_mark ? marks[symbol->kind].shape : "note",
                                  has_mark ? marks[symbol->kind].style : "solid", symbol == detail->focus});
}

static void copy_edge(Detail *detail, const DepEdge *edge) {
    DepEdge copy = {.reason = edge->reason};
    copy.source = copy_node(detail, edge->source);
    copy.condition = copy_node(detail, edge->condition);
    copy.target = copy_node(detail, edge->target);
    excerpt_edge(&detail->excerpt, copy);
}

static bool finish_detail(Detail *detail, const char *path) {
    vec_free(&detail->label);
    return excerpt_finish(&detail->excerpt, path);
}

bool graph_write_edges(const World *world, const DepEdge *const *edges, uint32_t count, const Symbol *focus,
                       const char *path) {
    Detail detail = {.world = world, .focus = focus};
    for (uint32_t i = 0; i < count; i++)
        copy_edge(&detail, edges[i]);
    return finish_detail(&detail, path);
}

static bool is_users_node(const World *world, DepNode node) {
    const Symbol *symbol = node ? dep_subject(world->graph, node) : NULL;
    return symbol && is_drawn(&(Drawing){.world = world}, symbol);
}

// Copies at most `most` of the edges that enter the focus, or of those that leave it, and counts the rest in one node.
static void copy_side(Detail *detail, bool enters, uint32_t most) {
    const DepGraph *graph = detail->world->graph;
    DepNode focus = copy_node(detail, world_node(detail->world, detail->focus)),
            node = world_node(detail->world, detail->focus);
    uint32_t count, found = 0;
    const DepEdge *edges = dep_edges(graph, &count);
    for (int wants_users = 1; wants_users >= 0; wants_users--) {
        for (const DepEdge *edge = edges; edge != edges + count; edge++) {
            bool touches = enters ? edge->target == node : edge->source == node || edge->condition == node;
            if (touches && dep_edge_fired(graph, edge) &&
                is_users_node(detail->world, enters ? edge->source : edge->target) == wants_users && ++found <= most)
                copy_edge(detail, edge);
        }
    }
    if (found <= most)
        return;
    detail->label.count = 0;
    text_format(&detail->label, "%u more", found - most);
    DepNode rest = excerpt_node(&detail->excerpt, UINT32_MAX - enters,
                                (DotLook){detail->label.items, "plaintext", "solid", false});
    excerpt_edge(&detail->excerpt, (DepEdge){.source = enters ? rest : focus, .target = enters ? focus : rest});
}

bool graph_write_focus(const World *world, const Symbol *focus, bool draws_everything, const char *path) {
    enum { READABLE = 12 }; // edges on each side, so that the picture fits on a screen
    Detail detail = {.world = world, .focus = focus, .excerpt.runs_sideways = true};
    copy_side(&detail, true, draws_everything ? UINT32_MAX : READABLE);
    copy_side(&detail, false, draws_everything ? UINT32_MAX : READABLE);
    return finish_detail(&detail, path);
}
