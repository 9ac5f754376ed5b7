#include "runtime/gc/policy.h"

#include <stdlib.h>

#include "runtime/embedder.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/limits.h"

// The budget is what the program may allocate between two collections.
#define MIN_BUDGET (4 * GC_MB)        // young objects then stay in the processor's cache
#define MIN_TIMED_BUDGET GC_MB        // where a pause of the usual minimum would take too long
#define USUAL_MAX_BUDGET (16 * GC_MB) // bounds what garbage adds to a small program's memory
#define MAX_BUDGET (64 * GC_MB)       // for a big heap
#define MIN_HEADROOM (12 * GC_MB)     // beyond what is alive, so that a small heap is seldom collected in full
#define LARGE_HEAP (32 * GC_MB)       // alive; a smaller one has short pauses anyway, and is collected for speed alone
#define RESERVE GC_MB                 // held back from the limit, for threads that have run out of memory

enum {
    BUDGET_PER_WORK = 32,   // bytes allocated for each byte that a minor collection has to mark
    CARDED_PER_MARKED = 4,  // looking through cards is this much cheaper than marking
    PAUSE_TARGET = 1500000, // nanoseconds of marking in a minor collection
    BUSY_FRACTION = 3, // of the time; if minor collections take more, the program needs speed more than short pauses
    BUSY_TARGET_FACTOR = 16,
    YOUNG_PER_PROMOTED = 32 // garbage drives a cycle too, but this much more slowly than survivors
};

uint64_t gc_stress_period;
bool gc_is_concurrent;
_Atomic GcLatency gc_latency;

// Old and young objects together stay under the ceiling, which is set whenever the old ones have been collected. As
// they pile up the budget shrinks, until a full collection costs less than the many minor ones.
static size_t headroom = MIN_HEADROOM, ceiling = MIN_HEADROOM, full_threshold = MIN_HEADROOM - MIN_BUDGET;
static _Atomic size_t budget = MIN_BUDGET, extended_budget;
static _Atomic size_t old_bytes;
static size_t live_bytes, kept_bytes;
static uint64_t last_time; // of the last collection

// Running averages over minor collections.
static size_t usual_work, usual_young_kb;
static uint64_t usual_time, usual_period; // of marking, and from one to the next
static bool is_busy;

// A cycle has a runway: the growth of the old objects within which it is to end.
static size_t runway, runway_used, marking_goal;

void gc_start_policy(void) {
    const char *period = getenv("ILC_GC_STRESS");
    char *end = NULL;
    if (period && *period && (gc_stress_period = strtoull(period, &end, 10), *end || *period == '-'))
        gc_fail("ILC_GC_STRESS must be a number of allocations, not '%s'", period);
    if (!gc_are_valid_limits(gc_limit_settings()))
        gc_fail("GCHeapHardLimitSOH, GCHeapHardLimitLOH and GCHeapHardLimitPOH must be set together: all in bytes, or "
                "all as percentages that add up to less than 100");
    last_time = gc_nanoseconds();
    uint64_t value = 0;
    gc_is_concurrent =
        ilc_read_variable("gcConcurrent", 16, &value) ? value : !ilc_is_knob_false("System.GC.Concurrent");
    gc_latency = gc_is_concurrent ? GC_INTERACTIVE : GC_BATCH;
}

size_t gc_budget(void) {
    return gc_max(budget, extended_budget);
}

void gc_extend_budget(size_t bytes) {
    extended_budget = bytes;
}

void gc_spend_budget(void) {
    budget = 0;
}

// A large object that is bigger than the budget needs no collection if there is little to collect.
bool gc_within_budget(size_t young_bytes, size_t wanted) {
    return young_bytes + wanted <= gc_budget() || (young_bytes < MIN_BUDGET / 4 && old_bytes + wanted <= ceiling);
}

// ---- Plans

static bool wants_short_pauses(void) {
    bool is_large = live_bytes >= LARGE_HEAP || old_bytes >= 3 * LARGE_HEAP;
    return gc_latency > GC_INTERACTIVE || (gc_latency == GC_INTERACTIVE && is_large);
}

GcPlan gc_plan_for_old(void) {
    return gc_is_in_cycle() || (gc_is_concurrent && wants_short_pauses()) ? GC_MINOR_IN_CYCLE : GC_FULL;
}

// A cycle that has fallen a whole headroom behind gives way to a full collection, unless the program prefers to grow.
GcPlan gc_plan_for_room(size_t wanted) {
    if (!gc_is_in_cycle() && old_bytes <= full_threshold && old_bytes + wanted <= ceiling)
        return GC_MINOR;
    return gc_latency <= GC_INTERACTIVE && old_bytes + wanted > ceiling + headroom ? GC_FULL : gc_plan_for_old();
}

bool gc_is_over_ceiling(void) {
    return old_bytes > ceiling;
}

size_t gc_marking_goal(void) {
    return marking_goal;
}

size_t gc_marking_per_pause(void) {
    return gc_stress_period ? 4 * GC_KB : GC_MB;
}

bool gc_is_cycle_late(void) {
    return runway_used > runway;
}

// ---- Pages

// The collector's own tables take about a 25th of what they describe.
static size_t usable_bytes(void) {
    size_t limit = gc_heap_limit();
    return gc_min(limit - limit / 25, gc_heap.size);
}

