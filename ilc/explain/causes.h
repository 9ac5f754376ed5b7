// What each node retains, and which nodes are worth a row of their own.
#ifndef ILC_EXPLAIN_CAUSES_H
#define ILC_EXPLAIN_CAUSES_H

#include "depgraph/retained.h"
#include "ilc/explain/chains.h"

typedef struct {
    const Chains *chains;
    DepNeeds *needs;
    uint64_t *own, *retained; // by node. A node retains its own bytes, and those of all that would go if it went
} Weights;

Weights weights_find(const Chains *chains);
void weights_free(Weights *weights);

static inline uint64_t part_retained(const Weights *weights, const Part *part) {
    return part->node ? weights->retained[part->node] : part->own;
}

typedef VEC(const Part *) Parts;

// The first `most` nodes that each stand for other bytes. The parts are sorted with the most retaining first, and
// then with causes before their effects.
Parts distinct_causes(const Weights *weights, const Parts *sorted, uint32_t most);

#endif
