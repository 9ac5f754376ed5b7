// Outputs are written under temporary names and put in place together, so a failed build changes nothing.
#ifndef ILC_DRIVER_OUTPUTS_H
#define ILC_DRIVER_OUTPUTS_H

#include <stdbool.h>

// Gives the path to write in place of `path`. Exits with a message if `path` cannot be written. The temporary file is
// removed on exit and on a fatal signal.
const char *outputs_begin(const char *path, bool is_executable);
// A temporary file that is never put in place.
const char *outputs_scratch(void);
// Adds a copy of a file, in the folder of an output. Nothing goes beside a device or a pipe.
void outputs_copy_beside(const char *output, const char *source);
void outputs_commit(void);
// Removes the temporary files. Safe in a signal handler.
void outputs_discard(void);

#endif
