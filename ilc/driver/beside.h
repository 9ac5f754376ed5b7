// Copies files into the folder of the executable, and overwrites only what ilc itself put there.
#ifndef ILC_DRIVER_BESIDE_H
#define ILC_DRIVER_BESIDE_H

#include "support/files.h"
#include "support/map.h"

typedef struct {
    Arena arena;
    const char *output;
    const char *folder; // NULL if the output is a device or a pipe, beside which nothing goes
    Map written;        // the hashes and names of what ilc has ever put there
    Text list;          // the same, as the folder's hidden list holds them
    Map is_added;       // by name
    Paths copied;       // the names of those that this build writes
} Beside;

// What to do where another's file, or one that was edited since, is in the way.
typedef enum {
    BESIDE_NEEDED, // fail: the program would run with the wrong one
    BESIDE_CONTENT // warn, and leave it
} BesideKind;

void beside_start(Beside *beside, const char *output);
// `name` is relative to the output's folder, and may have folders of its own. The first file of each name wins.
void beside_add(Beside *beside, const char *source, const char *name, BesideKind kind);
// Says what was written.
void beside_finish(Beside *beside);

// "a, b and c", or the first few "and 12 more".
const char *list_of_names(Arena *arena, Paths names);

#endif
