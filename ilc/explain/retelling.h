// Flow inference turns a virtual call that has one target into a direct call. An explanation should follow the source,
// where it is still a virtual call that needs a constructed type, so this puts such calls back.
#ifndef ILC_EXPLAIN_RETELLING_H
#define ILC_EXPLAIN_RETELLING_H

#include "ilc/analysis/mark/world.h"

// A copy of the inferred world's graph, with the same nodes marked under the same numbers. Further nodes follow, each
// for the calls of one virtual method that lead to one target.
DepGraph *retell_graph(const World *inferred, const World *marked);

#endif
