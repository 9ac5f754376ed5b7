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
    CARDED_PER_ROUND = 65536,     // bytes
    ASSIST_TURNS = 2,             // the most that an allocation is held up for,
    BYTES_PER_ASSIST_TURN = 32768 // and one more for each so many of its bytes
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

static void scan_chunks(GcList *list, size_t most_chunks, size_t most_bytes) {
    for (size_t bytes = 0, chunk = 0; most_chunks-- && bytes < most_bytes && (chunk = next_chunk++) < chunk_end;)
        bytes += gc_scan_owed_cards(list, chunk % chunk_count);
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
            scan_chunks(&taken, CHUNKS_PER_ROUND, CARDED_PER_ROUND);
    }

    pthread_mutex_lock(&lock);
    gc_move_items(waiting, &taken, taken.count);
    // A program may write cards faster than turns can scan them, so a late cycle leaves the rest to a pause.
    if (--taker_count == 0 && !waiting->count && (next_chunk >= chunk_end || gc_is_cycle_late())) {
        has_run_out = true;
        gc_spend_budget(); // the sooner the next pause, the less it has to mark
    }
    pthread_mutex_unlock(&lock);
    gc_trim_list(&taken);
    return has_work;
}

void gc_assist_cycle(size_t size) {
    for (size_t turns = ASSIST_TURNS + size / BYTES_PER_ASSIST_TURN; turns && is_running; turns--)
        if (marking.marked_bytes >= gc_marking_goal() || ilc_stop_requested || !gc_work_in_shift())
            break;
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
    rewind_chunks();
    scan_chunks(&marking.waiting, SIZE_MAX, SIZE_MAX);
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
