// Translates one function of the IR to LLVM's. control.c drives; arithmetic.c, memory_access.c and calls.c each take a
// family of instructions.
#ifndef CODEGEN_LLVM_TRANSLATE_H
#define CODEGEN_LLVM_TRANSLATE_H

#include "codegen/llvm/module.h"

typedef struct {
    LLVMValueRef llvm;
    bool may_fault;
    SiteId only_site; // of all its instructions; zero too if they differ, and the line table tells them apart
} Translated;

// `function` and `shape` come from shape_lower. `number` names the function in the module.
Translated translate_function(LlvmModule *module, uint32_t number, const IrFunction *function, const Shape *shape);

// A check or a call in a region ends an LLVM block, so one block of the IR becomes a chain of them.
typedef struct {
    LLVMBasicBlockRef first, last; // NULL if it cannot be reached
    bool is_reached;
    IrValue last_phi_fed; // a phi may list one predecessor several times
} BlockChain;

typedef struct {
    LlvmModule *module;
    LLVMBuilderRef builder;
    const IrFunction *function;
    const IrSymbol *symbol;
    const Shape *shape;
    LLVMValueRef llvm, locator;
    LLVMMetadataRef scope; // NULL if all its instructions have one site
    IrRegionId region;     // of the current block

    Arena arena;
    LLVMValueRef *values, *slots, *regions;
    BlockChain *blocks;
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

// Marks the LLVM instruction with the site of `instr`.
void locate(Translator *translator, LLVMValueRef instruction, const IrInstr *instr);
// Adds a block just after the current one.
LLVMBasicBlockRef add_next_block(Translator *translator);
// `flags` may have IR_LIKELY or IR_UNLIKELY.
void build_branch(Translator *translator, LLVMValueRef condition, LLVMBasicBlockRef if_true, LLVMBasicBlockRef if_false,
                  uint16_t flags);

// ---- arithmetic.c
LLVMValueRef build_constant(LlvmModule *module, IrType type, int64_t number);
// Floats and pointers as integers of their size, lane by lane, and back. Integers pass through.
IrType integer_type_like(IrType type);
LLVMValueRef to_integer(Translator *translator, LLVMValueRef value, IrType type);
LLVMValueRef from_integer(Translator *translator, LLVMValueRef value, IrType type);
// IR_ADD to IR_INTRINSIC.
// Gives the same value, of which LLVM then knows nothing, and which it cannot have any earlier.
LLVMValueRef pin_value(LlvmModule *module, LLVMValueRef value);
LLVMValueRef translate_arithmetic(Translator *translator, const IrInstr *instr);

// ---- memory_access.c: IR_OFFSET to IR_POLL.
LLVMValueRef translate_memory_access(Translator *translator, const IrInstr *instr);

// ---- calls.c
unsigned calling_convention(IrResults results);
LLVMValueRef translate_call(Translator *translator, const IrInstr *instr, bool is_tail);
void translate_check(Translator *translator, const IrInstr *instr);
LLVMValueRef translate_landing(Translator *translator, IrRegionId region);
LLVMValueRef translate_catch(Translator *translator, const IrInstr *instr);
void translate_resume(Translator *translator, const IrInstr *instr);

#endif
