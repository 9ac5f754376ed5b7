// How reading a program fails: by a jump to the innermost trap of this thread.
#ifndef ILC_FRONT_METADATA_FAILURE_H
#define ILC_FRONT_METADATA_FAILURE_H

#include <pthread.h>

#include "support/memory.h"

typedef enum {
    FAILURE_BAD_FILE, // a damaged or unreadable assembly: the message starts with its path
    FAILURE_MISSING_ASSEMBLY,
    FAILURE_TYPE_LOAD,
    FAILURE_MISSING_METHOD,
    FAILURE_MISSING_FIELD,
    FAILURE_INVALID_PROGRAM,
    FAILURE_BAD_DECLARATION, // readable, but breaks a rule that the JIT checks when the method is called
    FAILURE_UNSUPPORTED,     // valid, but beyond ilc
    FAILURE_TOO_DEEP         // runaway generic recursion
} FailureKind;

typedef struct {
    FailureKind kind;
    const void *culprit; // for a missing assembly, the Module that refers to it
    char message[512];
} Failure;

// Runs `work`. If it fails, releases the locks that it took, fills in `failure` and answers false. What had been
// half loaded is left so that asking again fails again in the same way. `failure` may be NULL.
bool attempt(void (*work)(void *context), void *context, Failure *failure);
_Noreturn void fail(FailureKind kind, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void fail_again(const Failure *failure);
// `handler` takes the failures of any thread that is in no attempt, and must not return.
void failure_set_last_resort(void (*handler)(const Failure *failure));

// For a lock under which work may fail. Locks are released in the reverse order of taking them.
void failure_lock(pthread_mutex_t *mutex);
void failure_unlock(pthread_mutex_t *mutex);

#endif
