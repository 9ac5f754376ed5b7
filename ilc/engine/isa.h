// What the folder that knows the processor supplies, besides ilc_first_call and ilc_resolve_slot.
#ifndef ILC_ENGINE_ISA_H
#define ILC_ENGINE_ISA_H

#include "runtime/format/engine.h"

enum { STUB_SIZE = 16, SELECTOR_TEST_SIZE = 32, COUNTDOWN_SIZE = 32 };

// Each writes to `bytes` the code that will lie at `place`.
void isa_write_stub(uint8_t bytes[STUB_SIZE], const uint8_t *place, const IlcStubCell *cell);
void isa_write_selector_test(uint8_t bytes[SELECTOR_TEST_SIZE], const uint8_t *place, const IlcHandle *selector,
                             const void *target, const void *otherwise);
void isa_write_countdown(uint8_t bytes[COUNTDOWN_SIZE], const uint8_t *place, const int64_t *counter,
                         const void *target, const IlcStubCell *cell);

void isa_call_on_stack(void (*work)(void *context), void *context, void *stack_end);

// What a description of code for gdb needs. Registers have DWARF's numbers.
typedef struct {
    uint16_t elf_machine;
    uint8_t stack_pointer, frame_pointer, return_address;
} IsaFacts;
extern const IsaFacts isa_facts;

// Whether a debugger has set a breakpoint on the first instruction of this function.
bool isa_has_breakpoint(void (*function)(void));

#endif
