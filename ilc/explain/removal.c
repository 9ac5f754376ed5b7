// The shortest chain is seldom the only one. So its origin is cut from the graph, and then that of the chain which is
// shortest without it, until no chain is left or there have been too many.
#include "ilc/explain/removal.h"

#include "ilc/explain/trials.h"

enum { MOST_PLACES = 5 }; // each takes a pass over the graph

typedef enum { GOES, MAY_GO, MANY_PLACES, NEEDED, FIRST_DOOR } Verdict;

static const struct {
    const char *name, *one, *several; // and what is said before one place, and before several
} verdicts[] = {
    [GOES] = {"goes", "To remove it, take this out:", "To remove it, take all of these out:"},
    [MAY_GO] = {"may go", "To remove it, take this out; other code that reflects may then keep it too:",
                "To remove it, take all of these out; other code that reflects may then keep it too:"},
    [MANY_PLACES] = {"many places", "", "To remove it, take all of these out, and more that lead to it:"},
    [NEEDED] = {"needed", "No change to the program's code would remove it: its start or the runtime needs it.", ""},
    [FIRST_DOOR] = {"engine", "To remove it, take this out, and any other call that --dynamic none warns of:",
                    "To remove it, take these out, and any other call that --dynamic none warns of:"},
};

// A link to its own source leads nowhere new.
static void cut_edge(Chains *chains, const DepEdge *edge) {
    for (uint32_t link = chains->links.first[edge->source]; link < chains->links.first[edge->source + 1]; link++)
        if (chains->links.targets[link] == edge->target)
            chains->links.targets[link] = edge->source;
    dep_free_paths(&chains->paths);
    chains->paths = dep_find_paths(&chains->links);
}

static bool passes(const Chains *chains, DepNode node, uint32_t flag) {
    EdgeList edges = chains_edges(chains, node);
    bool has_flag = false;
    vec_each (edge, &edges)
        has_flag |= node_is(chains->dossier, (*edge)->target, flag);
    vec_free(&edges);
    return has_flag;
}

static Verdict find_places(const Chains *whole, DepNode node, json_t *places) {
    Chains chains = *whole;
    size_t link_count = whole->links.first[whole->links.node_count + 1];
    chains.links.targets =
        memcpy(allocate(link_count + 1, sizeof(DepNode)), whole->links.targets, link_count * sizeof(DepNode));
    chains.paths = dep_find_paths(&chains.links);
    Verdict verdict = GOES;
    while (chains.paths.turn[node] && verdict <= MAY_GO) {
        const DepEdge *origin = chains_origin(&chains, node);
        if (!origin) {
            verdict = NEEDED;
            json_array_clear(places);
        } else if (json_array_size(places) == MOST_PLACES) {
            verdict = MANY_PLACES;
        } else {
            json_array_append_new(places, origin_describe(&chains, origin));
            if (node_is(chains.dossier, node, NODE_IS_DOOR))
                verdict = FIRST_DOOR;
            else if (passes(&chains, node, NODE_IS_KEPT | NODE_IS_DOOR))
                verdict = MAY_GO;
            cut_edge(&chains, origin);
        }
    }
    free(chains.links.targets);
    dep_free_paths(&chains.paths);
    return verdict;
}

// Only the packages on the chain can be needed.
static void add_single_changes(const Chains *chains, DepNode node, json_t *removal) {
    const Dossier *dossier = chains->dossier;
    Trials trials = trials_begin(chains);
    Word packages[MOST_TRIALS] = {0};
    Map seen = {0};
    EdgeList edges = chains_edges(chains, node);
    vec_each (edge, &edges) {
        const Assembly *assembly = node_assembly(dossier, (*edge)->source);
        if (assembly->role == ROLE_PACKAGE && trials.count < MOST_TRIALS &&
            !map_at(&seen, key_of(NULL, assembly->package))->number++)
            packages[trials_drop_package(&trials, assembly->package)] = assembly->package;
    }
    trials_run(&trials);
    for (uint32_t trial = 0; trial < trials.count; trial++) {
        Word word = packages[trial] ? packages[trial] : dossier->suppositions.items[trial].setting;
        if (trial_removes(&trials, trial, node))
            json_array_append_new(json_object_get(removal, packages[trial] ? "packages" : "features"),
                                  text_value(word_text(dossier, word)));
    }
    vec_free(&edges);
    map_free(&seen);
    trials_free(&trials);
}

json_t *removal_describe(const Chains *chains, DepNode node) {
    json_t *places = json_array();
    Verdict verdict = find_places(chains, node, places);
    json_t *removal =
        json_pack("{ss so s[] s[]}", "verdict", verdicts[verdict].name, "places", places, "features", "packages");
    if (!node_is(chains->dossier, node, NODE_IS_DOOR))
        add_single_changes(chains, node, removal);
    return removal;
}

// One long name would push the last columns of every row off the screen.
static json_t *shorten_places(const json_t *places) {
    enum { LONGEST = 60 };
    json_t *rows = json_deep_copy(places);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        Text name = {0};
        if (strlen(text_at(row, "in")) > LONGEST) {
            add_short_name(&name, text_at(row, "in"), 2);
            json_object_set_new(row, "in", take_text(&name));
        }
    }
    return rows;
}

void removal_print(const json_t *removal) {
    const json_t *places = json_object_get(removal, "places"), *features = json_object_get(removal, "features"),
                 *packages = json_object_get(removal, "packages");
    Verdict verdict = GOES;
    while (!same_text(verdicts[verdict].name, text_at(removal, "verdict")))
        verdict++;
    print_blank_line();
    print_line("%s", json_array_size(places) > 1 ? verdicts[verdict].several : verdicts[verdict].one);
    if (json_array_size(places))
        print_blank_line();
    json_t *rows = shorten_places(places);
    print_table(rows, (TableColumn[]){{"AT", "source", SHOW_TEXT},
                                      {"IN", "in", SHOW_TEXT},
                                      {"REASON", "reason", SHOW_TEXT},
                                      {"NAME", "name", SHOW_TEXT},
                                      {0}});
    json_decref(rows);
    if (json_array_size(features) + json_array_size(packages))
        print_blank_line();
    for (size_t i = 0; i < json_array_size(features); i++)
        print_line("It would go with --feature %s.", json_string_value(json_array_get(features, i)));
    for (size_t i = 0; i < json_array_size(packages); i++)
        print_line("It would go with the package %s.", json_string_value(json_array_get(packages, i)));
}
