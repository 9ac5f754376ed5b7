// A cycle marks in the spare bitmap, and touches only old objects, which neither die nor change their size before it
// ends. The barrier knows nothing of it: each minor collection passes the cards that it cleans on to the cycle, which
// scans them again. docs/collector.md has the invariants, and tests/runtime/cycle.pml a model.
#include "runtime/gc/cycle.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "runtime/gc/mark.h"
#include "runtime/gc/policy.h"
#include "runtime/gc/roots.h"
#include "runtime/gc/spans.h"
#include "runtime/gc/team.h"
#include "runtime/gc/trace.h"

enum {
    MOST_TAKEN = 256,    // items, at the start of a turn
    ROUNDS_PER_TURN = 8, // each a batch of objects, or some chunks of owed cards
    CHUNKS_PER_ROUND = 32,
    ASSIST_NANOSECONDS = 200000, // the longest that an allocation is held up, and for each of its bytes:
    ASSIST_NANOSECONDS_PER_BYTE = 4
};

static GcMarking marking = {.is_cycle = true};
static bool is_running;
static size_t attempt_count; // to end it

// The lock guards `marking.waiting` and `taker_count` between pauses.
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static uint32_t taker_count;
static _Atomic bool has_run_out;
static _Thread_local GcList taken;

// The search for owed cards goes round the heap, once after each pause, from wherever it had got to.
static _Atomic size_t next_chunk;
static size_t chunk_end, chunk_count;

bool gc_is_in_cycle(void) {
    return is_running;
}

bool gc_is_cycle_busy(void) {
    return is_running && !has_run_out;
}

static void rewind_chunks(void) {
    chunk_count = gc_heap.top_page / GC_CHUNK_PAGES + 1;
    next_chunk = gc_min(next_chunk, chunk_end) % chunk_count;
    chunk_end = next_chunk + chunk_count;
}

static bool scan_next_chunk(GcList *list) {
    size_t chunk = next_chunk++;
    if (chunk < chunk_end)
        gc_scan_owed_cards(list, chunk % chunk_count);
    return chunk < chunk_end;
}

// ---- Between pauses

// Whatever a thread has found goes back at the end of its turn, so a pause sees all the work in one place.
static bool take_turn(void) {
    GcList *waiting = &marking.waiting;
    pthread_mutex_lock(&lock);
    gc_move_items(&taken, waiting, gc_min((waiting->count + 1) / 2, MOST_TAKEN));
    taker_count++;
    pthread_mutex_unlock(&lock);

    bool is_idle = !taken.count; // cards come last, since they may yet be written again
    bool has_work = !is_idle || next_chunk < chunk_end;
    for (uint32_t round = 0; round < ROUNDS_PER_TURN && !gc_is_shift_ending(); round++) {
        if (taken.count)
            gc_mark_batch(&taken);
        else if (is_idle)
            for (uint32_t i = 0; i < CHUNKS_PER_ROUND && !taken.count && scan_next_chunk(&taken);)
                i++;
    }

    pthread_mutex_lock(&lock);
    gc_move_items(waiting, &taken, taken.count);
    if (--taker_count == 0 && !waiting->count && next_chunk >= chunk_end) {
        has_run_out = true;
        gc_spend_budget(); // the sooner the next pause, the less it has to mark
    }
    pthread_mutex_unlock(&lock);
    gc_trim_list(&taken);
    return has_work;
}

void gc_assist_cycle(size_t size) {
    if (!is_running || marking.marked_bytes >= gc_marking_goal())
        return;
    uint64_t deadline = gc_nanoseconds() + ASSIST_NANOSECONDS + size * ASSIST_NANOSECONDS_PER_BYTE;
    while (!ilc_stop_requested && gc_work_in_shift() && marking.marked_bytes < gc_marking_goal() &&
           gc_nanoseconds() < deadline)
        continue;
}

void gc_leave_cycles(void) {
    gc_free_list(&taken);
}

// ---- In pauses

void gc_suspend_cycle(void) {
    gc_end_shift();
}

void gc_resume_cycle(void) {
    if (!is_running)
        return;
    gc_marking = &marking;
    has_run_out = false;
    rewind_chunks();
    gc_start_shift(take_turn);
}

static void start(void) {
    gc_finish_sweep(); // which clears the spare bitmap
    memset(gc_heap.owed_cards, 0, gc_heap.top_page);
    gc_heap.has_spare_marks = is_running = true;
    marking.bits = gc_heap.spare_marks;
    marking.marked_bytes = attempt_count = 0;
    gc_condemn_mortals();
}

// Nothing is young now, and no card is dirty. So once the roots, the owed cards and the marked mortals lead to nothing
// new, the marks are complete. Each attempt may mark more than the one before it, so one of them succeeds. The first
// may mark nothing, and only finds the work.
bool gc_advance_cycle(size_t *live_bytes) {
    if (gc_is_cycle_busy())
        return false;
    gc_marking = &marking;
    if (!is_running)
        start();
    marking.most_bytes = marking.marked_bytes + attempt_count++ * gc_marking_per_pause();
    gc_find_roots(true);
    gc_reach_marked_mortals();
    for (rewind_chunks(); scan_next_chunk(&marking.waiting);)
        continue;
    if (!gc_trace(true))
        return false;
    gc_heap.spare_marks = gc_heap.marks;
    gc_heap.marks = marking.bits;
    *live_bytes = marking.marked_bytes;
    is_running = false;
    return true;
}

void gc_abandon_cycle(void) {
    is_running = false;
    gc_free_list(&marking.waiting);
}
