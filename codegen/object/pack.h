// Writes data in the packed form of runtime/format/packed_data.h.
#ifndef CODEGEN_OBJECT_PACK_H
#define CODEGEN_OBJECT_PACK_H

#include "codegen/codegen.h"
#include "codegen/object/object_file.h"

typedef struct {
    DataItem *item;
    Place place; // outside AREA_UNPACKED its bytes are in the file, and only its relocations are packed
} PackedItem;

typedef VEC(PackedItem) PackedItems;

bool is_worth_packing(const DataItem *item);
// A step takes a few bytes, where a relocation for the loader takes 24.
bool has_packable_addresses(const DataItem *item);
// Takes the items of each area together, in order of offset and those of AREA_UNPACKED first, and sets the `stored`
// size of each.
void write_packed_data(ObjectFile *object, const PackedItems *items, uint32_t constant_size);

#endif
