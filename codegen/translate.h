// Translates one function of the IR to LLVM's. control.c drives; arithmetic.c, memory_access.c and calls.c each take a
// family of instructions.
#ifndef CODEGEN_TRANSLATE_H
#define CODEGEN_TRANSLATE_H

#include "codegen/module.h"

void declare_function(Module *module, const IrSymbol *symbol, const IrFunction *function);
// Also adds the function to the module's frames.
void translate_function(Module *module, IrSymbol *symbol, const IrFunction *function);

// A check or a call in a region ends an LLVM block, so one block of the IR becomes a chain of them.
typedef struct {
    LLVMBasicBlockRef first, last; // NULL if it cannot be reached
    bool is_reached;
    IrValue last_phi_fed; // a phi may list one predecessor several times
} BlockChain;

typedef struct {
    Module *module;
    LLVMBuilderRef builder;
    const IrFunction *function;
    const IrSymbol *symbol;
    LLVMValueRef llvm;
    LLVMMetadataRef scope; // NULL if all its calls have one frame
    IrRegionId region;     // of the current block

    Arena arena;
    LLVMValueRef *values, *slots, *regions;
    BlockChain *blocks;
    FrameId *frames;    // by position
    Map failure_blocks; // those that failed checks share
    Map edge_counts;    // from a switch to each target
} Translator;

LLVMValueRef value_of(Translator *translator, IrValue value);

static inline LLVMValueRef operand(Translator *translator, const IrInstr *instr, uint32_t index) {
    return value_of(translator, ir_values(translator->function, instr)[index]);
}

static inline IrType operand_type(const Translator *translator, const IrInstr *instr, uint32_t index) {
    return ir_type_of(translator->function, ir_values(translator->function, instr)[index]);
}

// Whether a stack trace may start at the instruction or pass through it.
static inline bool has_frame(const IrInstr *instr) {
    return ir_op_traits[instr->op] & IR_THROWS || instr->flags & IR_MAY_FAULT;
}

FrameId frame_of(Translator *translator, const IrInstr *instr);
// Marks the LLVM instruction with the frame of `instr`.
void locate(Translator *translator, LLVMValueRef instruction, const IrInstr *instr);
// Adds a block just after the current one.
LLVMBasicBlockRef add_next_block(Translator *translator);
// `flags` may have IR_LIKELY or IR_UNLIKELY.
void build_branch(Translator *translator, LLVMValueRef condition, LLVMBasicBlockRef if_true, LLVMBasicBlockRef if_false,
                  uint16_t flags);

// ---- arithmetic.c
LLVMValueRef build_constant(Module *module, IrType type, int64_t number);
// Floats and pointers as integers of their size, lane by lane, and back. Integers pass through.
IrType integer_type_like(IrType type);
LLVMValueRef to_integer(Translator *translator, LLVMValueRef value, IrType type);
LLVMValueRef from_integer(Translator *translator, LLVMValueRef value, IrType type);
// IR_ADD to IR_INTRINSIC.
LLVMValueRef translate_arithmetic(Translator *translator, const IrInstr *instr);

// ---- memory_access.c: IR_OFFSET to IR_POLL.
LLVMValueRef translate_memory_access(Translator *translator, const IrInstr *instr);

// ---- calls.c
unsigned calling_convention(const Module *module, IrResults results);
LLVMValueRef translate_call(Translator *translator, const IrInstr *instr, bool is_tail);
void translate_check(Translator *translator, const IrInstr *instr);
LLVMValueRef translate_landing(Translator *translator, IrRegionId region);
LLVMValueRef translate_catch(Translator *translator, const IrInstr *instr);
void translate_resume(Translator *translator, const IrInstr *instr);

#endif
