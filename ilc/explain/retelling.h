// The edges of a world as an explanation tells them, which follows the source where marking took a short cut.
//
// - Flow inference turns a virtual call that has one target into a direct call. In the source it is still a virtual
//   call that needs a constructed type, so such calls are put back.
// - Marking hangs what reflection's rules keep on the root. It gets an edge from the code or the setting that made the
//   rule apply, if the world has that. If not, no chain of this world may lead to it.
#ifndef ILC_EXPLAIN_RETELLING_H
#define ILC_EXPLAIN_RETELLING_H

#include "ilc/explain/dossier.h"

typedef struct {
    const World *world;
    Edges edges;
    // The world's nodes keep their numbers. These follow: one for each setting, and one with the symbol of a virtual
    // method for its calls that lead to one target.
    VEC(Origin) added;
} Story;

// `before_inference` is NULL unless the world is the inferred one.
Story story_tell(const World *world, const World *before_inference);
uint32_t story_node_count(const Story *story);
Origin story_subject(const Story *story, DepNode node); // its symbol or its setting
void story_free(Story *story);

#endif
