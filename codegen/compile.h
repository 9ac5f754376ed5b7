// Compiles a batch of functions, as one LLVM module, to one object file.
#ifndef CODEGEN_COMPILE_H
#define CODEGEN_COMPILE_H

#include "codegen/frames.h"

enum { TIER_COUNT = 3 };

typedef struct {
    uint32_t number;
    uint8_t tier;
    uint64_t weight;
    VEC(CodeItem *) items;
    const char *path; // of the object; NULL if none is wanted

    ModuleFrames frames;
    char *error;
} Batch;

// Fills in the batch's frames and each Emitted, or else its error.
void compile_batch(const CodegenJob *job, Batch *batch);
// NULL bytes stand for zeros.
void record_emitted(const CodegenJob *job, Emitted *emitted, const uint8_t *bytes, uint64_t size);

#endif
