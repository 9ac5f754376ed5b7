#include "runtime/gc/policy.h"

#include <stdlib.h>

#include "runtime/gc/limits.h"

// The budget is what the program may allocate between two collections.
#define MIN_BUDGET (4 * GC_MB)        // young objects then stay in the processor's cache
#define USUAL_MAX_BUDGET (16 * GC_MB) // bounds what garbage adds to a small program's memory
#define MAX_BUDGET (64 * GC_MB)       // for a big heap; bounds the pause of a minor collection
#define MIN_HEADROOM (12 * GC_MB)     // beyond what is alive, so that a small heap is seldom collected in full
#define RESERVE (512 * GC_KB)         // held back from the limit, so that a handler of OutOfMemoryException can run

enum {
    BUDGET_PER_WORK = 32, // bytes allocated for each byte that a minor collection has to mark
    CARDED_PER_MARKED = 4 // looking through cards is this much cheaper than marking
};

uint64_t gc_stress_period;

// Old and young objects together stay under the ceiling, which each full collection sets. As old ones pile up the
// budget shrinks, until a full collection costs less than the many minor ones.
static size_t ceiling = MIN_HEADROOM, full_threshold = MIN_HEADROOM - MIN_BUDGET;
static _Atomic size_t budget = MIN_BUDGET, extended_budget;
static _Atomic size_t old_bytes;
static size_t usual_work; // a running average over minor collections
static _Atomic bool is_reserve_open;

void gc_start_policy(void) {
    const char *period = getenv("ILC_GC_STRESS");
    char *end = NULL;
    if (period && *period && (gc_stress_period = strtoull(period, &end, 10), *end || *period == '-'))
        gc_fail("ILC_GC_STRESS must be a number of allocations, not '%s'", period);
    if (!gc_are_valid_limits(gc_limit_settings()))
        gc_fail("GCHeapHardLimitSOH, GCHeapHardLimitLOH and GCHeapHardLimitPOH must be set together: all in bytes, or "
                "all as percentages that add up to less than 100");
}

size_t gc_budget(void) {
    return gc_max(budget, extended_budget);
}

void gc_extend_budget(size_t bytes) {
    extended_budget = bytes;
}

// A large object that is bigger than the budget needs no collection if there is little to collect.
bool gc_within_budget(size_t young_bytes, size_t wanted) {
    return young_bytes + wanted <= gc_budget() || (young_bytes < MIN_BUDGET / 4 && old_bytes + wanted <= ceiling);
}

bool gc_is_full_due(size_t wanted) {
    return old_bytes > full_threshold || old_bytes + wanted > ceiling;
}

// The collector's own tables take about a 32nd of what they describe.
static size_t usable_bytes(void) {
    size_t limit = gc_min(gc_heap_limit(), gc_heap.size);
    return limit - limit / 32;
}

// Finding the limit reads files, which a small program is spared.
bool gc_may_use_pages(size_t count) {
    size_t bytes = (gc_heap.used_pages + count) * GC_PAGE_SIZE;
    return bytes <= GC_MB || bytes + (is_reserve_open ? 0 : RESERVE) <= usable_bytes();
}

void gc_open_reserve(void) {
    is_reserve_open = true;
}

static size_t free_resident_pages(void) {
    return gc_heap.resident_pages - gc_heap.used_pages;
}

void gc_offset_growth(size_t pages) {
    if (pages >= GC_MB / GC_PAGE_SIZE && free_resident_pages() > MIN_BUDGET / GC_PAGE_SIZE)
        gc_release_pages(
            gc_max(free_resident_pages() - gc_min(pages, free_resident_pages()), MIN_BUDGET / GC_PAGE_SIZE));
    if (pages && gc_heap.resident_pages * GC_PAGE_SIZE > gc_max(GC_MB, usable_bytes()))
        gc_release_pages(0);
}

// A small budget stays in the cache and saves memory. It grows when minor collections have much to do.
static size_t desired_budget(size_t thread_count) {
    size_t most = gc_min(gc_max(USUAL_MAX_BUDGET, old_bytes / 8), MAX_BUDGET);
    size_t least = MIN_BUDGET + thread_count * 64 * GC_KB; // each may hold spans that it hardly uses
    return gc_min(gc_max(usual_work * BUDGET_PER_WORK, least), most);
}

// Free pages are kept only if the program is likely to fill them before the next full collection.
static void release_spare_pages(const GcOutcome *outcome) {
    size_t needed = outcome->is_asked ? budget : ceiling - old_bytes;
    size_t kept = outcome->is_thorough ? 0 : needed / GC_PAGE_SIZE;
    if (free_resident_pages() > 2 * kept)
        gc_release_pages(kept);
}

void gc_adapt_policy(const GcOutcome *outcome) {
    old_bytes = outcome->old_bytes;
    if (!outcome->is_full && !outcome->is_asked)
        usual_work = (usual_work + outcome->marked_bytes + outcome->carded_bytes / CARDED_PER_MARKED) / 2;
    // Room in proportion to what is alive keeps the cost of full collections in proportion to allocation.
    if (outcome->is_full)
        ceiling = old_bytes + old_bytes / 8 * 5 + MIN_HEADROOM;
    size_t desired = desired_budget(outcome->thread_count);
    if (outcome->is_full)
        full_threshold = ceiling - gc_min(desired, (ceiling - old_bytes) / 3);
    budget = gc_min(desired, gc_max(ceiling - gc_min(ceiling, old_bytes), MIN_BUDGET));
    extended_budget = 0;
    if (outcome->is_full)
        release_spare_pages(outcome);
    if (is_reserve_open && gc_heap.used_pages * GC_PAGE_SIZE + 2 * RESERVE <= usable_bytes())
        is_reserve_open = false;
}
