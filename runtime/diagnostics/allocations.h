// Samples allocations: a thread reports the object with which it passes each 100 KB, as on the JIT.
#ifndef RUNTIME_DIAGNOSTICS_ALLOCATIONS_H
#define RUNTIME_DIAGNOSTICS_ALLOCATIONS_H

#include "runtime/diagnostics/bytes.h"
#include "runtime/diagnostics/diagnostics.h"

// Adds the event's payload as a trace holds it, given the one that was queued. This runs managed code, to name the
// type.
void diag_put_allocation(DiagBytes *payload, const DiagPart *queued);

#endif
