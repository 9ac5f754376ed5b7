// What System.GC and GCSettings ask of the collector. The class library fixes these names and signatures, and calls
// those that take a lock in native mode.
#include <string.h>

#include "runtime/embedder.h"
#include "runtime/gc/allocate.h"
#include "runtime/gc/collect.h"
#include "runtime/gc/limits.h"
#include "runtime/gc/no_gc_region.h"
#include "runtime/gc/policy.h"
#include "runtime/gc/spans.h"

// ---- Collecting

// runtime/managed calls this in place of RhCollect, whose frames would hold stale pointers.
void ilc_collect(int32_t generation, int32_t mode) {
    enum { OPTIMIZED = 4, COMPACTING = 8 /* which an aggressive one is too */ };
    if ((mode & OPTIMIZED) && gc_young_bytes < gc_budget() / 2)
        return;
    GcReason reason = (GcReason)(GC_GENERATION_0 + gc_min((uint32_t)generation, GC_MAX_GENERATION));
    // A program that keeps asking for minor collections never spends a budget, which would get the old objects
    // collected.
    if (reason == GC_GENERATION_0 && gc_is_over_ceiling())
        reason = GC_GENERATION_2;
    gc_collect(reason == GC_GENERATION_2 && (mode & COMPACTING) ? GC_COMPACTING : reason, 0);
}

void RhpCollect(int32_t generation, int32_t mode, int32_t is_low_on_memory) {
    (void)is_low_on_memory;
    IlcTransition transition;
    ilc_enter_managed(&transition);
    ilc_collect(generation, mode);
    ilc_leave_managed(&transition);
}

// ---- Generations. The collector has two, whose sizes it reports as those of 0 and 2.

int32_t RhGetMaxGcGeneration(void) {
    return GC_MAX_GENERATION;
}

bool RhIsPromoted(IlcObject *object) {
    return !gc_in_heap((uintptr_t)object) || gc_is_marked((uintptr_t)object);
}

int32_t RhGetGcCollectionCount(int32_t generation, bool counts_special) {
    return counts_special || (uint32_t)generation > GC_MAX_GENERATION ? 0 : (int32_t)gc_history.counts[generation];
}

int32_t RhGetGenerationSize(int32_t generation) {
    return generation == GC_MAX_GENERATION ? (int32_t)gc_min(gc_history.old_bytes, INT32_MAX) : 0;
}

int64_t RhGetGenerationBudget(int32_t generation) {
    return generation == 0 ? (int64_t)gc_budget() : 0;
}

// ---- Sizes and times

int64_t RhpGetGcTotalMemory(void) {
    return (int64_t)(gc_history.old_bytes + gc_young_bytes);
}

int64_t RhGetCurrentObjSize(void) {
    return RhpGetGcTotalMemory();
}

uint64_t RhGetGCSegmentSize(void) {
    return gc_heap.size;
}

// Threads may not have filled their spans, so the estimate can be ahead. It never goes back.
int64_t RhGetTotalAllocatedBytes(void) {
    static uint64_t highest;
    uint64_t estimate = gc_history.allocated_bytes + gc_young_bytes;
    return (int64_t)gc_max(estimate, __atomic_fetch_max(&highest, estimate, __ATOMIC_RELAXED));
}

int64_t RhGetTotalAllocatedBytesPrecise(void) {
    gc_lock_world();
    gc_stop_world();
    uint64_t total = gc_total_allocated_bytes();
    gc_resume_world();
    gc_unlock_world();
    return (int64_t)total;
}

static const GcRecord *last_record(int32_t generation) {
    const GcRecord *last = &gc_history.last[GC_OF_FULL];
    for (GcRecordKind kind = generation > 0 ? GC_OF_FULL : GC_OF_MINOR; kind < GC_RECORD_KINDS; kind++)
        last = gc_history.last[kind].index > last->index ? &gc_history.last[kind] : last;
    return last;
}

int64_t RhGetGCNow(void) {
    return (int64_t)(gc_nanoseconds() / NANOSECONDS_PER_MILLISECOND);
}

int64_t RhGetLastGCStartTime(int32_t generation) {
    return (int64_t)(last_record(generation)->start_time / NANOSECONDS_PER_MILLISECOND);
}

int64_t RhGetLastGCDuration(int32_t generation) {
    return (int64_t)(last_record(generation)->duration / NANOSECONDS_PER_MILLISECOND);
}

int64_t RhGetTotalPauseDuration(void) {
    return (int64_t)(gc_history.paused_time / NANOSECONDS_PER_TICK);
}

// In hundredths of a percent of the time since the start.
static int32_t paused_share(void) {
    return (int32_t)(gc_history.paused_time / ((gc_nanoseconds() - gc_history.start_time) / 10000 + 1));
}

int32_t RhGetLastGCPercentTimeInGC(void) {
    return paused_share() / 100;
}

