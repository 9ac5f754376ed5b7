// LLVM's view of the model of processor that code is made for.
#ifndef CODEGEN_LLVM_TARGET_H
#define CODEGEN_LLVM_TARGET_H

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

// Starts LLVM, and says whether it is to tune machine code for speed. LLVM keeps that for the whole process, so nothing
// may be compiling.
void target_prepare(bool tunes);
// One thread uses a machine at a time. The processor must be known.
LLVMTargetMachineRef target_new_machine(const char *cpu, LLVMCodeGenOptLevel level);
// LLVM's names for what the processor has, separated by commas, as text to free.
char *target_features(const char *cpu);

#endif
