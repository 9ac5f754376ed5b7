// A file has a Header, the dossier's arrays as they lie in memory, the edges' reasons, and the edges as
// LEB128 numbers. Only the compiler that wrote it reads it, so once its checksum holds it is trusted.
#include "ilc/explain/archive.h"

#include <inttypes.h>
#include <stdio.h>

#include "codegen/numbers.h"
#include "ilc/driver/console.h"
#include "ilc/explain/stamp.h"
#include "support/cache_files.h"
#include "support/leb128.h"

#define PREFIX "graph-"

static const char FORMAT[16] = "ilc-graph 1";
enum { MOST_FILES = 64, MOST_BYTES = 512 << 20 };

typedef struct {
    char format[sizeof FORMAT];
    Key inputs, output;
    Summary summary;
} Header;

Archive archive_open(Compilation *compilation) {
    const Options *options = &compilation->options;
    if (!options->cache_folder)
        return (Archive){0};
    Arena *arena = &compilation->arena;
    const char *names = arena_format(arena, "%s/%s", path_name(options->output ? options->output : ""),
                                     path_name(options->split_debug ? options->split_debug : ""));
    return (Archive){
        arena_format(arena, "%s/graphs/" PREFIX "%016" PRIx64, options->cache_folder, stamp_command(options).first),
        stamp_inputs(options, &compilation->inputs), options->output ? key_of_text(names, 0) : (Key){0}};
}

static bool is_wanted(const Archive *archive, const Header *header, bool with_sizes) {
    bool has_sizes = header->summary.file_size && (!archive->output.first || same_key(header->output, archive->output));
    return memcmp(header->format, FORMAT, sizeof FORMAT) == 0 && same_key(header->inputs, archive->inputs) &&
           (has_sizes || !with_sizes);
}

bool archive_has(const Archive *archive, bool with_sizes) {
    FILE *file = archive->path && is_file(archive->path) ? fopen(archive->path, "rbe") : NULL;
    if (!file)
        return false;
    Header header;
    bool has = fread(&header, sizeof header, 1, file) == 1 && is_wanted(archive, &header, with_sizes);
    (void)fclose(file);
    if (has)
        cache_files_renew(archive->path);
    return has;
}

// ---- Arrays

#define EACH_ARRAY(act, file, dossier)   \
    act(file, &(dossier)->texts);        \
    act(file, &(dossier)->nodes);        \
    act(file, &(dossier)->assemblies);   \
    act(file, &(dossier)->parts);        \
    act(file, &(dossier)->suppositions); \
    act(file, &(dossier)->cuts)

#define WRITE_ARRAY(file, vec) write_array(file, (vec)->items, (vec)->count, sizeof *(vec)->items)
#define READ_ARRAY(cursor, vec) ((vec)->items = read_array(cursor, &(vec)->count, sizeof *(vec)->items))

static void write_array(Text *file, const void *items, uint64_t count, size_t item_size) {
    write_integer(file, count, sizeof count);
    text_add_bytes(file, items, count * item_size);
    write_padding(file, sizeof count, 0);
}

static void *read_array(const uint8_t **cursor, uint32_t *count, size_t item_size) {
    *count = (uint32_t)*(const uint64_t *)*cursor;
    const uint8_t *items = *cursor + sizeof(uint64_t);
    *cursor = items + align_up(*count * item_size, sizeof(uint64_t));
    return (void *)items;
}

// ---- Edges. Most have the source of the one before, and none has a reason that few others have.

static void write_edges(Text *file, const Edges *edges) {
    Text reasons = {0}, numbers = {0};
    Map starts = {0}; // by reason: one more than where it starts
    DepNode last = 0;
    vec_each (edge, edges) {
        MapValue *start = map_at(&starts, key_of(edge->reason, 0));
        if (!start->number) {
            start->number = reasons.count + 1;
            text_add_bytes(&reasons, edge->reason, strlen(edge->reason) + 1);
        }
        const uint64_t fields[] = {edge->source ^ last, edge->condition, edge->target, edge->detail, start->number - 1};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            write_number(&numbers, fields[i]);
        last = edge->source;
    }
    WRITE_ARRAY(file, &reasons);
    write_number(file, edges->count);
    text_add_bytes(file, numbers.items, numbers.count);
    vec_free(&reasons);
    vec_free(&numbers);
    map_free(&starts);
}

static Edges read_edges(const uint8_t *cursor) {
    Text reasons;
    READ_ARRAY(&cursor, &reasons);
    Edges edges = {.count = (uint32_t)read_number(&cursor)};
    edges.items = reallocate(NULL, edges.count + 1, sizeof(DepEdge));
    DepNode last = 0;
    vec_each (edge, &edges) {
        edge->source = last ^= (DepNode)read_number(&cursor);
        edge->condition = (DepNode)read_number(&cursor);
        edge->target = (DepNode)read_number(&cursor);
        edge->detail = (uint32_t)read_number(&cursor);
        edge->reason = reasons.items + read_number(&cursor);
    }
    return edges;
}

// ---- Files

bool archive_read(const Archive *archive, bool with_sizes, Dossier *dossier) {
    if (!archive_has(archive, with_sizes))
        return false;
    console_begin_phase("recall");
    Text file = {0}; // the dossier's arrays stay in it
    if (!cache_files_read_checked(archive->path, archive->inputs, &file) || file.count < sizeof(Header) ||
        !is_wanted(archive, (const Header *)file.items, with_sizes)) {
        console_end_phase("%s is damaged", archive->path);
        vec_free(&file);
        return false;
    }
    dossier->file = file.items;
    dossier->summary = ((const Header *)file.items)->summary;
    const uint8_t *cursor = (const uint8_t *)file.items + sizeof(Header);
    EACH_ARRAY(READ_ARRAY, &cursor, dossier);
    dossier->edges = read_edges(cursor);
    console_end_phase("%u nodes and %u edges from the cache", dossier->nodes.count - 1, dossier->edges.count);
    return true;
}

void archive_write(const Archive *archive, const Dossier *dossier) {
    if (!archive->path || dossier->texts.count > MOST_BYTES)
        return;
    console_begin_phase("store");
    Header header = {.inputs = archive->inputs, .output = archive->output, .summary = dossier->summary};
    memcpy(header.format, FORMAT, sizeof FORMAT);
    Text file = {0};
    // Room that is never touched costs nothing, and growing would copy the names again and again.
    vec_reserve(&file,
                dossier->texts.count + dossier->nodes.count * sizeof(Node) + dossier->parts.count * sizeof(Part));
    text_add_bytes(&file, &header, sizeof header);
    EACH_ARRAY(WRITE_ARRAY, &file, dossier);
    write_edges(&file, &dossier->edges);
    cache_files_write_checked(archive->path, archive->inputs, &file);
    Arena arena = {0};
    cache_files_trim(path_folder(&arena, archive->path), PREFIX, MOST_FILES, MOST_BYTES);
    arena_free(&arena);
    console_end_phase("%u bytes", file.count);
    vec_free(&file);
}