// GCMemoryInfoData's fields.
typedef struct {
    uint64_t high_load_threshold, available, load;
    uint64_t heap_size, fragmented, committed, promoted;
    uint64_t pinned_count, pending_finalizers, index;
    int32_t generation, paused_share;
    bool is_compacted, is_concurrent;
    struct {
        uint64_t size_before, fragmented_before, size_after, fragmented_after;
    } generations[5];
    uint64_t pauses[2];
} MemoryInfo;

void RhGetMemoryInfo(MemoryInfo *info, int32_t kind) {
    enum { ANY }; // the other kinds are those of the records
    *info = (MemoryInfo){.high_load_threshold = gc_percent_of_memory(gc_high_load_percent()),
                         .available = gc_heap_limit() == SIZE_MAX ? gc_total_memory() : gc_heap_limit()};
    const GcRecord *record = kind == ANY ? last_record(0) : &gc_history.last[kind - 1];
    if (record->index == 0)
        return;
    info->load = gc_used_memory();
    info->heap_size = record->used_bytes;
    info->fragmented = record->used_bytes - record->size_after;
    info->committed = record->resident_bytes;
    info->promoted = record->marked_bytes;
    info->pending_finalizers = record->pending_finalizers;
    info->index = record->index;
    info->generation = record->generation;
    info->paused_share = paused_share();
    info->is_compacted = record->has_defragmented;
    info->is_concurrent = record == &gc_history.last[GC_OF_CYCLE];
    info->generations[0].size_before = record->young_before;
    info->generations[GC_MAX_GENERATION].size_before = record->old_before;
    info->generations[GC_MAX_GENERATION].size_after = record->used_bytes;
    info->generations[GC_MAX_GENERATION].fragmented_after = info->fragmented;
    info->pauses[0] = record->duration / NANOSECONDS_PER_TICK;
}

// ---- Settings. The mode of compaction is remembered, and changes nothing.

enum { NO_GC_REGION = 4 };
static int32_t compaction_mode = 1;
static uint64_t compaction_asked_at;

int32_t RhGetGcLatencyMode(void) {
    return gc_is_in_region && gc_is_in_region() ? NO_GC_REGION : (int32_t)gc_latency;
}

int32_t RhSetGcLatencyMode(int32_t mode) {
    if (gc_is_in_region && gc_is_in_region())
        return 1;
    if (gc_is_concurrent || mode != GC_SUSTAINED_LOW_LATENCY) // as on the JIT
        gc_latency = (GcLatency)mode;
    return 0;
}

// "Compact once" lasts until the next full collection.
int32_t RhGetLohCompactionMode(void) {
    return compaction_asked_at == gc_history.counts[GC_MAX_GENERATION] ? compaction_mode : 1;
}

void RhSetLohCompactionMode(int32_t mode) {
    compaction_mode = mode;
    compaction_asked_at = gc_history.counts[GC_MAX_GENERATION];
}

bool RhIsServerGc(void) {
    return false;
}

// `given` has all ones for a setting that the program leaves alone. As in .NET, a stated total of memory is final.
int32_t RhRefreshMemoryLimit(GcLimitSettings given) {
    enum { REFRESHED, TOO_LOW, INVALID };
    if (gc_setting(GC_TOTAL_MEMORY))
        return REFRESHED;
    GcLimitSettings settings = gc_limit_settings();
    for (GcSetting setting = 0; setting < GC_LIMIT_COUNT; setting++)
        if (given.values[setting] != UINT64_MAX)
            settings.values[setting] = given.values[setting];
    if (!gc_are_valid_limits(settings))
        return INVALID;
    gc_forget_container();
    size_t limit = gc_limit_for(settings);
    if (limit && limit < gc_heap.used_pages * GC_PAGE_SIZE)
        return TOO_LOW;
    gc_set_heap_limit(limit);
    return REFRESHED;
}

void RhEnumerateConfigurationValues(void *context, void (*add)(void *context, const char *name, const char *key,
                                                               int32_t type, int64_t value)) {
    enum { NUMBER = 0, BOOLEAN = 2 };
    size_t limit = gc_heap_limit();
    add(context, "ServerGC", "System.GC.Server", BOOLEAN, false);
    add(context, "ConcurrentGC", "System.GC.Concurrent", BOOLEAN, gc_is_concurrent);
    for (GcSetting setting = 0; setting < GC_SETTING_COUNT; setting++) {
        uint64_t value = setting == GC_HIGH_LOAD_PERCENT ? gc_high_load_percent() : gc_setting(setting);
        if (setting == GC_LIMIT_BYTES)
            value = limit == SIZE_MAX ? 0 : limit;
        GcSettingNames names = gc_setting_names(setting);
        if (*names.knob)
            add(context, names.variable, names.knob, NUMBER, (int64_t)value);
    }
}

// ---- Extra roots. Objects outside the heap are never marked, and the library registers only memory on its stack.

void *RhRegisterFrozenSegment(void *start) {
    return start;
}

void RhUpdateFrozenSegment(void) {}
void RhUnregisterFrozenSegment(void) {}
void RhRegisterForGCReporting(void) {}
void RhUnregisterForGCReporting(void) {}
