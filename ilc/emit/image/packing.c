// The cache has one file for each packed assembly, named by a hash of all that decides its bytes.
#include "ilc/emit/image/packing.h"

#include <lz4hc.h>
#include <math.h>
#include <zlib.h>

#include "support/cache_files.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/map.h"
#include "support/parallel.h"

#define CACHE_FOLDER "%s/assemblies"
#define CACHE_PREFIX "packed-"

enum { MAX_CACHED_COUNT = 4096, MAX_CACHED_SIZE = 256 << 20 };
enum { MIN_ROWS = 32 }; // fewer would not pay for their PackedRows

// ---- Rows by column

// The bits that these bytes take if each is coded by its frequency.
static double entropy_of(const uint8_t *bytes, uint32_t size) {
    uint32_t counts[UINT8_MAX + 1] = {0};
    for (uint32_t i = 0; i < size; i++)
        counts[bytes[i]]++;
    double bits = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        bits += counts[i] ? counts[i] * log2((double)size / counts[i]) : 0;
    return bits;
}

// Gives the columns that it stored as differences.
static uint32_t store_by_column(uint8_t *target, const uint8_t *source, PackedRows rows) {
    uint32_t rising = 0;
    uint8_t differences[PACKED_CHUNK_SIZE];
    for (uint32_t column = 0; column < rows.size; column++, target += rows.count) {
        for (uint32_t row = 0; row < rows.count; row++) {
            target[row] = source[row * rows.size + column];
            differences[row] = (uint8_t)(target[row] - (row ? target[row - 1] : 0));
        }
        if (entropy_of(differences, rows.count) < entropy_of(target, rows.count) * 0.8) {
            memcpy(target, differences, rows.count);
            rising |= 1U << column;
        }
    }
    return rising;
}

// Those that lie wholly inside the chunk at `start`.
static PackedRows rows_within(const ContentsTable *table, uint32_t start) {
    uint32_t first = table->extent.offset, end = first + table->extent.size;
    if (first < start)
        first += (uint32_t)align_up(start - first, table->row_size);
    end = end < start + PACKED_CHUNK_SIZE ? end : start + PACKED_CHUNK_SIZE;
    return (PackedRows){(uint16_t)(first - start), first < end ? (uint16_t)((end - first) / table->row_size) : 0,
                        .size = table->row_size};
}

// Gives the size of the chunk before compression.
static uint32_t arrange_chunk(uint8_t *plain, const Contents *contents, uint32_t start) {
    PackedRows parts[UINT8_MAX];
    uint8_t count = 0;
    vec_each (table, &contents->tables) {
        parts[count] = rows_within(table, start);
        count += parts[count].count >= MIN_ROWS && table->row_size <= 32;
    }
    const uint8_t *source = contents->bytes.items + start;
    uint8_t *target = memcpy(plain + 1 + count * sizeof *parts, source, PACKED_CHUNK_SIZE);
    for (PackedRows *rows = parts; rows < parts + count; rows++)
        rows->rising = store_by_column(target + rows->offset, source + rows->offset, *rows);
    plain[0] = count;
    memcpy(plain + 1, parts, count * sizeof *parts);
    return (uint32_t)(target + PACKED_CHUNK_SIZE - plain);
}

// ---- Compressing

typedef struct {
    Contents contents;
    PackingChoices choices;
    Text *chunks;
} Job;

static uint32_t deflate_into(uint8_t *target, uint32_t room, const uint8_t *bytes, uint32_t size) {
    z_stream stream = {.next_in = (Bytef *)bytes, .avail_in = size, .avail_out = room};
    stream.next_out = target;
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        failure_raise(FAILURE_OUT_OF_MEMORY, "out of memory");
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return (uint32_t)stream.total_out;
}

static bool overlaps(Extent extent, uint32_t start) {
    return start < extent.offset + extent.size && extent.offset < start + PACKED_CHUNK_SIZE;
}

