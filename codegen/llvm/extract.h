// Cuts one function, with all that only it needs, out of an object that LLVM made.
#ifndef CODEGEN_LLVM_EXTRACT_H
#define CODEGEN_LLVM_EXTRACT_H

#include "codegen/llvm/read_object.h"

// In a module, functions and mentions are named by one of these and a number. Anything may follow.
#define FUNCTION_PREFIX "function."
#define SLOT_PREFIX "slot." // an absolute symbol: where the function of this number has its shared slot
#define MENTION_PREFIX "mention."

typedef struct {
    uint32_t section;
    uint32_t only_site; // where all its instructions stand, if the line table says nothing
    bool is_alone;      // the object has no other function
    bool exact_rules;   // for a debugger, which may stop in a prologue
    int32_t shared_slot;
} ExtractRequest;

// Gives code to free. It is NULL if the function's constants cannot be told from those of others.
MachineCode *extract_code(const ElfObject *object, ExtractRequest request);

#endif
