// What a build learns about each of its functions, phase by phase.
#ifndef CODEGEN_FUNCTION_H
#define CODEGEN_FUNCTION_H

#include "codegen/machine_code.h"
#include "codegen/shape.h"

typedef struct Function {
    CodeItem *item;
    Shape shape;
    struct Function *first_of_shape;
    const MachineCode *code;
    bool is_compiled; // in this build, so it owns the code

    bool is_addressed;            // something holds its address
    struct Function *folded_into; // NULL if it has code of its own in the executable
    uint32_t offset, end;         // of that code, with its padding
    uint32_t call_sites;          // the offset of that piece among the constants
} Function;

typedef VEC(Function *) Functions;

#endif
