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
static bool print_violation(const Chains *chains, const char *name) {
    const Dossier *dossier = chains->dossier;
    Matches matches = search_names(dossier, chains->compilation->universe, name, SEARCH_MEMBERS);
    if (matches.unknown)
        console_warn(WARNING_UNCLEAR_NAME, "--forbid %s", matches.unknown);
    DepNode first = first_survivor(chains, &matches.present);
    if (first) {
        json_t *steps = chains_describe(chains, first), *removal = removal_describe(chains, first);
        print_line("%s is forbidden, but the %s %s is in the program:", name,
                   kind_name(dossier->nodes.items[first].kind), node_name(dossier, first));
        print_blank_line();
        chain_print(steps);
        removal_print(removal);
        print_blank_line();
        json_decref(steps);
        json_decref(removal);
    }
    matches_free(&matches);
    return first != 0;
}

void check_forbidden(const Compilation *compilation, const Dossier *dossier) {
    Chains chains = chains_find(dossier, compilation);
    Text names = {0};
    print_to_errors();
    vec_each (name, &compilation->options.forbidden)
        if (print_violation(&chains, *name))
            text_format(&names, "%s%s", names.count ? ", " : "", *name);
    if (names.count)
        console_fail(EXIT_BAD_INPUT, "%s: holds what --forbid names: %s", compilation->options.input, names.items);
    chains_free(&chains);
}
