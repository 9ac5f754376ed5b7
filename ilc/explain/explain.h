// The commands and options that explain a program. Each prints or writes its answer, or exits with a message.
#ifndef ILC_EXPLAIN_EXPLAIN_H
#define ILC_EXPLAIN_EXPLAIN_H

#include "ilc/explain/search.h"

// why.c. `dot` is the path to write, or NULL. These two need only a loaded program.
void answer_why(const Compilation *compilation, const Dossier *dossier, const char *dot);
void draw_graph(const Compilation *compilation, const Dossier *dossier, const char *dot);
// This needs the inferred world, and a dossier that was gathered from it. If that has everything that matches the name,
// this prints nothing and gives the matches, for answer_survival.
Nodes answer_why_not(const Compilation *compilation, const Dossier *dossier);
// This needs the optimised world too, and tells what has become of them there.
void answer_survival(const Compilation *compilation, const Dossier *dossier, const Nodes *matches);
// forbid.c, likewise
void check_forbidden(Compilation *compilation, Dossier *dossier);

// These need a loaded program, and a dossier with parts.
// size.c
void answer_size(const Compilation *compilation, const Dossier *dossier);
void check_size(const Compilation *compilation, const Dossier *dossier);
// page.c
void write_page(const Compilation *compilation, const Dossier *dossier, const char *path);

// diff.c
void answer_diff(const Options *options);

#endif
