// Writes the heap to a stream.
#ifndef RUNTIME_SNAPSHOT_WRITE_H
#define RUNTIME_SNAPSHOT_WRITE_H

#include <stdbool.h>
#include <stdio.h>

// It needs a stopped world. False, with errno set, on failure.
bool snapshot_write(FILE *file, bool skips_own_stack);

#endif