// Finding the limit reads files, which a small program is spared.
bool gc_may_use_pages(size_t count, bool may_use_reserve) {
    size_t bytes = (gc_heap.used_pages + count) * GC_PAGE_SIZE;
    return bytes <= GC_MB || bytes + (may_use_reserve ? 0 : gc_min(RESERVE, usable_bytes() / 16)) <= usable_bytes();
}

void gc_offset_growth(size_t pages) {
    if (pages >= GC_MB / GC_PAGE_SIZE && gc_free_resident_pages() > MIN_BUDGET / GC_PAGE_SIZE)
        gc_release_pages(
            gc_max(gc_free_resident_pages() - gc_min(pages, gc_free_resident_pages()), MIN_BUDGET / GC_PAGE_SIZE));
    if (pages && gc_heap.resident_pages * GC_PAGE_SIZE > gc_max(GC_MB, usable_bytes()))
        gc_release_pages(0);
}

size_t gc_pages_to_keep(void) {
    return kept_bytes / GC_PAGE_SIZE;
}

// ---- Adapting

// A small budget stays in the cache and saves memory. It grows when minor collections have much to do, as far as their
// pauses allow.
static size_t desired_budget(size_t thread_count) {
    size_t most = gc_min(gc_max(USUAL_MAX_BUDGET, old_bytes / 8), MAX_BUDGET), least = MIN_BUDGET;
    if (wants_short_pauses()) {
        // A pause that tries to end a cycle scans the same cards a second time.
        size_t target = (size_t)PAUSE_TARGET >> ((gc_latency > GC_INTERACTIVE) + gc_is_in_cycle());
        size_t allowed = target * usual_young_kb / (usual_time + 1) * GC_KB;
        if (gc_latency == GC_INTERACTIVE && is_busy)
            allowed = gc_max(allowed, gc_min(allowed * BUSY_TARGET_FACTOR, USUAL_MAX_BUDGET));
        most = gc_min(most, allowed);
        least = usual_time ? gc_max(gc_min(least, allowed), MIN_TIMED_BUDGET) : MIN_TIMED_BUDGET;
    }
    least += thread_count * 64 * GC_KB; // each may hold spans that it hardly uses
    return gc_max(gc_min(usual_work * BUDGET_PER_WORK, most), gc_min(least, USUAL_MAX_BUDGET));
}

static void note_minor(const GcOutcome *outcome, uint64_t period) {
    usual_work = (usual_work + outcome->marked_bytes + outcome->carded_bytes / CARDED_PER_MARKED) / 2;
    usual_young_kb = (3 * usual_young_kb + outcome->young_bytes / GC_KB) / 4;
    usual_time = (3 * usual_time + outcome->marking_time) / 4;
    usual_period = (3 * usual_period + period) / 4;
    is_busy = usual_time * (BUSY_FRACTION + is_busy) > usual_period; // it stays so until well under that share
}

// Every old object may be alive, so the goal reaches all of them at the end of the runway.
static void pace_cycle(const GcOutcome *outcome) {
    if (runway) {
        runway_used += outcome->marked_bytes + outcome->young_bytes / YOUNG_PER_PROMOTED;
        runway_used += gc_stress_period ? runway / 8 : 0;
    } else {
        runway = gc_max(ceiling - gc_min(ceiling, old_bytes), headroom / 4);
        runway_used = 0;
    }
    marking_goal = (size_t)((double)old_bytes * (double)runway_used / (double)runway);
}

// Room in proportion to what is alive keeps the cost of marking in proportion to allocation. A cycle starts early
// enough to end in time without help, to judge by the one before it, and before a limit would force a full collection.
static void set_ceiling(size_t desired) {
    headroom = old_bytes / 8 * 5 + MIN_HEADROOM;
    size_t lead = 0;
    if (gc_plan_for_old() == GC_MINOR_IN_CYCLE) {
        size_t left = usable_bytes() - gc_min(usable_bytes(), old_bytes);
        headroom = gc_min(old_bytes / 2 + MIN_HEADROOM, gc_max(left / 2, MIN_HEADROOM));
        lead = runway_used ? gc_min(gc_max(2 * runway_used, headroom / 4), headroom / 2) : headroom / 2;
    }
    ceiling = old_bytes + headroom;
    full_threshold = ceiling - gc_max(lead, gc_min(desired, headroom / 3));
    runway = 0;
}

void gc_adapt_policy(const GcOutcome *outcome) {
    uint64_t now = gc_nanoseconds();
    bool has_collected_old = outcome->plan >= GC_FULL || outcome->has_ended_cycle;
    old_bytes = outcome->old_bytes;
    live_bytes = has_collected_old ? old_bytes : live_bytes;
    if (!has_collected_old && !outcome->is_asked)
        note_minor(outcome, now - last_time);
    // A program asks when a phase of its work has ended.
    if (has_collected_old && outcome->is_asked && wants_short_pauses())
        usual_work = usual_young_kb = usual_time = usual_period = is_busy = 0;
    last_time = now;
    size_t desired = desired_budget(outcome->thread_count);
    if (has_collected_old)
        set_ceiling(desired);
    else if (gc_is_in_cycle())
        pace_cycle(outcome);
    budget = gc_min(desired, gc_max(ceiling - gc_min(ceiling, old_bytes), MIN_BUDGET));
    extended_budget = 0;
    // Free pages are kept only if the program is likely to fill them before the old objects are next collected.
    if (has_collected_old)
        kept_bytes = outcome->plan == GC_DEFRAGMENTING || outcome->is_idle ? 0 : outcome->is_asked ? budget : headroom;
}
