// A collection, from stopping the world to resuming it.
#ifndef RUNTIME_GC_COLLECT_H
#define RUNTIME_GC_COLLECT_H

#include "runtime/gc/heap.h"

typedef enum {
    GC_FOR_ROOM, // the budget is spent; skipped if another thread collects first
    GC_FOR_STRESS,
    GC_LAST_RESORT,  // an allocation is about to fail
    GC_FOR_IDLENESS, // on the thread of idle.c
    // The program asks:
    GC_GENERATION_0,
    GC_GENERATION_1,
    GC_GENERATION_2,
    GC_COMPACTING
} GcReason;

enum { GC_MAX_GENERATION = 2 };

typedef struct {
    uint64_t index; // counting from 1
    int32_t generation;
    uint64_t start_time, duration; // in nanoseconds
    size_t young_before, old_before, size_after, marked_bytes;
    size_t used_bytes, resident_bytes;
    size_t pending_finalizers;
    bool has_defragmented;
} GcRecord;

typedef enum { GC_OF_MINOR, GC_OF_FULL, GC_OF_CYCLE, GC_RECORD_KINDS } GcRecordKind; // as in GCKind

// Changes only while the world is stopped.
typedef struct {
    uint64_t counts[GC_MAX_GENERATION + 1]; // collections of each generation, which include the younger ones
    uint64_t asked_count;
    uint64_t allocated_bytes; // up to the last collection
    uint64_t start_time, paused_time;
    size_t old_bytes;
    uint64_t cycle_count; // that have ended
    GcRecord last[GC_RECORD_KINDS];
} GcHistory;

extern GcHistory gc_history;

// Called in managed mode. `wanted` is the size of the allocation that waits, if one does.
void gc_collect(GcReason reason, size_t wanted);
// Called in native mode.
void gc_collect_outside(GcReason reason, size_t wanted);
// The same, for a thread that holds the world's lock. It must wake the finalizer thread afterwards.
void gc_collect_locked(GcReason reason, size_t wanted);

#endif
