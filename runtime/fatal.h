#ifndef RUNTIME_FATAL_H
#define RUNTIME_FATAL_H

// These neither allocate nor lock, so a signal handler may call them. Both write to standard error.
void ilc_print(const char *text);
_Noreturn void ilc_fatal(const char *message); // adds a line break, and aborts

#endif
