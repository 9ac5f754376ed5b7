// Asks what would be left of a program after each of several changes, all in one pass over its graph.
#ifndef ILC_EXPLAIN_TRIALS_H
#define ILC_EXPLAIN_TRIALS_H

#include "ilc/explain/chains.h"

enum { MOST_TRIALS = 64 };

// The first trials are the dossier's suppositions, in their order.
typedef struct {
    const Chains *chains;
    uint32_t count;
    uint64_t *node_cuts, *edge_cuts, *survivors;
} Trials;

Trials trials_begin(const Chains *chains);
// Each adds a trial, and gives its number. There must be room.
uint32_t trials_drop_package(Trials *trials, Word package);
uint32_t trials_drop_edge(Trials *trials, const DepEdge *edge);
void trials_run(Trials *trials);
void trials_free(Trials *trials);

static inline bool trial_removes(const Trials *trials, uint32_t trial, DepNode node) {
    return !(trials->survivors[node] >> trial & 1);
}

#endif
