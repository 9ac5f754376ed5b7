// What a position of the IR stands for in a stack trace.
#ifndef CODEGEN_IR_FRAME_SOURCE_H
#define CODEGEN_IR_FRAME_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

// One frame of a stack trace. The texts outlive the build.
typedef struct {
    const char *owner;      // "Zoo.Sparrow"
    const char *name;       // "Call"
    const char *parameters; // "(Int32 times)"
    const char *alias;      // what traces show in place of those three, or NULL
    const char *file;       // NULL if unknown
    uint32_t line;
    bool is_hidden, is_async;
    bool is_between_lines; // with -g: no statement starts here, so a debugger does not stop

    // Where the method is defined, for a program that can look it up. Otherwise NULL and zeros.
    const char *assembly;
    uint32_t row;
    uint32_t il_end; // the IL offset plus one, or zero if that is not kept
} FrameSource;

#endif
