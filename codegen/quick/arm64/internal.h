// Selection and encoding for Arm64.
//
// No value lives in x11 to x14, x16, x17 or v26 to v31, so each emitter accepts operands in any place: it loads those
// that are in no register into the scratch ones. The result's register may be an operand's too, so an emitter writes it
// only once it has read the others.
#ifndef CODEGEN_QUICK_ARM64_INTERNAL_H
#define CODEGEN_QUICK_ARM64_INTERNAL_H

#include "codegen/quick/isa.h"

// clang-format off
enum {
    X0, X8 = 8, X15 = 15, X19 = 19, FP = 29, LR,
    SP = 31, ZR = 31, // which of the two it is depends on the instruction
    V0, V8 = V0 + 8, V16 = V0 + 16,
    // For operands:
    XA = 11, XB, XC, XD,
    VA = V0 + 26, VB, VC, VD, VE,
    // For a move from memory to memory, and for the index of an address:
    X_MOVER = 16, V_MOVER = V0 + 31,
    // For an offset that fits no instruction. Each function of encode.c and places.c may spoil it.
    X_OFFSET = 17
};
// clang-format on

enum { INSTRUCTION_SIZE = 4 };

// An instruction whose fields for registers are still zero. Zero stands for none.
typedef uint32_t Opcode;
#define WIDE 0x80000000U         // its integer registers have 64 bits, and not 32
#define PAGE_ADDRESS 0x90000000U // adrp
#define NOTHING 0xD503201FU      // nop, the first of the hints
#define CALL_REGISTER 0xD63F0000U
#define JUMP_TO_REGISTER 0xD61F0000U

// The classes of vector instructions in chapter C4 of Arm's manual. `u` is the bit that most often means unsigned.
#define SAME(u, code) (0x0E200400 | (u) << 29 | (code) << 11)
#define UNARY(u, code) (0x0E200800 | (u) << 29 | (code) << 12)
#define SHIFT(u, code) (0x0F000400 | (u) << 29 | (code) << 11)

// The opcodes that several files use.
enum {
    ADD = 0x0B000000,
    SUBTRACT = 0x4B000000,
    SETS_FLAGS = 1 << 29,
    AND = 0x0A000000,
    OR = 0x2A000000,
    REVERSE_BITS = 0x5AC00000,
    ADD_NUMBER = 0x11000000, // with it in bits 10 to 21
    EXTENDED = 1 << 21,      // ADD and SUBTRACT then take SP, and extend their second operand as bits 13 to 15 say
    WHOLE_WORD = 3 << 13,    // the way that leaves it as it is
    CHOOSE = 0x1A800000,     // csel, with a Condition in bits 12 to 15
    JUMP = 0x14000000,
    JUMP_IF = 0x54000000,      // plus a Condition
    JUMP_IF_ZERO = 0x34000000, // plus a register
    JUMP_UNLESS_ZERO = 0x35000000,
    WHOLE = 1 << 30,  // a vector instruction works on 16 bytes, and not on 8
    SECOND = 1 << 23, // the second of two instructions for floats that share a code
    ADD_PAIRS = SAME(0, 0x17),
    LOOK_UP = 0x0E000000,  // tbl, which gives zero for an index beyond its table
    KEEPS_OTHERS = 1 << 12 // makes it tbx
};

// Flipping the lowest bit gives the opposite.
// clang-format off
typedef enum {
    IF_EQUAL, IF_NOT_EQUAL, IF_NOT_BELOW, IF_BELOW, IF_SIGN, IF_NO_SIGN, IF_OVERFLOW, IF_NO_OVERFLOW,
    IF_ABOVE, IF_NOT_ABOVE, IF_NOT_LESS, IF_LESS, IF_GREATER, IF_NOT_GREATER
} Condition;
// clang-format on

typedef struct {
    Register base;
    int32_t offset;
} Memory;

static inline bool is_vector_register(Place place) {
    return place.kind == PLACE_REGISTER && place.reg >= V0;
}

// The register in which to make a result.
static inline Register result_register(Place to, Register scratch) {
    return to.kind == PLACE_REGISTER && (to.reg >= V0) == (scratch >= V0) ? to.reg : scratch;
}

static inline uint32_t bits_of(IrType type) {
    return type == IR_BOOL ? 1 : 8 * lane_size_of(type);
}

static inline Opcode width_of(IrType type) {
    return ir_type_size(type) == WORD ? WIDE : 0;
}

// The field that gives the size of an instruction's lanes, or of its float.
static inline Opcode lanes_of(IrType type) {
    return (ir_is_float(type) ? lane_size_of(type) == WORD : (Opcode)__builtin_ctz(lane_size_of(type))) << 22;
}

// ---- encode.c

