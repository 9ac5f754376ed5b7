#ifndef CODEGEN_X64_INTERNAL_H
#define CODEGEN_X64_INTERNAL_H

#include "codegen/processor.h"

extern const LlvmInternals x64_llvm_internals;

#endif
