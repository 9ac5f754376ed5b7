// The state of one compilation, and the passes that are the same for every processor.
//
// There is no second intermediate form. The passes annotate the IR's values, and each value gets one place for its
// whole life: a register or a part of the frame. So an edge needs no moves but those of its phis, a handler finds its
// values where the try left them, and blocks can be emitted in any order. A few scratch registers are never given out,
// with which the processor's side can work on operands in any place.
#ifndef CODEGEN_QUICK_INTERNAL_H
#define CODEGEN_QUICK_INTERNAL_H

#include "codegen/ir/edit.h"
#include "codegen/quick/quick.h"
#include "runtime/format/abi.h"

// ---- Places

typedef uint8_t Register;
typedef uint64_t RegisterSet;
#define BIT(reg) (1ULL << (reg))
enum { MOST_REGISTERS = 64, LARGEST_VALUE = 64 };

// Floats lie in vector registers. A vector that is wider than those always lies in the frame.
typedef enum { BANK_INTEGER, BANK_VECTOR, BANK_FRAME } Bank;

// The bits of a register or a word beyond the value's type are undefined, but a load of an integer clears them.
// An IR_BOOL is a byte that is 0 or 1. A place in memory has room for at least a word.
typedef enum {
    PLACE_NONE,
    PLACE_REGISTER,
    PLACE_FRAME,    // the memory at `offset` from the frame pointer
    PLACE_OUTGOING, // the memory at `offset` from the stack pointer
    // These are constants, which are made anew at each use:
    PLACE_NUMBER,
    PLACE_BYTES, // of a vector
    PLACE_SLOT,  // the address of slot `number`, plus `offset`
    PLACE_SYMBOL // the address of `symbol`, plus `offset`
} PlaceKind;

typedef struct {
    uint8_t kind; // a PlaceKind
    Register reg;
    int32_t offset;
    union {
        int64_t number;
        const uint8_t *bytes;
        const IrSymbol *symbol;
    };
} Place;

static inline Place in_register(Register reg) {
    return (Place){.kind = PLACE_REGISTER, .reg = reg};
}

static inline Place in_frame(int32_t offset) {
    return (Place){.kind = PLACE_FRAME, .offset = offset};
}

static inline Place number_place(int64_t number) {
    return (Place){.kind = PLACE_NUMBER, .number = number};
}

static inline bool is_register(Place place, Register reg) {
    return place.kind == PLACE_REGISTER && place.reg == reg;
}

static inline bool is_constant(Place place) {
    return place.kind >= PLACE_NUMBER;
}

static inline bool same_place(Place a, Place b) {
    return a.kind == b.kind && a.reg == b.reg && a.offset == b.offset && a.number == b.number;
}

#define each_register(reg, set) \
    for (RegisterSet left_ = (set), reg = 0; left_ && (reg = __builtin_ctzll(left_), true); left_ &= left_ - 1)

// ---- Operations: the IrOps, then the intrinsics that every processor has, then the processor's own

// clang-format off
#define PORTABLE_INTRINSICS(X) \
    X(SQRT, "sqrt") X(FABS, "fabs") X(COPYSIGN, "copysign") X(MINIMUM, "minimum") X(MAXIMUM, "maximum") X(FMA, "fma") \
    X(ROUND, "roundeven") X(FLOOR, "floor") X(CEIL, "ceil") X(TRUNC, "trunc") \
    X(SIN, "sin") X(COS, "cos") X(TAN, "tan") X(EXP, "exp") X(LOG, "log") X(LOG2, "log2") X(LOG10, "log10") \
    X(SWAP_BYTES, "bswap") X(COUNT_ONES, "ctpop") X(LEADING_ZEROS, "ctlz") X(TRAILING_ZEROS, "cttz") \
    X(ROTATE_LEFT, "fshl") X(ROTATE_RIGHT, "fshr") X(ABS, "abs") \
    X(MIN, "smin") X(MAX, "smax") X(UMIN, "umin") X(UMAX, "umax") \
    X(ADD_SATURATED, "sadd.sat") X(SUB_SATURATED, "ssub.sat") \
    X(UADD_SATURATED, "uadd.sat") X(USUB_SATURATED, "usub.sat") \
    X(SUM, "vector.reduce.add") X(PREFETCH, "prefetch") X(BREAK, "debugtrap")
// clang-format on