void arm64_word(Quick *q, uint32_t instruction);
// An instruction with fewer registers is given zero for the others.
void arm64_op(Quick *q, Opcode opcode, Register to, Register first, Register second);
void arm64_load_number(Quick *q, Register reg, int64_t number);
// Either register may be SP.
void arm64_add_number(Quick *q, Register to, Register from, int64_t number);
// These emit nothing, and give false, if the number fits no instruction. The opcodes are those for two registers.
bool arm64_try_arithmetic(Quick *q, Opcode opcode, Register to, Register from, int64_t number);
bool arm64_try_logic(Quick *q, Opcode opcode, Register to, Register from, uint64_t bits);
// Takes the bits from `lowest` up to `end`, and extends them.
void arm64_extract(Quick *q, Register to, Register from, uint32_t lowest, uint32_t end, bool is_signed);
// These access exactly `size` bytes, with a register of either kind. A load clears the rest of it.
void arm64_read(Quick *q, Register reg, Memory memory, uint32_t size);
void arm64_write(Quick *q, Register reg, Memory memory, uint32_t size);
void arm64_jump(Quick *q, Label target);
void arm64_branch(Quick *q, Opcode conditional_jump, Label target);
void arm64_label_address(Quick *q, Register reg, Label label);
void arm64_read_constant(Quick *q, Register vector, const void *bytes, uint32_t size);
bool arm64_fill_distance(const Quick *q, uint8_t *instruction, int32_t distance);
bool arm64_fill_field(QuickRelocationKind kind, uint8_t *field, uintptr_t address, uintptr_t target);

// ---- places.c. Any of these may change the flags.

// The place must lie in memory, or be the address of a slot.
Memory arm64_memory_at(const Quick *q, Place place);
void arm64_move(Quick *q, Place to, Place from, IrType type);
void arm64_put(Quick *q, Place to, Register reg, IrType type);
// These load the value into the scratch register only if they must. That may be of either kind.
Register arm64_in_register(Quick *q, Place place, IrType type, Register scratch);
Register arm64_input(Quick *q, const Step *step, uint32_t index, Register scratch);
// Extends the value to 64 bits.
Register arm64_extended(Quick *q, Place place, IrType type, bool is_signed, Register scratch);
// Stores exactly the value's bytes.
void arm64_store(Quick *q, Memory memory, Place from, uint32_t size);

// ---- integers.c and floats.c: scalars. A comparison spoils only XA, XB and X_MOVER, or VA and VB.

Condition arm64_compare_integers(Quick *q, const Step *step);
Condition arm64_compare_floats(Quick *q, const Step *step);
void arm64_set_if(Quick *q, Place to, Condition condition);
void arm64_integer_step(Quick *q, const Step *step);
void arm64_float_step(Quick *q, const Step *step); // any that takes or gives a float

// ---- vectors.c and lanes.c

// One instruction on the step's first one or two operands, which go into vector registers.
void arm64_apply(Quick *q, const Step *step, Opcode opcode, uint32_t operand_count);
bool arm64_packed_step(Quick *q, const Step *step);
// Gives a register whose lanes are all ones where those of the vector are negative.
Register arm64_sign_masks(Quick *q, Place vector, IrType type, Register reg);
// By an instruction for pairs of integers, each lane of VA then stands for so many neighbours.
void arm64_fold_neighbours(Quick *q, Opcode opcode, IrType type, uint32_t count);
void arm64_vector_step(Quick *q, const Step *step);
void arm64_shuffle(Quick *q, IrValue value);

// ---- memory.c

void arm64_offset(Quick *q, IrValue value);
void arm64_memory_access(Quick *q, IrValue value); // IR_LOAD to IR_KEEP_ALIVE

// ---- calls.c

Returning arm64_pass_results(const Quick *q, IrResults results);
// Lowers the stack pointer by at least X_MOVER, and touches each page on the way.
void arm64_grow_stack(Quick *q);
void arm64_enter(Quick *q);
void arm64_return(Quick *q, const IrInstr *instr);
void arm64_locator(Quick *q);
// Makes the moves that were added, and calls.
void arm64_call_native(Quick *q, const IrSymbol *function);
void arm64_stop(Quick *q);
void arm64_find_thread_block(Quick *q);
void arm64_call(Quick *q, IrValue id); // IR_CALL, IR_CATCH or IR_RESUME
void arm64_fail_check(Quick *q, const IrInstr *check);

// ---- control.c

Condition arm64_compare(Quick *q, const Step *step);
void arm64_jump_if(Quick *q, IrValue condition, bool truth, Label target);
void arm64_select(Quick *q, const Step *step, IrValue condition);
void arm64_jump_by_index(Quick *q, Place index, const Label *targets, uint32_t count);
void arm64_jump_if_stopping(Quick *q, Label target);
void arm64_trap(Quick *q);

// ---- intrinsics.c

Operation arm64_find_intrinsic(const char *name);
void arm64_intrinsic(Quick *q, IrValue value);

#endif
