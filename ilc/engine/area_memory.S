// A debugger would take the engine's code for data if a symbol covered it, so this one claims a single byte.
#include "ilc/engine/area_parts.h"

.section .note.GNU-stack, "", %progbits

.section .ilc_area, "aw", %nobits
.balign AREA_PAGE_SIZE
.globl area_memory
.hidden area_memory
.type area_memory, %object
.size area_memory, 1
area_memory:
.skip AREA_DATA_SIZE + AREA_ROOTS_SIZE + AREA_CODE_SIZE
