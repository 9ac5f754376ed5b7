#ifndef RUNTIME_GC_GENERATIONS_H
#define RUNTIME_GC_GENERATIONS_H

#include "runtime/gc/heap.h"

// For each young span, once marking is over. NULL in a program that never asks for an object's generation.
GC_OPTIONAL void gc_note_survivors(const GcSpan *span, bool is_full);

#endif
