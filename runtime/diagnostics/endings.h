// However the process ends, short of SIGKILL, its socket is removed. Unless it crashes, its traces are finished first.
#ifndef RUNTIME_DIAGNOSTICS_ENDINGS_H
#define RUNTIME_DIAGNOSTICS_ENDINGS_H

#include <stdint.h>

void diag_remove_at_end(const char *path); // it keeps the pointer
void diag_prepare_for_traces(void);        // before a session opens

// For ilc_diagnostics.
void diag_finish_traces(void);
void diag_take_uncanceled_signal(int32_t number);

#endif
