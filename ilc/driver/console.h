// What ilc says on standard error: faults, warnings, progress, and for -v each phase's time.
#ifndef ILC_DRIVER_CONSOLE_H
#define ILC_DRIVER_CONSOLE_H

#include "support/memory.h"

// Prints "ilc: error: ..." as one line, removes unfinished outputs, and exits with `status`.
_Noreturn void console_fail(int status, const char *format, ...) PRINTF_LIKE(2);
void console_warn(const char *format, ...) PRINTF_LIKE(1);

void console_start(bool verbose);
void console_begin_phase(const char *name);
// Shown on a terminal only. Any thread may call it. A total of zero is unknown.
void console_progress(uint32_t done, uint32_t total);
// Under -v, prints the phase's name and time, and then these counts.
void console_end_phase(const char *format, ...) PRINTF_LIKE(1);
// A line of its own under -v.
void console_note(const char *format, ...) PRINTF_LIKE(1);

#endif
