// The shortest chain of causes from a root to each node of a dossier.
#ifndef ILC_EXPLAIN_CHAINS_H
#define ILC_EXPLAIN_CHAINS_H

#include "depgraph/links.h"
#include "ilc/explain/dossier.h"
#include "ilc/explain/subjects.h"

typedef struct {
    const Dossier *dossier;
    const Compilation *compilation; // of which only the options and the universe are used, to find source lines
    DepLinks links;
    DepPaths paths;
} Chains;

Chains chains_find(const Dossier *dossier, const Compilation *compilation);
void chains_free(Chains *chains);

const DepEdge *chains_last_edge(const Chains *chains, DepNode node);
// Of two causes, the one that is about the target's type: the other most often serves many types.
DepNode edge_main_cause(const Dossier *dossier, const DepEdge *edge);
void add_short_node_name(Text *text, const Dossier *dossier, DepNode node); // "HttpClient.SendAsync"
json_t *node_describe(const Dossier *dossier, DepNode node);                // an object with its "name" and "kind"
// An object with the "name" and "kind" of the edge's target, its "reason", and perhaps a source line.
json_t *edge_describe(const Chains *chains, const DepEdge *edge);
void add_edge_line(json_t *step, const Chains *chains, const DepEdge *edge); // only that line

typedef VEC(const DepEdge *) EdgeList;
// The edges of the chain, and of those to the other cause of each conditional one. Causes come before their effects.
EdgeList chains_edges(const Chains *chains, DepNode node);
// The same as an array of steps. Each has a "step" number, and those of its "causes"; a conditional one has a "note",
// and so has a static constructor that could not run at compile time.
json_t *chains_describe(const Chains *chains, DepNode node);
void chain_print(const json_t *steps);

// Whether it leaves the program's own code or a setting.
bool is_users_to_change(const Dossier *dossier, const DepEdge *edge);
// The edge of the chain that someone can do most about: the last such edge, or
// else the last that leaves a package's method. NULL if the chain runs only through the runtime and the class library.
const DepEdge *chains_origin(const Chains *chains, DepNode node);
// As edge_describe, with the name of the source as "in". For a package's method there is also its "package".
json_t *origin_describe(const Chains *chains, const DepEdge *edge);
// Appends the source line of such an object, or else the short name of what it is in.
void add_short_place(Text *text, const json_t *origin);

#endif
