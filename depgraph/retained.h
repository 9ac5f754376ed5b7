// What would go if a node went.
#ifndef DEPGRAPH_RETAINED_H
#define DEPGRAPH_RETAINED_H

#include "depgraph/links.h"

// For each node, the sum of `sizes` over itself and all that would be left unmarked without it. Node 0 gets the sum
// over all that is reached. The caller frees the result.
uint64_t *dep_retained(const DepLinks *links, const DepPaths *paths, const uint64_t *sizes);

// The same in steps, for a caller that also asks which nodes each node cannot do without.
typedef struct DepNeeds DepNeeds;
DepNeeds *dep_find_needs(const DepLinks *links, const DepPaths *paths);
uint64_t *dep_retained_by(const DepNeeds *solver, const uint64_t *sizes);
// Whether the node is one of the chosen, which is by node, or would go with one of them.
bool dep_needs_any(const DepNeeds *needs, DepNode node, const bool *is_chosen);
bool dep_needs_node(const DepNeeds *needs, DepNode node, DepNode other);
void dep_free_needs(DepNeeds *needs);

// Where no link is conditional, the nodes that a node cannot do without form a tree. This gives each reached node's
// parent there, in nearly linear time. The caller frees the result.
DepNode *dep_dominators(const DepLinks *links);
// As dep_retained, from that tree.
uint64_t *dep_retained_in_tree(const DepLinks *links, const DepPaths *paths, const DepNode *dominators,
                               const uint64_t *sizes);

#endif
