// Accounts for every byte of the executable.
#ifndef ILC_EXPLAIN_LEDGER_H
#define ILC_EXPLAIN_LEDGER_H

#include "ilc/driver/phases/compilation.h"

// What is not managed has a library, or a heading in parentheses, as its assembly; no namespace; and an object file or
// a section as its type. A literal belongs to the type whose code needs it first.
typedef struct {
    const char *assembly, *namespace_name, *type;
    const char *definition; // `type` without its arguments
    const char *generic;    // the generic type or method of which it is an instantiation, or NULL
    const char *name, *kind;
    Symbol *symbol; // NULL unless it is a node of the graph
    uint64_t own;   // in the file: shared code counts once, packed data as packed, and zeroed data not at all
    uint64_t retained;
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
