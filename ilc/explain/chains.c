#include "ilc/explain/chains.h"

#include "ilc/explain/retelling.h"
#include "ilc/front/types/names.h"

Chains chains_find(const Compilation *compilation, const World *world) {
    Chains chains = {compilation, *world, .is_retold = world == compilation->inferred && world != compilation->marked};
    if (chains.is_retold)
        chains.world.graph = retell_graph(world, compilation->marked);
    chains.links = dep_links(chains.world.graph);
    chains.paths = dep_find_paths(&chains.links);
    return chains;
}

const World *world_explaining(const Compilation *compilation, const Symbol *symbol) {
    const World *abandoned = compilation->abandoned;
    if (is_door(symbol) && abandoned && world_has(abandoned, symbol))
        return abandoned;
    return is_door(symbol) && compilation->undeferred ? compilation->undeferred : compilation->inferred;
}

void chains_free(Chains *chains) {
    dep_free_paths(&chains->paths);
    dep_free_links(&chains->links);
    if (chains->is_retold)
        dep_free(chains->world.graph);
}

const DepEdge *chains_last_edge(const Chains *chains, DepNode node) {
    uint32_t count;
    return &dep_edges(chains->world.graph, &count)[chains->links.edges[chains->paths.link[node]]];
}

Symbol *chains_symbol(const Chains *chains, DepNode node) {
    return node ? dep_subject(chains->world.graph, node) : NULL;
}

Symbol *chains_last_method(const Chains *chains, const Symbol *symbol) {
    DepNode cause = chains_last_edge(chains, world_node(&chains->world, symbol))->source;
    while (cause && chains_symbol(chains, cause)->kind != SYMBOL_CODE)
        cause = chains_last_edge(chains, cause)->source;
    return chains_symbol(chains, cause);
}

json_t *chains_last_step(const Chains *chains, DepNode node) {
    const DepEdge *edge = chains_last_edge(chains, node);
    const Symbol *source = chains_symbol(chains, edge->source), *symbol = chains_symbol(chains, node);
    json_t *step = subject_describe(symbol);
    json_object_set_new(step, "reason", text_value(edge->reason ? edge->reason : ""));
    if (edge->detail && source && source->kind == SYMBOL_CODE)
        add_source_line(step, chains->compilation->imports, source->method, edge->detail - 1);
    return step;
}

EdgeList chains_edges(const Chains *chains, const Symbol *symbol) {
    EdgeList edges = {0}, waiting = {0};
    Map listed = {0};
    map_at(&listed, key_of(NULL, 0))->number = 1;
    vec_push(&waiting, chains_last_edge(chains, world_node(&chains->world, symbol)));
    while (waiting.count) {
        const DepEdge *edge = vec_last(&waiting);
        DepNode cause = map_get(&listed, key_of(NULL, edge->source)).number ? edge->condition : edge->source;
        if (map_get(&listed, key_of(NULL, cause)).number) {
            map_at(&listed, key_of(NULL, edge->target))->number = 1;
            vec_push(&edges, vec_pop(&waiting));
        } else {
            vec_push(&waiting, chains_last_edge(chains, cause));
        }
    }
    map_free(&listed);
    vec_free(&waiting);
    return edges;
}

// "Sparrow is constructed in Main"
static void state_cause(Text *text, const Chains *chains, DepNode node) {
    static const char *const verbs[SYMBOL_KIND_COUNT] = {
        [SYMBOL_CONSTRUCTED] = "constructed", [SYMBOL_VIRTUAL_USE] = "called", [SYMBOL_TYPE] = "named"};
    const Symbol *symbol = chains_symbol(chains, node),
                 *user = chains_symbol(chains, chains_last_edge(chains, node)->source);
    name_symbol(text, symbol);
    text_format(text, " is %s", verbs[symbol->kind] ? verbs[symbol->kind] : "needed");
    if (user) {
        text_add(text, user->kind == SYMBOL_CODE ? " in " : " for ");
        name_symbol(text, user);
    }
}

static void add_note(json_t *step, const Chains *chains, const DepEdge *edge) {
    const Symbol *symbol = chains_symbol(chains, edge->target);
    bool is_constructor = symbol->kind == SYMBOL_CODE && same_text(symbol->method->name, ".cctor");
    const char *obstacle =
        is_constructor ? preinit_obstacle(chains->compilation->preinit, symbol->method->owner) : NULL;
    Text note = {0};
    if (edge->source && edge->condition) {
        state_cause(&note, chains, edge->source);
        text_add(&note, ", and ");
        state_cause(&note, chains, edge->condition);
    } else if (obstacle) {
        text_format(&note, "It cannot run at compile time, since it %s", obstacle);
    }
    if (note.count)
        json_object_set_new(step, "note", take_text(&note));
}

json_t *chains_describe(const Chains *chains, const Symbol *symbol) {
    EdgeList edges = chains_edges(chains, symbol);
    Map numbers = {0}; // of the steps, by node
    json_t *steps = json_array();
    for (uint32_t i = 0; i < edges.count; i++) {
        const DepEdge *edge = edges.items[i];
        map_at(&numbers, key_of(NULL, edge->target))->number = i + 1;
        json_t *step = chains_last_step(chains, edge->target), *causes = json_array();
        const DepNode nodes[] = {edge->source, edge->condition};
        for (size_t j = 0; j < COUNT_OF(nodes); j++)
            if (nodes[j])
                json_array_append_new(causes,
                                      json_integer((json_int_t)map_get(&numbers, key_of(NULL, nodes[j])).number));
        json_object_set_new(step, "step", json_integer(i + 1));
        json_object_set_new(step, "causes", causes);
        add_note(step, chains, edge);
        json_array_append_new(steps, step);
    }
    map_free(&numbers);
    vec_free(&edges);
    return steps;
}

void chain_print(const json_t *steps) {
    json_t *rows = json_deep_copy(steps);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i), *causes = json_object_get(row, "causes");
        Text from = {0};
        for (size_t j = 0; j < json_array_size(causes); j++)
            text_format(&from, "%s%lld", j ? "+" : "", json_integer_value(json_array_get(causes, j)));
        json_object_set_new(row, "from", take_text(&from));
    }
    print_table(rows, (TableColumn[]){{"STEP", "step", SHOW_NUMBER},
                                      {"FROM", "from", SHOW_TEXT},
                                      {"AT", "source", SHOW_TEXT},
                                      {"REASON", "reason", SHOW_TEXT},
                                      {"NAME", "name", SHOW_TEXT},
                                      {0}});
    json_decref(rows);
}
