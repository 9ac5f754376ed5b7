// Outputs are written under temporary names and put in place together, so a failed build changes nothing.
#ifndef ILC_DRIVER_OUTPUTS_H
#define ILC_DRIVER_OUTPUTS_H

#include <stdbool.h>

// Gives the path to write in place of `path`. Exits with a message if `path` cannot be written. The temporary file is
// removed on exit and on a fatal signal.
const char *outputs_begin(const char *path, bool is_executable);
// Makes it and those above it, unless they exist. Each is removed again if it is still empty at exit.
void outputs_make_folder(const char *path);
// A temporary file that is never put in place.
const char *outputs_scratch(void);
void outputs_commit(void);
// Removes the temporary files. Safe in a signal handler.
void outputs_discard(void);

#endif
