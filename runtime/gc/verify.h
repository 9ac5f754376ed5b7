// The heap verifier, which ILC_GC_STRESS turns on.
#ifndef RUNTIME_GC_VERIFY_H
#define RUNTIME_GC_VERIFY_H

#include <stdbool.h>

// Between marking and sweeping: ends the process unless each marked object is whole and refers only to marked ones.
// It also overwrites dead objects, the old ones only if asked, so that a pointer that the collector missed fails soon.
void gc_verify_heap(bool poisons_old);

#endif
