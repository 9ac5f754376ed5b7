// The commands and options that explain a program. Each prints or writes its answer, or exits with a message.
#ifndef ILC_EXPLAIN_EXPLAIN_H
#define ILC_EXPLAIN_EXPLAIN_H

#include "ilc/explain/ledger.h"

// why.c; these follow analyze_program. `dot` is the path to write, or NULL.
void answer_why(const Compilation *compilation, const char *dot);
void answer_why_not(Compilation *compilation);
void draw_graph(const Compilation *compilation, const char *dot);
// forbid.c; this follows optimize_world
void check_forbidden(const Compilation *compilation);
// size.c
void answer_size(const Options *options, const Ledger *ledger);
void check_size(const Options *options, const Ledger *ledger);
// page.c
void write_page(const Compilation *compilation, const Ledger *ledger, const char *path);
// diff.c
void answer_diff(const Options *options);

#endif
