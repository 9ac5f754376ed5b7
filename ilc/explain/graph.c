#include "ilc/explain/graph.h"

#include "depgraph/excerpt.h"

static const struct {
    const char *shape, *style;
} marks[NODE_KIND_COUNT] = {
    [SYMBOL_CODE] = {"box", "solid"},
    [SYMBOL_VIRTUAL_USE] = {"box", "dashed"},
    [SYMBOL_CONSTRUCTED] = {"ellipse", "solid"},
    [SYMBOL_TYPE] = {"ellipse", "dotted"},
};

static DotLook look_of(const Dossier *dossier, DepNode node, bool is_filled) {
    uint32_t kind = dossier->nodes.items[node].kind;
    bool has_mark = marks[kind].shape;
    return (DotLook){node_name(dossier, node), has_mark ? marks[kind].shape : "note",
                     has_mark ? marks[kind].style : "solid", .is_filled = is_filled};
}

static bool is_drawn(const Dossier *dossier, DepNode node, bool draws_everything) {
    uint32_t kind = dossier->nodes.items[node].kind;
    // A constructed type's one ellipse stands for its MethodTable too.
    if (!node || !marks[kind].shape || (kind == SYMBOL_TYPE && node_is(dossier, node, NODE_IS_SECOND)) ||
        (kind != SYMBOL_VIRTUAL_USE && !node_is(dossier, node, NODE_IS_PRESENT)))
        return false;
    return draws_everything || node_is(dossier, node, NODE_IS_START) ||
           (node_is(dossier, node, NODE_IS_WRITTEN) && node_is_users(dossier, node));
}

typedef struct {
    const Dossier *dossier;
    bool draws_everything;
    uint32_t *count;
} Drawing;

static bool describe(void *context, DepNode node, DotLook *look) {
    const Drawing *drawing = context;
    if (!is_drawn(drawing->dossier, node, drawing->draws_everything))
        return false;
    *look = look_of(drawing->dossier, node, false);
    ++*drawing->count;
    return true;
}

bool graph_write(const Dossier *dossier, const char *path, bool draws_everything, uint32_t *count) {
    DepGraph *graph = dep_new();
    for (DepNode node = 1; node < dossier->nodes.count; node++)
        dep_add_node(graph, NULL, 0);
    vec_each (edge, &dossier->edges)
        dep_add_edge(graph, *edge);
    dep_mark(graph, &(DepClient){0});
    bool is_written = dep_write_dot(graph, path, false, describe, &(Drawing){dossier, draws_everything, count});
    dep_free(graph);
    return is_written;
}

// ---- Details: small parts of the graph, which are copied into a graph of their own

typedef struct {
    const Dossier *dossier;
    DepNode focus;
    DotExcerpt excerpt;
} Detail;

static DepNode copy_node(Detail *detail, DepNode node) {
    return node ? excerpt_node(&detail->excerpt, node, look_of(detail->dossier, node, node == detail->focus)) : 0;
}

static void copy_edge(Detail *detail, const DepEdge *edge) {
    DepEdge copy = {.reason = edge->reason};
    copy.source = copy_node(detail, edge->source);
    copy.condition = copy_node(detail, edge->condition);
    copy.target = copy_node(detail, edge->target);
    excerpt_edge(&detail->excerpt, copy);
}

bool graph_write_edges(const Dossier *dossier, const EdgeList *edges, DepNode focus, const char *path) {
    Detail detail = {dossier, .focus = focus};
    vec_each (edge, edges)
        copy_edge(&detail, *edge);
    return excerpt_finish(&detail.excerpt, path);
}

// Copies at most `most` of the edges that enter the focus, or of those that leave it, and counts the rest in one node.
static void copy_side(Detail *detail, bool enters, uint32_t most) {
    DepNode node = detail->focus, focus = copy_node(detail, node);
    uint32_t found = 0;
    for (int wants_users = 1; wants_users >= 0; wants_users--) {
        vec_each (edge, &detail->dossier->edges) {
            bool touches = enters ? edge->target == node : edge->source == node || edge->condition == node;
            if (touches && is_drawn(detail->dossier, enters ? edge->source : edge->target, false) == wants_users &&
                ++found <= most)
                copy_edge(detail, edge);
        }
    }
    if (found <= most)
        return;
    const char *label = arena_format(&detail->excerpt.arena, "%u more", found - most);
    DepNode rest = excerpt_node(&detail->excerpt, UINT32_MAX - enters, (DotLook){label, "plaintext", .style = "solid"});
    excerpt_edge(&detail->excerpt, (DepEdge){.source = enters ? rest : focus, .target = enters ? focus : rest});
}

bool graph_write_focus(const Dossier *dossier, DepNode focus, bool draws_everything, const char *path) {
    enum { READABLE = 12 }; // edges on each side, so that the picture fits on a screen
    Detail detail = {dossier, focus, .excerpt.runs_sideways = true};
    copy_side(&detail, true, draws_everything ? UINT32_MAX : READABLE);
    copy_side(&detail, false, draws_everything ? UINT32_MAX : READABLE);
    return excerpt_finish(&detail.excerpt, path);
}
