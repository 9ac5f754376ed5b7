// All that code generation must know about a kind of processor. A folder such as codegen/x64 defines it.
#ifndef CODEGEN_PROCESSOR_H
#define CODEGEN_PROCESSOR_H

#include "codegen/machine_code.h"
#include "support/text.h"

// An option of LLVM that turns one pass on or off.
typedef struct {
    const char *name;
    bool when_tuning; // its value for code that is tuned for speed; other code gets the opposite
} PassSwitch;

// What LLVM's C API has no way to ask or to say.
typedef struct {
    bool (*knows_model)(const char *model); // a name for --cpu
    // Calls `add` with LLVM's name for each feature of a known model, perhaps more than once.
    void (*list_features)(const char *model, void (*add)(Text *list, const char *name, size_t length), Text *list);
    const char *const *options; // for all code; ends with NULL
    const PassSwitch *switches; // ends with a NULL name
    const char *tuning;         // features that steer LLVM's choices on every model
} LlvmInternals;

// A few instructions that are the same wherever they are used.
typedef struct {
    const uint8_t *bytes;
    uint32_t size, alignment;
    const Fixup *fixups;
    uint32_t fixup_count;
} Snippet;

typedef struct {
    const char *name;              // for messages
    const char *triple;            // LLVM's name for the processor and the system
    const char *vector_constraint; // asks inline assembly for a register that holds a float or a vector
    const LlvmInternals *llvm;

    // ---- ELF
    const char *loader; // the dynamic linker's path
    uint16_t elf_machine;
    uint32_t unwind_section_type;
    uint16_t address_relocation;  // a 64-bit address
    uint16_t distance_relocation; // the 32-bit distance from the field to its target
    uint16_t offset_relocation;   // a 32-bit offset into a section of debug data
    // For the other kinds of QuickRelocation. A thread-local's offset counts from the thread pointer or from its block.
    uint16_t call_relocation, cell_relocation, thread_offset_relocation, block_offset_relocation,
        thread_block_relocation;

    // ---- Code
    uint8_t trap; // a byte that faults when it is run, which fills the gaps between functions
    bool (*ends_in_return)(const uint8_t *code, uint32_t size);
    Snippet thunk; // puts the address of its piece 1 in LLVM's `nest` register, and jumps to its mention 0
    Snippet stub;  // puts the address of its mention 0 in that register, and jumps to the address that lies there

    // ---- Two levels
    const char *base_suffix, *upper_suffix;   // for the names of a function's two bodies
    const char *tested_features;              // for LLVM: those that code of either level uses after a test of its own
    bool (*is_tested)(const char *intrinsic); // whether it needs one of those. Its first operand is then a vector
    Snippet guard;         // jumps to its mention 1 unless the byte at its mention 2 is set, and else to its mention 0
    Snippet leading_guard; // the same, for the place just before its mention 0

    // ---- DWARF
    uint8_t frame_pointer, return_address; // their numbers as registers
    uint8_t frame_pointer_depth;           // how many bytes it points below the caller's stack pointer
    // The call-frame instructions that hold on entry to any function, which go in the CIE.
    const uint8_t *entry_rules;
    uint32_t entry_rules_size;
} Processor;

extern const Processor processor;

#endif
