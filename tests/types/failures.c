// Damage may first be met on any thread of any phase.
#include "ilc/front/metadata/failure.h"
#include "support/parallel.h"
#include "tests/unit.h"

#undef fail // cmocka has one too

static Failure reported;

static void report_and_end_thread(const Failure *failure) {
    reported = *failure;
    pthread_exit(NULL);
}

static void meet_damage(void *context, uint32_t index) {
    (void)context;
    fail(FAILURE_BAD_FILE, "damage %u", index);
}

TEST(failure_outside_an_attempt_reaches_the_last_resort) {
    failure_set_last_resort(report_and_end_thread);
    parallel_for(1, 1, meet_damage, NULL);
    assert_string_equal(reported.message, "damage 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(failure_outside_an_attempt_reaches_the_last_resort)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
