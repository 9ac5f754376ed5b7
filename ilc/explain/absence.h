// Why a definition is not in the program.
#ifndef ILC_EXPLAIN_ABSENCE_H
#define ILC_EXPLAIN_ABSENCE_H

#include "depgraph/links.h"
#include "ilc/explain/mentions.h"

typedef struct {
    const Compilation *compilation;
    DepLinks links; // of the marked world
    DepPaths paths;
    const Catalog *inferred; // of what flow inference left of that
    Mentions mentions;       // over the marked world's catalog
} Absences;

// An array of reasons, each of which the next explains. A reason has the "name" and "kind" of what is absent, a
// "cause" for scripts, a "text" for people, and perhaps a source line.
json_t *absence_explain(Absences *absences, Symbol *definition);

#endif
