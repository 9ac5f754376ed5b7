// An assembly with a few random bytes changed loads or fails with a message, but never crashes or hangs.
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ilc/driver/files.h"
#include "tests/types/pack.h"
#include "tests/types/walk.h"
#include "tests/unit.h"

enum { ROUNDS = 300, CHANGES = 8 };

typedef struct {
    Universe *universe;
    const char *path;
    Walk walk;
} Round;

static void open_and_walk(void *context) {
    Round *round = context;
    round->walk = walk_module(universe_open(round->universe, round->path, false));
}

static bool is_refused(const char *path) {
    Round round = {.universe = pack_universe(), .path = path};
    bool has_opened = attempt(open_and_walk, &round, NULL);
    universe_free(round.universe);
    return !has_opened || round.walk.failures;
}

TEST(damage_is_survived) {
    assert_false(is_refused(FACTS ".dll"));
    Text bytes = {0};
    assert_true(file_read(FACTS ".dll", &bytes));
    int copy = memfd_create("damaged", 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    unsigned short seed[3] = {1};
    uint32_t refusals = 0;
    for (uint32_t round = 0; round < ROUNDS && bytes.count; round++) {
        assert_int_equal(pwrite(copy, bytes.items, bytes.count, 0), bytes.count);
        for (uint32_t change = 0; change < CHANGES; change++) {
            uint8_t byte = (uint8_t)nrand48(seed);
            assert_int_equal(pwrite(copy, &byte, 1, nrand48(seed) % bytes.count), 1);
        }
        refusals += is_refused(path);
    }
    assert_true(refusals > ROUNDS / 4);
    vec_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(damage_is_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
