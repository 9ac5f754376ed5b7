// Instructions that the runtime writes.
#include <string.h>

#include "runtime/processor.h"

// Appends an instruction that ends with the distance to `operand`.
static uint8_t *add_instruction(uint8_t *code, const char *opcode, const uint8_t *operand) {
    while (*opcode)
        *code++ = (uint8_t)*opcode++;
    int32_t distance = (int32_t)(operand - (code + sizeof distance));
    memcpy(code, &distance, sizeof distance);
    return code + sizeof distance;
}

void ilc_write_thunk(uint8_t *code, const void *data, const void *stub_cell) {
    enum { TRAP = 0xCC };
    memset(code, TRAP, ILC_THUNK_SIZE);
    uint8_t *next = add_instruction(code, "\x4C\x8D\x15", data); // lea data, %r10
    add_instruction(next, "\xFF\x25", stub_cell);                // jmp *stub_cell
}
