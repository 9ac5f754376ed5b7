// --forbid fails a build whose executable holds what it names, even if that was inlined everywhere.
#include "ilc/driver/console.h"
#include "ilc/explain/explain.h"
#include "ilc/explain/removal.h"
#include "ilc/explain/survival.h"

// The match that is nearest to the root is the one by which the others came in.
static DepNode first_survivor(const Chains *chains, const Nodes *matches) {
    DepNode first = 0;
    vec_each (match, matches)
        if ((!first || chains->paths.turn[*match] < chains->paths.turn[first]) &&
            (node_is(chains->dossier, *match, NODE_IS_DOOR) ||
             survival_of(chains->compilation, chains->dossier->symbols.items[*match]) != OPTIMISED_AWAY))
            first = *match;
    return first;
}

// A name that matches nothing is only warned of: its assembly may rightly be missing.
static DepNode find_violation(const Chains *chains, const char *name) {
    Matches matches = search_names(chains->dossier, chains->compilation->universe, name, SEARCH_MEMBERS);
    if (matches.unknown)
        console_warn(WARNING_UNCLEAR_NAME, "--forbid %s", matches.unknown);
    DepNode first = first_survivor(chains, &matches.present);
    matches_free(&matches);
    return first;
}

static void print_violation(const Chains *chains, const char *name, DepNode node) {
    json_t *steps = chains_describe(chains, node), *removal = removal_describe(chains, node);
    print_line("%s is forbidden, but the %s %s is in the program:", name,
               kind_name(chains->dossier->nodes.items[node].kind), node_name(chains->dossier, node));
    print_blank_line();
    chain_print(steps);
    removal_print(removal);
    print_blank_line();
    json_decref(steps);
    json_decref(removal);
}

void check_forbidden(Compilation *compilation, Dossier *dossier) {
    Chains chains = chains_find(dossier, compilation);
    Text names = {0};
    print_to_errors();
    vec_each (name, &compilation->options.forbidden) {
        DepNode node = find_violation(&chains, *name);
        if (!node)
            continue;
        if (!names.count) // the build ends here
            dossier_add_suppositions(dossier, compilation);
        print_violation(&chains, *name, node);
        text_format(&names, "%s%s", names.count ? ", " : "", *name);
    }
    if (names.count)
        console_fail(EXIT_BAD_INPUT, "%s: holds what --forbid names: %s", compilation->options.input, names.items);
    chains_free(&chains);
}
