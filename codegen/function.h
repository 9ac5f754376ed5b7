// What a build learns about each of its functions, phase by phase.
#ifndef CODEGEN_FUNCTION_H
#define CODEGEN_FUNCTION_H

#include "codegen/machine_code.h"
#include "codegen/reuse/shape.h"

typedef struct Function {
    CodeItem *item;
    uint32_t order; // the index of its item
    Shape shape;
    bool is_addressed;            // something holds its address
    struct Function *merged_into; // NULL if it has code of its own in the executable
    struct Function *body;        // if that code is only a thunk
    struct Function *upper;       // if it is a guard: the body for the upper level
    struct Function *guard;       // the one that lies before it, and runs on into it

    Key code_key; // equal for functions that have the same machine code
    struct Function *first_of_shape;
    const MachineCode *code;
    bool is_compiled; // in this build, so it owns the code

    uint32_t offset, end; // of its code, with the padding
    uint32_t call_sites;  // the offset of that piece among the constants
} Function;

typedef VEC(Function *) Functions;

#endif
