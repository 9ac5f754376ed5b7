// `ilc why`, `ilc why-not`, and the pictures of the graph.
#include <errno.h>

#include "ilc/driver/console.h"
#include "ilc/explain/absence.h"
#include "ilc/explain/explain.h"
#include "ilc/explain/graph.h"
#include "ilc/explain/removal.h"
#include "ilc/explain/survival.h"

static Matches find_or_fail(const Compilation *compilation, const Dossier *dossier, const char *name, SearchMode mode) {
    Matches matches = search_names(dossier, compilation->universe, name, mode);
    if (matches.unknown)
        console_fail(EXIT_BAD_INPUT, "%s", matches.unknown);
    return matches;
}

static Nodes find_present(const Compilation *compilation, const Dossier *dossier, const char *name) {
    Matches matches = find_or_fail(compilation, dossier, name, SEARCH_PRESENT);
    if (!matches.present.count)
        console_fail(EXIT_BAD_INPUT, "%s: %s is not in the program; ilc why-not tells why", name,
                     json_string_value(subject_name(matches.absent.items[0])));
    vec_free(&matches.absent);
    return matches.present;
}

static json_t *begin_answer(const char *name, uint32_t match_count) {
    json_t *answer = answer_new();
    json_object_set_new(answer, "query", text_value(name));
    json_object_set_new(answer, "match_count", json_integer(match_count));
    json_object_set_new(answer, "matches", json_array());
    return answer;
}

// Lists the matches if there are several, and gives the first.
static const json_t *print_matches(const json_t *answer) {
    const json_t *matches = json_object_get(answer, "matches");
    int64_t count = number_at(answer, "match_count");
    if (count > 1) {
        print_line("%s names match %s:", digits(count).text, text_at(answer, "query"));
        print_blank_line();
        print_table(matches, (TableColumn[]){{"KIND", "kind", SHOW_TEXT}, {"NAME", "name", SHOW_TEXT}, {0}});
        print_rest(json_array_size(matches), count);
        print_blank_line();
    }
    return json_array_get(matches, 0);
}

static void check_drawn(bool is_written, const Options *options) {
    if (!is_written)
        console_fail(EXIT_BAD_INPUT, "%s: %s", options->dot, strerror(errno));
}

void answer_why(const Compilation *compilation, const Dossier *dossier, const char *dot) {
    const Options *options = &compilation->options;
    Nodes found = find_present(compilation, dossier, options->operands.items[0]);
    Chains chains = chains_find(dossier, compilation);
    json_t *answer = begin_answer(options->operands.items[0], found.count);
    for (uint32_t i = 0; i < found.count && i < options->top; i++) {
        json_t *match = node_describe(dossier, found.items[i]);
        json_object_set_new(match, "chain", chains_describe(&chains, found.items[i]));
        const DepEdge *origin = chains_origin(&chains, found.items[i]);
        if (origin)
            json_object_set_new(match, "origin", origin_describe(&chains, origin));
        if (i == 0)
            json_object_set_new(match, "removal", removal_describe(&chains, found.items[i]));
        json_array_append_new(json_object_get(answer, "matches"), match);
    }
    if (dot) {
        EdgeList edges = chains_edges(&chains, found.items[0]);
        check_drawn(graph_write_edges(dossier, &edges, found.items[0], dot), options);
        vec_free(&edges);
    }
    if (options->json) {
        answer_print(answer);
    } else {
        const json_t *first = print_matches(answer);
        print_line("The %s %s is in the program:", text_at(first, "kind"), text_at(first, "name"));
        print_blank_line();
        chain_print(json_object_get(first, "chain"));
        removal_print(json_object_get(first, "removal"));
    }
    json_decref(answer);
    chains_free(&chains);
    vec_free(&found);
}

static json_t *explain_present(const Chains *chains, DepNode node) {
    json_t *match = node_describe(chains->dossier, node);
    Survival survival = survival_of(chains->compilation, chains->dossier->symbols.items[node]);
    json_object_set_new(match, "present", json_boolean(survival != OPTIMISED_AWAY));
    json_object_set_new(match, "reasons", json_pack("[o]", survival_explain(chains->compilation, chains, node)));
    return match;
}

