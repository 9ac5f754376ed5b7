#ifndef CODEGEN_OBJECT_ARCHIVE_H
#define CODEGEN_OBJECT_ARCHIVE_H

#include "support/files.h"

// The names that a static library defines, by its index. Fails if the file has no index, or a damaged one.
Paths archive_symbols(Arena *arena, const char *path);

#endif
