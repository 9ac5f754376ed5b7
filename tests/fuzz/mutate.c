// Usage: fuzz_TARGET ROUNDS SEED...
// Runs a target on each seed, which it must take, and then on copies with a few bytes changed, the same every time.
#include <stdio.h>

#include "support/files.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_CHANGES = 8, CUT_EVERY = 16 };

static bool is_mutant_taken(const Text *seed, unsigned short *random) {
    uint8_t *bytes = memcpy(allocate(seed->count, 1), seed->items, seed->count);
    for (long left = 1 + nrand48(random) % MOST_CHANGES; left > 0; left--)
        bytes[nrand48(random) % seed->count] = (uint8_t)nrand48(random);
    bool is_taken = fuzz_one(bytes, nrand48(random) % CUT_EVERY ? seed->count : nrand48(random) % seed->count);
    free(bytes);
    return is_taken;
}

int main(int argc, char **argv) {
    unsigned short random[3] = {1};
    long rounds = argc > 2 ? strtol(argv[1], NULL, 10) : 0, refusals = 0;
    for (int i = 2; i < argc; i++) {
        Text seed = {0};
        if (!file_read(argv[i], &seed) || !seed.count || !fuzz_one((const uint8_t *)seed.items, seed.count)) {
            fprintf(stderr, "%s: the seed itself is refused\n", argv[i]);
            return EXIT_FAILURE;
        }
        for (long round = 0; round < rounds; round++)
            refusals += !is_mutant_taken(&seed, random);
        vec_free(&seed);
    }
    printf("%ld of %ld changed inputs were refused\n", refusals, rounds * (argc - 2));
    return refusals ? EXIT_SUCCESS : EXIT_FAILURE;
}
