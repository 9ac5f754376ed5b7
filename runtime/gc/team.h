// Threads that help the collecting one. They are made at first need, and sleep between jobs.
#ifndef RUNTIME_GC_TEAM_H
#define RUNTIME_GC_TEAM_H

#include "runtime/gc/support.h"

bool gc_has_team(void);

// Runs the job here with `list`, and on each helper that wakes in time with an empty list. Returns when all have
// finished, with whatever the helpers left in their lists added to `list`.
void gc_run_team(void (*job)(GcList *), GcList *list);

// For a job whose work is its list. Offering hands half of the list to a member that has none.
void gc_offer_work(GcList *list);
// Waits for work to fill an empty list. False once every member has run out.
bool gc_take_work(GcList *list);

// A shift is work that goes on between pauses. Some of the helpers take turns at it until a turn gives false.
void gc_start_shift(bool (*turn)(void));
void gc_end_shift(void); // returns once nobody is in a turn
bool gc_is_shift_ending(void);
bool gc_work_in_shift(void); // takes a turn on the calling thread; false outside a shift

// Comes before any thread starts that marks, or that takes the world's lock of its own accord.
void gc_watch_forks(void);

#endif
