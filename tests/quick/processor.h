// What the tests that run code from memory need of the processor. Its folder defines this in assembly.
#ifndef TESTS_QUICK_PROCESSOR_H
#define TESTS_QUICK_PROCESSOR_H

#include "codegen/quick/quick.h"

typedef struct {
    const QuickIsa *isa;
    uint8_t frame_pointer, stack_pointer; // DWARF's numbers
    uint8_t jump_size;                    // of the jump that call_catching takes after a return
    uint8_t stub[8];                      // jumps through the word that follows it
    // An intrinsic on two vectors of words that the generator knows, but cannot make without features or for that type.
    const char *lacking_intrinsic;
} TestedProcessor;

extern const TestedProcessor tested;

// The lists of features, for quick_features, of each level that this processor can run. NULL after the last.
const char *features_of_level(uint32_t level);
// From the context that a signal's handler gets.
uintptr_t faulting_instruction(const void *context);

// Calls code with three integer arguments. Gives false if it throws; else `results` has its first two.
// It traps unless the code has preserved the registers that it must.
bool call_catching(const void *code, int64_t first, int64_t second, int64_t third, int64_t results[2]);
// Calls code(size) with the stack pointer at `top`.
void call_on_stack(int64_t size, const void *code, void *top);

// ---- For loaded code to call. Each spoils the registers that it may.

void spoil_registers(void);
void count_poll(void); // in poll_count
// It lands in the innermost handler, as `unwind` says. Code may jump to it too.
void throw_to_handler(void);

// These pass their argument to `answerer`. The first gives the answer unless that is negative, and else both throw.
extern int32_t (*answerer)(uint32_t number);
void answer_or_throw(void);
void answer_and_throw(void);

// It passes its argument to `inspector`, and gives what that does. The words from `lowest` up to the frame pointer
// hold the registers that a callee preserves, and the caller's frame.
extern int64_t (*inspector)(const void *argument, const uintptr_t *lowest, uintptr_t *frame,
                            const uint8_t *return_address);
void inspect_caller(void);

#endif
