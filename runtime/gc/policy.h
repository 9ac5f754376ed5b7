// When to collect, and how much memory to hold.
#ifndef RUNTIME_GC_POLICY_H
#define RUNTIME_GC_POLICY_H

#include "runtime/gc/heap.h"

// What a collection found.
typedef struct {
    bool is_full, is_asked;
    bool is_thorough; // every free page is to go back to the system
    size_t thread_count;
    size_t carded_bytes, marked_bytes;
    size_t old_bytes;
} GcOutcome;

extern uint64_t gc_stress_period; // ILC_GC_STRESS, or zero

void gc_start_policy(void);
void gc_adapt_policy(const GcOutcome *outcome); // with the world stopped

// The budget is what may be allocated between two collections.
size_t gc_budget(void);
void gc_extend_budget(size_t bytes); // until the next collection
bool gc_within_budget(size_t young_bytes, size_t wanted);
bool gc_is_full_due(size_t wanted);

// These two need the lock that guards pages.
bool gc_may_use_pages(size_t count);
// A large object has taken this many pages from the system, since the free ones were too scattered.
void gc_offset_growth(size_t pages);

// Releases the last part of the limit, so that a program that has run out can still handle the exception.
void gc_open_reserve(void);

#endif
