#include "support/failure.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct Trap {
    struct Trap *outer;
    Failure *failure;
    bool catches_all;
    uint32_t held_count;
    jmp_buf landing;
} Trap;

enum {
    MAX_HELD_LOCKS = 256,     // far more than ilc nests; the list is fixed so that taking a lock allocates nothing
    MAX_INTERNAL_ERROR = 8192 // room for the name of a deeply generic method, and then for what is wrong with it
};

static _Thread_local Trap *innermost;
static _Thread_local pthread_mutex_t *held[MAX_HELD_LOCKS];
static _Thread_local uint32_t held_count;

static bool run_in_trap(void (*work)(void *context), void *context, Failure *failure, bool catches_all) {
    Trap trap;
    trap.outer = innermost;
    trap.failure = failure;
    trap.catches_all = catches_all;
    trap.held_count = held_count;
    if (setjmp(trap.landing)) {
        innermost = trap.outer;
        return false;
    }
    innermost = &trap;
    work(context);
    innermost = trap.outer;
    return true;
}

bool failure_try(void (*work)(void *context), void *context, Failure *failure) {
    return run_in_trap(work, context, failure, false);
}

bool failure_try_all(void (*work)(void *context), void *context, Failure *failure) {
    return run_in_trap(work, context, failure, true);
}

static _Noreturn void jump_to_trap(FailureKind kind, const void *culprit, const char *message) {
    Trap *trap = innermost;
    while (trap && kind >= FAILURE_OUT_OF_MEMORY && !trap->catches_all)
        trap = trap->outer;
    if (!trap)
        failure_unhandled(kind, message);
    while (held_count > trap->held_count)
        pthread_mutex_unlock(held[--held_count]);
    if (trap->failure) {
        Failure failure = {.kind = kind, .culprit = culprit};
        snprintf(failure.message, sizeof failure.message, "%s", message);
        *trap->failure = failure;
    }
    longjmp(trap->landing, 1);
}

void failure_raise_again(const Failure *failure) {
    jump_to_trap(failure->kind, failure->culprit, failure->message);
}

void internal_error(const char *format, ...) {
    char message[MAX_INTERNAL_ERROR];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    jump_to_trap(FAILURE_INTERNAL, NULL, message);
}

void failure_raise(FailureKind kind, const char *format, ...) {
    Failure failure = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    // Names come from the program, and the message must stay one line of text.
    for (char *at = failure.message; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    failure_raise_again(&failure);
}

void failure_lock(pthread_mutex_t *mutex) {
    if (held_count == MAX_HELD_LOCKS)
        internal_error("locks nest more than %d deep", MAX_HELD_LOCKS);
    pthread_mutex_lock(mutex);
    held[held_count++] = mutex;
}

void failure_unlock(pthread_mutex_t *mutex) {
    if (!held_count || held[held_count - 1] != mutex)
        internal_error("a lock is released out of order");
    held_count--;
    pthread_mutex_unlock(mutex);
}
