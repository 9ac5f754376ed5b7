#include "ilc/explain/chains.h"

Chains chains_find(const Dossier *dossier, const Compilation *compilation) {
    Chains chains = {dossier, compilation,
                     .links = dep_links_of(dossier->edges.items, dossier->edges.count, dossier->nodes.count - 1)};
    chains.paths = dep_find_paths(&chains.links);
    return chains;
}

void chains_free(Chains *chains) {
    dep_free_paths(&chains->paths);
    dep_free_links(&chains->links);
}

const DepEdge *chains_last_edge(const Chains *chains, DepNode node) {
    return &chains->dossier->edges.items[chains->links.edges[chains->paths.link[node]]];
}

void add_short_node_name(Text *text, const Dossier *dossier, DepNode node) {
    uint32_t kind = dossier->nodes.items[node].kind;
    Text name = {0};
    add_short_name(&name, node_name(dossier, node), kind == SYMBOL_CONSTRUCTED || kind == SYMBOL_TYPE ? 1 : 2);
    text_add(text, strstr(name.items, ">b__") ? "a lambda" : name.items); // as the C# compiler names them
    vec_free(&name);
}

json_t *node_describe(const Dossier *dossier, DepNode node) {
    return json_pack("{so ss}", "name", text_value(node_name(dossier, node)), "kind",
                     kind_name(dossier->nodes.items[node].kind));
}

void add_edge_line(json_t *step, const Chains *chains, const DepEdge *edge) {
    const Dossier *dossier = chains->dossier;
    const Node *source = &dossier->nodes.items[edge->source];
    if (edge->detail && source->kind == NODE_SETTING)
        add_line_of_file(step, node_name(dossier, edge->source), edge->detail);
    const char *assembly = word_text(dossier, node_assembly(dossier, edge->source)->name);
    const Module *module = edge->detail && source->flags & NODE_HAS_LINES
                               ? universe_module(chains->compilation->universe, assembly)
                               : NULL;
    if (module)
        add_line_of_row(step, module, source->row, edge->detail - 1);
}

json_t *edge_describe(const Chains *chains, const DepEdge *edge) {
    json_t *step = node_describe(chains->dossier, edge->target);
    json_object_set_new(step, "reason", text_value(edge->reason));
    add_edge_line(step, chains, edge);
    return step;
}

EdgeList chains_edges(const Chains *chains, DepNode node) {
    EdgeList edges = {0}, waiting = {0};
    Map listed = {0};
    map_at(&listed, key_of(NULL, 0))->number = 1;
    vec_push(&waiting, chains_last_edge(chains, node));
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
    static const char *const verbs[NODE_KIND_COUNT] = {
        [SYMBOL_CONSTRUCTED] = "constructed", [SYMBOL_VIRTUAL_USE] = "called", [SYMBOL_TYPE] = "named"};
    const Dossier *dossier = chains->dossier;
    const char *verb = verbs[dossier->nodes.items[node].kind];
    DepNode user = chains_last_edge(chains, node)->source;
    text_format(text, "%s is %s", node_name(dossier, node), verb ? verb : "needed");
    if (user)
        text_format(text, " %s %s", dossier->nodes.items[user].kind == SYMBOL_CODE ? "in" : "for",
                    node_name(dossier, user));
}

// Whether its source reflects on many types, and its condition is what made this type one of them.
static bool is_by_rule(const Dossier *dossier, const DepEdge *edge) {
    return edge->condition && dossier->nodes.items[edge->source].kind == SYMBOL_CODE;
}

DepNode edge_main_cause(const Dossier *dossier, const DepEdge *edge) {
    return is_by_rule(dossier, edge) ? edge->condition : edge->source;
}

static void add_note(json_t *step, const Chains *chains, const DepEdge *edge) {
    Text note = {0};
    if (is_by_rule(chains->dossier, edge)) {
        text_format(&note, "The rule covers its type because of %s", node_name(chains->dossier, edge->condition));
    } else if (edge->condition) {
        state_cause(&note, chains, edge->source);
        text_add(&note, ", and ");
        state_cause(&note, chains, edge->condition);
    } else {
        text_add(&note, word_text(chains->dossier, chains->dossier->nodes.items[edge->target].note));
    }
    if (note.count)
        json_object_set_new(step, "note", take_text(&note));
    vec_free(&note);
}

json_t *chains_describe(const Chains *chains, DepNode node) {
    EdgeList edges = chains_edges(chains, node);
    Map numbers = {0}; // of the steps, by node
    json_t *steps = json_array();
    for (uint32_t i = 0; i < edges.count; i++) {
        const DepEdge *edge = edges.items[i];
        map_at(&numbers, key_of(NULL, edge->target))->number = i + 1;
        json_t *step = edge_describe(chains, edge), *causes = json_array();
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

// ---- Origins

static bool is_written_in(const Dossier *dossier, DepNode node, AssemblyRole role) {
    const Node *facts = &dossier->nodes.items[node];
    return facts->kind == SYMBOL_CODE && facts->row && node_assembly(dossier, node)->role == role;
}

bool is_users_to_change(const Dossier *dossier, const DepEdge *edge) {
    return is_written_in(dossier, edge->source, ROLE_OWN) || dossier->nodes.items[edge->source].kind == NODE_SETTING;
}

const DepEdge *chains_origin(const Chains *chains, DepNode node) {
    const Dossier *dossier = chains->dossier;
    const DepEdge *own = NULL, *in_package = NULL;
    Nodes waiting = {0};
    Map seen = {0};
    vec_push(&waiting, node);
    while (waiting.count && !own) {
        node = vec_pop(&waiting);
        if (!node || map_at(&seen, key_of(NULL, node))->number++)
            continue;
        const DepEdge *edge = chains_last_edge(chains, node);
        if (is_users_to_change(dossier, edge))
            own = edge;
        else if (!in_package && is_written_in(dossier, edge->source, ROLE_PACKAGE))
            in_package = edge;
        DepNode main = edge_main_cause(dossier, edge);
        vec_push(&waiting, main == edge->source ? edge->condition : edge->source);
        vec_push(&waiting, main);
    }
    vec_free(&waiting);
    map_free(&seen);
    return own ? own : in_package;
}

json_t *origin_describe(const Chains *chains, const DepEdge *edge) {
    const Dossier *dossier = chains->dossier;
    const Assembly *assembly = node_assembly(dossier, edge->source);
    json_t *place = edge_describe(chains, edge);
    json_object_set_new(place, "in", text_value(node_name(dossier, edge->source)));
    if (assembly->role == ROLE_PACKAGE)
        json_object_set_new(place, "package", text_value(word_text(dossier, assembly->package)));
    return place;
}

void add_short_place(Text *text, const json_t *origin) {
    if (*text_at(origin, "source"))
        text_add(text, text_at(origin, "source"));
    else
        add_short_name(text, text_at(origin, "in"), 2);
}
