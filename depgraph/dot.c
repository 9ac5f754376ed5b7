// 1. Ask the client how each marked node looks, and sort the drawn ones by label.
// 2. Collect an arrow for each fired edge between drawn nodes.
// 3. Replay the marking breadth first, to learn each hidden node's nearest drawn cause. A drawn node that the replay
//    reaches through a hidden one, and that no arrow from an earlier node enters, gets a dotted arrow from that cause.
// 4. Sort the arrows, merge equal ones, and let cgraph write them.
#include "depgraph/dot.h"

#include <errno.h>
#include <graphviz/cgraph.h>
#include <stdio.h>

#include "depgraph/links.h"
#include "support/text.h"

enum { LABEL_WIDTH = 44 }; // a longer line breaks after its next separator

typedef struct {
    DepNode node;
    DotLook look;
    Agnode_t *drawn;
} Figure;

typedef enum { ARROW_STATIC, ARROW_CONDITIONAL, ARROW_INDIRECT } ArrowKind;

typedef struct {
    uint32_t from, to; // figures, numbered from 1
    ArrowKind kind;
    const char *reason;
} Arrow;

typedef struct {
    uint32_t figure;  // its own, or zero if it is hidden
    uint32_t nearest; // its own figure, or that of its nearest drawn cause
    uint32_t turn;    // when the replay reached it
    const DepEdge *first_edge;
    bool has_arrow; // from a node that the replay reached earlier
} Place;

typedef struct {
    const DepGraph *graph;
    Arena arena;
    VEC(Figure) figures;
    VEC(Arrow) arrows;
    Place *places; // by node
} Drawing;

static int compare_numbers(uint32_t first, uint32_t second) {
    return (first > second) - (first < second);
}

static int compare_figures(const void *left, const void *right) {
    const Figure *first = left, *second = right;
    int order = strcmp(first->look.label, second->look.label);
    order = order ? order : strcmp(first->look.shape, second->look.shape);
    order = order ? order : strcmp(first->look.style, second->look.style);
    return order ? order : compare_numbers(first->node, second->node);
}

static int compare_arrows(const void *left, const void *right) {
    const Arrow *first = left, *second = right;
    int order = compare_numbers(first->from, second->from);
    order = order ? order : compare_numbers(first->to, second->to);
    order = order ? order : strcmp(first->reason, second->reason);
    return order ? order : compare_numbers(first->kind, second->kind);
}

static void collect_figures(Drawing *drawing, DotDescribe *describe, void *context) {
    for (DepNode node = 1; node <= dep_node_count(drawing->graph); node++) {
        DotLook look = {.label = "", .shape = "box", .style = "solid"};
        if (!dep_is_marked(drawing->graph, node) || !describe(context, node, &look))
            continue;
        look.label = arena_format(&drawing->arena, "%s", look.label);
        vec_push(&drawing->figures, (Figure){.node = node, .look = look});
    }
    vec_sort(&drawing->figures, compare_figures);
    for (uint32_t i = 0; i < drawing->figures.count; i++)
        drawing->places[drawing->figures.items[i].node].figure = i + 1;
}

// Makes `nearest`, `turn` and `first_edge` follow the shortest chain of causes from a root.
static void replay_marking(Drawing *drawing) {
    Place *places = drawing->places;
    uint32_t count;
    const DepEdge *edges = dep_edges(drawing->graph, &count);
    DepLinks links = dep_links(drawing->graph);
    DepPaths paths = dep_find_paths(&links);
    for (uint32_t turn = 1; turn < paths.count; turn++) {
        Place *place = &places[paths.order[turn]];
        place->turn = turn;
        place->first_edge = &edges[links.edges[paths.link[paths.order[turn]]]];
        place->nearest = place->figure ? place->figure : places[place->first_edge->source].nearest;
        if (!place->nearest)
            place->nearest = places[place->first_edge->condition].nearest;
    }
    dep_free_paths(&paths);
    dep_free_links(&links);
}

static void add_arrow(Drawing *drawing, uint32_t from, uint32_t to, ArrowKind kind, const DepEdge *edge) {
    if (from && to)
        vec_push(&drawing->arrows, (Arrow){from, to, kind, edge->reason ? edge->reason : ""});
}

static void add_direct_arrow(Drawing *drawing, DepNode from, const DepEdge *edge) {
    Place *cause = &drawing->places[from], *target = &drawing->places[edge->target];
    add_arrow(drawing, cause->figure, target->figure, edge->condition ? ARROW_CONDITIONAL : ARROW_STATIC, edge);
    target->has_arrow |= cause->figure && cause->turn < target->turn;
}

