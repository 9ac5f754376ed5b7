// Selection and encoding for x64.
//
// No value lives in rax, rcx, rdx, r11 or xmm12 to xmm15. So an instruction with fixed operands needs no help from the
// allocator, and each emitter accepts operands in any place. The result's register may be an operand's too, so an
// emitter writes it only once it has read the others.
#ifndef CODEGEN_QUICK_X64_INTERNAL_H
#define CODEGEN_QUICK_X64_INTERNAL_H

#include "codegen/quick/isa.h"

// clang-format off
enum {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    XMM0, XMM1, XMM2, XMM12 = XMM0 + 12, XMM13, XMM14, XMM15,
    NO_REGISTER
};
// clang-format on

enum { SSE_SIZE = 16, AVX_SIZE = 32, AVX512_SIZE = 64 };

// An opcode is its last byte together with these. Zero stands for none.
typedef uint32_t Opcode;
enum {
    MAP_0F = 1 << 8,
    MAP_38 = 2 << 8,
    MAP_3A = 3 << 8,
    PREFIX_66 = 1 << 16,
    PREFIX_F3 = 2 << 16,
    PREFIX_F2 = 3 << 16,
    REX_W = 1 << 18,
    LOCKED = 1 << 19,
    BYTE_OPERAND = 1 << 20, // its register or memory operand is a byte, whatever the size of the other
    // What the processor must have for it. These are also the bits of QuickOptions.features.
    SSSE3 = 1 << 21,
    SSE41 = 1 << 22,
    SSE42 = 1 << 23,
    POPCNT = 1 << 24,
    LZCNT = 1 << 25,
    BMI = 1 << 26,
    AVX = 1 << 27,
    AVX2 = 1 << 28,
    FMA = 1 << 29,
    AVX512 = 1 << 30,
    FEATURES = AVX512 - SSSE3 + AVX512,
    // The common pairs of prefix and map:
    PS = MAP_0F,
    PD = PREFIX_66 | MAP_0F,
    SS = PREFIX_F3 | MAP_0F,
    SD = PREFIX_F2 | MAP_0F,
    P38 = PREFIX_66 | MAP_38,
    P3A = PREFIX_66 | MAP_3A
};

// The opcodes that several files use. One that has a form for bytes is given by its other form.
enum {
    MOV_LOAD = 0x8B,
    MOV_STORE = 0x89,
    LEA = 0x8D,
    TEST = 0x85,
    UNARY_GROUP = 0xF7,
    CMOV = MAP_0F | 0x40, // plus a Condition
    MOVD_TO_VECTOR = PD | 0x6E,
    MOVD_FROM_VECTOR = PD | 0x7E,
    ANDPS = PS | 0x54,
    ANDNPS = PS | 0x55,
    ORPS = PS | 0x56,
    XORPS = PS | 0x57,
    PSHUFB = SSSE3 | P38 | 0x00
};

// These go in the place of a register, to say which member of a group an opcode is.
typedef enum { ALU_ADD, ALU_OR, ALU_SBB = 3, ALU_AND, ALU_SUB, ALU_XOR, ALU_CMP } Alu;
typedef enum { SHIFT_ROL, SHIFT_ROR, SHIFT_LEFT = 4, SHIFT_RIGHT, SHIFT_SIGNED = 7 } Shift;
enum { UNARY_TEST, UNARY_NOT = 2, UNARY_NEG, UNARY_MUL, UNARY_IMUL, UNARY_DIV, UNARY_IDIV };

// Flipping the lowest bit gives the opposite.
// clang-format off
typedef enum {
    IF_OVERFLOW, IF_NO_OVERFLOW, IF_BELOW, IF_NOT_BELOW, IF_EQUAL, IF_NOT_EQUAL, IF_NOT_ABOVE, IF_ABOVE,
    IF_SIGN, IF_NO_SIGN, IF_UNORDERED, IF_ORDERED, IF_LESS, IF_NOT_LESS, IF_NOT_GREATER, IF_GREATER,
    ALWAYS
} Condition;
// clang-format on

// A register, or memory at base + index * scale + offset. Without a base it lies at a symbol or a label.
typedef struct {
    bool is_memory;
    Register base, index;
    uint8_t scale_shift;
    int32_t offset;
    Label label;
    QuickRelocationKind relocation;
    const IrSymbol *symbol;
} Operand;

static inline Operand direct(Register reg) {
    return (Operand){.base = reg, .index = NO_REGISTER};
}

static inline Operand memory_at(Register base, int32_t offset) {
    return (Operand){true, base, NO_REGISTER, .offset = offset};
}

static inline Operand memory_at_label(Label label) {
    return (Operand){true, NO_REGISTER, NO_REGISTER, .label = label};
}

static inline Operand memory_at_symbol(const IrSymbol *symbol, QuickRelocationKind relocation, int32_t offset) {
    return (Operand){true, NO_REGISTER, NO_REGISTER, .offset = offset, .relocation = relocation, .symbol = symbol};
}

static inline bool has(const Quick *q, uint32_t features) {
    return (features & FEATURES & ~q->options.features) == 0;
}

static inline bool fits_32_bits(int64_t number) {
    return number == (int32_t)number;
}

static inline bool is_immediate(Place place) {
    return place.kind == PLACE_NUMBER && fits_32_bits(place.number);
}

// ---- The members of QuickIsa

Operation x64_find_intrinsic(const char *name);
void x64_enter(Quick *q);
void x64_find_thread_block(Quick *q);
void x64_move(Quick *q, Place to, Place from, IrType type);
void x64_go_to(Quick *q, Label target);
void x64_jump_if(Quick *q, IrValue condition, bool truth, Label target);
void x64_jump_by_index(Quick *q, Place index, const Label *targets, uint32_t count);
void x64_fail_check(Quick *q, const IrInstr *check);
void x64_jump_if_stopping(Quick *q, Label target);
void x64_stop(Quick *q);
void x64_trap(Quick *q);
void x64_locator(Quick *q);

