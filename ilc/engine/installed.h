// What is remembered of each installed function, and how the runtime finds it from an address.
#ifndef ILC_ENGINE_INSTALLED_H
#define ILC_ENGINE_INSTALLED_H

#include "codegen/quick/quick.h"
#include "ilc/engine/code_memory.h"
#include "ilc/front/import/traces.h"
#include "runtime/format/abi.h"

enum { LINK_WORDS = 2 }; // above the saved registers: the return address, and the caller's frame pointer

// One line of a stack trace.
typedef struct {
    Method *method; // NULL if the function has no positions
    uint32_t il_offset;
    uint32_t depth, outer;       // how many frames it was inlined into, and the index of the first of them
    FrameSource *_Atomic source; // NULL until a trace has shown it
} InstalledFrame;

typedef struct {
    const uint8_t *start;
    uint32_t size, instructions_size;
    QuickFrame layout;
    uint32_t site_count, frame_count, change_count;
    QuickSite *sites;       // the position of each is the index of its frame
    InstalledFrame *frames; // the first is the function's own
    QuickFrameChange *changes;
    IlcObject *const *_Atomic owner; // see install_set_owner
    void *debug_entry;               // for debuggers.c
} Installed;

// This lies before each function.
typedef struct {
    _Alignas(CODE_ALIGNMENT) Installed *function;
} CodeHeader;

// The record is not yet found by its address.
Installed *installed_new(Imports *imports, const IrFunction *lowered, const QuickCode *code);
// Once the code and its header are written.
void installed_add(Installed *function);
void installed_set_owner(Installed *function, IlcObject *const *place);
void installed_free(Installed *function);

// The first function that starts after this address, or NULL.
Installed *installed_after(const void *address);
// From inside the engine. It never fails.
const FrameSource *installed_source(InstalledFrame *frame);

// Any thread may ask these, and they take no lock. Both give NULL outside installed code.
Installed *installed_at(uintptr_t address);
InstalledFrame *installed_frame(uintptr_t frame); // as in format/abi.h

#endif
