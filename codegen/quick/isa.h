// What each processor's folder supplies: its registers, the choice of instructions, and their encoding. Then what the
// common code offers to those folders.
#ifndef CODEGEN_QUICK_ISA_H
#define CODEGEN_QUICK_ISA_H

#include <string.h>

#include "codegen/quick/internal.h"

typedef struct {
    RegisterSet of_bank[BANK_FRAME];    // those that values may have
    RegisterSet preserved;              // by a callee, which keeps only one word of each
    Register spare[BANK_FRAME];         // a scratch register that `move` leaves alone
    RegisterSet for_copies[BANK_FRAME]; // the scratch registers that may hold the pieces of a copy
    uint8_t dwarf_numbers[MOST_REGISTERS];
} IsaRegisters;

typedef struct {
    const char *name; // LLVM's
    uint32_t bit;
} IsaFeature;

// An operation on places: an instruction, or one half or lane of it.
typedef struct {
    Operation operation;
    IrType type;
    Place to;
    IrType types[3];
    Place inputs[3];
} Step;

// Where arguments travel. This must agree with what LLVM does for the same types.
typedef struct {
    Register integers[8], first_vector; // eight vector registers follow each other
    uint32_t integer_count;
    uint32_t least_vector_room; // on the stack
    uint32_t least_vector_size; // LLVM widens the lanes of a smaller one, which is an error here
    Register selector, result_address;
    Register callee; // a scratch register for the target of an indirect call
} IsaConvention;

// One argument or result, or one half of a vector that is wider than the registers.
typedef struct {
    uint32_t index, offset; // of the value, and in it
    IrType type;
    Place place; // a register, PLACE_OUTGOING, or for a result PLACE_NONE: the x87's stack
} Passed;

typedef struct {
    uint32_t integers, vectors, stack_size;
    bool has_wide, has_wide_on_stack; // of 32 bytes
} Passing;

typedef struct {
    Passed parts[2 * IR_MAX_RESULTS];
    uint32_t count;
    // Only x64 has these:
    bool has_wide, uses_x87;
    bool is_in_memory; // at the address that the caller passes in rax. Each part is then one result, at `place.offset`
} Returning;

struct QuickIsa {
    IsaRegisters registers;
    IsaConvention convention;
    const IsaFeature *features; // ends with a NULL name
    uint32_t (*vector_size)(uint32_t features);
    // The operation for an intrinsic of the processor's own, or zero.
    Operation (*find_intrinsic)(const char *name);
    // As quick_fill_field, for the kinds that take a part of an instruction.
    bool (*fill_field)(QuickRelocationKind kind, uint8_t *field, uintptr_t address, uintptr_t target);
    // Puts the distance to a label in an instruction, or gives false. NULL if that always takes 32 bits.
    bool (*fill_distance)(const Quick *q, uint8_t *instruction, int32_t distance);
    bool has_thread_descriptors; // in a linked library, by which each thread-local is found on its own
    // Whether it does without the function of libm for this operation.
    bool (*has_math_instruction)(const Quick *q, Operation operation);
    Returning (*pass_results)(const Quick *q, IrResults results);

    // Makes the frame, and brings the parameters to their places.
    void (*enter)(Quick *q);
    void (*find_thread_block)(Quick *q);
    // Any instruction but a check, a poll, and a terminator that has successors.
    void (*instruction)(Quick *q, IrValue value);
    void (*step)(Quick *q, const Step *step);
    // Emits nothing, and gives false, if the processor has no short way to do it on whole registers.
    bool (*packed_step)(Quick *q, const Step *step);
    // Between any two places. `to` may be PLACE_NONE.
    void (*move)(Quick *q, Place to, Place from, IrType type);

    void (*jump)(Quick *q, Label target);
    void (*jump_if)(Quick *q, IrValue condition, bool truth, Label target);
    // The last of the targets is the default.
    void (*jump_by_index)(Quick *q, Place index, const Label *targets, uint32_t count);
    // Makes the call of a check that has failed.
    void (*fail_check)(Quick *q, const IrInstr *check);
    // The two halves of a poll. Neither changes a value's register.
    void (*jump_if_stopping)(Quick *q, Label target);
    void (*stop)(Quick *q);
    void (*trap)(Quick *q);
    // The function that takes a frame pointer, and gives the address of the shared slot.
    void (*locator)(Quick *q);
};

#define NATIVE_FUNCTION(text) {.name = text, .is_function = true, .is_native = true}

