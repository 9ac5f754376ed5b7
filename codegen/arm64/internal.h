#ifndef CODEGEN_ARM64_INTERNAL_H
#define CODEGEN_ARM64_INTERNAL_H

#include "codegen/processor.h"

extern const LlvmInternals arm64_llvm_internals;

// ---- assembly.c

const char *arm64_intrinsic_assembly(const char *intrinsic);
const char *arm64_atomic_assembly(Arena *arena, AtomicKind kind, uint32_t size);

#endif
