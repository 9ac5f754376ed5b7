// Compiles functions with the quick generator and runs them in this process, with a stand-in for the runtime.
#ifndef TESTS_QUICK_LOADER_H
#define TESTS_QUICK_LOADER_H

#include "codegen/ir/builder.h"
#include "tests/quick/processor.h"
#include "tests/unit.h"

// Gives the symbol an address until `unload`. The others are looked up by name, in the stand-in and then in libc.
void define_symbol(const IrSymbol *symbol, const void *address);
// Gives the code, which also becomes the address of the function's symbol. `features` is a list for quick_features.
void *load(const IrFunction *function, const char *features);
const QuickCode *last_loaded(void);
void unload(void);

// The other options for `load`.
extern QuickOptions load_options;

// Polls count themselves while this is set.
extern uint8_t stop_requested;
extern uint64_t poll_count;

static inline uint32_t pick(uint64_t *seed, uint32_t count) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % count;
}

#endif