static json_t *explain_absent(Absences *absences, Symbol *definition) {
    json_t *match = subject_describe(definition);
    json_object_set_new(match, "present", json_false());
    json_object_set_new(match, "reasons", absence_explain(absences, definition));
    return match;
}

static void print_reasons(const json_t *match) {
    const json_t *reasons = json_object_get(match, "reasons");
    print_line("The %s %s is %sin the program:", text_at(match, "kind"), text_at(match, "name"),
               json_is_true(json_object_get(match, "present")) ? "" : "not ");
    print_blank_line();
    for (size_t i = 0; i < json_array_size(reasons); i++) {
        const json_t *reason = json_array_get(reasons, i);
        const char *source = text_at(reason, "source");
        print_line("  %s%s%s.", source, *source ? ": " : "", text_at(reason, "text"));
    }
}

static void finish_why_not(const Options *options, json_t *answer) {
    if (options->json)
        answer_print(answer);
    else
        print_reasons(print_matches(answer));
    json_decref(answer);
}

static void answer_absence(const Compilation *compilation, const Symbols *absent) {
    const Options *options = &compilation->options;
    const char *name = options->operands.items[0];
    Catalog inferred = catalog_new(compilation->inferred, name), marked = catalog_new(compilation->marked, name);
    Absences absences = {compilation, dep_links(compilation->marked->graph), .inferred = &inferred,
                         .mentions.catalog = &marked};
    absences.paths = dep_find_paths(&absences.links);
    json_t *answer = begin_answer(name, absent->count);
    for (uint32_t i = 0; i < absent->count && i < options->top; i++)
        json_array_append_new(json_object_get(answer, "matches"), explain_absent(&absences, absent->items[i]));
    finish_why_not(options, answer);
    mentions_free(&absences.mentions);
    dep_free_paths(&absences.paths);
    dep_free_links(&absences.links);
    catalog_free(&marked);
    catalog_free(&inferred);
}

Nodes answer_why_not(const Compilation *compilation, const Dossier *dossier) {
    Matches matches = find_or_fail(compilation, dossier, compilation->options.operands.items[0], SEARCH_ABSENT);
    if (matches.absent.count) {
        answer_absence(compilation, &matches.absent);
        vec_free(&matches.present);
    }
    vec_free(&matches.absent);
    return matches.present;
}

void answer_survival(const Compilation *compilation, const Dossier *dossier, const Nodes *matches) {
    const Options *options = &compilation->options;
    Chains chains = chains_find(dossier, compilation);
    json_t *answer = begin_answer(options->operands.items[0], matches->count);
    for (uint32_t i = 0; i < matches->count && i < options->top; i++)
        json_array_append_new(json_object_get(answer, "matches"), explain_present(&chains, matches->items[i]));
    finish_why_not(options, answer);
    chains_free(&chains);
}

static void draw_focus(const Compilation *compilation, const Dossier *dossier, const char *dot) {
    const Options *options = &compilation->options;
    Nodes found = find_present(compilation, dossier, options->dot_focus);
    if (found.count > 1)
        console_warn(WARNING_UNCLEAR_NAME, "%s: %u names match; drawing %s, and ilc why lists the others",
                     options->dot_focus, found.count, node_name(dossier, found.items[0]));
    check_drawn(graph_write_focus(dossier, found.items[0], options->dot_scope == SCOPE_ALL, dot), options);
    vec_free(&found);
}

void draw_graph(const Compilation *compilation, const Dossier *dossier, const char *dot) {
    enum { TOO_MANY = 1000 }; // nodes, with which Graphviz takes minutes to draw what nobody can read
    const Options *options = &compilation->options;
    uint32_t count = 0;
    if (options->dot_focus) {
        draw_focus(compilation, dossier, dot);
    } else if (options->dot_scope == SCOPE_PACKAGES) {
        Chains chains = chains_find(dossier, compilation);
        check_drawn(graph_write_packages(&chains, dot), options);
        chains_free(&chains);
    } else {
        check_drawn(graph_write(dossier, dot, options->dot_scope == SCOPE_ALL, &count), options);
    }
    if (count > TOO_MANY && options->dot_scope == SCOPE_USER)
        console_say("%s has %s nodes; --dot-scope packages draws a picture that is small enough to read", options->dot,
                    digits(count).text);
}
