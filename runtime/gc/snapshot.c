// Writes the heap to a stream, in the format that docs/formats.md describes.
#include <stdlib.h>
#include <string.h>

#include "runtime/gc/census.h"
#include "runtime/gc/gc.h"

typedef struct {
    uintptr_t address;
    size_t index; // in ilc_snapshot_names.addresses
} Known;

// A type that only the engine can name.
typedef struct {
    uintptr_t address;
    char *text; // NULL if it cannot
    size_t number;
} Late;

typedef struct {
    FILE *file;
    Census census;
    Known *known; // the types and methods that have names, by address
    size_t known_count;
    Late *late; // by address
    size_t late_count;
} Writer;

static void write_number(const Writer *writer, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        putc_unlocked((int)(number & 0x7F) | 0x80, writer->file);
    putc_unlocked((int)number, writer->file);
}

// Of a Known or a Late, which both start with one.
static int by_address(const void *left, const void *right) {
    uintptr_t first = *(const uintptr_t *)left, second = *(const uintptr_t *)right;
    return (first > second) - (first < second);
}

// One more than its index, or zero if it has no name.
static size_t look_up(const Writer *writer, uintptr_t address) {
    const Known *found = bsearch(&(Known){address, 0}, writer->known, writer->known_count, sizeof(Known), by_address);
    return found ? found->index + 1 : 0;
}

static Late *find_late(const Writer *writer, uintptr_t type) {
    return writer->late_count ? bsearch(&type, writer->late, writer->late_count, sizeof(Late), by_address) : NULL;
}

// They are numbered after the image's types. Those for which memory runs out stay nameless.
static void name_late_types(Writer *writer) {
    size_t number = ilc_snapshot_names.type_count;
    for (uintptr_t object = 0; ilc_snapshot_type_text && (object = census_next(&writer->census, object));) {
        uintptr_t type = (uintptr_t)gc_type_of(object);
        if (look_up(writer, type) || find_late(writer, type))
            continue;
        Late *late = realloc(writer->late, (writer->late_count + 1) * sizeof *late);
        if (!late)
            break;
        size_t place = writer->late_count++;
        for (; place && late[place - 1].address > type; place--)
            late[place] = late[place - 1];
        late[place] = (Late){type, ilc_snapshot_type_text((const void *)type), 0};
        writer->late = late;
    }
    for (size_t i = 0; i < writer->late_count; i++)
        writer->late[i].number = writer->late[i].text ? ++number : 0;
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
    const Late *late = type ? NULL : find_late(writer, (uintptr_t)gc_type_of(object));
    write_number(writer, late ? late->number : type);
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

// The late types join the list of types, which ends where that of methods begins.
static void write_names(const Writer *writer) {
    const char *text =
        (const char *)(ilc_snapshot_names.addresses + writer->known_count + ilc_snapshot_names.static_count);
    const char *rest = strstr(text, "],\"methods\":");
    size_t size = ilc_snapshot_names.text_size;
    for (size_t i = 0; i < writer->late_count; i++)
        size += writer->late[i].text ? 1 + strlen(writer->late[i].text) : 0;
    write_number(writer, size);
    (void)fwrite(text, 1, (size_t)(rest - text), writer->file);
    for (size_t i = 0; i < writer->late_count; i++)
        if (writer->late[i].text)
            (void)fprintf(writer->file, ",%s", writer->late[i].text);
    (void)fputs(rest, writer->file);
}

static void write_contents(Writer *writer) {
    (void)fputs(ILC_SNAPSHOT_START, writer->file);
    write_number(writer, ILC_SNAPSHOT_VERSION);
    write_names(writer);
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
        name_late_types(&writer);
        write_contents(&writer);
    }
    census_free(&writer.census);
    free(writer.known);
    for (size_t i = 0; i < writer.late_count; i++)
        free(writer.late[i].text);
    free(writer.late);
    return has_memory && fflush(file) == 0 && !ferror(file);
}
