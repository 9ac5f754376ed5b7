// What ilc says on standard error: faults, warnings, progress, and for -v each phase's time.
#ifndef ILC_DRIVER_CONSOLE_H
#define ILC_DRIVER_CONSOLE_H

#include "support/memory.h"
#include "support/text.h"

// The codes that MSBuild shows, as in "warning ILC2002". docs/diagnostics.md explains each, and they never change.
typedef enum {
    ERROR_BAD_INPUT = 1001,
    ERROR_BAD_USAGE = 1002,
    ERROR_NO_CLASS_LIBRARY = 1003,
    ERROR_NOT_LINKED = 1004,
    WARNING_MISSING_FILE = 2001,
    WARNING_WILL_THROW = 2002,
    WARNING_NOT_STATIC = 2003,
    WARNING_REFLECTION = 2004,
    WARNING_STALE_PROFILE = 2005,
    WARNING_UNCLEAR_NAME = 2006,
    WARNING_TAKEN_NAME = 2007,
    WARNING_OTHER_VERSION = 2008,
    WARNING_NEEDS_ENGINE = 2009,
    WARNING_FILE_KEPT = 2010
} Diagnostic;

// From now on, errors and warnings have MSBuild's format.
void console_use_msbuild_format(void);
bool console_is_for_msbuild(void);

// Prints "ilc: error: ..." as one line, removes unfinished outputs, and exits with `status`.
_Noreturn void console_fail(int status, const char *format, ...) PRINTF_LIKE(2);
// The same for bad input that has a code of its own.
_Noreturn void console_fail_of(Diagnostic code, const char *format, ...) PRINTF_LIKE(2);
void console_warn(Diagnostic code, const char *format, ...) PRINTF_LIKE(2);
// For one of what may be very many files or lines. After the first few with this code they are only counted.
void console_warn_of_one(Diagnostic code, const char *format, ...) PRINTF_LIKE(2);
// Says how many those were.
void console_end_warnings(void);
// Prints "ilc: ..." even without -v.
void console_say(const char *format, ...) PRINTF_LIKE(1);

// The whole of a file. Exits with a message if it cannot be read.
Text console_read_file(const char *path);
// Exits with a message if anything that was printed on standard output could not be written.
void console_flush_output(void);

void console_start(bool verbose, bool all_warnings);
void console_begin_phase(const char *name);
// Shown on a terminal only. Any thread may call it. A total of zero is unknown.
void console_progress(uint32_t done, uint32_t total);
// Under -v, prints the phase's name and time, and then these counts.
void console_end_phase(const char *format, ...) PRINTF_LIKE(1);
// A line of its own under -v.
void console_note(const char *format, ...) PRINTF_LIKE(1);

#endif
