// The intermediate form that analysis, optimisation and code generation all read.
//
// It is SSA over scalars and vectors, in flat arrays with 32-bit indices. There are no struct values: a struct lies in
// a stack slot or travels as its scalars. A value is the index of the instruction that makes it. A block is a
// contiguous range of instructions that ends in a terminator, plus a list of phis. Passes mostly copy a function
// through the folding builder (rewrite.h) and never insert into one.
//
// Exceptions. Each block names its innermost region, and whatever throws in the block lands in that region's handler.
// The handler's only predecessor is the IR_TRY that enters the region, so it sees just the values made before the try;
// anything that changes inside and is read by the handler stays in a slot. A handler block belongs to the parent
// region, begins with IR_LANDING, and passes an exception on by IR_CATCH or IR_RESUME, which throw like any call.
#ifndef CODEGEN_IR_IR_H
#define CODEGEN_IR_IR_H

#include <stdio.h>

#include "support/vector.h"

// The low four bits are the scalar or lane type; the high four are log2 of the number of lanes.
typedef uint8_t IrType;
enum { IR_VOID, IR_BOOL, IR_I8, IR_I16, IR_I32, IR_I64, IR_F32, IR_F64, IR_PTR };

static inline IrType ir_vector_type(IrType lane, uint32_t lanes) {
    return (IrType)(lane | __builtin_ctz(lanes) << 4);
}

static inline IrType ir_lane_type(IrType type) {
    return type & 15;
}

static inline uint32_t ir_lane_count(IrType type) {
    return 1U << (type >> 4);
}

static inline bool ir_is_float(IrType type) {
    return ir_lane_type(type) == IR_F32 || ir_lane_type(type) == IR_F64;
}

static inline uint32_t ir_type_size(IrType type) {
    static const uint8_t sizes[16] = {0, 1, 1, 2, 4, 8, 4, 8, 8};
    return sizes[ir_lane_type(type)] * ir_lane_count(type);
}

// A function returns up to four scalars. The list ends at the first IR_VOID.
enum { IR_MAX_RESULTS = 4 };
typedef struct {
    IrType types[IR_MAX_RESULTS];
} IrResults;

// No results, because the first parameter says where to write one. That parameter travels in the register which C's
// convention keeps for the purpose, x8 on Arm64. Only calls to and from native code have this.
#define IR_INDIRECT_RESULT ((IrResults){{IR_VOID, IR_PTR}})

static inline bool ir_has_indirect_result(IrResults results) {
    return results.types[0] == IR_VOID && results.types[1] == IR_PTR;
}

// Zero means none for each of these, so item 0 of each array is unused. Block 1 is the entry and has no predecessor.
typedef uint32_t IrValue;
typedef uint32_t IrBlockId;
typedef uint32_t IrRegionId;
typedef uint32_t IrPositionId;
enum { IR_ENTRY = 1 };

// Something with an address. Symbols are compared by identity, and are named before code generation.
typedef struct IrSymbol {
    const char *name;
    bool is_function;
    bool is_thread_local;
    bool is_native;   // defined by the runtime, a native archive or libc, and not by generated code
    bool is_constant; // data that never changes at run time
    bool is_exported; // an entry point of a shared library
} IrSymbol;

enum {
    IR_FLOATS = 1,  // belongs to no block and is valid everywhere, wherever it lies in the array
    IR_PURE = 2,    // equal operands give equal results; may be removed, but never moved above a check
    IR_READS = 4,   // may be removed if unused, unless IR_VOLATILE
    IR_THROWS = 8,  // may land in the block's region
    IR_ENDS = 16,   // a terminator
    IR_MANAGED = 32 // replaced by lowering; code generation never sees it
};