typedef uint16_t Operation;
#define AS_OPERATION(name, text) OP_##name,
enum { OP_BEFORE_INTRINSICS = IR_OP_COUNT, PORTABLE_INTRINSICS(AS_OPERATION) OP_FIRST_OF_PROCESSOR };
#undef AS_OPERATION

static inline uint32_t lane_size_of(IrType type) {
    return ir_type_size(ir_lane_type(type));
}

static inline int64_t sign_bit_of(IrType type) {
    return (int64_t)(UINT64_MAX << (8 * lane_size_of(type) - 1));
}

static inline IrType with_lane_count(IrType type, uint32_t count) {
    return ir_vector_type(ir_lane_type(type), count);
}

// The integers of the same size as its lanes.
static inline IrType as_integers(IrType type) {
    return ir_vector_type(IR_I8 + __builtin_ctz(lane_size_of(type)), ir_lane_count(type));
}

static inline IrType bytes_type(uint32_t size) {
    return ir_vector_type(IR_I8, size);
}

// ---- Values, blocks and points

// Points number the function in the order of allocation. The parameters arrive at point 0. Each block has one for its
// phis, one for each instruction that is emitted, and one for the moves on its edges.
typedef uint32_t Point;

typedef struct {
    Place place;
    Place wish;      // where it arrives or must go, which would save a move
    IrValue origin;  // the value that has the same bits and stands for this one; mostly itself
    IrValue partner; // a value whose register would save a move
    IrValue results; // of a call: the first of the values that are its results
    IrValue root;    // of a derived pointer: its base, which no arithmetic made
    uint32_t uses;
    Point start, end;
    float weight; // how often it is made and used
    Operation operation;
    IrType type;
    bool is_emitted; // it is an instruction with code of its own
    bool is_folded;  // each of its users computes it, as an addressing mode or a condition
    bool calls;      // its code spoils the registers that a callee need not save
    bool is_tail_call;
    bool may_stray; // it is a pointer that may lie outside the object of its root
    bool is_base;   // it is kept alive for the sake of such a pointer
} Value;

// An edge to a block that has phis.
typedef struct Edge {
    struct Edge *next; // from the same block
    IrBlockId to;
    IrValue inputs[]; // for each phi in turn
} Edge;

typedef struct {
    Point start, end;
    uint32_t depth; // of loops, up to a limit
    float frequency;
    bool is_cold, is_handler;
    bool polls; // at its start
    Edge *edges;
} Block;

typedef struct {
    IrValue value;
    Point point;
} Use;

typedef struct {
    IrBlockId block;
    bool calls;        // and comes back
    RegisterSet saves; // the registers to keep in the frame during that call
    // Sums over all earlier points:
    double call_cost;
    uint32_t handlers, safepoints;
} PointFacts;

// ---- Emission

typedef uint32_t Label; // the first ones are the blocks

typedef struct {
    uint32_t offset;
    Label label;
    int32_t addend;
} LabelUse;

typedef struct {
    Place to, from;
    IrType type;
} Move;

// Code that is seldom run, and follows all blocks.
typedef struct {
    enum { STUB_EDGE, STUB_FAILURE, STUB_STOP } kind;
    Label label, back;
    IrBlockId block;
    IrValue check;
    const Edge *edge;
} Stub;

// A constant, or a jump table whose entries are 32-bit distances from its start.
typedef struct {
    Label label;
    uint32_t size;
    const uint8_t *bytes;
    const Label *targets;
} Datum;

// The scratch area has room for three operands and a result, each with a spare word at its end.
enum { SCRATCH_PART = LARGEST_VALUE + 2 * WORD, SCRATCH_PARTS = 4 };

// Offsets count from the frame pointer.
typedef struct {
    bool is_needed;
    bool grows; // the function allocates on the stack
    bool keeps_thread_block, keeps_result_address;
    RegisterSet saved;                          // for the caller
    uint32_t spills_size;                       // with those registers
    uint32_t size;                              // from the frame pointer to the stack pointer
    uint32_t outgoing_size, outgoing_alignment; // of the arguments that calls pass on the stack
    int32_t scratch, thread_block, result_address;
    int32_t *slots;
    int32_t shelters[MOST_REGISTERS]; // where each register lies during a call
} FrameLayout;

