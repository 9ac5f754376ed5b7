// What the files of this folder share while they write the image.
#ifndef ILC_EMIT_IMAGE_WRITER_H
#define ILC_EMIT_IMAGE_WRITER_H

#include "ilc/emit/image/image.h"
#include "runtime/format/abi.h"

// A data item whose bytes are being appended.
typedef struct {
    DataItem item;
    Text bytes;
} Draft;

Draft draft_new(Symbol *symbol, DataSection section);
// For data that has no symbol in the world, since only the runtime or the linker knows its name.
Draft draft_named(Image *image, const char *name, DataSection section);
void draft_integer(Draft *draft, uint64_t value, uint32_t size);
void draft_zeros(Draft *draft, uint32_t size);
void draft_text(Draft *draft, const char *text); // with its terminator
// These write zero for a NULL target.
void draft_address(Draft *draft, Symbol *target, uint32_t addend);
void draft_distance(Draft *draft, Symbol *target, uint32_t addend);
// Moves the draft into the image.
void draft_finish(Draft *draft, Image *image, const char *kind);

typedef struct {
    Image *image;
    const World *world;
    const Dispatch *dispatch;

    Draft names;       // the name records of all types
    Map shared_names;  // where an assembly's or a namespace's record starts, plus one
    Map next_array;    // from each array type to the Symbol of the next, in a ring
    Map holder_counts; // by Symbol: how many pointers the image's frozen objects and statics have to it
    uint32_t numbered; // the types that have a number
} ImageWriter;

// The type's MethodTable, or NULL if there is no type or the world lacks it.
Symbol *marked_type(const ImageWriter *writer, Type *type);

void write_method_table(ImageWriter *writer, Symbol *symbol);
// Appends the record of a definition or a generic parameter to `names`, and gives its offset.
uint32_t write_name_record(ImageWriter *writer, Type *type);

#endif
