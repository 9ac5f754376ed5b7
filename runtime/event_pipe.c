// What the class library imports for events. An EventSource reaches the listeners in its own process by itself, and
// tools such as dotnet-trace through runtime/diagnostics, if the program has that. The runtime's own events are made
// here, for both. For listeners they wait in a queue, from which a thread of the class library hands them on.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <uchar.h>
#include <unistd.h>

#include "runtime/diagnostics/diagnostics.h"
#include "runtime/embedder.h"

enum {
    ANY_HANDLE = 1,
    MAX_QUEUED_BYTES = 10 << 20, // further events are dropped, as on the JIT
    MAX_FIELDS = 16,
    GC_KEYWORD = 1,
    NOW = 0, // in place of a time
    NANOSECONDS = 1000000000
};

static _Thread_local DiagGuid current; // the thread's activity

// ---- Event sources

intptr_t EventPipeInternal_CreateProvider(const char16_t *name, DiagCallback *callback, void *context) {
    return diag_add_provider ? diag_add_provider(name, callback, context) : ANY_HANDLE;
}

// Only the runtime's own provider is asked for, to compare it with those of queued events.
intptr_t EventPipeInternal_GetProvider(void) {
    return ANY_HANDLE;
}

void EventPipeInternal_DeleteProvider(intptr_t provider) {
    if (diag_remove_provider)
        diag_remove_provider(provider);
}

intptr_t EventPipeInternal_DefineEvent(intptr_t provider, uint32_t id, uint64_t keywords, uint32_t version,
                                       uint32_t level, const void *description, uint32_t size) {
    return diag_define_event ? diag_define_event(provider, id, keywords, version, level, description, size)
                             : ANY_HANDLE;
}

void EventPipeInternal_WriteEventData(intptr_t event, const DiagPart *parts, uint32_t count, const DiagGuid *activity,
                                      const DiagGuid *related_activity) {
    if (diag_write_event)
        diag_write_event(event, parts, count, activity ? activity : &current, related_activity);
}

// ---- The queue

// The class library's EventPipeEventInstanceData.
typedef struct {
    intptr_t provider;
    uint32_t id, thread;
    uint64_t time;
    DiagGuid activity, related_activity;
    const void *payload;
    uint32_t size;
} EventData;

// Its payload follows it.
typedef struct Event {
    struct Event *next;
    EventData data;
} Event;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static Event *first, **end = &first, *delivered;
static size_t queued_bytes;

// Each change among the listeners ends a session, and begins the next before the old one is disabled. They share the
// queue.
static uint64_t last_session, ended_session;
static _Atomic uint64_t keywords; // zero while no one listens

static uint64_t nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS + (uint64_t)now.tv_nsec;
}

