// Writes the heap to a stream, in the format that docs/formats.md describes.
#include <stdlib.h>

#include "runtime/gc/census.h"
#include "runtime/gc/gc.h"

typedef struct {
    uintptr_t address;
    size_t index; // in ilc_snapshot_names.addresses
} Known;

typedef struct {
    FILE *file;
    Census census;
    Known *known; // the types and methods that have names, by address
    size_t known_count;
} Writer;

static void write_number(const Writer *writer, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        putc_unlocked((int)(number & 0x7F) | 0x80, writer->file);
    putc_unlocked((int)number, writer->file);
}

static int by_address(const void *left, const void *right) {
    uintptr_t first = ((const Known *)left)->address, second = ((const Known *)right)->address;
    return (first > second) - (first < second);
}

// One more than its index, or zero if it has no name.
static size_t look_up(const Writer *writer, uintptr_t address) {
    const Known *found = bsearch(&(Known){address, 0}, writer->known, writer->known_count, sizeof(Known), by_address);
    return found ? found->index + 1 : 0;
}

static size_t method_of(const Writer *writer, uintptr_t delegate) {
    for (size_t i = 0; i < 2; i++) {
        size_t number = look_up(writer, *(const uintptr_t *)(delegate + ilc_snapshot_names.code_offsets[i]));
        if (number > ilc_snapshot_names.type_count)
            return number - ilc_snapshot_names.type_count;
    }
    return 0;
}

static void write_reference(void *context, uintptr_t target, size_t slot) {
    const Writer *writer = context;
    write_number(writer, census_number(&writer->census, target));
    write_number(writer, slot);
}

static void write_object(Writer *writer, uintptr_t object) {
    size_t type = look_up(writer, (uintptr_t)gc_type_of(object));
    write_number(writer, type);
    write_number(writer, gc_size_of(object) / WORD);
    write_number(writer, type && type <= ilc_snapshot_names.delegate_count ? method_of(writer, object) : 0);
    census_visit_references(&writer->census, object, write_reference, writer);
    write_number(writer, 0);
}

static void write_roots(const Writer *writer) {
    size_t count;
    const CensusRoot *roots = census_roots(&writer->census, &count);
    for (size_t i = 0; i < count; i++) {
        write_number(writer, census_number(&writer->census, roots[i].object));
        write_number(writer, roots[i].kind);
        if (roots[i].kind == ILC_ROOT_STATIC)
            write_number(writer, roots[i].static_number);
    }
    write_number(writer, 0);
}

static void write_contents(Writer *writer) {
    (void)fputs(ILC_SNAPSHOT_START, writer->file);
    write_number(writer, ILC_SNAPSHOT_VERSION);
    write_number(writer, ilc_snapshot_names.text_size);
    (void)fwrite(ilc_snapshot_names.addresses + writer->known_count + ilc_snapshot_names.static_count, 1,
                 ilc_snapshot_names.text_size, writer->file);
    write_number(writer, writer->census.object_count);
    write_roots(writer);
    for (uintptr_t object = 0; (object = census_next(&writer->census, object));)
        write_object(writer, object);
    (void)fputs(ILC_SNAPSHOT_END, writer->file);
}

bool gc_write_snapshot(FILE *file, bool skips_own_stack) {
    Writer writer = {file, .known_count = (size_t)ilc_snapshot_names.type_count + ilc_snapshot_names.method_count};
    writer.known = calloc(writer.known_count, sizeof(Known));
    bool has_memory = writer.known && census_take(&writer.census, skips_own_stack);
    if (has_memory) {
        for (size_t i = 0; i < writer.known_count; i++)
            writer.known[i] = (Known){ilc_snapshot_names.addresses[i], i};
        qsort(writer.known, writer.known_count, sizeof(Known), by_address);
        write_contents(&writer);
    }
    census_free(&writer.census);
    free(writer.known);
    return has_memory && fflush(file) == 0 && !ferror(file);
}
