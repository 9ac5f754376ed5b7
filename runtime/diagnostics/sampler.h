// Samples the stacks of all threads, at their safepoints, for the sessions that ask.
#ifndef RUNTIME_DIAGNOSTICS_SAMPLER_H
#define RUNTIME_DIAGNOSTICS_SAMPLER_H

#include "runtime/diagnostics/process.h"

enum { DIAG_SAMPLE_INTERVAL = DIAG_MILLISECOND };

// If any session wants samples, takes one now, and sees to it that more follow. A tool needs two of a thread to show
// it, so this comes at both ends of a session, however short.
void diag_sample(void);

#endif
