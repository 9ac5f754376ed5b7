// Answers the one request that each connection carries.
#ifndef RUNTIME_DIAGNOSTICS_COMMANDS_H
#define RUNTIME_DIAGNOSTICS_COMMANDS_H

#include <stdbool.h>

// A way for tools to reach the program.
typedef struct {
    const char *path;
    bool holds_start; // Main waits until a tool resumes the program through this port
} DiagPort;

// Serves a connection on a thread of its own, so that no tool can hold up another, and closes it.
void diag_serve(int file, DiagPort *port);

void diag_hold_start(DiagPort *port); // before the port opens
void diag_await_resumption(void);

#endif
