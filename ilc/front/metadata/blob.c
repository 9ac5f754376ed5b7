#include <string.h>

#include "ilc/front/metadata/internal.h"

Blob blob_from(Blob blob, uint32_t offset) {
    if (offset > blob.size)
        metadata_damaged(blob.metadata, "a record runs past the end of its data");
    return offset ? (Blob){blob.bytes + offset, blob.size - offset, blob.metadata} : blob;
}

Blob blob_part(Blob blob, uint32_t offset, uint32_t size) {
    Blob rest = blob_from(blob, offset);
    rest.size -= blob_from(rest, size).size;
    return rest;
}

Blob blob_take(Blob *blob, uint32_t size) {
    Blob taken = {blob->bytes, size, blob->metadata};
    *blob = blob_from(*blob, size);
    if (taken.metadata)
        metadata_touch(taken.metadata, taken.bytes, size);
    return taken;
}

uint64_t blob_integer(Blob *blob, uint32_t size) {
    const uint8_t *bytes = blob_take(blob, size).bytes;
    uint64_t value = 0;
    for (uint32_t i = size; i > 0; i--)
        value = value << 8 | bytes[i - 1];
    return value;
}

uint32_t blob_integer_at(Blob blob, uint32_t offset, uint32_t size) {
    Blob rest = blob_from(blob, offset);
    return (uint32_t)blob_integer(&rest, size);
}

uint32_t blob_compressed(Blob *blob) {
    uint32_t first = (uint32_t)blob_integer(blob, 1);
    if (first < 0x80)
        return first;
    if (first < 0xC0)
        return (first & 0x3F) << 8 | (uint32_t)blob_integer(blob, 1);
    if (first >= 0xE0)
        metadata_damaged(blob->metadata, "a compressed integer is malformed");
    const uint8_t *rest = blob_take(blob, 3).bytes;
    return (first & 0x1F) << 24 | (uint32_t)rest[0] << 16 | (uint32_t)rest[1] << 8 | rest[2];
}

int32_t blob_signed(Blob *blob) {
    static const int32_t lowest_by_length[] = {[1] = -0x40, [2] = -0x2000, [4] = -0x10000000};
    uint32_t before = blob->size;
    uint32_t rotated = blob_compressed(blob);
    return (int32_t)(rotated >> 1) + (rotated & 1 ? lowest_by_length[before - blob->size] : 0);
}

uint32_t blob_type_token(Blob *blob) {
    static const uint8_t tables[] = {TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_TYPE_SPEC};
    uint32_t coded = blob_compressed(blob);
    if ((coded & 3) == 3 || coded >> 26)
        metadata_damaged(blob->metadata, "a signature holds a malformed type token");
    return make_token(tables[coded & 3], coded >> 2);
}

Blob blob_string(Blob *blob) {
    if (blob_integer_at(*blob, 0, 1) == 0xFF) {
        blob_take(blob, 1);
        return (Blob){NULL, 0, blob->metadata};
    }
    return blob_take(blob, blob_compressed(blob));
}

bool blob_equals(Blob blob, const char *text) {
    return blob.bytes && strlen(text) == blob.size && memcmp(blob.bytes, text, blob.size) == 0;
}
