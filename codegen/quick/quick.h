// A small code generator: one lowered function in, machine code out, in time linear in the function's size.
// It keeps no state between calls, so any number of threads may use it at once. See docs/quick.md.
#ifndef CODEGEN_QUICK_QUICK_H
#define CODEGEN_QUICK_QUICK_H

#include "codegen/ir/ir.h"

// A processor. A program links the generator of each one that it names.
typedef struct QuickIsa QuickIsa;
extern const QuickIsa quick_x64, quick_arm64;

typedef struct {
    const QuickIsa *isa;
    uint32_t features;       // from quick_features
    bool is_in_library;      // thread-locals have no fixed distance from the thread pointer
    bool locates_everything; // each instruction gets a site, and not only those that a stack trace can meet
    // No linker will add veneers or descriptors of thread-locals. On Arm64 each call is then a QUICK_FAR_CALL, and in a
    // library the offsets of thread-locals count from what a call of __tls_get_addr without an argument gives.
    bool is_unlinked;
} QuickOptions;

// The target is the symbol plus the addend, and a distance counts from the field. Each kind but QUICK_FAR_CALL is one
// of ELF's. Arm64 has QUICK_DISTANCE and those from QUICK_FIRST_IN_INSTRUCTION on, and x64 the others.
typedef enum {
    // These fill 32 bits:
    QUICK_DISTANCE,      // to the symbol
    QUICK_CALL,          // to the function, or to a stub that jumps to it
    QUICK_CELL,          // to a word that holds the symbol's address
    QUICK_THREAD_OFFSET, // of a thread-local: from the thread pointer, or in a library from the start of its block
    QUICK_THREAD_BLOCK,  // in a library, the distance to the argument with which __tls_get_addr gives that block

    QUICK_FIRST_IN_INSTRUCTION,
    QUICK_BRANCH = QUICK_FIRST_IN_INSTRUCTION, // CALL26, in a bl or a b
    QUICK_FAR_CALL,                            // three instructions that call or jump within 4 GiB
    QUICK_PAGE,                                // ADR_PREL_PG_HI21
    QUICK_PAGE_OFFSET,                         // ADD_ABS_LO12_NC
    QUICK_CELL_PAGE,                           // ADR_GOT_PAGE
    QUICK_CELL_OFFSET,                         // LD64_GOT_LO12_NC
    QUICK_THREAD_HIGH,                         // TLSLE_ADD_TPREL_HI12: the offset is not negative, and below 16 MiB
    QUICK_THREAD_LOW,                          // TLSLE_ADD_TPREL_LO12_NC
    QUICK_DESCRIPTOR_PAGE,   // TLSDESC_ADR_PAGE21: these four find a thread-local of a library that is linked
    QUICK_DESCRIPTOR_LOAD,   // TLSDESC_LD64_LO12
    QUICK_DESCRIPTOR_OFFSET, // TLSDESC_ADD_LO12
    QUICK_DESCRIPTOR_CALL,   // TLSDESC_CALL
    QUICK_RELOCATION_KINDS
} QuickRelocationKind;

static inline bool quick_is_call(QuickRelocationKind kind) {
    return kind == QUICK_CALL || kind == QUICK_BRANCH || kind == QUICK_FAR_CALL;
}

static inline bool quick_is_cell(QuickRelocationKind kind) {
    return kind == QUICK_CELL || kind == QUICK_CELL_PAGE || kind == QUICK_CELL_OFFSET;
}

// The symbol is one of the function's, or else a native one of the runtime or libc that the generator itself uses.
typedef struct {
    uint32_t offset;
    QuickRelocationKind kind;
    int32_t addend;
    const IrSymbol *symbol;
} QuickRelocation;

// What holds for the instructions from this offset up to the next site. A call is looked up by its last byte.
typedef struct {
    uint32_t offset;
    IrPositionId position;
    uint32_t landing, region; // the offsets of the landing pad and of its IlcRegion; both zero outside any region
} QuickSite;

enum { QUICK_MOST_SAVED = 24 };

// It holds at every call and at every access that may fault. No call leaves arguments for a landing pad to remove.
typedef struct {
    // The frame pointer points at the caller's, above which lies the return address, and above that the caller's
    // stack pointer points. Only a function that neither calls nor faults may go without.
    bool has_frame_pointer;
    uint32_t saved_count;
    // DWARF's numbers of the registers in the words below the frame pointer, downwards. Arm64's d8 is 72.
    uint8_t saved[QUICK_MOST_SAVED];
    int32_t shared_slot; // its distance from the frame pointer
} QuickFrame;

// Only a debugger or a profiler meets a function whose frame is not whole.
typedef enum {
    QUICK_NO_FRAME,      // as on entry
    QUICK_LINK_STORED,   // the stack pointer points at the caller's frame pointer, and the return address
    QUICK_POINTER_SET,   // so does the frame pointer, but no other register is saved yet
    QUICK_FRAME_IS_WHOLE // as QuickFrame says
} QuickFrameState;

typedef struct {
    uint32_t offset; // from which the state holds
    QuickFrameState state;
} QuickFrameChange;

enum { QUICK_ALIGNMENT = 16 };

typedef struct {
    // The instructions, which start with the entry, and then their constants, jump tables and regions. They may be
    // placed at any multiple of QUICK_ALIGNMENT, and are never written.
    VEC(uint8_t) bytes;
    uint32_t instructions_size;
    VEC(QuickRelocation) relocations;
    VEC(QuickSite) sites; // by rising offset
    QuickFrame frame;
    VEC(QuickFrameChange) frame_changes; // by rising offset
} QuickCode;

// Picks what the generator can use from a list such as "sse2,popcnt,avx2", which must also name what those imply.
uint32_t quick_features(const QuickIsa *isa, const char *list);

// The function must pass ir_verify. Returns NULL, or an error as text to free, and then leaves the code empty.
char *quick_compile(const IrFunction *function, const QuickOptions *options, QuickCode *code);
void quick_free(QuickCode *code);

// Applies a relocation to the field that will lie at the address. The target is a cell or a thread-local's offset where
// the kind asks for one. Gives false if it is out of reach.
bool quick_fill_field(const QuickIsa *isa, QuickRelocationKind kind, uint8_t *field, uintptr_t address,
                      uintptr_t target);

// The site of the instruction that has a byte at this offset, or NULL if it comes before the first site.
const QuickSite *quick_find_site(const QuickCode *code, uint32_t offset);

#endif
