#include "runtime/gc/collect.h"

#include <sched.h>
#include <string.h>

#include "runtime/embedder.h"
#include "runtime/gc/allocate.h"
#include "runtime/gc/finalize.h"
#include "runtime/gc/handles.h"
#include "runtime/gc/mark.h"
#include "runtime/gc/mortals.h"
#include "runtime/gc/notifications.h"
#include "runtime/gc/policy.h"
#include "runtime/gc/roots.h"
#include "runtime/gc/spans.h"
#include "runtime/gc/verify.h"

enum {
    STRESS_FULL_PERIOD = 4, // most collections under stress are minor, since only those depend on the write barrier
    REASON_BITS = 8         // of a packed request
};

GcHistory gc_history;

void gc_start(void) {
    gc_history.start_time = gc_nanoseconds();
    gc_reserve_heap();
    gc_start_policy();
}

bool gc_has_started(void) {
    return gc_heap.size != 0;
}

static int32_t generation_for(GcReason reason, size_t wanted) {
    switch (reason) {
    case GC_FOR_ROOM: return gc_is_full_due(wanted) ? GC_MAX_GENERATION : 0;
    case GC_FOR_STRESS: return gc_history.counts[0] % STRESS_FULL_PERIOD == 0 ? GC_MAX_GENERATION : 0;
    case GC_GENERATION_0: return 0;
    case GC_GENERATION_1: return 1;
    default: return GC_MAX_GENERATION;
    }
}

// Gives the number of threads.
static size_t retire_allocators(void) {
    size_t count = 0;
    gc_history.allocated_bytes = gc_departed_bytes;
    for (const GcThread *thread = gc_threads; thread; thread = thread->next, count++) {
        gc_retire_allocator(thread->allocator);
        gc_history.allocated_bytes += gc_allocated_bytes(thread->allocator);
    }
    return count;
}

// Marks all that lives, and settles the handles and finalizers of the rest.
static void trace(GcOutcome *outcome) {
    bool is_full = outcome->is_full;
    if (is_full)
        gc_condemn_mortals();
    gc_find_roots(is_full);
    if (is_full)
        gc_clear_marks();
    outcome->carded_bytes = gc_clean_cards(!is_full);
    gc_choose_handles(is_full);
    gc_reach_strong_handles();
    gc_reach_finalizer_queue(is_full);
    outcome->marked_bytes = gc_mark_waiting();
    outcome->marked_bytes += gc_mark_dependent_handles();

    gc_clear_weak_handles();
    gc_queue_finalizable(is_full);
    outcome->marked_bytes += gc_mark_waiting();
    outcome->marked_bytes += gc_mark_dependent_handles();
    gc_clear_tracking_handles();
    if (is_full)
        gc_sweep_mortals();
}

static void add_to_history(GcRecord record) {
    for (int32_t generation = 0; generation <= record.generation; generation++)
        gc_history.counts[generation]++;
    record.index = gc_history.counts[0];
    record.size_after = gc_history.old_bytes;
    record.used_bytes = gc_heap.used_pages * GC_PAGE_SIZE;
    record.resident_bytes = gc_heap.resident_pages * GC_PAGE_SIZE;
    record.pending_finalizers = gc_finalizer_queue_length();
    record.duration = gc_nanoseconds() - record.start_time;
    gc_history.paused_time += record.duration;
    *(record.generation ? &gc_history.last_full : &gc_history.last_minor) = record;
}

static void tell_listeners(const GcOutcome *outcome) {
    const GcRecord *record = outcome->is_full ? &gc_history.last_full : &gc_history.last_minor;
    gc_tell_listeners(&(GcNews){record->index, record->start_time, record->duration, record->used_bytes,
                                record->marked_bytes, record->pending_finalizers, (uint32_t)record->generation,
                                outcome->is_asked});
}

static void collect(GcReason reason, size_t wanted) {
    GcRecord record = {.generation = generation_for(reason, wanted), .start_time = gc_nanoseconds()};
    bool notifies = gc_announce_full && gc_announce_completion;
    if (notifies && record.generation == GC_MAX_GENERATION && reason < GC_GENERATION_0)
        gc_announce_full();
    gc_stop_world();
    GcOutcome outcome = {.is_full = record.generation > 0,
                         .is_asked = reason >= GC_GENERATION_0,
                         .is_thorough = reason == GC_LAST_RESORT || reason == GC_AGGRESSIVE};
    outcome.thread_count = retire_allocators();
    record.young_before = gc_young_bytes;
    record.old_before = gc_history.old_bytes;

    trace(&outcome);
    if (gc_stress_period)
        gc_verify_heap();
    gc_sweep(outcome.is_full, outcome.is_thorough);

    record.marked_bytes = outcome.marked_bytes;
    outcome.old_bytes = gc_history.old_bytes = outcome.marked_bytes + (outcome.is_full ? 0 : gc_history.old_bytes);
    gc_history.asked_count += outcome.is_asked;
    gc_adapt_policy(&outcome);
    add_to_history(record);
    gc_resume_world();
    if (gc_tell_listeners)
        tell_listeners(&outcome);
    if (notifies && record.generation == GC_MAX_GENERATION)
        gc_announce_completion();
    else if (notifies && gc_is_full_due(gc_budget()))
        gc_announce_full();
}

// Pointers that the program has dropped would otherwise turn up again, in the unwritten slots of later frames.
__attribute__((noinline)) static void clear_dead_stack(void) {
    enum { CLEARED = 16384 }; // bytes, meant to cover the frames that the collection has just left
    uintptr_t low = 0, high = 0;
    ilc_stack_bounds(&low, &high);
    if ((uintptr_t)&low - low > 4 * CLEARED)
        explicit_bzero(__builtin_alloca(CLEARED), CLEARED);
}

void gc_collect_outside(GcReason reason, size_t wanted) {
    gc_lock_world();
    bool has_company = gc_threads->next;
    if (reason != GC_FOR_ROOM || !gc_within_budget(gc_young_bytes, wanted))
        collect(reason, wanted);
    gc_unlock_world();
    gc_wake_finalizer();
    if (reason >= GC_GENERATION_0) {
        clear_dead_stack();
        if (has_company)
            sched_yield(); // a loop of collections must not starve the other threads
    }
}

static void collect_packed(void *request) {
    gc_collect_outside((GcReason)(uint8_t)(uintptr_t)request, (uintptr_t)request >> REASON_BITS);
}

// The request travels in a register, so that this needs no frame, in which stale pointers could lie.
void gc_collect(GcReason reason, size_t wanted) {
    gc_call_outside(collect_packed, (void *)(wanted << REASON_BITS | reason));
}