// Operands are in parentheses; other fields of IrInstr are named. Arithmetic works on integers, floats and vectors, by
// type, with both operands of the result's type. Division must be guarded, and shift counts masked, beforehand.
// A comparison gives IR_BOOL, or for vectors integer lanes of the same size that are all ones or all zeros.
#define IR_OPS(X)                                                                                                    \
    X(NOP, 0)                                                                                                        \
    X(SAME, IR_PURE)     /* (value): left by passes that edit in place; the next rewrite removes it */               \
    X(CONST, IR_FLOATS)  /* number: sign-extended (IR_BOOL is 0 or 1), or a float's bits; in every lane */           \
    X(SYMBOL, IR_FLOATS) /* symbol: its address, which for a thread-local is the current thread's */                 \
    X(SLOT, IR_FLOATS)   /* number: the address of that stack slot */                                                \
    X(PARAM, IR_FLOATS)  /* number */                                                                                \
    X(PHI, IR_FLOATS)    /* (values), one block for each; number: the block's next phi. Valid as its block is */     \
    X(ADD, IR_PURE)                                                                                                  \
    X(SUB, IR_PURE)                                                                                                  \
    X(MUL, IR_PURE)                                                                                                  \
    X(DIV, IR_PURE)                                                                                                  \
    X(UDIV, IR_PURE)                                                                                                 \
    X(REM, IR_PURE)                                                                                                  \
    X(UREM, IR_PURE)                                                                                                 \
    X(AND, IR_PURE)                                                                                                  \
    X(OR, IR_PURE)                                                                                                   \
    X(XOR, IR_PURE)                                                                                                  \
    X(SHL, IR_PURE)                                                                                                  \
    X(SHR, IR_PURE)                                                                                                  \
    X(USHR, IR_PURE)                                                                                                 \
    X(NEG, IR_PURE)                                                                                                  \
    X(EQ, IR_PURE) /* on floats EQ, LT and LE are false for NaN, and NE, ULT and ULE are true */                     \
    X(NE, IR_PURE)                                                                                                   \
    X(LT, IR_PURE)                                                                                                   \
    X(LE, IR_PURE)                                                                                                   \
    X(ULT, IR_PURE)                                                                                                  \
    X(ULE, IR_PURE)                                                                                                  \
    X(ADD_FITS, IR_PURE) /* (a, b): true unless the signed or unsigned operation overflows */                        \
    X(UADD_FITS, IR_PURE)                                                                                            \
    X(SUB_FITS, IR_PURE)                                                                                             \
    X(USUB_FITS, IR_PURE)                                                                                            \
    X(MUL_FITS, IR_PURE)                                                                                             \
    X(UMUL_FITS, IR_PURE)                                                                                            \
    X(UMUL_HIGH, IR_PURE) /* (a, b): the upper half of the unsigned product */                                       \
    X(TRUNCATE, IR_PURE)                                                                                             \
    X(ZERO_EXTEND, IR_PURE)                                                                                          \
    X(SIGN_EXTEND, IR_PURE)                                                                                          \
    X(BITCAST, IR_PURE) /* between any two types of one size, IR_PTR included */                                     \
    X(INT_TO_FLOAT, IR_PURE)                                                                                         \
    X(UINT_TO_FLOAT, IR_PURE)                                                                                        \
    X(FLOAT_TO_INT, IR_PURE) /* saturates, and NaN gives zero */                                                     \
    X(FLOAT_TO_UINT, IR_PURE)                                                                                        \
    X(FLOAT_RESIZE, IR_PURE)                                                                                         \
    X(SELECT, IR_PURE)    /* (condition, a, b): an IR_BOOL, or a vector whose lanes choose a by their sign bits */   \
    X(SPLAT, IR_PURE)     /* (scalar) */                                                                             \
    X(EXTRACT, IR_PURE)   /* (vector, index) */                                                                      \
    X(INSERT, IR_PURE)    /* (vector, scalar, index) */                                                              \
    X(SHUFFLE, IR_PURE)   /* (a, b, one IR_I32 constant for each lane of the result) */                              \
    X(SIGN_BITS, IR_PURE) /* (vector): an IR_I32, or for 64 lanes an IR_I64, with one bit from each */               \
    X(INTRINSIC, IR_PURE) /* (arguments); text: the full name of an LLVM intrinsic. Not pure if IR_VOLATILE */       \
    X(OFFSET, IR_PURE)    /* (pointer, IR_I64 bytes) */                                                              \
    X(LOAD, IR_READS)     /* (address); alias; handle: the field, if known. Any alignment unless IR_VOLATILE */      \
    X(STORE, 0)           /* (address, value); alias; handle */                                                      \
    X(COPY, 0)            /* (target, source, IR_I64 size): the two may overlap */                                   \
    X(FILL, 0)            /* (target, IR_I8 byte, IR_I64 size) */                                                    \
    X(STACK_ALLOCATE, 0)  /* (IR_I64 size) */                                                                        \
    X(EXCHANGE, 0)        /* (address, value): this and the next four are atomic, and give the old value */          \
    X(FETCH_ADD, 0)                                                                                                  \
    X(FETCH_AND, 0)                                                                                                  \
    X(FETCH_OR, 0)                                                                                                   \
    X(COMPARE_EXCHANGE, 0) /* (address, value, expected) */                                                          \
    X(FENCE, 0)            /* a full barrier if IR_VOLATILE; else a later load may pass an earlier store */          \
    X(KEEP_ALIVE, 0)       /* (value): a use that no pass sees through or moves */                                   \
    X(POLL, 0)             /* stops here if the collector asks. See IR_ALIAS_CARD */                                 \
    X(CALL, IR_THROWS)     /* (code, arguments); results; handle: a delegate's type. See RESULT if it has several */ \
    X(RESULT, IR_PURE)     /* (call); number: which of its results */                                                \
    X(CHECK, IR_THROWS)    /* (condition, code, arguments): if false, calls code, which never returns */             \
    X(LANDING, 0)          /* the record of the exception in flight */                                               \
    X(CATCH, IR_THROWS)    /* (record): the exception object if this handler was chosen, else unwinds further */     \
    X(NEW, IR_THROWS | IR_MANAGED)         /* (type symbol) */                                                       \
    X(NEW_ARRAY, IR_THROWS | IR_MANAGED)   /* (type symbol, IR_I64 length) */                                        \
    X(LENGTH, IR_PURE | IR_MANAGED)        /* (array or string): an IR_I32 that is never negative */                 \
    X(TYPE_OF, IR_PURE | IR_MANAGED)       /* (object): its MethodTable */                                           \
    X(IS_INSTANCE, IR_PURE | IR_MANAGED)   /* (object or null); handle: the type. False for null */                  \
    X(VIRTUAL, IR_PURE | IR_MANAGED)       /* (object); handle: the selector. Gives the code to call */              \
    X(INITIALIZE, IR_THROWS | IR_MANAGED)  /* (state, code): calls code(state) unless the word at state is zero */   \
    X(STORE_CHECK, IR_THROWS | IR_MANAGED) /* (array, object or null, code); handle: the array's declared type, if   \
                                              known. Calls code(array, object) unless the object plainly fits */     \
    X(NEED, IR_MANAGED) /* handle: something that the program needs if it gets here, though no code mentions it */   \
    X(JUMP, IR_ENDS)                                                                                                 \
    X(BRANCH, IR_ENDS)             /* (condition); blocks: if true, if false */                                      \
    X(SWITCH, IR_ENDS)             /* (IR_I32 index); blocks: one for each index from zero, then the default */      \
    X(TRY, IR_ENDS)                /* blocks: the body, the handler; number: the region */                           \
    X(RETURN, IR_ENDS)             /* (results) */                                                                   \
    X(RESUME, IR_ENDS | IR_THROWS) /* (record): goes on unwinding after a cleanup */                                 \
    X(UNREACHABLE, IR_ENDS)

