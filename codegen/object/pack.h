// Writes data in the packed form of runtime/format/packed_data.h.
#ifndef CODEGEN_OBJECT_PACK_H
#define CODEGEN_OBJECT_PACK_H

#include "codegen/codegen.h"
#include "codegen/object/object_file.h"

typedef struct {
    DataItem *item;
    uint32_t offset; // in AREA_UNPACKED
} PackedItem;

typedef VEC(PackedItem) PackedItems;

bool is_worth_packing(const DataItem *item);
// Takes the items in order of offset, and sets the `stored` size of each.
void write_packed_data(ObjectFile *object, const PackedItems *items, uint32_t constant_size);

#endif
