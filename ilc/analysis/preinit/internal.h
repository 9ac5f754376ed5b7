// The interpreter's state while it runs one static constructor.
//
// Memory is a set of blocks, and a pointer is a block and an offset, so no result can depend on an address. Whatever
// the interpreter cannot prove harmless ends the run with `refuse`.
#ifndef ILC_ANALYSIS_PREINIT_INTERNAL_H
#define ILC_ANALYSIS_PREINIT_INTERNAL_H

#include "ilc/analysis/preinit/preinit.h"
#include "runtime/format/abi.h"

typedef enum {
    BLOCK_SLOT,     // of a stack frame
    BLOCK_OBJECT,   // made by this run
    BLOCK_STATIC,   // of the type whose constructor runs
    BLOCK_CONSTANT, // may be read: a string, constant data, or another type's read-only static
    BLOCK_SHARED,   // another type's object, whose fields may have changed by the time this constructor would run
    BLOCK_OPAQUE    // has only an address
} BlockKind;

typedef struct Block {
    BlockKind kind;
    uint32_t size;
    uint8_t *bytes;         // where a word holds a pointer, these are its offset
    struct Block **targets; // for each word, what it points into; NULL if no word does
    Type *type;             // of an object
    Symbol *symbol;         // its name in the image, if it has one yet
    Frozen *frozen;         // of an object of this run, once it has that name
    bool is_immortal;       // a read-only static holds it, directly or through fields that never change
} Block;

typedef struct {
    int64_t bits; // as in an IR_CONST, or the offset into `block`
    Block *block; // NULL for a number
} Value;

typedef struct {
    Value items[IR_MAX_RESULTS];
} Results;

typedef struct {
    Preinit *preinit;
    Type *type;     // whose constructor runs
    Method *method; // the innermost that is running
    Arena arena;
    Map blocks;           // by Symbol
    VEC(Value) stack;     // the values of each frame
    VEC(Results) results; // of calls that have several
    uint32_t steps, depth;
    uint64_t allocated;
    uint64_t replaced; // roughly, the bytes of code and data that the program saves if the run succeeds
} Machine;

struct Preinit {
    PreinitSetup setup;
    Arena arena;
    Map outcomes; // Outcome, by type
    Map statics;  // Frozen, by field
    Map bodies;   // IrFunction, by method
    VEC(IrFunction *) imported;
    uint32_t run_count;
    uint32_t nesting; // of constructors that wait for others
};

// preinit.c
_Noreturn void refuse(const Machine *machine, const char *obstacle);
_Noreturn void refuse_for(const Machine *machine, const char *obstacle, const Symbol *subject);
// Returns if the type is the running one, or its constructor has run.
void require_initialized(Machine *machine, Type *type);
const IrFunction *body_to_run(Machine *machine, Method *method);

// interpret.c
Results run_method(Machine *machine, Method *method, const Value *arguments, uint32_t count);

// arithmetic.c. Computes a pure instruction that needs no memory.
Value compute(const Machine *machine, const IrFunction *function, const IrInstr *instr, const Value *operands);
int64_t number_in(const Machine *machine, Value value);

// memory.c
Block *new_block_of(Machine *machine, BlockKind kind, uint64_t size);
Value address_of_symbol(Machine *machine, Symbol *symbol);
Value new_object_of(Machine *machine, Type *type, int64_t length);
Type *class_of(const Machine *machine, Value object);
int32_t length_in(const Machine *machine, Value object);
uint32_t element_size(Type *array);
// `field` may be NULL in these two.
bool never_changes(const Field *field);
Value load_value(Machine *machine, Value address, IrType type, const Field *field);
void store_value(Machine *machine, Value address, IrType type, Value value);
void copy_bytes(Machine *machine, Value target, Value source, uint64_t size);
void fill_bytes(Machine *machine, Value target, uint8_t byte, uint64_t size);
bool same_bytes(Machine *machine, Value first, Value second, uint64_t size);

// builtins.c. False if the method is to be interpreted.
bool run_builtin(Machine *machine, Method *method, const Value *arguments, Results *results);

// freeze.c. Records the statics, and the objects that they reach.
void freeze_statics(Machine *machine);

#endif