#define IR_OP_NAME(name, traits) IR_##name,
typedef enum { IR_OPS(IR_OP_NAME) IR_OP_COUNT } IrOp;
#undef IR_OP_NAME

enum {
    IR_NOT_NULL = 1,  // on any pointer. An OFFSET has it when it points into an object
    IR_VOLATILE = 2,  // a load acquires, a store releases
    IR_BARRIER = 4,   // STORE, COPY or an exchange writes references, perhaps to the heap; lowering marks the card
    IR_MAY_FAULT = 8, // a memory access through an unchecked pointer, which outside any region is left to the processor
    IR_NO_THROW = 16, // CALL: neither throws nor is a safepoint
    IR_NO_RETURN = 32,     // CALL
    IR_LIKELY = 64,        // BRANCH: the condition is nearly always true
    IR_UNLIKELY = 128,     // BRANCH: nearly always false. CALL: rarely reached
    IR_NOT_NEGATIVE = 256, // LOAD of an integer
    IR_NO_WRAP = 512,      // ADD, SUB, MUL or SHL cannot overflow as signed; OFFSET stays inside its object
    IR_TAIL = 1024,        // CALL: followed by its RETURN, and must not grow the stack
    IR_REFERENCE = 2048,   // LOAD: of a field that holds a reference
    IR_NULL_TESTED = 4096, // with IR_MAY_FAULT: an earlier access or check has thrown if the pointer is null
    IR_ALLOCATES = 8192,   // CALL: of the allocator, which soon reaches a safepoint
    IR_SELECTS = 16384     // CALL: its last value is no argument, but a pointer for the selector's register
};

// On the indirect CALL that remains behind the tests for its likely targets, so that it is not guarded again.
enum { IR_GUARDED = IR_LIKELY };

// The top four flags of a BRANCH may hold measured odds, on a logarithmic scale on which 8 is even and 0 is unknown.
enum { IR_ODDS_SHIFT = 12, IR_EVEN_ODDS = 8 };
// The flags for a branch whose condition holds with this probability, which lies strictly between 0 and 1.
uint16_t ir_odds_flags(float probability);
// How many times as often the condition holds as not. The flags must hold odds.
float ir_odds(uint16_t flags);

// Accesses of different alias classes never overlap, except that IR_ALIAS_ANY overlaps every class from
// IR_ALIAS_FIRST_DATA on. A header is an object's type or length; runtime state is allocation cursors.
// Code generation adds a poll to each cycle that needs one, unless the cycle stores to a card: that one must already
// hold a POLL or an allocation.
enum { IR_ALIAS_ANY, IR_ALIAS_HEADER, IR_ALIAS_RUNTIME, IR_ALIAS_CARD, IR_ALIAS_FIRST_DATA };

