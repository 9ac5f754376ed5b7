// When to collect, and how much memory to hold.
#ifndef RUNTIME_GC_POLICY_H
#define RUNTIME_GC_POLICY_H

#include "runtime/gc/heap.h"

typedef enum {
    GC_MINOR,
    GC_MINOR_IN_CYCLE, // which then starts a cycle, or goes on with one
    GC_FULL,
    GC_DEFRAGMENTING // a full one that also moves objects, and gives every free page to the system
} GcPlan;

// What a collection found.
typedef struct {
    GcPlan plan;
    bool is_asked, is_idle, has_ended_cycle;
    size_t thread_count;
    size_t young_bytes, carded_bytes, marked_bytes;
    uint64_t marking_time; // in nanoseconds, without the search for roots
    size_t old_bytes;
} GcOutcome;

typedef enum { GC_BATCH, GC_INTERACTIVE, GC_LOW_LATENCY, GC_SUSTAINED_LOW_LATENCY } GcLatency; // GCLatencyMode

extern uint64_t gc_stress_period; // ILC_GC_STRESS, or zero
extern bool gc_is_concurrent;     // System.GC.Concurrent
extern _Atomic GcLatency gc_latency;

void gc_start_policy(void);
void gc_adapt_policy(const GcOutcome *outcome); // with the world stopped

GcPlan gc_plan_for_room(size_t wanted);
GcPlan gc_plan_for_old(void);  // the way to collect old objects now, when nothing presses
bool gc_is_over_ceiling(void); // the old objects alone

// The budget is what may be allocated between two collections.
size_t gc_budget(void);
void gc_extend_budget(size_t bytes); // until the next collection
void gc_spend_budget(void);          // but not its extension
bool gc_within_budget(size_t young_bytes, size_t wanted);

// In bytes: what the cycle should have marked by now, and what it may mark in its first attempt to end.
size_t gc_marking_goal(void);
size_t gc_marking_per_pause(void);
bool gc_is_cycle_late(void);

// These three need the lock that guards pages. The reserve is the last part of the limit.
bool gc_may_use_pages(size_t count, bool may_use_reserve);
// A large object has taken this many pages from the system, since the free ones were too scattered.
void gc_offset_growth(size_t pages);
size_t gc_pages_to_keep(void); // of the free ones, once the whole heap is swept

#endif
