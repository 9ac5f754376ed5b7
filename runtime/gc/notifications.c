// A full collection is announced once the next budget may bring it, or else as it starts, unless the program asked
// for it. The program's thresholds are hints, and are not used. The class library calls these imports in managed mode.
#include "runtime/gc/notifications.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

#include "runtime/embedder.h"
#include "runtime/gc/support.h"

typedef enum { SUCCEEDED, FAILED, CANCELED, TIMED_OUT, NOT_APPLICABLE } Status; // GCNotificationStatus
typedef enum { APPROACH, COMPLETION, NO_EVENT } Event;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t change; // made by the first registration
static bool is_registered;
static Event latest = NO_EVENT;   // it stays signalled until the other comes
static uint64_t counts[NO_EVENT]; // so that a waiter misses none that is over when it wakes

static void announce(Event event) {
    pthread_mutex_lock(&lock);
    if (is_registered && (latest == APPROACH) != (event == APPROACH)) {
        latest = event;
        counts[event]++;
        pthread_cond_broadcast(&change);
    }
    pthread_mutex_unlock(&lock);
}

void gc_announce_full(void) {
    announce(APPROACH);
}

void gc_announce_completion(void) {
    announce(COMPLETION);
}

static void make_condition(void) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&change, &attributes);
    pthread_condattr_destroy(&attributes);
}

static bool set_registered(bool value) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_condition);
    pthread_mutex_lock(&lock);
    is_registered = value;
    latest = NO_EVENT;
    pthread_cond_broadcast(&change);
    pthread_mutex_unlock(&lock);
    return true;
}

bool RhRegisterForFullGCNotification(int32_t old_threshold, int32_t large_threshold) {
    (void)old_threshold, (void)large_threshold;
    return set_registered(true);
}

bool RhCancelFullGCNotification(void) {
    return set_registered(false);
}

typedef struct {
    Event event;
    int32_t milliseconds; // negative for no limit
    Status status;
} Wait;

static void wait_outside(void *context) {
    Wait *wait = context;
    uint64_t end = gc_nanoseconds() + (uint64_t)wait->milliseconds * NANOSECONDS_PER_MILLISECOND;
    struct timespec deadline = {(time_t)(end / NANOSECONDS_PER_SECOND), (long)(end % NANOSECONDS_PER_SECOND)};
    pthread_mutex_lock(&lock);
    bool was_registered = is_registered;
    uint64_t seen = counts[wait->event] - (latest == wait->event);
    for (int error = 0; is_registered && counts[wait->event] == seen && error != ETIMEDOUT;)
        error = wait->milliseconds < 0 ? pthread_cond_wait(&change, &lock)
                                       : pthread_cond_timedwait(&change, &lock, &deadline);
    if (is_registered)
        wait->status = counts[wait->event] == seen ? TIMED_OUT : SUCCEEDED;
    else
        wait->status = was_registered ? CANCELED : NOT_APPLICABLE;
    pthread_mutex_unlock(&lock);
}

static int32_t wait_for(Event event, int32_t milliseconds) {
    Wait wait = {event, milliseconds, FAILED};
    gc_call_outside(wait_outside, &wait);
    return wait.status;
}

int32_t RhWaitForFullGCApproach(int32_t milliseconds) {
    return wait_for(APPROACH, milliseconds);
}

int32_t RhWaitForFullGCComplete(int32_t milliseconds) {
    return wait_for(COMPLETION, milliseconds);
}
