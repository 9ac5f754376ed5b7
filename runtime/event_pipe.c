// EventPipe carries events to tools such as dotnet-trace, and ilc has none. An EventSource still works with listeners
// in its own process, and needs only that these calls succeed. ASP.NET projects turn event sources on.
#include <stdint.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    ANY_HANDLE = 1,
    NAP_MICROSECONDS = 200000 // keeps a listener's thread idle, and still lets it stop soon
};

// The arguments are ignored, and the caller removes them.
#define ANSWERS(name, result) \
    intptr_t name(void) {     \
        return result;        \
    }

ANSWERS(EventPipeInternal_CreateProvider, ANY_HANDLE)
ANSWERS(EventPipeInternal_GetProvider, ANY_HANDLE)
ANSWERS(EventPipeInternal_DeleteProvider, 0)
ANSWERS(EventPipeInternal_DefineEvent, ANY_HANDLE)
ANSWERS(EventPipeInternal_WriteEventData, 0)

// A listener of the runtime's own events gets a session in which none arrives.
ANSWERS(EventPipeInternal_Enable, ANY_HANDLE)
ANSWERS(EventPipeInternal_Disable, 0)
ANSWERS(EventPipeInternal_GetNextEvent, 0)
ANSWERS(EventPipeInternal_SignalSession, 1)

int32_t EventPipeInternal_GetSessionInfo(uint64_t session, int64_t times[3]) {
    (void)session;
    memcpy(times, (int64_t[]){0, 0, 1}, 3 * sizeof *times); // when it started, by two clocks, and ticks in a second
    return 1;
}

// The listener's thread asks again until it is cancelled.
int32_t EventPipeInternal_WaitForSessionSignal(void) {
    usleep(NAP_MICROSECONDS);
    return 0;
}

ANSWERS(NativeRuntimeEventSource_LogContentionLockCreated, 0)
ANSWERS(NativeRuntimeEventSource_LogContentionStart, 0)
ANSWERS(NativeRuntimeEventSource_LogContentionStop, 0)
ANSWERS(NativeRuntimeEventSource_LogExceptionThrown, 0)
ANSWERS(NativeRuntimeEventSource_LogThreadPoolIODequeue, 0)
ANSWERS(NativeRuntimeEventSource_LogThreadPoolIOEnqueue, 0)
ANSWERS(NativeRuntimeEventSource_LogThreadPoolIOPack, 0)
ANSWERS(NativeRuntimeEventSource_LogThreadPoolMinMaxThreads, 0)
ANSWERS(NativeRuntimeEventSource_LogThreadPoolWorkerThreadAdjustmentAdjustment, 0)
ANSWERS(NativeRuntimeEventSource_LogThreadPoolWorkerThreadAdjustmentSample, 0)
ANSWERS(NativeRuntimeEventSource_LogThreadPoolWorkerThreadAdjustmentStats, 0)
ANSWERS(NativeRuntimeEventSource_LogThreadPoolWorkerThreadStart, 0)
ANSWERS(NativeRuntimeEventSource_LogThreadPoolWorkerThreadStop, 0)
ANSWERS(NativeRuntimeEventSource_LogThreadPoolWorkerThreadWait, 0)
ANSWERS(NativeRuntimeEventSource_LogThreadPoolWorkingThreadCount, 0)
ANSWERS(NativeRuntimeEventSource_LogWaitHandleWaitStart, 0)
ANSWERS(NativeRuntimeEventSource_LogWaitHandleWaitStop, 0)

// ---- Each thread's activity, which listeners do see

typedef struct {
    uint8_t bytes[16];
} Activity;

enum { ACTIVITY_GET = 1, ACTIVITY_SET, ACTIVITY_CREATE, ACTIVITY_EXCHANGE, ACTIVITY_CREATE_AND_EXCHANGE };

static _Thread_local Activity current;

// Gives zero for success.
int32_t EventPipeInternal_EventActivityIdControl(uint32_t request, Activity *activity) {
    Activity former = current;
    if ((request == ACTIVITY_CREATE || request == ACTIVITY_CREATE_AND_EXCHANGE) &&
        getrandom(activity, sizeof *activity, 0) != sizeof *activity)
        return 1;
    if (request != ACTIVITY_GET && request != ACTIVITY_CREATE)
        current = *activity;
    if (request != ACTIVITY_SET && request != ACTIVITY_CREATE)
        *activity = former;
    return 0;
}
