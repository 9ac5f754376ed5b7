#include "support/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/failure.h"

// Large enough that an arena seldom calls malloc. A request for over a quarter of it gets a chunk of its own, so at
// most that much of a chunk is left unused. The first chunks are smaller, since many arenas hold little.
enum { CHUNK_SIZE = 64 * 1024, FIRST_CHUNK_SIZE = 2048 };

struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t size;
};

static void *checked(void *memory) {
    if (!memory)
        failure_raise(FAILURE_OUT_OF_MEMORY, "out of memory");
    return memory;
}

// glibc's calloc passes over its cache of small blocks, which costs the engine a tenth of its time. A plain memset
// would be turned back into calloc.
void *allocate(size_t count, size_t size) {
    enum { MOST_CACHED = 1024 };
    if (count > MOST_CACHED || size > MOST_CACHED || count * size > MOST_CACHED)
        return checked(calloc(count ? count : 1, size ? size : 1));
    void *memory = checked(malloc(count * size ? count * size : 1));
    explicit_bzero(memory, count * size);
    return memory;
}

void *reallocate(void *memory, size_t count, size_t size) {
    return checked(reallocarray(memory, count ? count : 1, size));
}

static char *add_chunk(Arena *arena, size_t size) {
    struct ArenaChunk *chunk = allocate(1, sizeof *chunk + size);
    *chunk = (struct ArenaChunk){arena->chunks, size};
    arena->chunks = chunk;
    return (char *)(chunk + 1);
}

void *arena_allocate(Arena *arena, size_t size) {
    size = align_up(size, 8);
    if (size > CHUNK_SIZE / 4)
        return add_chunk(arena, size);
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        size_t room = (arena->chunks ? 4 * arena->chunks->size : FIRST_CHUNK_SIZE) + size;
        room = room < CHUNK_SIZE ? room : CHUNK_SIZE;
        arena->next = add_chunk(arena, room);
        arena->end = arena->next + room;
    }
    arena->next += size;
    return arena->next - size;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(Arena *arena) {
    while (arena->chunks) {
        struct ArenaChunk *previous = arena->chunks->previous;
        free(arena->chunks);
        arena->chunks = previous;
    }
    *arena = (Arena){0};
}
