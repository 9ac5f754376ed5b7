// A cycle finds the dead old objects while the program runs, and minor collections go on.
#ifndef RUNTIME_GC_CYCLE_H
#define RUNTIME_GC_CYCLE_H

#include "runtime/gc/support.h"

bool gc_is_in_cycle(void); // changes only while the world is stopped

bool gc_is_cycle_busy(void); // it has work left, so a pause would not end it

// ---- With the world stopped

// These two enclose each collection. Nobody marks for the cycle in between.
void gc_suspend_cycle(void);
void gc_resume_cycle(void);

// Comes after a minor collection. Starts a cycle, or tries to end the one under way if that has run out of work. True
// if it has ended: the marks are then its own, the heap is to be swept, and `live_bytes` is set.
bool gc_advance_cycle(size_t *live_bytes);
void gc_abandon_cycle(void); // before a full collection

// ---- While the program runs

// For a thread that has acquired that many bytes: marks if the cycle is behind. Not a safepoint.
void gc_assist_cycle(size_t size);
void gc_leave_cycles(void); // for a thread that exits

#endif
