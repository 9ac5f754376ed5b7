// Fuzzes PE headers, tables, signatures and type loading.
#include "tests/fuzz/fuzz.h"
#include "tests/types/pack.h"
#include "tests/types/walk.h"

bool fuzz_one(const uint8_t *bytes, size_t size) {
    static Universe *universe;
    static uint32_t count;
    if (count++ % INPUTS_PER_UNIVERSE == 0) {
        if (universe)
            universe_free(universe);
        universe = pack_universe();
    }
    Module *module = fuzz_module(universe, bytes, size);
    return module && !walk_module(module).failures;
}
