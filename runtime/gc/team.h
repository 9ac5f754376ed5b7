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

#endif
