// The shortest chain of causes from a root to each node of a world.
#ifndef ILC_EXPLAIN_CHAINS_H
#define ILC_EXPLAIN_CHAINS_H

#include "depgraph/links.h"
#include "ilc/driver/phases/compilation.h"
#include "ilc/explain/subjects.h"

typedef struct {
    const Compilation *compilation;
    World world; // a copy; that of the inferred world has a graph of its own, as retelling.h says
    bool is_retold;
    DepLinks links;
    DepPaths paths;
} Chains;

// `world` is one of the compilation's three.
Chains chains_find(const Compilation *compilation, const World *world);
// The world that tells why the symbol is in the program. For a door that is the abandoned one, if it got there: with an
// engine the class library takes other paths, which would only lead in a circle.
const World *world_explaining(const Compilation *compilation, const Symbol *symbol);
void chains_free(Chains *chains);

// These take a node that is marked, or a symbol that the world has.

const DepEdge *chains_last_edge(const Chains *chains, DepNode node);
Symbol *chains_symbol(const Chains *chains, DepNode node); // NULL for none
// The method in which the chain to this symbol last ran, or NULL.
Symbol *chains_last_method(const Chains *chains, const Symbol *symbol);
// The last step: an object with the node's "name" and "kind", a "reason", and perhaps a source line.
json_t *chains_last_step(const Chains *chains, DepNode node);

typedef VEC(const DepEdge *) EdgeList;
// The edges of the chain, and of those to the other cause of each conditional one. Causes come before their effects.
EdgeList chains_edges(const Chains *chains, const Symbol *symbol);
// The same as an array of steps. Each has a "step" number, and those of its "causes"; a conditional one has a "note",
// and so has a static constructor that could not run at compile time.
json_t *chains_describe(const Chains *chains, const Symbol *symbol);
void chain_print(const json_t *steps);

#endif