static void post(uint32_t id, uint64_t time, const void *payload, size_t size) {
    if (diag_write_runtime_event)
        diag_write_runtime_event(id, time, (DiagPart){payload, (uint32_t)size, 0}, &current);
    time = time == NOW ? nanoseconds(CLOCK_MONOTONIC) : time;
    pthread_mutex_lock(&lock);
    Event *event = keywords && queued_bytes + size < MAX_QUEUED_BYTES ? malloc(sizeof *event + size) : NULL;
    if (event) {
        *event = (Event){.data = {ANY_HANDLE, id, (uint32_t)gettid(), time, current,
                                  .payload = memcpy(event + 1, payload, size), .size = (uint32_t)size}};
        queued_bytes += sizeof *event + size;
        *end = event;
        end = &event->next;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
}

// The event that it gives stays valid until the next call.
static Event *take(void) {
    free(delivered);
    delivered = first;
    if (first) {
        queued_bytes -= sizeof *first + first->data.size;
        first = first->next;
    }
    if (!first)
        end = &first;
    return delivered;
}

// ---- Sessions

typedef struct {
    const char16_t *name;
    uint64_t keywords;
} Provider;

uint64_t EventPipeInternal_Enable(const char16_t *file, int32_t format, uint32_t megabytes, const Provider *provider) {
    (void)file, (void)format, (void)megabytes;
    pthread_mutex_lock(&lock);
    keywords = provider->keywords;
    uint64_t session = ++last_session;
    pthread_mutex_unlock(&lock);
    return session;
}

void EventPipeInternal_Disable(uint64_t session) {
    pthread_mutex_lock(&lock);
    if (session == last_session) {
        keywords = 0;
        while (take()) {
        }
    }
    pthread_mutex_unlock(&lock);
}

// One moment by the calendar and by the events' clock, and that clock's ticks in a second.
int32_t EventPipeInternal_GetSessionInfo(uint64_t session, uint64_t times[3]) {
    (void)session;
    const uint64_t file_time_of_1970 = 116444736000000000, nanoseconds_per_tick = 100;
    times[0] = file_time_of_1970 + nanoseconds(CLOCK_REALTIME) / nanoseconds_per_tick;
    times[1] = nanoseconds(CLOCK_MONOTONIC);
    times[2] = NANOSECONDS;
    return 1;
}

int32_t EventPipeInternal_GetNextEvent(uint64_t session, EventData *data) {
    (void)session;
    pthread_mutex_lock(&lock);
    const Event *event = take();
    if (event)
        *data = event->data;
    pthread_mutex_unlock(&lock);
    return event != NULL;
}

int32_t EventPipeInternal_SignalSession(uint64_t session) {
    pthread_mutex_lock(&lock);
    ended_session = session;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return 1;
}

// The class library sets no time limit.
int32_t EventPipeInternal_WaitForSessionSignal(uint64_t session) {
    pthread_mutex_lock(&lock);
    while (!first && ended_session < session)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    return 1;
}

// ---- The events. NativeRuntimeEventSource declares the number and the fields of each, and filters them.

// `widths` has a digit for each field: its size in bytes.
static void post_fields(uint32_t id, uint64_t time, const char *widths, const uint64_t *values) {
    uint8_t payload[MAX_FIELDS * sizeof *values];
    size_t size = 0;
    for (; *widths; size += (size_t)(*widths++ - '0'))
        memcpy(payload + size, values++, sizeof *values); // little-endian, so the next field overwrites what is spare
    post(id, time, payload, size);
}

// Fields that are left out are zero, such as the runtime's instance, which is the one of two bytes.
#define POST_AT(time, id, widths, ...) post_fields(id, time, widths, (uint64_t[sizeof(widths) - 1]){__VA_ARGS__})
#define POST(id, widths, ...) POST_AT(NOW, id, widths, __VA_ARGS__)

void gc_tell_listeners(const GcNews *news) {
    enum { START = 1, END, RESTART_END, HEAP_STATS, RESTART_BEGIN = 7, SUSPEND_END, SUSPEND_BEGIN, TRIGGERED = 35 };
    enum { SUSPENDED_FOR_GC = 1, FOR_ALLOCATION = 0, INDUCED };
    enum { OLD_SIZE = 4, OLD_PROMOTED, FINALIZED_COUNT = 9 }; // what survives all counts as generation 2
    if (!(keywords & GC_KEYWORD) && !(diag_has_sessions && diag_has_sessions()))
        return;
    uint64_t start = news->start_time, finish = start + news->duration;
    uint32_t reason = news->is_asked ? INDUCED : FOR_ALLOCATION;
    POST_AT(start, SUSPEND_BEGIN, "442", SUSPENDED_FOR_GC, news->index - 1);
    POST_AT(start, SUSPEND_END, "2", 0);
    POST_AT(start, TRIGGERED, "42", reason);
    POST_AT(start, START, "444428", news->index, news->generation, reason);
    POST_AT(finish, END, "442", news->index, news->generation);
    POST_AT(finish, HEAP_STATS, "8888888888444288", [OLD_SIZE] = news->heap_bytes, [OLD_PROMOTED] = news->marked_bytes,
            [FINALIZED_COUNT] = news->pending_finalizers);
    POST_AT(finish, RESTART_BEGIN, "2", 0);
    POST_AT(finish, RESTART_END, "2", 0);
}

static uint64_t bits(double value) {
    uint64_t result;
    memcpy(&result, &value, sizeof result);
    return result;
}

// The class library raises these. Trailing arguments that are always zero are not declared.
#define EVENT(id, name, parameters, widths, ...)         \
    void NativeRuntimeEventSource_Log##name parameters { \
        POST(id, widths, __VA_ARGS__);                   \
    }

