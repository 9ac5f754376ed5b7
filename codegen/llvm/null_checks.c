// Leaves tests for null to the processor. The test and its branch go, and the first access through the pointer faults
// instead, which the runtime turns into the same exception. Until here the test was a branch, so LLVM has moved no
// access across it.
//
// That access becomes volatile and atomic. Instruction selection and the passes after it neither drop such an access
// nor move any other past it, so the program's earlier stores are done when it faults, and its later ones are not.
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

#include "codegen/llvm/late.h"
#include "runtime/format/abi.h"

enum { MOST_SKIPPED = 16 }; // instructions between a test and its access

typedef struct {
    LLVMValueRef pointer, thrower;
    LLVMBasicBlockRef next;
} NullCheck;

// Inside a region the thrower is an invoke. That test stays, since a fault cannot land in its own function.
static bool find_check(LLVMValueRef branch, NullCheck *check) {
    if (opcode_of(branch) != LLVMBr || !LLVMIsConditional(branch))
        return false;
    LLVMValueRef test = LLVMGetCondition(branch);
    LLVMIntPredicate predicate = LLVMIsAICmpInst(test) ? LLVMGetICmpPredicate(test) : 0;
    if ((predicate != LLVMIntEQ && predicate != LLVMIntNE) || !LLVMIsAConstantPointerNull(LLVMGetOperand(test, 1)))
        return false;
    *check =
        (NullCheck){LLVMGetOperand(test, 0), LLVMGetFirstInstruction(LLVMGetSuccessor(branch, predicate == LLVMIntNE)),
                    LLVMGetSuccessor(branch, predicate == LLVMIntEQ)};
    return opcode_of(check->thrower) == LLVMCall && llvm_call_has(check->thrower, ATTRIBUTE_THROWS_FOR_NULL);
}

// Whether the address is sure to fault if the pointer is null.
static bool is_near(const LlvmModule *module, LLVMValueRef address, LLVMValueRef pointer) {
    if (opcode_of(address) != LLVMGetElementPtr || address == pointer)
        return address == pointer;
    return LLVMGetNumOperands(address) == 2 && LLVMGetOperand(address, 0) == pointer &&
           LLVMGetGEPSourceElementType(address) == module->types[IR_I8] &&
           LLVMIsAConstantInt(LLVMGetOperand(address, 1)) &&
           LLVMConstIntGetZExtValue(LLVMGetOperand(address, 1)) < ILC_NULL_PAGES_SIZE - WORD;
}

// The type of a load's or a store's value if the access can be atomic, or else NULL.
static LLVMTypeRef atomic_type(const LlvmModule *module, LLVMValueRef access) {
    LLVMTypeRef type = LLVMTypeOf(opcode_of(access) == LLVMLoad ? access : LLVMGetOperand(access, 0));
    for (int scalar = IR_I8; scalar <= IR_PTR; scalar++)
        if (type == module->types[scalar])
            return type;
    return NULL;
}

// Whether it may run although the test would have failed. A load may not, since the test may be what makes it safe.
static bool is_harmless(LLVMValueRef instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    bool divides = opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
    return (LLVMIsABinaryOperator(instruction) && !divides) || LLVMIsACastInst(instruction) ||
           LLVMIsACmpInst(instruction) || opcode == LLVMGetElementPtr || opcode == LLVMSelect;
}

static LLVMValueRef find_access(const LlvmModule *module, const NullCheck *check) {
    LLVMUseRef jump = LLVMGetFirstUse(LLVMBasicBlockAsValue(check->next));
    LLVMValueRef instruction = LLVMGetFirstInstruction(check->next);
    for (int skipped = 0; skipped < MOST_SKIPPED && is_harmless(instruction); skipped++)
        instruction = LLVMGetNextInstruction(instruction);
    LLVMOpcode opcode = opcode_of(instruction);
    bool serves = !LLVMGetNextUse(jump) && (opcode == LLVMLoad || opcode == LLVMStore) &&
                  is_near(module, LLVMGetOperand(instruction, opcode == LLVMStore), check->pointer) &&
                  atomic_type(module, instruction);
    return serves ? instruction : NULL;
}

// A load may be folded into its user, and then has the user's place in the source.
static void stand_for_check(const LlvmModule *module, LLVMValueRef access, const NullCheck *check) {
    LLVMSetVolatile(access, true);
    LLVMSetAlignment(access, LLVMABISizeOfType(LLVMGetModuleDataLayout(module->llvm), atomic_type(module, access)));
    if (LLVMGetOrdering(access) == LLVMAtomicOrderingNotAtomic)
        LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(check->thrower);
    LLVMInstructionSetDebugLoc(access, location);
    each_use (use, access)
        if (LLVMGetInstructionParent(LLVMGetUser(use)) == check->next && !LLVMInstructionGetDebugLoc(LLVMGetUser(use)))
            LLVMInstructionSetDebugLoc(LLVMGetUser(use), location);
}

// Small code with no access at hand reads an object's first byte, which is shorter than the test. Hot code spares the
// cache.
static bool fold_check(LlvmModule *module, LLVMValueRef branch) {
    NullCheck check;
    if (!find_check(branch, &check))
        return false;
    LLVMValueRef access = find_access(module, &check);
    if (!access && (module->tier == 2 || llvm_call_has(check.thrower, ATTRIBUTE_TESTS_ADDRESS)))
        return false;
    LLVMPositionBuilderBefore(module->builder, branch);
    LLVMSetCurrentDebugLocation2(module->builder, NULL);
    stand_for_check(module, access ? access : LLVMBuildLoad2(module->builder, module->types[IR_I8], check.pointer, ""),
                    &check);
    LLVMBuildBr(module->builder, check.next);
    LLVMValueRef test = LLVMGetCondition(branch);
    LLVMInstructionEraseFromParent(branch);
    if (!LLVMGetFirstUse(test))
        LLVMInstructionEraseFromParent(test);
    return true;
}

void fold_null_checks(LlvmModule *module, LLVMValueRef function) {
    bool has_folded = false;
    each_block (block, function)
        has_folded |= fold_check(module, LLVMGetBasicBlockTerminator(block));
    if (has_folded) {
        llvm_add_attribute(module, function, ATTRIBUTE_FRAME_POINTER);
        llvm_add_attribute(module, function, ATTRIBUTE_NULL_IS_VALID);
        llvm_add_attribute(module, function, ATTRIBUTE_NO_SHRINK_WRAP);
    }
}