// ---- select.c

static inline bool sets_flags(Operation operation) {
    return operation >= IR_EQ && operation <= IR_UMUL_FITS;
}

Step quick_step_of(const Quick *q, IrValue value);
// The comparison that decides an IR_BOOL, or else its opposite.
Step quick_test_of(const Quick *q, IrValue condition, bool *is_negated);
// The function of libm that does the operation on this processor, or NULL.
const IrSymbol *quick_math_function(const Quick *q, Operation operation, IrType lane);

// ---- accesses.c

// With these, the offsets of an addressing mode add up within 32 bits. A larger one counts as an index.
enum { MOST_FOLDED_OFFSETS = 4, LARGEST_FOLDED_OFFSET = 1 << 24 };

static inline bool is_small_offset(Place place) {
    return place.kind == PLACE_NUMBER && place.number >= -LARGEST_FOLDED_OFFSET &&
           place.number <= LARGEST_FOLDED_OFFSET;
}

typedef struct {
    Place base, index;
    uint8_t scale_shift;
    int32_t offset;
} Address;

// What the pointer is made of, if it is folded.
Address quick_address_of(const Quick *q, IrValue pointer);
// The same for an IR_OFFSET, folded or not.
Address quick_offset_of(const Quick *q, IrValue offset);
// Whether it may lie outside the executable, and so must be found through a cell.
bool quick_is_foreign(const IrSymbol *symbol);

enum { MOST_PIECES = 16, BLOCK_SIZE = 16 }; // each processor has registers that hold a block

typedef struct {
    uint32_t count;
    uint8_t sizes[MOST_PIECES];
    Register registers[MOST_PIECES]; // of a copy
} Pieces;

// Gives false for an IR_COPY or IR_FILL that is left to libc.
bool quick_cut_into_pieces(const Quick *q, const IrInstr *instr, Pieces *pieces);
// Adds the moves of the arguments, and gives that function of libc.
const IrSymbol *quick_pass_to_libc(Quick *q, const IrInstr *instr);

// ---- calls.c

enum { INCOMING = 2 * WORD }; // from the frame pointer to the arguments on the stack

static inline IrResults results_of(const IrInstr *instr) {
    return instr->op == IR_CALL ? instr->results : (IrResults){{instr->type}};
}

static inline Place part_of(Place whole, const Passed *part) {
    return whole.kind == PLACE_NONE ? whole : quick_part(whole, part->offset, part->type);
}

// Gives the parts in which the results travel, without their places.
Returning quick_cut_results(const Quick *q, IrResults results);
// One that the function mentions, or NULL.
const IrSymbol *quick_find_thread_local(const Quick *q);
// These give values their wishes, say what the frame must hold, and decide which tail calls can be made.
void quick_plan_entry(Quick *q, Passing *params);
void quick_plan_call(Quick *q, IrValue id, const Passing *params);
void quick_receive_params(Quick *q);
// Brings the arguments to their places. Gives the callee, or NULL once that is in the convention's register.
const IrSymbol *quick_pass_arguments(Quick *q, const IrInstr *instr, Passing *passing);
// For a parameter or a result that has just arrived.
void quick_clean_truth(Quick *q, const Value *value);

// ---- parts.c

// Gives a place whose parts can be named: a register is stored in that part of the scratch area.
Place quick_stage(Quick *q, Place place, IrType type, uint32_t part);
Place quick_lanes_at(Place vector, IrType type, uint32_t first, uint32_t count);
// Does an operation that treats all lanes alike in halves, or lane by lane.
void quick_step_in_parts(Quick *q, const Step *step);

enum { RESULT_PART = SCRATCH_PARTS - 1, MOST_BLOCKS = LARGEST_VALUE / BLOCK_SIZE };

typedef struct {
    Place sources[2];
    uint32_t source_size, size;
    uint8_t bytes[LARGEST_VALUE]; // where each comes from, with the second source counted from LARGEST_VALUE
} Shuffle;

bool quick_read_shuffle(Quick *q, const IrInstr *instr, Shuffle *shuffle);

// What one block of a shuffle's sources gives to one of its result.
typedef struct {
    bool is_used, is_whole;      // it gives some bytes, or all of them in their order
    uint8_t indices[BLOCK_SIZE]; // with the top bit set where it gives none
} Share;

Share quick_share_of(const Shuffle *shuffle, uint32_t start, uint32_t block);

#endif
