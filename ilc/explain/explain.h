// The commands and options that explain a program. Each prints or writes its answer, or exits with a message.
#ifndef ILC_EXPLAIN_EXPLAIN_H
#define ILC_EXPLAIN_EXPLAIN_H

#include "ilc/explain/ledger.h"
#include "ilc/explain/search.h"

// why.c. `dot` is the path to write, or NULL. These need the inferred world.
void answer_why(const Compilation *compilation, const char *dot);
void draw_graph(const Compilation *compilation, const char *dot);
// If that world has everything that matches the name, this prints nothing and gives the matches, for answer_survival.
Symbols answer_why_not(const Compilation *compilation);
// This needs the optimised world, and tells what has become of them there.
void answer_survival(const Compilation *compilation, const Symbols *matches);
// forbid.c; this too needs the optimised world
void check_forbidden(const Compilation *compilation);
// size.c
void answer_size(const Options *options, const Ledger *ledger);
void check_size(const Options *options, const Ledger *ledger);
// page.c
void write_page(const Compilation *compilation, const Ledger *ledger, const char *path);
// diff.c
void answer_diff(const Options *options);

#endif
