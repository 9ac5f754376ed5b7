// The program's run-time data: MethodTables, frozen objects, statics and tables.
#ifndef ILC_EMIT_IMAGE_IMAGE_H
#define ILC_EMIT_IMAGE_IMAGE_H

#include "codegen/codegen.h"
#include "ilc/emit/image/dispatch.h"

typedef struct {
    Arena arena;
    VEC(DataItem) items;
    VEC(const char *) kinds; // for each item, its element in map.xml, such as "ConstructedEEType"
} Image;

// Makes an item for each data symbol of the world, whose symbols have been named, and `ilc_knobs` from the parallel
// lists of keys and values.
void image_build(Image *image, const World *world, const Dispatch *dispatch, const char *const *keys,
                 const char *const *values, uint32_t knob_count);

// An object of this type takes base size + length * element size bytes. Only arrays and strings have elements.
uint32_t image_base_size(Type *type);
uint32_t image_element_size(Type *type);

#endif