static void collect_arrows(Drawing *drawing) {
    uint32_t count;
    const DepEdge *edges = dep_edges(drawing->graph, &count);
    for (const DepEdge *edge = edges; edge != edges + count; edge++) {
        if (dep_edge_fired(drawing->graph, edge)) {
            add_direct_arrow(drawing, edge->source, edge);
            add_direct_arrow(drawing, edge->condition, edge);
        }
    }
    vec_each (figure, &drawing->figures) {
        const Place *place = &drawing->places[figure->node];
        const DepEdge *edge = place->first_edge;
        if (!edge || place->has_arrow)
            continue;
        uint32_t from = drawing->places[edge->source].nearest;
        from = from ? from : drawing->places[edge->condition].nearest;
        add_arrow(drawing, from, place->figure, edge->condition ? ARROW_CONDITIONAL : ARROW_INDIRECT, edge);
    }
    vec_sort(&drawing->arrows, compare_arrows);
}

// cgraph quotes strings, but Graphviz then reads backslashes and entities in a label as escapes.
static void set_label(void *object, const char *plain, bool has_lines) {
    Text label = {0};
    text_add(&label, "");
    uint32_t width = 0;
    for (const char *next = plain; *next; next++) {
        if (*next == '\\')
            text_add(&label, "\\\\");
        else if (*next == '\n' && has_lines)
            text_add(&label, "\\n");
        else if (*next == '&')
            text_add(&label, "&amp;");
        else
            text_add_bytes(&label, (unsigned char)*next < ' ' ? " " : next, 1);
        if (!has_lines && ++width > LABEL_WIDTH && strchr(" .(<", *next) && strlen(next) > LABEL_WIDTH / 4) {
            text_add(&label, "\\n");
            width = 0;
        }
    }
    agset(object, "label", label.items);
    vec_free(&label);
}

static Agraph_t *open_picture(void) {
    static const struct {
        int kind;
        char *name, *value;
    } defaults[] = {
        {AGRAPH, "ilc_version", "1"},
        {AGRAPH, "nodesep", "0.35"},
        {AGRAPH, "ranksep", "0.45"},
        {AGRAPH, "pad", "0.2"},
        {AGNODE, "fontname", "Helvetica"},
        {AGNODE, "fontsize", "11"},
        {AGNODE, "height", "0.4"},
        {AGNODE, "color", "#24405f"},
        {AGNODE, "fillcolor", "#fdf0c2"},
        {AGNODE, "label", ""},
        {AGNODE, "shape", ""},
        {AGNODE, "style", ""},
        {AGEDGE, "fontsize", "9"},
        {AGEDGE, "fontname", "Helvetica"},
        {AGEDGE, "fontcolor", "#555555"},
        {AGEDGE, "color", "#707b88"},
        {AGEDGE, "arrowsize", "0.7"},
        {AGEDGE, "label", ""},
        {AGEDGE, "style", ""},
    };
    Agraph_t *picture = agopen("dependencies", Agdirected, NULL);
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        agattr(picture, defaults[i].kind, defaults[i].name, defaults[i].value);
    return picture;
}

static void fill_picture(Drawing *drawing, Agraph_t *picture) {
    static char *const arrow_styles[] = {
        [ARROW_STATIC] = "", [ARROW_CONDITIONAL] = "dashed", [ARROW_INDIRECT] = "dotted"};
    Figure *figures = drawing->figures.items;
    for (uint32_t i = 0; i < drawing->figures.count; i++) {
        figures[i].drawn = agnode(picture, arena_format(&drawing->arena, "n%u", i + 1), true);
        set_label(figures[i].drawn, figures[i].look.label, figures[i].look.has_lines);
        agset(figures[i].drawn, "shape", (char *)figures[i].look.shape);
        agset(figures[i].drawn, "style",
              arena_format(&drawing->arena, "%s%s", figures[i].look.style, figures[i].look.is_filled ? ",filled" : ""));
    }
    vec_each (arrow, &drawing->arrows) {
        if (arrow != drawing->arrows.items && compare_arrows(arrow - 1, arrow) == 0)
            continue;
        Agedge_t *edge = agedge(picture, figures[arrow->from - 1].drawn, figures[arrow->to - 1].drawn, NULL, true);
        set_label(edge, *arrow->reason ? arena_format(&drawing->arena, " %s ", arrow->reason) : "", false);
        agset(edge, "style", arrow_styles[arrow->kind]);
    }
}

bool dep_write_dot(const DepGraph *graph, const char *path, bool runs_sideways, DotDescribe *describe, void *context) {
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    Drawing drawing = {.graph = graph, .places = allocate(dep_node_count(graph) + 1, sizeof(Place))};
    collect_figures(&drawing, describe, context);
    replay_marking(&drawing);
    collect_arrows(&drawing);

    Agraph_t *picture = open_picture();
    if (runs_sideways)
        agattr(picture, AGRAPH, "rankdir", "LR");
    fill_picture(&drawing, picture);
    int error = agwrite(picture, file) == 0 ? 0 : errno;
    if (fclose(file) != 0 && !error)
        error = errno;
    agclose(picture);

    free(drawing.places);
    vec_free(&drawing.figures);
    vec_free(&drawing.arrows);
    arena_free(&drawing.arena);
    errno = error;
    return !error;
}
