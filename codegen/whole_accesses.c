// In .NET another thread never sees half of an aligned primitive or reference. LLVM's optimiser leaves such accesses
// whole, but its code generator splits or narrows those whose value is put together or taken apart bit by bit. It does
// neither to a volatile access. Making every access atomic from the start would stop vectorisation.
#include "codegen/late.h"

static bool is_wide_scalar(LLVMValueRef value) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 8 : kind != LLVMVectorTypeKind;
}

static bool works_on_bits(LLVMValueRef value) {
    static const LLVMOpcode opcodes[] = {LLVMAnd,   LLVMOr,      LLVMXor,      LLVMShl,      LLVMLShr,  LLVMAShr,
                                         LLVMTrunc, LLVMBitCast, LLVMPtrToInt, LLVMIntToPtr, LLVMFreeze};
    LLVMOpcode opcode = opcode_of(value);
    for (size_t i = 0; i < COUNT_OF(opcodes); i++)
        if (opcode == opcodes[i])
            return true;
    return false;
}

// Reading only one part of a value tears nothing, so this looks for two uses of its bits, or a view of it as a vector.
static bool may_be_read_in_parts(LLVMValueRef value) {
    LLVMUseRef first = LLVMGetFirstUse(value);
    if (first && !LLVMGetNextUse(first)) {
        LLVMValueRef user = LLVMGetUser(first);
        return works_on_bits(user) &&
               (LLVMGetTypeKind(LLVMTypeOf(user)) == LLVMVectorTypeKind || may_be_read_in_parts(user));
    }
    each_use (use, value)
        if (works_on_bits(LLVMGetUser(use)))
            return true;
    return false;
}

// Adding to a shifted value merges bits as `or` does.
static bool may_be_written_in_parts(LLVMValueRef value) {
    if (opcode_of(value) == LLVMAdd)
        return works_on_bits(LLVMGetOperand(value, 0)) || works_on_bits(LLVMGetOperand(value, 1));
    return works_on_bits(value) && opcode_of(value) != LLVMTrunc;
}

void keep_accesses_whole(LLVMValueRef function) {
    each_block (block, function) {
        each_instruction (access, block) {
            LLVMOpcode opcode = opcode_of(access);
            if (opcode != LLVMLoad && opcode != LLVMStore)
                continue;
            LLVMValueRef value = opcode == LLVMLoad ? access : LLVMGetOperand(access, 0);
            if (is_wide_scalar(value) && (opcode == LLVMLoad ? may_be_read_in_parts : may_be_written_in_parts)(value))
                LLVMSetVolatile(access, true);
        }
    }
}
