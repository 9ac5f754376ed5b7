#include "runtime/gc/idle.h"

#include <time.h>
#include <unistd.h>

#include "runtime/embedder.h"
#include "runtime/gc/collect.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/finalize.h"
#include "runtime/gc/no_gc_region.h"
#include "runtime/gc/spans.h"
#include "runtime/gc/team.h"

#define LEAST_RESIDENT_PAGES (32 * GC_MB / GC_PAGE_SIZE)

enum {
    QUIET_SECONDS = 4, // without a collection
    BUSY_FRACTION = 4, // of one processor, which a quiet program does not use
    LONG_QUIET = 30,   // such periods, after which even a heap that has not grown may have lost objects
    GROWTH_FRACTION = 8,
    NAP_MICROSECONDS = 5000 // while another thread holds the work of the cycle
};

// Each step holds the world's lock, so the program can collect in between. False once there is no more to do.
static bool take_step(uint64_t full_count) {
    bool has_more = true;
    gc_lock_world();
    if (gc_is_in_region && gc_is_in_region())
        has_more = false;
    else if (gc_history.counts[GC_MAX_GENERATION] != full_count)
        has_more = gc_continue_sweep();
    else if (!gc_is_cycle_busy())
        gc_collect_locked(GC_FOR_IDLENESS, 0);
    gc_unlock_world();
    return has_more;
}

// A cycle that was under way has marked what has died since, so it does not count.
static void shrink(void) {
    for (uint32_t rounds = 1 + gc_is_in_cycle(); rounds; rounds--)
        for (uint64_t full_count = gc_history.counts[GC_MAX_GENERATION]; take_step(full_count);)
            while (gc_is_cycle_busy())
                if (!gc_work_in_shift())
                    usleep(NAP_MICROSECONDS);
    gc_wake_finalizer();
}

static void *watch(void *unused) {
    (void)unused;
    uint64_t seen_count = 0, shrunk_count = 0, quiet_periods = 0;
    for (size_t shrunk_pages = 0;; seen_count = gc_history.counts[0]) {
        clock_t start = clock();
        sleep(QUIET_SECONDS);
        bool is_quiet =
            gc_history.counts[0] == seen_count && clock() - start < QUIET_SECONDS * CLOCKS_PER_SEC / BUSY_FRACTION;
        shrunk_pages = gc_min(shrunk_pages, gc_heap.resident_pages);
        if (!is_quiet || seen_count == shrunk_count)
            continue;
        bool has_grown =
            gc_heap.resident_pages >= shrunk_pages + shrunk_pages / GROWTH_FRACTION + LEAST_RESIDENT_PAGES / 2;
        if (++quiet_periods < LONG_QUIET && !has_grown && !gc_is_in_cycle())
            continue;
        shrink();
        shrunk_count = gc_history.counts[0];
        shrunk_pages = gc_heap.resident_pages;
        quiet_periods = 0;
    }
}

void gc_watch_for_idleness(void) {
    static bool has_tried;
    if (!has_tried && gc_heap.resident_pages >= LEAST_RESIDENT_PAGES) {
        has_tried = true;
        gc_watch_forks();
        gc_start_thread(watch, "ilc idle watch");
    }
}
