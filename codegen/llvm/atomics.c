// What atomic accesses need besides LLVM's own instructions for them.
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

#include "codegen/llvm/late.h"
#include "codegen/processor.h"

// ---- Keeping neighbours on their side. The pass that joins two loads or two stores into a pair moves one of them past
// any access that cannot touch the same bytes, even one that acquires or releases. It moves nothing past assembly that
// may write memory, so an empty piece of that follows each acquire and precedes each release.

static void build_wall(LlvmModule *module, LLVMValueRef before) {
    LLVMPositionBuilderBefore(module->builder, before);
    llvm_build_assembly(module, "", "~{memory}", LLVMFunctionType(module->types[IR_VOID], NULL, 0, false), NULL);
}

void keep_pairs_from_crossing(LlvmModule *module, LLVMValueRef function) {
    each_block (block, function) {
        each_instruction (instruction, block) {
            LLVMOpcode opcode = opcode_of(instruction);
            bool is_full = opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg;
            if (is_full || (opcode == LLVMStore && LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic))
                build_wall(module, instruction);
            if (is_full || (opcode == LLVMLoad && LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic))
                build_wall(module, LLVMGetNextInstruction(instruction));
        }
    }
}

// ---- Where the processor may lack single instructions for atomic operations, each becomes assembly that asks the
// runtime's flag, and takes those or a loop. LLVM's own way is to call helpers, where a fault would be no exception.

// The results are the old value and two scratch registers. The operands are the address, the value, the expected value
// and the flag's address.
#define ATOMIC_CONSTRAINTS "=&r,=&r,=&r,r,r,r,r,~{cc},~{memory}"

static AtomicKind kind_of(LLVMValueRef atomic) {
    if (opcode_of(atomic) == LLVMAtomicCmpXchg)
        return ATOMIC_COMPARE_EXCHANGE;
    switch (LLVMGetAtomicRMWBinOp(atomic)) {
    case LLVMAtomicRMWBinOpXchg: return ATOMIC_EXCHANGE;
    case LLVMAtomicRMWBinOpAdd: return ATOMIC_ADD;
    case LLVMAtomicRMWBinOpAnd: return ATOMIC_AND;
    case LLVMAtomicRMWBinOpOr: return ATOMIC_OR;
    default: internal_error("LLVM made the atomic operation %d", LLVMGetAtomicRMWBinOp(atomic));
    }
}

static LLVMValueRef to_word(LlvmModule *module, LLVMValueRef value) {
    return LLVMTypeOf(value) == module->types[IR_PTR]
               ? value
               : LLVMBuildZExt(module->builder, value, module->types[IR_I64], "");
}

static LLVMValueRef build_assembly(LlvmModule *module, LLVMValueRef atomic, LLVMTypeRef value_type) {
    AtomicKind kind = kind_of(atomic);
    LLVMValueRef expected = to_word(module, LLVMGetOperand(atomic, 1));
    LLVMValueRef arguments[] = {LLVMGetOperand(atomic, 0),
                                kind == ATOMIC_COMPARE_EXCHANGE ? to_word(module, LLVMGetOperand(atomic, 2)) : expected,
                                expected, llvm_runtime_symbol(module, processor->atomic_flag, NULL)};
    LLVMTypeRef word = LLVMTypeOf(expected), pointer = module->types[IR_PTR];
    LLVMTypeRef results = LLVMStructTypeInContext(module->context, (LLVMTypeRef[]){word, word, word}, 3, false);
    LLVMTypeRef type = LLVMFunctionType(results, (LLVMTypeRef[]){pointer, word, word, pointer}, 4, false);
    uint32_t size = (uint32_t)LLVMABISizeOfType(LLVMGetModuleDataLayout(module->llvm), value_type);
    LLVMValueRef call = llvm_build_assembly(module, processor->atomic_assembly(&module->arena, kind, size),
                                            ATOMIC_CONSTRAINTS, type, arguments);
    return LLVMBuildTrunc(module->builder, LLVMBuildExtractValue(module->builder, call, 0, ""), value_type, "");
}

static void replace_atomic(LlvmModule *module, LLVMValueRef atomic) {
    LLVMBuilderRef builder = module->builder;
    LLVMPositionBuilderBefore(builder, atomic);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(atomic));
    LLVMValueRef result = build_assembly(module, atomic, LLVMTypeOf(LLVMGetOperand(atomic, 1)));
    if (opcode_of(atomic) == LLVMAtomicCmpXchg) {
        LLVMValueRef has_swapped = LLVMBuildICmp(builder, LLVMIntEQ, result, LLVMGetOperand(atomic, 1), "");
        result = LLVMBuildInsertValue(builder, LLVMGetPoison(LLVMTypeOf(atomic)), result, 0, "");
        result = LLVMBuildInsertValue(builder, result, has_swapped, 1, "");
    }
    LLVMSetCurrentDebugLocation2(builder, NULL);
    LLVMReplaceAllUsesWith(atomic, result);
    LLVMInstructionEraseFromParent(atomic);
}

void choose_atomics_at_run_time(LlvmModule *module, LLVMValueRef function) {
    each_block (block, function) {
        for (LLVMValueRef instruction = LLVMGetFirstInstruction(block), next = NULL; instruction; instruction = next) {
            next = LLVMGetNextInstruction(instruction);
            if (opcode_of(instruction) == LLVMAtomicRMW || opcode_of(instruction) == LLVMAtomicCmpXchg)
                replace_atomic(module, instruction);
        }
    }
}
