// Checked allocation, and arenas for objects that share a lifetime.
#ifndef SUPPORT_MEMORY_H
#define SUPPORT_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// These raise FAILURE_OUT_OF_MEMORY (failure.h) when memory runs out. New memory from `allocate` is zeroed.
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *reallocate(void *memory, size_t count, size_t size);

// Raises FAILURE_INTERNAL: for a broken invariant of ilc itself, never for bad input.
_Noreturn void internal_error(const char *format, ...) PRINTF_LIKE(1);

// A zeroed Arena is empty. Its memory is zeroed and aligned to 8. One thread uses it at a time.
typedef struct Arena {
    struct ArenaChunk *chunks;
    char *next, *end;
} Arena;

__attribute__((returns_nonnull)) void *arena_allocate(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
void arena_free(Arena *arena);

#define arena_new(arena, type, count) ((type *)arena_allocate(arena, sizeof(type) * (size_t)(count)))

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) / alignment * alignment;
}

#endif
