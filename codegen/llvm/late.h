// Passes over LLVM's IR that run after LLVM has optimised it, just before instructions are selected. They add what .NET
// and the collector need of machine code, and what would have hindered LLVM had it been there from the start.
#ifndef CODEGEN_LLVM_LATE_H
#define CODEGEN_LLVM_LATE_H

#include "codegen/llvm/module.h"
#include "support/text.h"

// Run these in this order: a poll is a safepoint, across which bases are kept.
void poll_in_cycles(LlvmModule *module, LLVMValueRef function);       // polls.c
void keep_bases_alive(LlvmModule *module, LLVMValueRef function);     // derived_pointers.c
void fold_null_checks(LlvmModule *module, LLVMValueRef function);     // null_checks.c
void keep_accesses_whole(LlvmModule *module, LLVMValueRef function);  // whole_accesses.c
void unweigh_joined_tests(LlvmModule *module, LLVMValueRef function); // joined_tests.c
// Only if the processor has `atomic_assembly`, and may lack the feature.
void choose_atomics_at_run_time(LlvmModule *module, LLVMValueRef function); // atomics.c
// Only if the processor `pairs_accesses`, and above tier 0.
void keep_pairs_from_crossing(LlvmModule *module, LLVMValueRef function); // atomics.c
// Only at tier 2, for a function with accesses that may fault.
void probe_before_libc(LlvmModule *module, LLVMValueRef function); // probes.c

// Ends the builder's block with a poll, after which control goes to `next`.
void build_poll(LlvmModule *module, LLVMBasicBlockRef next);
// Bounds the time between the polls of a counted loop without a poll in each round, or answers false if it is no such
// loop. `headers` holds each block that an edge without a poll leads back to.
bool poll_between_strips(LlvmModule *module, LLVMBasicBlockRef header, LLVMBasicBlockRef latch, const Map *headers);
// Makes every jump to one block go to another. It leaves phis as they are.
void redirect_edges(LLVMBasicBlockRef from, LLVMBasicBlockRef to);
// Builds a use of a scalar or a vector that LLVM can neither remove nor move.
void build_opaque_use(LlvmModule *module, LLVMValueRef value);

#define each_block(block, function) \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
#define each_instruction(instruction, block)                                     \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction; \
         instruction = LLVMGetNextInstruction(instruction))
#define each_use(use, value) for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))

// Zero for a value that is no instruction.
static inline LLVMOpcode opcode_of(LLVMValueRef value) {
    return LLVMGetInstructionOpcode(value);
}

// Whether the value is a call of a function or an intrinsic whose name starts so.
static inline bool is_call_of(LLVMValueRef value, const char *prefix) {
    return opcode_of(value) == LLVMCall && LLVMIsAFunction(LLVMGetCalledValue(value)) &&
           starts_with(LLVMGetValueName2(LLVMGetCalledValue(value), &(size_t){0}), prefix);
}

// The first instruction of a block before which others may be inserted.
static inline LLVMValueRef start_of_body(LLVMBasicBlockRef block) {
    LLVMValueRef instruction = LLVMGetFirstInstruction(block);
    while (opcode_of(instruction) == LLVMPHI || opcode_of(instruction) == LLVMLandingPad)
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

#endif
