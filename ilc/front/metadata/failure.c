#include "ilc/front/metadata/failure.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct Trap {
    struct Trap *outer;
    Failure *failure;
    uint32_t held_count;
    jmp_buf landing;
} Trap;

enum { MAX_HELD_LOCKS = 256 };

static void (*last_resort)(const Failure *failure);
static _Thread_local Trap *innermost;
static _Thread_local pthread_mutex_t *held[MAX_HELD_LOCKS];
static _Thread_local uint32_t held_count;

bool attempt(void (*work)(void *context), void *context, Failure *failure) {
    Trap trap;
    trap.outer = innermost;
    trap.failure = failure;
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

void failure_set_last_resort(void (*handler)(const Failure *failure)) {
    last_resort = handler;
}

void fail_again(const Failure *failure) {
    if (!innermost && last_resort)
        last_resort(failure);
    if (!innermost)
        internal_error("nothing handles this failure: %s", failure->message);
    while (held_count > innermost->held_count)
        pthread_mutex_unlock(held[--held_count]);
    if (innermost->failure)
        *innermost->failure = *failure;
    longjmp(innermost->landing, 1);
}

void fail(FailureKind kind, const char *format, ...) {
    Failure failure = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    // Names come from the program, and the message must stay one line of text.
    for (char *at = failure.message; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    fail_again(&failure);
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
