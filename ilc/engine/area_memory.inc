// Defines the area, which must start a page of any size that the processor has.
#include "ilc/engine/area_parts.h"

// A debugger would take the engine's code for data if a symbol covered it, so this one claims a single byte.
.macro reserve_area alignment
    .section .ilc_area, "aw", %nobits
    .balign \alignment
    .globl area_memory
    .hidden area_memory
    .type area_memory, %object
    .size area_memory, 1
area_memory:
    .skip AREA_DATA_SIZE + AREA_ROOTS_SIZE + AREA_CODE_SIZE
.endm
