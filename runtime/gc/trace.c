#include "runtime/gc/trace.h"

#include "runtime/gc/finalize.h"
#include "runtime/gc/handles.h"
#include "runtime/gc/mark.h"

// A decision is taken only when nothing waits, so that what is unmarked then is unreachable.
bool gc_trace(bool is_full) {
    gc_choose_handles(is_full);
    gc_reach_strong_handles();
    gc_reach_finalizer_queue(is_full);
    if (!gc_mark_with_dependents())
        return false;
    gc_clear_weak_handles();
    gc_queue_finalizable(is_full);
    // If the program ran now, a tracking handle could give it a dead object whose parts are being finalized.
    gc_marking->most_bytes = SIZE_MAX;
    gc_mark_with_dependents();
    gc_clear_tracking_handles();
    if (is_full)
        gc_sweep_mortals();
    return true;
}
