// What the folder that knows the processor supplies, besides ilc_first_call, ilc_resolve_slot and the area.
#ifndef ILC_ENGINE_ISA_H
#define ILC_ENGINE_ISA_H

#include "codegen/quick/quick.h"
#include "ilc/front/import/import.h"
#include "runtime/format/engine.h"

typedef struct {
    const InstructionSet *instruction_set;
    const QuickIsa *generator;
    uint8_t piece_size;      // of a selector test or a countdown
    bool remaps_reused_code; // see code_memory.c
    // What a description of code for gdb needs. Registers have DWARF's numbers.
    uint16_t elf_machine;
    uint8_t stack_pointer, frame_pointer, return_address;
} IsaFacts;
extern const IsaFacts isa_facts;

enum { STUB_SIZE = 16, MAX_PIECE_SIZE = 48 };

// Each writes to `bytes` the code that will lie at `place`. The target of a countdown lies in the area.
void isa_write_stub(uint8_t bytes[STUB_SIZE], const uint8_t *place, const IlcStubCell *cell);
void isa_write_selector_test(uint8_t *bytes, const uint8_t *place, const IlcHandle *selector, const void *target,
                             const void *otherwise);
void isa_write_countdown(uint8_t *bytes, const uint8_t *place, const int64_t *counter, const void *target,
                         const IlcStubCell *cell);

// Comes before any other thread can learn the address of new code. Each that later runs the code finds it as it is now,
// and with it all else that this thread has written.
void isa_publish_code(void);

void isa_call_on_stack(void (*work)(void *context), void *context, void *stack_end);

// Whether a debugger has set a breakpoint on the first instruction of this function.
bool isa_has_breakpoint(void (*function)(void));

#endif
