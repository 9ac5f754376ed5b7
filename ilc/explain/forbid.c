// --forbid fails a build whose executable holds what it names, even if that was inlined everywhere.
#include "ilc/driver/console.h"
#include "ilc/explain/chains.h"
#include "ilc/explain/explain.h"
#include "ilc/explain/search.h"
#include "ilc/explain/survival.h"

// The match that is nearest to the root is the one by which the others came in.
static Symbol *first_survivor(const Compilation *compilation, const Chains *chains, const Symbols *matches) {
    Symbol *first = NULL;
    uint32_t earliest = UINT32_MAX;
    vec_each (match, matches) {
        uint32_t turn = chains->paths.turn[world_node(&chains->world, *match)];
        if (turn < earliest && (is_door(*match) || survival_of(compilation, *match) != OPTIMISED_AWAY)) {
            first = *match;
            earliest = turn;
        }
    }
    return first;
}

// A name that matches nothing is only warned of: its assembly may rightly be missing.
static bool print_violation(const Compilation *compilation, const Chains *chains, const char *name) {
    Catalog catalog = catalog_new(&chains->world, name);
    Matches matches = search_names(&catalog, name, SEARCH_MEMBERS);
    if (matches.unknown)
        console_warn(WARNING_UNCLEAR_NAME, "--forbid %s", matches.unknown);
    Symbol *first = first_survivor(compilation, chains, &matches.present);
    if (first) {
        Chains own = chains_find(compilation, world_explaining(compilation, first));
        json_t *steps = chains_describe(&own, first);
        chains_free(&own);
        print_line("%s is forbidden, but the %s %s is in the program:", name, subject_kind(first),
                   text_at(json_array_get(steps, json_array_size(steps) - 1), "name"));
        print_blank_line();
        chain_print(steps);
        print_blank_line();
        json_decref(steps);
    }
    matches_free(&matches);
    catalog_free(&catalog);
    return first != NULL;
}

void check_forbidden(const Compilation *compilation) {
    Chains chains = chains_find(compilation, compilation->inferred);
    Text names = {0};
    print_to_errors();
    vec_each (name, &compilation->options.forbidden)
        if (print_violation(compilation, &chains, *name))
            text_format(&names, "%s%s", names.count ? ", " : "", *name);
    if (names.count)
        console_fail(EXIT_BAD_INPUT, "%s: holds what --forbid names: %s", compilation->options.input, names.items);
    chains_free(&chains);
}
