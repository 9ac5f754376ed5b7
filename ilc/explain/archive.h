// Keeps dossiers in the cache: one for each program and set of options, of its latest inputs. A cache that cannot be
// read or written is only slower.
#ifndef ILC_EXPLAIN_ARCHIVE_H
#define ILC_EXPLAIN_ARCHIVE_H

#include "ilc/explain/dossier.h"

typedef struct {
    const char *path; // NULL if there is no cache
    Key inputs;       // of the compiler, the options and every file that a build may read
    Key output;       // of the names that the executable holds of its own files; zero for a question
} Archive;

// Comes right after load_program.
Archive archive_open(Compilation *compilation);
// Whether it seems to have the graph, and if asked for, the sizes of this very executable. Damage goes unnoticed.
bool archive_has(const Archive *archive, bool with_sizes);
// Fills a zeroed dossier, or answers false.
bool archive_read(const Archive *archive, bool with_sizes, Dossier *dossier);
void archive_write(const Archive *archive, const Dossier *dossier);

#endif
