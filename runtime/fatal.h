// Output that neither allocates nor locks, so that a signal handler may use it.
#ifndef RUNTIME_FATAL_H
#define RUNTIME_FATAL_H

#include <stddef.h>

int ilc_write_all(int file, const char *bytes, size_t size); // gives errno, or zero

// Both write to standard error.
void ilc_print(const char *text);
_Noreturn void ilc_fatal(const char *message); // adds a line break, and aborts

#endif