typedef struct {
    const IrFunction *function;
    QuickOptions options;
    const QuickIsa *isa;
    QuickCode *code;
    char *error;
    Arena arena;

    IrFlow flow;
    IrBlockId *order; // of allocation; a block comes after its dominators
    Block *blocks;
    IrValue *twins;   // of each phi or selection that merges derived pointers
    IrFunction *copy; // of the function, if it needed twins
    Value *values;    // those of the IR, then the results of calls that have several
    uint32_t value_count;
    IrValue *params;        // zero for one that nothing mentions
    uint32_t register_size; // of the processor's vector registers
    uint32_t widest_vector; // the size of the function's, or zero if it has none

    PointFacts *points;
    uint32_t point_count;
    VEC(IrValue) defined; // the values that need a place, by their start
    VEC(Use) last_uses;   // the uses in blocks that have no successor, in order
    FrameLayout frame;

    bool is_far;          // the short forms of jumps did not reach, and this is the second attempt
    VEC(uint32_t) labels; // their offsets
    VEC(LabelUse) label_uses;
    VEC(Stub) stubs;
    VEC(Datum) data;
    VEC(Move) moves;
    struct MoveCell *move_cells;
} Quick;

enum { UNBOUND = UINT32_MAX, STACK_ALIGNMENT = 16 };

static inline const IrInstr *instr_of(const Quick *q, IrValue value) {
    return ir_instr(q->function, value);
}

// The origin of an operand. Its type may be another than the operand's.
static inline IrValue input_of(const Quick *q, const IrInstr *instr, uint32_t index) {
    return q->values[ir_operand(q->function, instr, index)].origin;
}

static inline IrType input_type(const Quick *q, const IrInstr *instr, uint32_t index) {
    return ir_type_of(q->function, ir_operand(q->function, instr, index));
}

static inline Place input_place(const Quick *q, const IrInstr *instr, uint32_t index) {
    return q->values[input_of(q, instr, index)].place;
}

static inline bool is_scalar_integer(IrType type) {
    return !ir_is_float(type) && !ir_is_vector(type);
}

static inline Bank bank_of(const Quick *q, IrType type) {
    return is_scalar_integer(type) ? BANK_INTEGER : ir_type_size(type) <= q->register_size ? BANK_VECTOR : BANK_FRAME;
}

static inline bool is_exit(const Quick *q, IrBlockId block) {
    return ir_terminator(q->function, block)->block_count == 0;
}

static inline Place scratch_part(const Quick *q, uint32_t index) {
    return in_frame(q->frame.scratch + (int32_t)index * SCRATCH_PART);
}

// Records the first error. The current pass goes on, and no later one runs.
void quick_fail(Quick *q, const char *format, ...) PRINTF_LIKE(2);

// ---- The passes, in order

void quick_order_blocks(Quick *q);   // blocks.c
void quick_add_twins(Quick *q);      // bases.c
void quick_survey_values(Quick *q);  // values.c
void quick_select(Quick *q);         // select.c
void quick_find_intervals(Quick *q); // intervals.c
void quick_scan(Quick *q);           // scan.c
void quick_lay_out_frame(Quick *q);  // frame.c
void quick_emit(Quick *q);           // emit.c

// ---- values.c

// A constant with the number in each lane.
Place quick_constant(Quick *q, IrType type, int64_t number);
// The part of a constant, or of a value in memory, that starts at this byte.
Place quick_part(Place whole, uint32_t offset, IrType type);
bool quick_is_intrinsic(const char *text, const char *name);

// ---- moves.c: the moves that were added happen as if at once.

void quick_add_move(Quick *q, Place to, Place from, IrType type);
void quick_flush_moves(Quick *q);

// ---- output.c

Label quick_new_label(Quick *q);
void quick_bind(Quick *q, Label label);
// These two describe the next 32 bits of the code.
void quick_use_label(Quick *q, Label label, int32_t addend);
void quick_relocate(Quick *q, QuickRelocationKind kind, const IrSymbol *symbol, int32_t addend);
// Aligned to its size, or to QUICK_ALIGNMENT if that is less.
Label quick_add_constant(Quick *q, const void *bytes, uint32_t size);
Label quick_add_jump_table(Quick *q, const Label *targets, uint32_t count);
void quick_begin_site(Quick *q, IrPositionId position, IrRegionId region);
void quick_change_frame(Quick *q, QuickFrameState state);
// Appends the data and the regions, and resolves labels. If one is out of reach, it drops all output and gives false.
bool quick_finish_output(Quick *q);

#endif
