// In .NET another thread never sees half of an aligned primitive or reference. LLVM's optimiser leaves such accesses
// whole, but its code generator splits or narrows those whose value is put together or taken apart bit by bit. It does
// neither to a volatile access. Making every access atomic from the start would stop vectorisation.
#include <llvm-c/Target.h>

#include "codegen/llvm/late.h"
#include "runtime/format/abi.h"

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

// Changing the sign of a number in memory would become an operation on its last byte.
static bool may_only_change_sign(LLVMValueRef value) {
    LLVMOpcode opcode = opcode_of(value);
    if (opcode != LLVMFMul && opcode != LLVMFDiv && opcode != LLVMFSub)
        return opcode == LLVMFNeg || is_call_of(value, "llvm.fabs.") || is_call_of(value, "llvm.copysign.");
    for (int i = 0; i < 2; i++) {
        LLVMValueRef constant = LLVMIsAConstantFP(LLVMGetOperand(value, i));
        if (constant && LLVMConstRealGetDouble(constant, &(LLVMBool){0}) == (opcode == LLVMFSub ? 0 : -1))
            return true;
    }
    return false;
}

// Adding to a shifted value merges bits as `or` does.
static bool may_be_written_in_parts(LLVMValueRef value) {
    if (opcode_of(value) == LLVMAdd)
        return works_on_bits(LLVMGetOperand(value, 0)) || works_on_bits(LLVMGetOperand(value, 1));
    return (works_on_bits(value) && opcode_of(value) != LLVMTrunc) || may_only_change_sign(value);
}

// ---- Fills and copies. LLVM joins neighbouring stores into a fill, and trims from a fill or a copy what is
// overwritten later. The result may start or end in the middle of a word, and the vector moves that it becomes then cut
// through fields.

static bool is_offset(LLVMValueRef address) {
    return (LLVMIsAConstantExpr(address) ? LLVMGetConstOpcode(address) : opcode_of(address)) == LLVMGetElementPtr;
}

// This tells where the words are: whatever holds a field of that size starts at one, in an array too.
static uint64_t constant_offset_of(const LlvmModule *module, LLVMValueRef address) {
    uint64_t offset = 0;
    for (; is_offset(address); address = LLVMGetOperand(address, 0)) {
        if (LLVMGetNumOperands(address) != 2 || !LLVMIsAConstantInt(LLVMGetOperand(address, 1)))
            continue;
        offset += LLVMConstIntGetZExtValue(LLVMGetOperand(address, 1)) *
                  LLVMABISizeOfType(LLVMGetModuleDataLayout(module->llvm), LLVMGetGEPSourceElementType(address));
    }
    return offset;
}

// All the whole words that start at the offset, or else the largest aligned part of one.
static uint64_t next_piece(uint64_t offset, uint64_t size) {
    if (offset % WORD == 0 && size >= WORD)
        return size - size % WORD;
    uint64_t piece = WORD / 2;
    while (piece > size || offset % piece)
        piece /= 2;
    return piece;
}

static LLVMValueRef build_step(LlvmModule *module, LLVMValueRef pointer, uint64_t bytes) {
    LLVMValueRef index = llvm_integer(module, IR_I64, (int64_t)bytes);
    return LLVMBuildGEP2(module->builder, module->types[IR_I8], pointer, &index, 1, "");
}

static void split_at_words(LlvmModule *module, LLVMValueRef call) {
    LLVMValueRef target = LLVMGetOperand(call, 0), source = LLVMGetOperand(call, 1), count = LLVMGetOperand(call, 2);
    uint64_t offset = constant_offset_of(module, target), size = LLVMConstIntGetZExtValue(count);
    if (size < 2 || (offset | size) % WORD == 0)
        return;
    LLVMPositionBuilderBefore(module->builder, call);
    for (uint64_t done = 0, piece = 0; done < size; done += piece) {
        piece = next_piece(offset + done, size - done);
        count = llvm_integer(module, IR_I64, (int64_t)piece);
        LLVMValueRef part = build_step(module, target, done);
        if (LLVMIsAMemSetInst(call))
            LLVMBuildMemSet(module->builder, part, source, count, 1);
        else
            LLVMBuildMemCpy(module->builder, part, 1, build_step(module, source, done), 1, count);
    }
    LLVMInstructionEraseFromParent(call);
}

static void keep_access_whole(LlvmModule *module, LLVMValueRef access) {
    LLVMOpcode opcode = opcode_of(access);
    if (opcode == LLVMLoad || opcode == LLVMStore) {
        LLVMValueRef value = opcode == LLVMLoad ? access : LLVMGetOperand(access, 0);
        if (is_wide_scalar(value) && (opcode == LLVMLoad ? may_be_read_in_parts : may_be_written_in_parts)(value))
            LLVMSetVolatile(access, true);
    } else if ((LLVMIsAMemSetInst(access) || LLVMIsAMemCpyInst(access)) &&
               LLVMIsAConstantInt(LLVMGetOperand(access, 2))) {
        split_at_words(module, access);
    }
}

void keep_accesses_whole(LlvmModule *module, LLVMValueRef function) {
    each_block (block, function) {
        for (LLVMValueRef access = LLVMGetFirstInstruction(block), next = NULL; access; access = next) {
            next = LLVMGetNextInstruction(access);
            keep_access_whole(module, access);
        }
    }
}
