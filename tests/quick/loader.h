// Compiles functions with the quick generator and runs them in this process, with a stand-in for the runtime.
#ifndef TESTS_QUICK_LOADER_H
#define TESTS_QUICK_LOADER_H

#include "codegen/ir/builder.h"
#include "codegen/quick/quick.h"
#include "tests/unit.h"

// Gives the symbol an address until `unload`. The others are looked up by name, in the stand-in and then in libc.
void define_symbol(const IrSymbol *symbol, const void *address);
// Gives the code, which also becomes the address of the function's symbol. `features` is a list for quick_features.
void *load(const IrFunction *function, const char *features);
const QuickCode *last_loaded(void);
void unload(void);

// Calls code with three integer arguments. Gives false if it throws; else `results` has its first two.
bool call_catching(const void *code, int64_t first, int64_t second, int64_t third, int64_t results[2]);
// Loaded code may call or jump to this. It lands in the innermost handler, as the frames' descriptions and sites say.
void throw_to_handler(void);

// Polls count themselves while this is set.
extern uint8_t stop_requested;
extern uint64_t poll_count;

static inline uint32_t pick(uint64_t *seed, uint32_t count) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % count;
}

#endif
