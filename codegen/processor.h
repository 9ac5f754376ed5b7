// All that code generation must know about a kind of processor. codegen/x64 and codegen/arm64 describe one each.
#ifndef CODEGEN_PROCESSOR_H
#define CODEGEN_PROCESSOR_H

#include "codegen/codegen.h"
#include "codegen/machine_code.h"
#include "codegen/quick/quick.h"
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
    // If set, LLVM compiles for this model, and gets the chosen one as a list of features. `list_features` then
    // answers for "native" too.
    const char *generic_model;
} LlvmInternals;

// A few instructions that are the same wherever they are used.
typedef struct {
    const uint8_t *bytes;
    uint32_t size;
    const Fixup *fixups;
    uint32_t fixup_count;
} Snippet;

typedef enum { ATOMIC_EXCHANGE, ATOMIC_ADD, ATOMIC_AND, ATOMIC_OR, ATOMIC_COMPARE_EXCHANGE } AtomicKind;

struct Processor {
    const char *name;              // for messages
    const char *triple;            // LLVM's name for the processor and the system
    const char *vector_constraint; // asks inline assembly for a register that holds a float or a vector
    bool pairs_accesses;           // LLVM joins two neighbouring loads or stores into one instruction
    const LlvmInternals *llvm;
    // Set where llvm.localescape counts from the frame pointer only if the frame's size varies, and llvm.localrecover
    // cannot then give a negative offset. This assembly can; each %s is the label that holds the offset.
    const char *escape_assembly;
    // If set: without this feature an atomic operation is assembly, which asks the runtime's byte of that name.
    const char *atomic_feature, *atomic_flag;
    const char *(*atomic_assembly)(Arena *arena, AtomicKind kind, uint32_t size);

    // ---- ELF
    const char *loader;              // the dynamic linker's path
    const char *const *link_options; // ends with NULL
    uint16_t elf_machine;
    uint32_t unwind_section_type;
    uint16_t address_relocation;       // a 64-bit address
    uint16_t distance_relocation;      // the 32-bit distance from the field to its target
    uint16_t offset_relocation;        // a 32-bit offset into a section of debug data
    const char *code_mark, *data_mark; // if set, the names of the symbols that say what follows in a section of code

    // If set: an offset from here on takes 32 bits of a load, which LLVM leaves to one of these relocations.
    uint32_t least_long_offset;
    uint16_t number_relocations[2];

    // ---- The quick generator
    const QuickIsa *quick;
    uint16_t quick_relocations[QUICK_RELOCATION_KINDS]; // ELF's type for each kind
    uint16_t block_offset_relocation;                   // for QUICK_THREAD_OFFSET in a library

    // ---- Code
    uint32_t instruction_alignment;
    uint8_t trap; // a byte that faults when it is run, which fills the gaps between functions
    bool (*may_end_in_call)(const uint8_t *code, uint32_t size);
    Snippet thunk; // puts the address of its piece 1 in LLVM's `nest` register, and jumps to its mention 0
    Snippet stub;  // puts the address of its mention 0 in that register, and jumps to the address that lies there

    // ---- Features that code uses after a test of its own
    bool always_tests;                        // or else only in a program for two levels
    const char *tested_features;              // for LLVM
    bool (*is_tested)(const char *intrinsic); // whether it needs one of those
    // May be NULL. Gives NULL, or assembly for an intrinsic that changes the first of three vectors.
    const char *(*intrinsic_assembly)(const char *intrinsic);

    // ---- Two levels, if it has them
    const char *base_suffix, *upper_suffix; // for the names of a function's two bodies
    Snippet guard;         // jumps to its mention 1 unless the byte at its mention 2 is set, and else to its mention 0
    Snippet leading_guard; // the same, for the place just before its mention 0

    // ---- DWARF
    uint8_t frame_pointer, return_address; // their numbers as registers
    uint8_t frame_pointer_depth; // in the quick generator's code, its distance below the caller's stack pointer
    bool has_link_register;      // a call leaves the return address there, and not on the stack
    uint8_t data_factor;         // the bytes in a unit of a saved register's place, as LLVM counts them
    // The call-frame instructions that hold on entry to any function, which go in the CIE.
    const uint8_t *entry_rules;
    uint32_t entry_rules_size;
};

extern const Processor *processor; // see codegen_choose_processor

#endif
