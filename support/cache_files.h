// Files in a cache folder. Each is renamed into place when it is whole and never changes, so builds need no lock. Its
// time says when it was last of use. A cache that cannot be read or written is only slower, so nothing here fails.
#ifndef SUPPORT_CACHE_FILES_H
#define SUPPORT_CACHE_FILES_H

#include <time.h>

#include "support/map.h"
#include "support/text.h"

typedef struct {
    const char *path;
    struct timespec time;
    size_t size;
} CacheFile;
typedef VEC(CacheFile) CacheFiles;

// Those whose names start with `prefix`, the newest first.
CacheFiles cache_files_list(Arena *arena, const char *folder, const char *prefix);
// Makes the folders too.
void cache_files_write(const char *path, const Text *contents);
// These two keep a checksum after the contents, which also covers the key. Reading renews a file that is whole, and
// otherwise leaves `contents` empty.
void cache_files_write_checked(const char *path, Key key, Text *contents);
bool cache_files_read_checked(const char *path, Key key, Text *contents);
// Of an input: changes whenever the file is written, replaced, made or removed.
Key cache_files_status(const char *path, uint64_t seed);
void cache_files_renew(const char *path);
// Removes the stalest, until the rest are within both limits.
void cache_files_trim(const char *folder, const char *prefix, uint32_t max_count, uint64_t max_size);

#endif
