// The format of the table behind stack traces. Code generation writes it, and frame_table.c reads it.
//
// Numbers are unsigned LEB128. A "step" is a signed difference, stored as (step << 1) ^ (step >> 63).
//
// A frame is named by its offset in the area of frames, which holds for each:
//   the distance back to the frame that it was inlined into, or zero
//   (its line << 2) | (is_async << 1) | is_hidden
//   the offset of its method in the names
//   with an engine: its method's row, or zero if it has none; then its IL offset plus one, or zero if that is not kept
// A method is five terminated texts: owner, file, name, parameters and alias. With an engine, its assembly is a sixth.
// The names are compressed as one block of LZ4, and are expanded into ilc_frame_names when a frame is first described.
//
// A group lists functions that follow one another in memory, and ends with a zero. It holds for each:
//   its size, with the padding after it
//   the step to its own frame from that of the function before, or from zero
//   the size of its rows
//   its rows: the distance from the row before, and the step to another frame
// A row's frame holds for the addresses above the row's, since a return address lies just after its call.
#ifndef RUNTIME_FORMAT_FRAME_TABLE_H
#define RUNTIME_FORMAT_FRAME_TABLE_H

#include <stdint.h>

typedef struct {
    int32_t start;      // the distance from this field to the first function
    uint32_t functions; // an offset into the area of functions
} IlcFrameGroup;

typedef struct {
    uint32_t functions, frames, names, end; // where each area starts, from the start of the table
    uint32_t group_count;
    IlcFrameGroup groups[]; // by address
} IlcFrameTable;

#define ILC_FRAME_TABLE "ilc_frame_table"
extern const IlcFrameTable ilc_frame_table;
#define ILC_FRAME_NAMES "ilc_frame_names"
extern char ilc_frame_names[];

typedef struct {
    const char *assembly;
    uint32_t row, il_end;
} IlcFrameDefinition;

// Only for a program with an engine, and for frames of its image. The row is zero if no method stands there.
IlcFrameDefinition ilc_frame_definition(uintptr_t frame);

#endif
