// Macros for the runtime's assembly files, whatever their processor.

.section .note.GNU-stack, "", @progbits

.macro function name
    .section .text.\name, "ax", @progbits
    .globl \name
    .hidden \name
    .type \name, @function
    .balign 4
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

// A label that C compares return addresses with.
.macro landmark name
    .globl \name
    .hidden \name
\name:
.endm
