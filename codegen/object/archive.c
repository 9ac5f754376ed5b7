// The index is the first member, and is called "/". It holds a big-endian count, that many offsets, and then the names.
#include "codegen/object/archive.h"

#include <ar.h>
#include <endian.h>
#include <errno.h>

#include "support/failure.h"

Paths archive_symbols(Arena *arena, const char *path) {
    Text file = {0};
    if (!file_read(path, &file))
        failure_raise(FAILURE_BAD_FILE, "%s: cannot read: %s", path, strerror(errno));
    size_t start = SARMAG + sizeof(struct ar_hdr);
    uint32_t count = 0;
    if (file.count < start + sizeof count || !starts_with(file.items, ARMAG "/ "))
        failure_raise(FAILURE_BAD_FILE, "%s: not a static library with an index", path);
    memcpy(&count, file.items + start, sizeof count);
    count = be32toh(count);
    Paths names = {0};
    for (size_t at = start + ((size_t)count + 1) * sizeof count; names.count < count;
         at += strlen(file.items + at) + 1) {
        if (at >= file.count)
            failure_raise(FAILURE_BAD_FILE, "%s: damaged static library: its index is cut short", path);
        vec_push(&names, arena_format(arena, "%s", file.items + at));
    }
    vec_free(&file);
    return names;
}