typedef struct {
    uint8_t op; // an IrOp
    IrType type;
    uint16_t flags;
    IrPositionId position;
    uint32_t operands; // where its values, and then its blocks, start in IrFunction.operands
    uint32_t value_count, block_count;
    union {
        uint32_t alias;
        IrResults results;
    };
    union {
        int64_t number;
        IrSymbol *symbol;
        void *handle; // a type, field or selector, opaque here
        const char *text;
    };
} IrInstr;

typedef struct {
    IrValue first, end; // both zero for a block that was never begun
    IrValue first_phi;
    IrRegionId region;
} IrBlock;

typedef enum {
    IR_REGION_CATCH,   // symbol: the class that it catches, or NULL for every exception
    IR_REGION_FILTER,  // symbol: IR_I32 filter(shared slot, exception)
    IR_REGION_CLEANUP, // a finally or fault block
    IR_REGION_BOUNDARY // native code called this function: an exception that gets here is unhandled
} IrRegionKind;

typedef struct {
    IrRegionKind kind;
    IrRegionId parent;
    IrBlockId handler;
    IrSymbol *symbol;
} IrRegion;

typedef struct {
    uint32_t size, alignment; // alignment is at most 16
} IrSlot;

typedef struct {
    void *method; // opaque here
    uint32_t il_offset;
    IrPositionId inlined_at;
} IrPosition;

typedef struct IrFunction {
    IrSymbol *symbol;
    VEC(IrType) params;
    IrResults results;
    VEC(IrInstr) instrs;
    VEC(uint32_t) operands;
    VEC(IrBlock) blocks;
    VEC(IrRegion) regions;
    VEC(IrSlot) slots; // slot 0 is unused too
    VEC(IrPosition) positions;
    uint32_t shared_slot;    // the slot that its filters reach into, or zero. Such a function is never inlined
    bool shows_variables;    // a debugger reaches into that slot too, so it stays where there is no filter
    bool has_positive_nan;   // on its processor, an invalid operation gives a NaN without the sign bit
    uint8_t assumptions;     // bits, opaque here, that a function which inlines this one gains too
    struct IrFunction *base; // in an optimised body for the upper level of processor: the body for the others
} IrFunction;

// Makes a function with no parameters, no results and an entry block that has not been begun.
IrFunction *ir_new_function(IrSymbol *symbol);
IrFunction *ir_clone(const IrFunction *function);
void ir_free_function(IrFunction *function);

extern const uint8_t ir_op_traits[IR_OP_COUNT];
extern const char *const ir_op_names[IR_OP_COUNT];

// These pointers last until the function next grows.
static inline IrInstr *ir_instr(const IrFunction *function, IrValue value) {
    return &function->instrs.items[value];
}

static inline IrValue *ir_values(const IrFunction *function, const IrInstr *instr) {
    return function->operands.items + instr->operands;
}

static inline IrBlockId *ir_blocks(const IrFunction *function, const IrInstr *instr) {
    return function->operands.items + instr->operands + instr->value_count;
}

static inline IrInstr *ir_terminator(const IrFunction *function, IrBlockId block) {
    return ir_instr(function, function->blocks.items[block].end - 1);
}

static inline IrType ir_type_of(const IrFunction *function, IrValue value) {
    return ir_instr(function, value)->type;
}

// The symbol that the value is, or NULL.
static inline IrSymbol *ir_symbol_of(const IrFunction *function, IrValue value) {
    const IrInstr *instr = ir_instr(function, value);
    return instr->op == IR_SYMBOL ? instr->symbol : NULL;
}

static inline uint32_t ir_result_count(IrResults results) {
    uint32_t count = 0;
    while (count < IR_MAX_RESULTS && results.types[count] != IR_VOID)
        count++;
    return count;
}

// The range of a block may hold floating instructions of any block, phis included: skip them by their traits.
#define ir_each_instr(value, function, block) \
    for (IrValue value = (function)->blocks.items[block].first; value < (function)->blocks.items[block].end; value++)
#define ir_each_phi(phi, function, block) \
    for (IrValue phi = (function)->blocks.items[block].first_phi; phi; phi = (IrValue)ir_instr(function, phi)->number)

// `describe`, which may be NULL, prints the symbol or handle of an instruction that has one.
void ir_print(FILE *out, const IrFunction *function, void (*describe)(FILE *out, const IrInstr *instr));
// Checks types, operands, dominance and regions. Returns the first fault as text to free, or NULL.
char *ir_verify(const IrFunction *function);

// Promotes slots to values, folds, and drops unreachable blocks, unused values and regions in which nothing throws.
// The result is compact: each instruction in it is live. It consumes its argument.
IrFunction *ir_simplify(IrFunction *function);
// The same, but slots stay in memory, for tier 0.
IrFunction *ir_compact(IrFunction *function);

#endif
