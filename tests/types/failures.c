// Damage may first be met on any thread of any phase.
#include <stdio.h>

#include "support/failure.h"
#include "support/parallel.h"
#include "tests/unit.h"

static char reported[64];

void failure_unhandled(FailureKind kind, const char *message) {
    snprintf(reported, sizeof reported, "%d %s", kind, message);
    pthread_exit(NULL);
}

static void meet_damage(void *context, uint32_t index) {
    (void)context;
    failure_raise(FAILURE_BAD_FILE, "damage %u", index);
}

TEST(failure_that_nothing_catches_reaches_the_program) {
    parallel_for(1, 1, meet_damage, NULL);
    assert_string_equal(reported, "0 damage 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(failure_that_nothing_catches_reaches_the_program)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
