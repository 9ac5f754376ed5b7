// Accounts for every byte of the executable.
#ifndef ILC_EXPLAIN_LEDGER_H
#define ILC_EXPLAIN_LEDGER_H

#include "ilc/driver/phases/compilation.h"

// A piece of the executable, with the groups under which it is listed. For native code and tables, `assembly` is a
// library or a heading in parentheses, the namespace is empty, and `type` is an object file or a section. A literal is
// listed under the type whose code needs it first.
typedef struct {
    const char *assembly, *namespace_name, *type;
    const char *definition; // `type` without its arguments
    const char *generic;    // the generic type or method of which it is an instantiation, or NULL
    const char *name, *kind;
    Symbol *symbol;    // NULL unless it is a node of the graph
    uint64_t own;      // in the file: shared code counts once, packed data as packed, and zeroed data not at all
    uint64_t retained; // its own bytes, and those of all that would go if it went
} Part;

typedef struct {
    Arena arena;
    VEC(Part) parts; // their own sizes add up to the file's
    uint64_t file_size;
} Ledger;

// Follows generate_code, which wrote `executable` and compilation->link_map.
Ledger ledger_make(const Compilation *compilation, const char *executable);
void ledger_free(Ledger *ledger);

#endif
