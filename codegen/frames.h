// Gathers the frames of stack traces for each module, and writes the table of runtime/frame_table.h from them.
#ifndef CODEGEN_FRAMES_H
#define CODEGEN_FRAMES_H

#include "codegen/codegen.h"
#include "codegen/read_object.h"
#include "support/map.h"
#include "support/text.h"

// A module's frames are numbered from 1, and LLVM carries these numbers to the object as lines.
typedef uint32_t FrameId;

typedef struct {
    FrameSource source;
    FrameId outer; // the frame that it was inlined into, or zero
    uint32_t depth;
} Frame;

typedef struct {
    IrSymbol *symbol;
    FrameId own;
    FrameId everywhere; // the one frame of all its calls, or zero if the line table must tell them apart
    uint32_t address, size;
} FunctionFrames;

typedef struct {
    VEC(Frame) frames;
    Map frame_ids;
    VEC(FunctionFrames) functions; // in order of address
    LineRows rows;
} ModuleFrames;

// The frame of a position of the function. `known` has a zero for each position at first.
FrameId frames_at(ModuleFrames *module, const CodegenJob *job, const IrFunction *function, IrPositionId position,
                  FrameId *known);
void frames_free(ModuleFrames *module);

typedef struct {
    IrSymbol *first;
    uint32_t functions;
} FrameGroup;

// A zeroed table is empty.
typedef struct {
    VEC(FrameGroup) groups;
    Text functions, frames, strings;
    Map frame_offsets, method_offsets, string_offsets; // each plus one
} FrameTable;

// Modules come in the order in which they are linked.
void frame_table_add(FrameTable *table, const ModuleFrames *module);
// Consumes the table. The caller frees the item's bytes and relocations.
DataItem frame_table_finish(FrameTable *table, IrSymbol *symbol);

#endif