// ---- encode.c. `size` is that of the operands: 1, 2, 4 or 8 for integers, and else that of a vector.

void x64_bytes(Quick *q, uint64_t bytes, uint32_t count); // little-endian
void x64_op(Quick *q, Opcode opcode, uint32_t size, Register reg, Operand operand);
void x64_op_immediate(Quick *q, Opcode opcode, uint32_t size, Register reg, Operand operand, int32_t immediate,
                      uint32_t immediate_size);
// An opcode whose low bits hold the register.
void x64_op_in_opcode(Quick *q, Opcode opcode, uint32_t size, Register reg);
void x64_alu(Quick *q, Alu alu, uint32_t size, Register reg, Operand operand);
void x64_alu_immediate(Quick *q, Alu alu, uint32_t size, Operand operand, int32_t immediate);
void x64_shift(Quick *q, Shift shift, uint32_t size, Register reg, uint32_t count);
// `first` is NO_REGISTER if there is only one source. Without AVX it is copied to `reg` beforehand, so `second` must
// then not be `reg`. The immediate is a byte.
enum { NO_IMMEDIATE = -1 };
void x64_simd(Quick *q, Opcode opcode, uint32_t size, Register reg, Register first, Operand second, int immediate);
void x64_vex(Quick *q, Opcode opcode, uint32_t size, Register reg, Register first, Operand second, int immediate);
// AVX-512's encoding, for the first 16 registers. The mask is k1, and the lanes that it leaves out stay as they were.
typedef struct {
    uint32_t size;
    bool is_masked, rounds;
    uint8_t rounding; // the mode, if it has one of its own
} Evex;
void x64_evex(Quick *q, Opcode opcode, Evex form, Register reg, Register first, Operand second, int immediate);
void x64_jump(Quick *q, Condition condition, Label target);
// A jump over less than 128 bytes, to where x64_land is given its result.
uint32_t x64_skip(Quick *q, Condition condition);
void x64_land(Quick *q, uint32_t skip);

// ---- places.c. None of these changes the flags. The scratch registers that they may spoil are r11 and xmm15.

// The place must be a register or memory.
Operand x64_operand_at(Place place);
// The memory at a constant address, which may need the scratch register as its base.
Operand x64_memory_at_constant(Quick *q, Place address, Register scratch);
void x64_load(Quick *q, Register reg, Place from);
// Extends the value to 64 bits.
void x64_extend(Quick *q, Register reg, Place from, IrType type, bool is_signed);
void x64_put(Quick *q, Place to, Register reg);
// These load the value into the scratch register only if they must.
Operand x64_operand(Quick *q, Place place, Register scratch);
Register x64_in_register(Quick *q, Place place, Register scratch);
Register x64_in_vector(Quick *q, Place place, IrType type, Register scratch);
Operand x64_vector_operand(Quick *q, Place place, IrType type, Register scratch);
// Access exactly the value's bytes.
void x64_read(Quick *q, Register reg, Operand memory, uint32_t size);
void x64_write(Quick *q, Operand memory, Place from, IrType type);

// The register in which to make a result.
static inline Register result_register(Place to, Register scratch) {
    return to.kind == PLACE_REGISTER && (to.reg >= XMM0) == (scratch >= XMM0) ? to.reg : scratch;
}

// ---- select.c

// Sets the flags from an IR_BOOL, and gives the condition that holds if it is true.
Condition x64_test(Quick *q, IrValue condition);
void x64_step(Quick *q, const Step *step);

// ---- integers.c and floats.c: scalars

Condition x64_compare_integers(Quick *q, const Step *step);
Condition x64_compare_floats(Quick *q, const Step *step);
void x64_set_if(Quick *q, Place to, Condition condition);
void x64_integer_step(Quick *q, const Step *step);
void x64_float_step(Quick *q, const Step *step); // any that takes or gives a float
bool x64_has_math_instruction(const Quick *q, Operation operation);

// ---- vectors.c and lanes.c

// One instruction on the whole register, whose two sources and result all have this type.
void x64_combine(Quick *q, Opcode opcode, IrType type, Place to, Place first, Place second, int immediate);
bool x64_packed_step(Quick *q, const Step *step);
void x64_vector_step(Quick *q, const Step *step);
void x64_shuffle(Quick *q, IrValue value);

// ---- memory.c

// The memory that the pointer points at. It spoils rax, and the result may use the scratch register.
Operand x64_address(Quick *q, IrValue pointer, Register scratch);
void x64_offset(Quick *q, IrValue value);
void x64_memory_access(Quick *q, IrValue value); // IR_LOAD to IR_KEEP_ALIVE

// ---- convention.c: System V's for C, and LLVM's for Swift where there are three or four results

Returning x64_pass_results(const Quick *q, IrResults results);

// ---- calls.c

void x64_call(Quick *q, IrValue id); // IR_CALL, IR_CATCH or IR_RESUME
// Makes the moves that were added, and calls.
void x64_call_native(Quick *q, const IrSymbol *function);
void x64_return(Quick *q, const IrInstr *instr);
// Lowers the stack pointer by r11, and touches each page on the way.
void x64_grow_stack(Quick *q);

// ---- intrinsics.c and avx512.c

void x64_intrinsic(Quick *q, IrValue value);
bool x64_knows_newer_intrinsic(const char *name);
void x64_newer_intrinsic(Quick *q, IrValue value);

#endif
