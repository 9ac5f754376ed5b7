// What the tools are told of this process, and what the other files here need of the system.
#ifndef RUNTIME_DIAGNOSTICS_PROCESS_H
#define RUNTIME_DIAGNOSTICS_PROCESS_H

#include <pthread.h>

#include "runtime/diagnostics/bytes.h"
#include "runtime/diagnostics/diagnostics.h"

#define DIAG_SYSTEM "Linux"
enum { DIAG_NANOSECONDS = 1000000000, DIAG_MILLISECOND = 1000000 };

typedef struct {
    DiagProgram program;
    const char *path, *command_line, *processor;
    DiagGuid cookie; // tells apart processes of several containers, which may have one id
} DiagProcess;

extern DiagProcess diag_process; // set before any thread of this folder starts
void diag_learn_process(const DiagProgram *program);

bool diag_is_allowed(void);
// The text of DOTNET_NAME, or NULL if it is empty or not set, or if the program runs with more rights than its user.
#define DIAG_VARIABLE(name) diag_variable("DOTNET_" name)
const char *diag_variable(const char *name);

uint64_t diag_now(void); // nanoseconds of the monotonic clock
void diag_sleep(uint64_t nanoseconds);
// The thread is detached. False if the system has none to give.
bool diag_start_thread(void *(*function)(void *), void *argument, const char *name);
// Only a condition that was made by the first can be given to the second, which gives false once the time has come.
void diag_init_condition(pthread_cond_t *condition);
bool diag_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t time);

#endif
