// Embedded resources, and the strings of the .resources format.
#include <string.h>

#include "ilc/front/metadata/internal.h"

static const uint32_t resources_magic = 0xBEEFCACE;
enum { RESOURCES_VERSION = 2, RESOURCE_TYPE_STRING = 1 };

static Blob unread_bytes(const Metadata *metadata, uint32_t row) {
    Blob rest = blob_from(metadata->resources, metadata_cell(metadata, COL_RESOURCE_OFFSET, row));
    return blob_part(rest, 4, blob_integer_at(rest, 0, 4));
}

Blob metadata_resource_bytes(const Metadata *metadata, uint32_t row) {
    Blob bytes = unread_bytes(metadata, row);
    return blob_take(&bytes, bytes.size);
}

bool metadata_unread_resource(const Metadata *metadata, uint32_t index, const char **name, Blob *bytes) {
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_RESOURCE); row++) {
        if (metadata_token(metadata, COL_RESOURCE_IMPLEMENTATION, row) || index-- > 0)
            continue;
        *name = metadata_text(metadata, COL_RESOURCE_NAME, row);
        *bytes = unread_bytes(metadata, row);
        return true;
    }
    return false;
}

bool metadata_resource(const Metadata *metadata, uint32_t index, const char **name, Blob *bytes) {
    Blob unread;
    if (!metadata_unread_resource(metadata, index, name, &unread))
        return false;
    *bytes = blob_take(&unread, unread.size);
    return true;
}

// An integer as BinaryWriter.Write7BitEncodedInt writes it: seven bits to a byte, lowest first.
static uint32_t take_number(Blob *blob) {
    uint32_t value = 0;
    for (uint32_t shift = 0; shift < 32; shift += 7) {
        uint32_t byte = (uint32_t)blob_integer(blob, 1);
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    metadata_damaged(blob->metadata, "a length in its resources is malformed");
}

static Blob take_counted(Blob *blob) {
    return blob_take(blob, take_number(blob));
}

// Hashes ascend, and each has the offset of its name at the same index.
typedef struct {
    Blob hashes, name_offsets, names, values;
} ResourceIndex;

static bool read_index(Blob resources, ResourceIndex *index) {
    if (resources.size < 12 || blob_integer_at(resources, 0, 4) != resources_magic)
        return false;
    Blob rest = blob_from(blob_from(resources, 12), blob_integer_at(resources, 8, 4));
    if (blob_integer(&rest, 4) != RESOURCES_VERSION)
        return false;
    uint32_t count = (uint32_t)blob_integer(&rest, 4);
    if (count > rest.size / 8)
        metadata_damaged(resources.metadata, "its resources count more names than they hold");
    for (uint64_t type_names = blob_integer(&rest, 4); type_names > 0; type_names--)
        take_counted(&rest);
    blob_take(&rest, (rest.size - resources.size) & 7);
    index->hashes = blob_take(&rest, count * 4);
    index->name_offsets = blob_take(&rest, count * 4);
    index->values = blob_from(resources, (uint32_t)blob_integer(&rest, 4));
    index->names = rest;
    return true;
}

static uint32_t first_with_hash(Blob hashes, uint32_t hash) {
    uint32_t low = 0;
    for (uint32_t high = hashes.size / 4; low < high;) {
        uint32_t middle = (low + high) / 2;
        if ((int32_t)blob_integer_at(hashes, middle * 4, 4) < (int32_t)hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool resources_find_string(Blob resources, const uint16_t *key, uint32_t key_length, Blob *value) {
    ResourceIndex index;
    if (!read_index(resources, &index))
        return false;
    uint32_t hash = 5381;
    for (uint32_t i = 0; i < key_length; i++)
        hash = hash * 33 ^ key[i];
    for (uint32_t at = first_with_hash(index.hashes, hash) * 4;
         at < index.hashes.size && blob_integer_at(index.hashes, at, 4) == hash; at += 4) {
        Blob entry = blob_from(index.names, blob_integer_at(index.name_offsets, at, 4));
        Blob name = take_counted(&entry);
        if (name.size != key_length * 2 || memcmp(name.bytes, key, name.size) != 0)
            continue;
        Blob data = blob_from(index.values, (uint32_t)blob_integer(&entry, 4));
        if (take_number(&data) != RESOURCE_TYPE_STRING)
            return false;
        *value = take_counted(&data);
        return true;
    }
    return false;
}
