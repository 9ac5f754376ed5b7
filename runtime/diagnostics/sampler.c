#include "runtime/diagnostics/sampler.h"

#include "runtime/diagnostics/sessions.h"
#include "runtime/diagnostics/stacks.h"

enum { REST_FACTOR = 9 }; // so walking stacks takes a tenth of the program's time at most, however many threads it has

static bool has_thread;

static void sample_thread(const GcThread *thread) {
    enum { EXTERNAL = 1, MANAGED };
    uintptr_t stack[DIAG_MAX_DEPTH];
    bool is_in_native_code = false;
    uint32_t depth = diag_stack_of(thread, stack, &is_in_native_code), type = is_in_native_code ? EXTERNAL : MANAGED;
    if (!depth)
        return;
    DiagKind kind = diag_built_in_kind(DIAG_SAMPLE);
    DiagEvent event = {.thread = diag_thread_id(thread),
                       .stack = stack,
                       .depth = depth,
                       .part_count = 1,
                       .parts = &(DiagPart){&type, sizeof type, 0}};
    pthread_mutex_lock(&diag_lock);
    diag_post(&kind, &event);
    pthread_mutex_unlock(&diag_lock);
}

// Gives the nanoseconds for which all threads stood still.
static uint64_t sample_threads(void) {
    gc_lock_world();
    gc_stop_world();
    uint64_t start = diag_now();
    for (const GcThread *thread = gc_threads; thread; thread = thread->next)
        sample_thread(thread);
    uint64_t pause = diag_now() - start;
    gc_resume_world();
    gc_unlock_world();
    return pause;
}

static bool goes_on(void) {
    DiagKind kind = diag_built_in_kind(DIAG_SAMPLE);
    pthread_mutex_lock(&diag_lock);
    bool is_wanted = has_thread = diag_is_wanted(&kind);
    pthread_mutex_unlock(&diag_lock);
    return is_wanted;
}

static void *keep_sampling(void *unused) {
    diag_sleep(DIAG_SAMPLE_INTERVAL);
    while (goes_on()) {
        uint64_t rest = REST_FACTOR * sample_threads();
        diag_sleep(rest > DIAG_SAMPLE_INTERVAL ? rest : DIAG_SAMPLE_INTERVAL);
    }
    return unused;
}

void diag_sample(void) {
    DiagKind kind = diag_built_in_kind(DIAG_SAMPLE);
    pthread_mutex_lock(&diag_lock);
    bool is_wanted = diag_is_wanted(&kind);
    if (is_wanted && !has_thread)
        has_thread = diag_start_thread(keep_sampling, NULL, "diag sampler");
    pthread_mutex_unlock(&diag_lock);
    if (is_wanted)
        sample_threads();
}
