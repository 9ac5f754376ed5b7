// Expands a packed assembly into reserved memory, each chunk when it is first touched.
#include <lz4.h>
#include <sys/mman.h>
#include <zlib.h>

#include "ilc/front/metadata/internal.h"
#include "support/text.h"

size_t inflate_into(uint8_t *target, uint32_t room, const uint8_t *bytes, uint32_t size) {
    z_stream stream = {.next_in = (Bytef *)bytes, .avail_in = size, .avail_out = room};
    stream.next_out = target;
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        failure_raise(FAILURE_OUT_OF_MEMORY, "out of memory");
    bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    return is_whole ? stream.total_out : 0;
}

static uint8_t kept_bits(PackedRows rows, uint32_t column) {
    return rows.rising >> column & 1 ? UINT8_MAX : 0;
}

// Every cell has an even size, so this takes two columns of bytes at a time.
static void restore_rows(uint8_t *restrict target, const uint8_t *restrict source, PackedRows rows) {
    for (uint32_t column = 0; column < rows.size; column += 2, source += (size_t)2 * rows.count) {
        uint8_t low = 0, high = 0, keeps_low = kept_bits(rows, column), keeps_high = kept_bits(rows, column + 1);
        uint8_t *cell = target + column;
        for (uint32_t row = 0; row < rows.count; row++, cell += rows.size) {
            cell[0] = low = (uint8_t)((low & keeps_low) + source[row]);
            cell[1] = high = (uint8_t)((high & keeps_high) + source[rows.count + row]);
        }
    }
}

static void expand_chunk(const Metadata *metadata, size_t number) {
    const PackedAssembly *packed = metadata->packed.source;
    const uint8_t *bytes = (const uint8_t *)packed + packed->bounds[number];
    uint32_t size = packed->bounds[number + 1] - packed->bounds[number];
    if (!size)
        return;
    uint8_t plain[PACKED_LARGEST_CHUNK];
    size_t length = *bytes == PACKED_LZ4 ? (size_t)LZ4_decompress_safe((const char *)bytes + 1, (char *)plain,
                                                                       (int)size - 1, sizeof plain)
                                         : inflate_into(plain, sizeof plain, bytes + 1, size - 1);
    if (!length || length != 1 + plain[0] * sizeof(PackedRows) + PACKED_CHUNK_SIZE)
        metadata_damaged(metadata, "the executable's copy cannot be expanded");
    const uint8_t *source = plain + length - PACKED_CHUNK_SIZE;
    uint8_t *target = metadata->packed.bytes + number * PACKED_CHUNK_SIZE;
    madvise(target, PACKED_CHUNK_SIZE, MADV_POPULATE_WRITE); // one call is cheaper than a fault for each page
    memcpy(target, source, PACKED_CHUNK_SIZE);
    for (uint32_t i = 0; i < plain[0]; i++) {
        PackedRows rows;
        memcpy(&rows, plain + 1 + i * sizeof rows, sizeof rows);
        restore_rows(target + rows.offset, source + rows.offset, rows);
    }
    if (metadata->packed.was_read)
        metadata->packed.was_read(packed);
}

void metadata_expand_chunks(const Metadata *metadata, size_t first, size_t last) {
    pthread_mutex_t *lock = (pthread_mutex_t *)&metadata->packed.lock;
    _Atomic bool *is_expanded = metadata->packed.is_expanded;
    for (size_t number = first; number <= last; number++) {
        if (is_expanded[number])
            continue;
        failure_lock(lock);
        if (!is_expanded[number])
            expand_chunk(metadata, number);
        is_expanded[number] = true;
        failure_unlock(lock);
    }
}

static Blob part_of(const Metadata *metadata, Extent extent) {
    return (Blob){metadata->packed.bytes + extent.offset, extent.size, metadata};
}

Metadata *metadata_open_packed(const char *path, const PackedAssembly *packed,
                               void (*was_read)(const PackedAssembly *packed)) {
    if (packed->version != PACKED_VERSION)
        failure_raise(FAILURE_BAD_FILE, "%s: was packed in format %u, not %d", path, packed->version, PACKED_VERSION);
    void *bytes = mmap(NULL, packed->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        failure_raise(FAILURE_OUT_OF_MEMORY, "out of memory");
    madvise(bytes, packed->size, MADV_NOHUGEPAGE); // most of it is never touched
    Metadata *metadata = metadata_new(path);
    metadata->packed.source = packed;
    metadata->packed.was_read = was_read;
    metadata->packed.bytes = bytes;
    metadata->packed.size = packed->size;
    metadata->packed.is_expanded = arena_new(&metadata->arena, _Atomic bool, packed->size / PACKED_CHUNK_SIZE);
    metadata->file = part_of(metadata, packed->file);
    metadata->type_index = part_of(metadata, packed->type_index);
    metadata->getter_index = part_of(metadata, packed->getter_index);
    metadata->pdb_file = part_of(metadata, packed->pdb);
    return metadata_read_or_close(metadata);
}
