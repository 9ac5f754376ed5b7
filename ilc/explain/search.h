// Finds what someone means by a name: among the nodes of a dossier, and among what its assemblies declare.
#ifndef ILC_EXPLAIN_SEARCH_H
#define ILC_EXPLAIN_SEARCH_H

#include "ilc/explain/dossier.h"
#include "ilc/explain/match.h"
#include "ilc/explain/subjects.h"

typedef VEC(Symbol *) Symbols;

typedef struct {
    Universe *universe;
    const World *world;
    VEC(Module *) modules; // those that the world touches, and those that the user's refer to
    Map instances;         // a marked Symbol, by its subject_definition
} Catalog;

// `name` may bring in one more assembly, as System.Text.Json.JsonDocument does.
Catalog catalog_new(const World *world, const char *name);
void catalog_free(Catalog *catalog);
// One of the definition's instantiations that the world has, or NULL.
Symbol *catalog_instance(const Catalog *catalog, const Symbol *definition);
// Calls `visit` with each type that a module declares. A failure skips the rest of that type.
void each_declared_type(Module *module, void (*visit)(void *context, Type *type), void *context);

typedef enum {
    SEARCH_PRESENT, // looks at what is absent only if the program has no good match
    SEARCH_ABSENT,
    SEARCH_MEMBERS // as SEARCH_PRESENT, but a type, a namespace or an assembly stands for all that it holds
} SearchMode;

// Only the best matches. In each list the user's own come first, and then the order is that of names.
typedef struct {
    Nodes present;
    Symbols absent; // definitions
    char *unknown;  // if both are empty: a message with the nearest names
} Matches;

Matches search_names(const Dossier *dossier, Universe *universe, const char *name, SearchMode mode);
void matches_free(Matches *matches);

#endif