EVENT(50, ThreadPoolWorkerThreadStart, (uint32_t active, uint32_t retired), "442", active, retired)
EVENT(51, ThreadPoolWorkerThreadStop, (uint32_t active, uint32_t retired), "442", active, retired)
EVENT(54, ThreadPoolWorkerThreadAdjustmentSample, (double throughput), "82", bits(throughput))
EVENT(55, ThreadPoolWorkerThreadAdjustmentAdjustment, (double throughput, uint32_t count, uint32_t reason), "8442",
      bits(throughput), count, reason)
EVENT(56, ThreadPoolWorkerThreadAdjustmentStats,
      (double a, double b, double c, double d, double e, double f, double g, double h, double i, uint16_t magnitude),
      "88888888822", bits(a), bits(b), bits(c), bits(d), bits(e), bits(f), bits(g), bits(h), bits(i), magnitude)
EVENT(57, ThreadPoolWorkerThreadWait, (uint32_t active, uint32_t retired), "442", active, retired)
EVENT(59, ThreadPoolMinMaxThreads, (uint16_t min, uint16_t max, uint16_t io_min, uint16_t io_max), "22222", min, max,
      io_min, io_max)
EVENT(60, ThreadPoolWorkingThreadCount, (uint32_t count), "42", count)
EVENT(63, ThreadPoolIOEnqueue, (uintptr_t native, uintptr_t managed, uint32_t repeats), "8842", native, managed,
      repeats)
EVENT(64, ThreadPoolIODequeue, (uintptr_t native, uintptr_t managed), "882", native, managed)
EVENT(65, ThreadPoolIOPack, (uintptr_t native, uintptr_t managed), "882", native, managed)
EVENT(81, ContentionStart, (uint8_t flags, uint16_t instance, uintptr_t id, uintptr_t object, uint64_t owner), "12888",
      flags, instance, id, object, owner)
EVENT(90, ContentionLockCreated, (uintptr_t id, uintptr_t object), "882", id, object)
EVENT(91, ContentionStop, (uint8_t flags, uint16_t instance, double duration), "128", flags, instance, bits(duration))
EVENT(301, WaitHandleWaitStart, (uint8_t source, uintptr_t object), "182", source, object)
EVENT(302, WaitHandleWaitStop, (void), "2", 0)

static size_t size_of_text(const char16_t *text) {
    size_t count = 1;
    while (*text++)
        count++;
    return count * sizeof *text;
}

void NativeRuntimeEventSource_LogExceptionThrown(const char16_t *type, const char16_t *message, uintptr_t address,
                                                 uint32_t hresult, uint16_t flags) {
    enum { EXCEPTION_THROWN = 80 };
    struct {
        uintptr_t address;
        uint32_t hresult;
        uint16_t flags, instance;
    } numbers = {address, hresult, flags, 0};
    size_t type_size = size_of_text(type), texts_size = type_size + size_of_text(message);
    uint8_t *payload = malloc(texts_size + sizeof numbers);
    if (!payload)
        return;
    memcpy(payload, type, type_size);
    memcpy(payload + type_size, message, texts_size - type_size);
    memcpy(payload + texts_size, &numbers, sizeof numbers);
    post(EXCEPTION_THROWN, NOW, payload, texts_size + sizeof numbers);
    free(payload);
}

// ---- Each thread's activity

enum { ACTIVITY_GET = 1, ACTIVITY_SET, ACTIVITY_CREATE, ACTIVITY_EXCHANGE, ACTIVITY_CREATE_AND_EXCHANGE };

// Gives zero for success.
int32_t EventPipeInternal_EventActivityIdControl(uint32_t request, DiagGuid *activity) {
    DiagGuid former = current;
    if ((request == ACTIVITY_CREATE || request == ACTIVITY_CREATE_AND_EXCHANGE) &&
        getrandom(activity, sizeof *activity, 0) != sizeof *activity)
        return 1;
    if (request != ACTIVITY_GET && request != ACTIVITY_CREATE)
        current = *activity;
    if (request != ACTIVITY_SET && request != ACTIVITY_CREATE)
        *activity = former;
    return 0;
}
