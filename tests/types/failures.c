// The front end inside another program: whatever goes wrong reaches the caller, and the front end works afterwards.
#include <stdio.h>

#include "ilc/front/import/import.h"
#include "support/parallel.h"
#include "tests/types/pack.h"
#include "tests/unit.h"

// ---- What the front end asks of the program, and an allocator that can be made to refuse

static char unhandled[64];
static _Thread_local bool expects_unhandled;

void failure_unhandled(FailureKind kind, const char *message) {
    snprintf(unhandled, sizeof unhandled, "%d %s", kind, message);
    if (expects_unhandled)
        pthread_exit(NULL);
    fprintf(stderr, "unhandled: %s\n", message);
    abort();
}

static _Thread_local uint32_t refused_allocation; // counts down to the one that is refused; zero for none

static bool is_refused(void) {
    if (!refused_allocation)
        return false;
    return --refused_allocation == 0;
}

void *__real_calloc(size_t count, size_t size);
void *__real_reallocarray(void *memory, size_t count, size_t size);

void *__wrap_calloc(size_t count, size_t size) {
    return is_refused() ? NULL : __real_calloc(count, size);
}

void *__wrap_reallocarray(void *memory, size_t count, size_t size) {
    return is_refused() ? NULL : __real_reallocarray(memory, count, size);
}

// ---- Importing one method

typedef struct {
    Imports *imports;
    Method *method;
    uint32_t instr_count; // of the result
} Job;

static bool breaks_an_invariant;

static const char *find_knob(void *context, const char *name) {
    (void)context;
    if (breaks_an_invariant)
        internal_error("asked for %s", name);
    return NULL;
}

static bool cpu_has(void *context, const char *feature) {
    (void)context;
    return same_text(feature, "sse2");
}

static Job new_job(const char *type, const char *method, int param_count) {
    Universe *universe = pack_universe();
    Module *program = universe_open(universe, FACTS ".dll", false);
    ImportSetup setup = {.universe = universe,
                         .instruction_set = &x64_instruction_set,
                         .support = universe_open(universe, SUPPORT_ASSEMBLY, true),
                         .program = program,
                         .entry_point = module_entry_point(program),
                         .knob = find_knob,
                         .cpu_has = cpu_has};
    return (Job){imports_new(setup), library_method(universe, type, method, param_count), 0};
}

static void run_job(void *context) {
    Job *job = context;
    Failure failure;
    IrFunction *function = import_method(job->imports, job->method, &failure);
    if (!function)
        failure_raise_again(&failure);
    job->instr_count = function->instrs.count;
    ir_free_function(function);
}

static void run_job_on_worker(void *job, uint32_t index) {
    (void)index;
    run_job(job);
}

// Another thread would wait for ever for a lock that the failure had left taken.
static void assert_works_afterwards(Job *failed, Job untouched) {
    parallel_for(1, 1, run_job_on_worker, failed);
    run_job(&untouched);
    assert_int_equal(failed->instr_count, untouched.instr_count);
}

TEST(lack_of_memory_reaches_the_caller) {
    Job job = new_job("System.TimeZoneInfo", "GetLocalTimeZoneCore", 0);
    uint32_t refusals = 0;
    Failure failure;
    for (refused_allocation = 1; !failure_try_all(run_job, &job, &failure); refused_allocation = ++refusals + 1)
        assert_int_equal(failure.kind, FAILURE_OUT_OF_MEMORY);
    assert_int_not_equal(refused_allocation, 0); // so the run that succeeded did not swallow a refusal
    refused_allocation = 0;
    assert_true(refusals > 10);
    assert_works_afterwards(&job, new_job("System.TimeZoneInfo", "GetLocalTimeZoneCore", 0));
}

// The switch is read within the import of a callee, whose ordinary failures are ignored.
TEST(internal_error_reaches_the_caller) {
    Job job = new_job("System.Exception", "get_Message", 0);
    Failure failure;
    breaks_an_invariant = true;
    assert_false(failure_try_all(run_job, &job, &failure));
    breaks_an_invariant = false;
    assert_int_equal(failure.kind, FAILURE_INTERNAL);
    assert_string_equal(failure.message, "asked for System.Resources.UseSystemResourceKeys");
    assert_works_afterwards(&job, new_job("System.Exception", "get_Message", 0));
}

// ---- The traps themselves

static void fail_under_lock(void *lock) {
    failure_lock(lock);
    internal_error("broken");
}

static void ignore_failure_under_lock(void *lock) {
    failure_try(fail_under_lock, lock, NULL);
}

TEST(internal_error_passes_an_ordinary_trap_and_releases_its_locks) {
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    assert_false(failure_try_all(ignore_failure_under_lock, &lock, NULL));
    assert_int_equal(pthread_mutex_trylock(&lock), 0);
    pthread_mutex_unlock(&lock);
}

static void meet_damage(void *context, uint32_t index) {
    (void)context;
    expects_unhandled = true;
    failure_raise(FAILURE_BAD_FILE, "damage %u", index);
}

TEST(failure_that_nothing_catches_reaches_the_program) {
    parallel_for(1, 1, meet_damage, NULL);
    assert_string_equal(unhandled, "0 damage 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lack_of_memory_reaches_the_caller),
        cmocka_unit_test(internal_error_reaches_the_caller),
        cmocka_unit_test(internal_error_passes_an_ordinary_trap_and_releases_its_locks),
        cmocka_unit_test(failure_that_nothing_catches_reaches_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
