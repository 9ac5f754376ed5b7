// A region is a budget that is large enough for what the program means to allocate. Any collection ends it. The class
// library calls these imports in native mode.
#include "runtime/gc/no_gc_region.h"

#include <stdatomic.h>

#include "runtime/embedder.h"
#include "runtime/gc/collect.h"
#include "runtime/gc/finalize.h"
#include "runtime/gc/limits.h"
#include "runtime/gc/policy.h"
#include "runtime/gc/spans.h"

// The class library's record of GC.RegisterNoGCRegionCallback. Running it frees it, so an abandoned one runs too.
typedef struct {
    GcChore chore;
    bool is_scheduled, is_abandoned;
} Callback;

static struct {
    bool is_started, has_callback;
    uint64_t count, asked_count; // of collections, at its start
    size_t start, end, alarm;    // in young bytes
    _Atomic(Callback *) waiting;
} region;

bool gc_is_in_region(void) {
    return region.is_started && region.count == gc_history.counts[0];
}

static void dispatch_callback(bool is_abandoned) {
    Callback *callback = atomic_exchange(&region.waiting, NULL);
    if (!callback)
        return;
    callback->is_scheduled = true;
    callback->is_abandoned = is_abandoned;
    gc_add_chore(&callback->chore);
}

void gc_watch_region(void) {
    if (region.waiting && gc_is_in_region() && gc_young_bytes > region.alarm)
        dispatch_callback(false);
}

int32_t RhpStartNoGCRegion(int64_t size, int32_t has_large_size, int64_t large_size, int32_t forbids_full) {
    (void)has_large_size, (void)large_size;
    enum { STARTED, NO_MEMORY, TOO_LARGE, ALREADY_STARTED };
    if (gc_is_in_region())
        return ALREADY_STARTED;
    if ((size_t)size > gc_heap.size / 2)
        return TOO_LARGE;
    size_t needed = 2 * (size_t)size + GC_MB; // holes and the ends of spans go to waste
    gc_collect_outside(forbids_full ? GC_GENERATION_0 : GC_GENERATION_2, 0);
    if (gc_heap.used_pages * GC_PAGE_SIZE + needed > gc_heap_limit())
        return NO_MEMORY;
    gc_lock_world();
    dispatch_callback(true);
    region.start = gc_young_bytes;
    region.end = region.start + needed;
    gc_extend_budget(region.end);
    region.is_started = true;
    region.has_callback = false;
    region.count = gc_history.counts[0];
    region.asked_count = gc_history.asked_count;
    gc_unlock_world();
    return STARTED;
}

int32_t RhpEndNoGCRegion(void) {
    enum { ENDED, NOT_STARTED, COLLECTION_ASKED, SIZE_EXCEEDED };
    gc_lock_world();
    int32_t status = region.asked_count != gc_history.asked_count ? COLLECTION_ASKED : SIZE_EXCEEDED;
    if (!region.is_started || gc_is_in_region())
        status = region.is_started ? ENDED : NOT_STARTED;
    region.is_started = false;
    dispatch_callback(true);
    gc_extend_budget(0);
    gc_unlock_world();
    return status;
}

int32_t RhEnableNoGCRegionCallback(Callback *callback, int64_t size) {
    enum { ENABLED, NOT_STARTED, SIZE_EXCEEDED, ALREADY_ENABLED };
    int32_t status = ENABLED;
    gc_lock_world();
    size_t alarm = region.start + (size_t)size;
    if (!gc_is_in_region()) {
        status = NOT_STARTED;
    } else if (region.has_callback) {
        status = ALREADY_ENABLED;
    } else if (alarm > region.end || alarm < gc_young_bytes) {
        status = SIZE_EXCEEDED;
    } else {
        region.has_callback = true;
        region.alarm = alarm;
        region.waiting = callback;
    }
    gc_unlock_world();
    return status;
}
