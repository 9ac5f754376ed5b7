// `ilc heap`. Each prints its answer, or exits with a message.
#ifndef ILC_EXPLAIN_HEAP_HEAP_H
#define ILC_EXPLAIN_HEAP_HEAP_H

#include "ilc/driver/options.h"

// types.c: the types in one snapshot, or their growth between two
void answer_heap_types(const Options *options);
// holders.c: --why. `dot` is the path to write, or NULL.
void answer_heap_why(const Options *options, const char *dot);

#endif
