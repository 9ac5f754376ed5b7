// LLVM turns some loops into calls of libc, where a fault ends the process. So the first byte that such a call will
// touch is read beforehand, and a null pointer throws from managed code, as it would have in the loop.
#include "codegen/llvm/late.h"

// A fill or a copy of up to this many bytes never becomes a call.
enum { MOST_INLINE_BYTES = 64 };

// `size` may be NULL. With a size of zero the pointer may be anything, so a byte of the runtime is read instead.
static void probe(LlvmModule *module, LLVMValueRef call, unsigned operand, LLVMValueRef size) {
    LLVMBuilderRef builder = module->builder;
    LLVMValueRef pointer = LLVMGetOperand(call, operand);
    if (LLVMIsAAllocaInst(pointer))
        return;
    LLVMPositionBuilderBefore(builder, call);
    if (size)
        pointer = LLVMBuildSelect(builder, LLVMBuildIsNotNull(builder, size, ""), pointer,
                                  llvm_runtime_symbol(module, "ilc_stop_requested", NULL), "");
    LLVMSetVolatile(LLVMBuildLoad2(builder, module->types[IR_I8], pointer, ""), true);
}

static void probe_operands(LlvmModule *module, LLVMValueRef call) {
    if (is_call_of(call, "strlen") || is_call_of(call, "wcslen"))
        probe(module, call, 0, NULL);
    if (!LLVMIsAMemIntrinsic(call))
        return;
    LLVMValueRef size = LLVMGetOperand(call, 2);
    if (LLVMIsAConstantInt(size) && LLVMConstIntGetZExtValue(size) <= MOST_INLINE_BYTES)
        return;
    if (!LLVMIsAMemSetInst(call))
        probe(module, call, 1, size);
    probe(module, call, 0, size);
}

void probe_before_libc(LlvmModule *module, LLVMValueRef function) {
    each_block (block, function)
        each_instruction (instruction, block)
            probe_operands(module, instruction);
}
