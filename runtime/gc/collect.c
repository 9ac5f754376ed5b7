#include "runtime/gc/collect.h"

#include <sched.h>
#include <string.h>

#include "runtime/embedder.h"
#include "runtime/gc/allocate.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/defragment.h"
#include "runtime/gc/finalize.h"
#include "runtime/gc/generations.h"
#include "runtime/gc/idle.h"
#include "runtime/gc/mark.h"
#include "runtime/gc/notifications.h"
#include "runtime/gc/policy.h"
#include "runtime/gc/roots.h"
#include "runtime/gc/spans.h"
#include "runtime/gc/trace.h"
#include "runtime/gc/verify.h"

enum {
    STRESS_CYCLE_PERIOD = 4, // collections
    STRESS_FULL_PERIOD = 16,
    REASON_BITS = 8 // of a packed request
};

GcHistory gc_history;

static GcMarking marking;

void gc_start(void) {
    gc_history.start_time = gc_nanoseconds();
    gc_marking = &marking;
    gc_reserve_heap();
    gc_start_policy();
}

bool gc_has_started(void) {
    return gc_heap.size != 0;
}

static GcPlan plan_for_stress(void) {
    uint64_t count = gc_history.counts[0];
    if (count % STRESS_FULL_PERIOD == 0)
        return GC_DEFRAGMENTING;
    return gc_is_in_cycle() || count % STRESS_CYCLE_PERIOD == 1 ? GC_MINOR_IN_CYCLE : GC_MINOR;
}

static GcPlan plan_for(GcReason reason, size_t wanted) {
    switch (reason) {
    case GC_FOR_ROOM: return gc_plan_for_room(wanted);
    case GC_FOR_STRESS: return plan_for_stress();
    case GC_FOR_IDLENESS: return gc_plan_for_old();
    case GC_GENERATION_0: return GC_MINOR;
    case GC_GENERATION_1:
    case GC_GENERATION_2: return GC_FULL;
    default: return GC_DEFRAGMENTING;
    }
}

// Marks the young objects that live, or with `is_full` all that do.
static void mark(GcOutcome *outcome, bool is_full) {
    gc_marking = &marking;
    marking.bits = gc_heap.marks;
    marking.is_minor = !is_full;
    marking.marked_bytes = 0;
    marking.most_bytes = SIZE_MAX;
    if (is_full) {
        gc_abandon_cycle();
        gc_condemn_mortals();
    }
    gc_find_roots(is_full);
    if (is_full)
        gc_clear_marks();
    uint64_t start_time = gc_nanoseconds();
    outcome->carded_bytes = gc_clean_cards(!is_full, gc_is_in_cycle());
    gc_trace(is_full);
    outcome->marking_time = gc_nanoseconds() - start_time;
    outcome->marked_bytes = marking.marked_bytes;
    outcome->old_bytes = outcome->marked_bytes + (is_full ? 0 : gc_history.old_bytes);
    for (const GcSpan *span = gc_young_spans; gc_note_survivors && span; span = span->next)
        gc_note_survivors(span, is_full);
    if (gc_stress_period)
        gc_verify_heap(is_full);
}

// The heap is swept after the pause.
static void advance_cycle(GcOutcome *outcome) {
    outcome->has_ended_cycle = gc_advance_cycle(&outcome->old_bytes);
    if (!outcome->has_ended_cycle)
        return;
    if (gc_stress_period)
        gc_verify_heap(true);
    gc_start_sweep(false);
}

static void count_collection(const GcOutcome *outcome, GcRecord *record) {
    for (int32_t generation = 0; generation <= record->generation; generation++)
        gc_history.counts[generation]++;
    gc_history.asked_count += outcome->is_asked;
    gc_history.cycle_count += outcome->has_ended_cycle;
    record->index = gc_history.counts[0];
    record->young_before = outcome->young_bytes;
    record->old_before = gc_history.old_bytes;
    record->size_after = gc_history.old_bytes = outcome->old_bytes;
    record->marked_bytes = record->generation ? outcome->old_bytes : outcome->marked_bytes;
}

static void keep_record(GcRecord *record, GcRecordKind kind) {
    record->used_bytes = gc_heap.used_pages * GC_PAGE_SIZE;
    record->resident_bytes = gc_heap.resident_pages * GC_PAGE_SIZE;
    record->pending_finalizers = gc_finalizer_queue_length();
    record->duration = gc_nanoseconds() - record->start_time;
    gc_history.paused_time += record->duration;
    gc_history.last[kind] = *record;
}

static void pause_and_collect(GcReason reason, GcPlan plan, GcRecord *record) {
    bool is_full = plan >= GC_FULL;
    gc_stop_world();
    gc_suspend_cycle();
    GcOutcome outcome = {.plan = plan,
                         .is_asked = reason >= GC_GENERATION_0,
                         .is_idle = reason == GC_FOR_IDLENESS,
                         .young_bytes = gc_young_bytes};
    outcome.thread_count = gc_retire_allocators();
    gc_history.allocated_bytes = gc_total_allocated_bytes();

    mark(&outcome, is_full);
    if (!is_full)
        gc_sweep_young();
    if (plan == GC_MINOR_IN_CYCLE)
        advance_cycle(&outcome);
    if (is_full || outcome.has_ended_cycle)
        record->generation = reason == GC_GENERATION_1 ? 1 : GC_MAX_GENERATION;
    count_collection(&outcome, record);
    gc_adapt_policy(&outcome);
    if (is_full) {
        gc_start_sweep(record->has_defragmented);
        gc_finish_sweep();
    }
    if (record->has_defragmented)
        gc_defragment(outcome.old_bytes);

    keep_record(record, is_full ? GC_OF_FULL : outcome.has_ended_cycle ? GC_OF_CYCLE : GC_OF_MINOR);
    gc_resume_cycle();
    gc_resume_world();
}

void gc_collect_locked(GcReason reason, size_t wanted) {
    GcPlan plan = plan_for(reason, wanted);
    GcRecord record = {.start_time = gc_nanoseconds(), .has_defragmented = plan == GC_DEFRAGMENTING};
    bool is_asked = reason >= GC_GENERATION_0, notifies = gc_announce_full && gc_announce_completion;
    if (notifies && plan != GC_MINOR && !is_asked)
        gc_announce_full();
    pause_and_collect(reason, plan, &record);
    gc_watch_for_idleness();
    if (gc_tell_listeners)
        gc_tell_listeners(&(GcNews){record.index, record.start_time, record.duration, record.used_bytes,
                                    record.marked_bytes, record.pending_finalizers, (uint32_t)record.generation,
                                    is_asked});
    if (notifies && record.generation == GC_MAX_GENERATION)
        gc_announce_completion();
    else if (notifies && gc_plan_for_room(gc_budget()) != GC_MINOR)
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

// Another thread may have collected while this one waited for the lock, which it began to do after `count` collections.
static bool has_been_done(GcReason reason, size_t wanted, uint64_t count) {
    const GcRecord *last = &gc_history.last[GC_OF_FULL];
    if (reason == GC_LAST_RESORT)
        return last->index > count && last->has_defragmented;
    return reason == GC_FOR_ROOM && gc_within_budget(gc_young_bytes, wanted);
}

void gc_collect_outside(GcReason reason, size_t wanted) {
    uint64_t count = gc_history.counts[0];
    gc_lock_world();
    bool has_company = gc_threads->next;
    if (!has_been_done(reason, wanted, count))
        gc_collect_locked(reason, wanted);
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
