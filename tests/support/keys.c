#include "support/map.h"
#include "tests/unit.h"

// Such are the keys of a generic method's instantiations: its arguments, with its own address as the seed.
static void nearby_addresses_and_seeds_give_distinct_keys(void **state) {
    (void)state;
    const uint64_t base = UINT64_C(0x7f0000000000);
    Map seen = {0};
    for (uint64_t seed = base; seed < base + 1024; seed += 8) {
        for (uint64_t second = base; second < base + 1024; second += 8) {
            uint64_t arguments[] = {base, second};
            assert_int_equal(map_at(&seen, key_of_bytes(arguments, sizeof arguments, seed))->number++, 0);
        }
    }
    map_free(&seen);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(nearby_addresses_and_seeds_give_distinct_keys)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
