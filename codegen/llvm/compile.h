// Compiles a batch of shapes as one LLVM module. What a shape compiles to does not depend on the rest of its batch.
#ifndef CODEGEN_LLVM_COMPILE_H
#define CODEGEN_LLVM_COMPILE_H

#include "codegen/function.h"

enum { TIER_COUNT = 3 };

typedef struct {
    uint32_t number;
    uint8_t tier;
    uint64_t weight;
    Functions functions;
    char *error;
} Batch;

// Comes before the batches of a tier, while no other batch is being compiled.
void compile_prepare(uint8_t tier);
// Gives each function its code, or else the batch an error.
void compile_batch(const CodegenJob *job, Batch *batch);

#endif
