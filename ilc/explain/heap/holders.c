// `ilc heap --why`: what keeps the objects of a type alive.
#include <errno.h>

#include "depgraph/excerpt.h"
#include "ilc/driver/console.h"
#include "ilc/explain/answer.h"
#include "ilc/explain/heap/heap.h"
#include "ilc/explain/heap/wording.h"
#include "ilc/explain/match.h"

typedef VEC(uint32_t) Numbers;

// Marks the types that match best, whether or not they have objects, and lists their names.
static bool *find_types(const Snapshot *snapshot, const Options *options, json_t *names) {
    Query *query = query_new(options->heap_why);
    MatchRank *ranks = allocate(snapshot->type_count + 1, sizeof *ranks), best = MATCH_NONE;
    for (uint32_t type = 0; type <= snapshot->type_count; type++) {
        ranks[type] = query_match(query, snapshot_type_name(snapshot, type));
        best = ranks[type] > best ? ranks[type] : best;
        query_consider(query, snapshot_type_name(snapshot, type));
    }
    if (!best) {
        Text nearest = {0};
        query_add_nearest(query, &nearest);
        console_fail(EXIT_BAD_INPUT, "%s: has no type named %s%s", options->operands.items[0], options->heap_why,
                     nearest.items);
    }
    bool *is_wanted = allocate(snapshot->type_count + 1, sizeof *is_wanted);
    for (uint32_t type = 0; type <= snapshot->type_count; type++) {
        is_wanted[type] = ranks[type] == best;
        if (is_wanted[type])
            json_array_append_new(names, json_string(snapshot_type_name(snapshot, type)));
    }
    free(ranks);
    query_free(query);
    return is_wanted;
}

static int most_retaining_first(const void *left, const void *right, void *steps) {
    uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    uint64_t one = ((const RouteStep *)steps)[first].retained, other = ((const RouteStep *)steps)[second].retained;
    return one == other ? (first > second) - (first < second) : one < other ? 1 : -1;
}

static Numbers rank_routes(const Routes *routes) {
    Numbers ends = {0};
    for (uint32_t step = 1; step < routes->count; step++)
        if (routes->items[step].count)
            vec_push(&ends, step);
    if (ends.count)
        qsort_r(ends.items, ends.count, sizeof *ends.items, most_retaining_first, routes->items);
    return ends;
}

// ---- The picture

static DepNode draw_step(DotExcerpt *excerpt, const RouteStep *step, uint32_t number, const json_t *words) {
    Text label = {0};
    text_add(&label, text_at(words, "type"));
    if (step->method)
        text_format(&label, " to %s", text_at(words, "method"));
    if (step->count)
        text_format(&label, ": %s (%s)", digits(step->count).text, rounded_bytes(step->retained).text);
    DepNode node =
        excerpt_node(excerpt, number, (DotLook){label.items, "ellipse", "solid", .is_filled = step->count > 0});
    if (step->repeats)
        excerpt_edge(excerpt, (DepEdge){.source = node, .target = node, .reason = "and so on"});
    vec_free(&label);
    return node;
}

// A root's box is numbered past the steps.
static DepNode draw_route(DotExcerpt *excerpt, const Snapshot *snapshot, const Routes *routes, uint32_t number) {
    const RouteStep *step = &routes->items[number];
    json_t *words = describe_step(snapshot, routes, number);
    DepEdge edge = {.target = draw_step(excerpt, step, number, words)};
    if (step->previous) {
        edge.source = draw_route(excerpt, snapshot, routes, step->previous);
        edge.reason = text_at(words, "reference");
    } else {
        edge.source = excerpt_node(excerpt, (uint64_t)routes->count + step->slot,
                                   (DotLook){text_at(words, "reference"), "box", .style = "solid"});
    }
    excerpt_edge(excerpt, edge);
    json_decref(words);
    return edge.target;
}

// ---- The text

static void print_route(const json_t *route) {
    json_t *path = json_object_get(route, "path");
    for (size_t i = 0; i < json_array_size(path); i++) {
        json_t *step = json_array_get(path, i);
        const char *method = text_at(step, "method");
        json_object_set_new(
            step, "object",
            json_sprintf("%s%s%s%s", text_at(step, "type"), *method ? " to " : "", method,
                         json_is_true(json_object_get(step, "repeats")) ? ", and more of these in turn" : ""));
    }
    print_line("%s:", text_at(route, "summary"));
    print_blank_line();
    print_table(path, (TableColumn[]){{"REFERENCE", "reference", SHOW_TEXT}, {"OBJECT", "object", SHOW_TEXT}, {0}});
}

static void print_routes(const json_t *answer, uint32_t top) {
    const json_t *types = json_object_get(answer, "types"), *routes = json_object_get(answer, "routes");
    size_t type_count = json_array_size(types);
    if (type_count > 1) {
        print_line("%zu types match %s:", type_count, text_at(answer, "query"));
        for (size_t i = 0; i < type_count && i < top; i++)
            print_line("  %s", json_string_value(json_array_get(types, i)));
        print_rest(top, (int64_t)type_count);
        print_blank_line();
    }
    if (!json_array_size(routes))
        print_line("No object of %s is alive.", type_count > 1 ? "these" : json_string_value(json_array_get(types, 0)));
    for (size_t i = 0; i < json_array_size(routes); i++) {
        if (i)
            print_blank_line();
        print_route(json_array_get(routes, i));
    }
    print_rest(json_array_size(routes), number_at(answer, "route_count"));
}

void answer_heap_why(const Options *options, const char *dot) {
    Snapshot snapshot = snapshot_read(options->operands.items[0]);
    json_t *answer = answer_new(), *types = json_array(), *described = json_array();
    bool *is_wanted = find_types(&snapshot, options, types);
    Routes routes = routes_find(&snapshot, is_wanted);
    Numbers ends = rank_routes(&routes);
    DotExcerpt excerpt = {0};
    for (uint32_t i = 0; i < ends.count && i < options->top; i++) {
        json_array_append_new(described, describe_route(&snapshot, &routes, ends.items[i]));
        if (dot)
            draw_route(&excerpt, &snapshot, &routes, ends.items[i]);
    }
    if (dot && !excerpt_finish(&excerpt, dot))
        console_fail(EXIT_BAD_INPUT, "%s: %s", options->dot, strerror(errno));
    json_object_update_new(answer, json_pack("{so so sI so}", "query", text_value(options->heap_why), "types", types,
                                             "route_count", (json_int_t)ends.count, "routes", described));
    if (options->json)
        answer_print(answer);
    else
        print_routes(answer, options->top);
    json_decref(answer);
    vec_free(&ends);
    vec_free(&routes);
    free(is_wanted);
    snapshot_free(&snapshot);
}