static void pack_chunk(void *context, uint32_t number) {
    const Job *job = context;
    const Contents *contents = &job->contents;
    uint32_t start = number * PACKED_CHUNK_SIZE;
    const uint8_t *source = contents->bytes.items + start;
    if (!*source && memcmp(source, source + 1, PACKED_CHUNK_SIZE - 1) == 0)
        return;
    uint8_t plain[PACKED_LARGEST_CHUNK], packed[2 * PACKED_LARGEST_CHUNK];
    uint32_t size = arrange_chunk(plain, contents, start), room = sizeof packed - 1;
    bool is_quick = job->choices.is_read_at_start && (overlaps(contents->root, start) || start >= contents->file.size);
    packed[0] = is_quick ? PACKED_LZ4 : PACKED_DEFLATE;
    size = is_quick ? (uint32_t)LZ4_compress_HC((const char *)plain, (char *)packed + 1, (int)size, (int)room,
                                                LZ4HC_CLEVEL_DEFAULT)
                    : deflate_into(packed + 1, room, plain, size);
    text_add_bytes(&job->chunks[number], packed, 1 + size);
}

static Text pack_contents(Job job, uint32_t threads) {
    const Contents *contents = &job.contents;
    uint32_t count = contents->bytes.count / PACKED_CHUNK_SIZE;
    job.chunks = allocate(count, sizeof *job.chunks);
    parallel_for(threads, count, pack_chunk, &job);

    Text packed = {0};
    PackedAssembly header = {PACKED_VERSION,       contents->bytes.count,  contents->file,
                             contents->type_index, contents->getter_index, contents->pdb};
    text_add_bytes(&packed, &header, sizeof header);
    uint32_t bound = sizeof header + (count + 1) * sizeof bound;
    for (uint32_t i = 0; i <= count; i++) {
        text_add_bytes(&packed, &bound, sizeof bound);
        bound += i < count ? job.chunks[i].count : 0;
    }
    for (Text *chunk = job.chunks; chunk < job.chunks + count; chunk++) {
        if (chunk->count)
            text_add_bytes(&packed, chunk->items, chunk->count);
        vec_free(chunk);
    }
    free(job.chunks);
    vec_free(&job.contents.bytes);
    vec_free(&job.contents.tables);
    return packed;
}

// ---- The cache

static Key cache_key(Blob file, Blob pdb, PackingChoices choices) {
    Text facts = {0};
    text_format(&facts, "%s %s %s %d", SOURCES_HASH, zlibVersion(), LZ4_versionString(), choices.is_read_at_start);
    Key hashes[] = {key_of_bytes(file.bytes, file.size, 0), key_of_bytes(pdb.bytes, pdb.size, 0)};
    text_add_bytes(&facts, hashes, sizeof hashes);
    Key key = key_of_bytes(facts.items, facts.count, 0);
    vec_free(&facts);
    return key;
}

Text pack_assembly(Packing *packing, Metadata *metadata, PackingChoices choices) {
    Blob pdb = choices.has_lines ? metadata_pdb(metadata) : (Blob){0};
    Key key = cache_key(metadata_file(metadata), pdb, choices);
    Text path = {0}, packed = {0};
    if (packing->cache_folder)
        text_format(&path, CACHE_FOLDER "/" CACHE_PREFIX "%016lx%016lx", packing->cache_folder, key.first, key.second);
    if (!path.count || !cache_files_read_checked(path.items, key, &packed)) {
        packed = pack_contents((Job){metadata_contents(metadata, pdb), .choices = choices}, packing->threads);
        packing->packed_count++;
        if (path.count)
            cache_files_write_checked(path.items, key, &packed);
    }
    vec_free(&path);
    return packed;
}

void packing_finish(const Packing *packing) {
    if (!packing->cache_folder || !packing->packed_count)
        return;
    Text folder = {0};
    text_format(&folder, CACHE_FOLDER, packing->cache_folder);
    cache_files_trim(folder.items, CACHE_PREFIX, MAX_CACHED_COUNT, MAX_CACHED_SIZE);
    vec_free(&folder);
}
