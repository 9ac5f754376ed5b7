// LLVM joins two checks that fail alike by a `select` of truth values. If that has weights, code generation expands it
// into branches that only compute the truth value, and surveys the whole function anew for each. Without them, the two
// checks become two branches again.
#include "codegen/llvm/late.h"

void unweigh_joined_tests(LlvmModule *module, LLVMValueRef function) {
    each_block (block, function)
        each_instruction (instruction, block)
            if (opcode_of(instruction) == LLVMSelect && LLVMTypeOf(instruction) == module->types[IR_BOOL])
                LLVMSetMetadata(instruction, module->metadata_kinds[METADATA_WEIGHTS], NULL);
}
