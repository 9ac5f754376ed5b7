#include "ilc/explain/survival.h"

#include "ilc/front/types/names.h"

Survival survival_of(const Compilation *compilation, const Symbol *symbol) {
    if (world_has(compilation->optimized, symbol))
        return IN_EXECUTABLE;
    bool is_inlined =
        symbol->kind == SYMBOL_CODE && (optimized_was_inlined(compilation->optimization, symbol->method) ||
                                        world_folded(compilation->optimized, symbol->method));
    return is_inlined ? IN_CALLERS : OPTIMISED_AWAY;
}

// Names the first step of its chain that optimising removed.
static void say_broken_step(Text *text, const Compilation *compilation, const Chains *chains, DepNode node) {
    Symbol *const *symbols = chains->dossier->symbols.items;
    EdgeList edges = chains_edges(chains, node);
    const DepEdge *const *edge = edges.items;
    while (!symbols[(*edge)->target] || survival_of(compilation, symbols[(*edge)->target]) != OPTIMISED_AWAY)
        edge++;
    const Symbol *lost = symbols[(*edge)->target], *user = symbols[(*edge)->source];
    text_add(text, "The analysis keeps it, but once ");
    if (user)
        name_symbol(text, user);
    text_format(text, "%s is optimised, nothing needs the %s ", user ? "" : "the program", subject_kind(lost));
    name_symbol(text, lost);
    vec_free(&edges);
}

json_t *survival_explain(const Compilation *compilation, const Chains *chains, DepNode node) {
    static const struct {
        const char *cause, *text;
    } outcomes[] = {
        [IN_EXECUTABLE] = {"kept", "It is in the executable; ilc why tells why"},
        [IN_CALLERS] = {"inlined", "It is inlined into its callers, and has no code of its own; ilc why tells why"},
        [OPTIMISED_AWAY] = {"optimised away", ""},
    };
    const Symbol *symbol = chains->dossier->symbols.items[node];
    Survival survival = survival_of(compilation, symbol);
    Text text = {0};
    text_add(&text, outcomes[survival].text);
    if (survival == OPTIMISED_AWAY)
        say_broken_step(&text, compilation, chains, node);
    json_t *reason = subject_describe(symbol);
    json_object_set_new(reason, "cause", json_string(outcomes[survival].cause));
    json_object_set_new(reason, "text", take_text(&text));
    return reason;
}
