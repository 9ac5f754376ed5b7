// How work fails: by a jump to the innermost failure_try of this thread. Nothing here ends the process, so code that
// is linked into a user's program can fail too.
#ifndef SUPPORT_FAILURE_H
#define SUPPORT_FAILURE_H

#include <pthread.h>

#include "support/memory.h"

typedef enum {
    FAILURE_BAD_FILE, // a damaged or unreadable file: the message starts with its path
    FAILURE_MISSING_ASSEMBLY,
    FAILURE_TYPE_LOAD,
    FAILURE_MISSING_METHOD,
    FAILURE_MISSING_FIELD,
    FAILURE_INVALID_PROGRAM,
    FAILURE_BAD_DECLARATION, // readable, but breaks a rule that the JIT checks when the method is called
    FAILURE_UNSUPPORTED,     // valid, but beyond ilc
    FAILURE_TOO_DEEP,        // runaway generic recursion
    // The last three say nothing about the input, so only failure_try_all catches them:
    FAILURE_OUT_OF_MEMORY,
    FAILURE_INTERNAL, // from internal_error
    FAILURE_POSTPONED // the work can be tried again once someone else has done what the culprit describes
} FailureKind;

typedef struct {
    FailureKind kind;
    const void *culprit; // for a missing assembly, the Module that refers to it
    char message[512];
} Failure;

// Runs `work`. If it fails because of its input, releases the locks that it took, fills in `failure` and answers false.
// What had been half loaded is left so that asking again fails again in the same way. `failure` may be NULL.
bool failure_try(void (*work)(void *context), void *context, Failure *failure);
// Also catches lack of memory and internal errors, from within any depth of failure_try. What is shared stays usable,
// but the scratch memory of the interrupted work is not freed.
bool failure_try_all(void (*work)(void *context), void *context, Failure *failure);

_Noreturn void failure_raise(FailureKind kind, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void failure_raise_again(const Failure *failure);

// Takes a failure that nothing catches, on the thread that raised it. The program that links this library defines it.
// One that does not, such as a unit test, gets that of unhandled.c.
_Noreturn void failure_unhandled(FailureKind kind, const char *message);

// For a lock under which work may fail, as any that allocates may. Release locks in the reverse order of taking them.
void failure_lock(pthread_mutex_t *mutex);
void failure_unlock(pthread_mutex_t *mutex);

#endif
