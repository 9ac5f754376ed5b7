// What the class library asks about the process and the machine. It fixes these names and signatures.
#include "runtime/machine.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "runtime/cgroup.h"
#include "runtime/format/abi.h"
#include "runtime/processor.h"
#include "runtime/settings.h"

uint32_t RhGetKnobValues(const char *const **keys, const char *const **values) {
    *keys = ilc_knobs.texts;
    *values = ilc_knobs.texts + ilc_knobs.count;
    return (uint32_t)ilc_knobs.count;
}

int32_t RhGetProcessCpuCount(void) {
    uint64_t count = 0;
    if (ilc_read_variable("PROCESSOR_COUNT", 10, &count) && count > 0 && count <= UINT16_MAX)
        return (int32_t)count;
    cpu_set_t allowed;
    count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t quota = ilc_processor_quota(ILC_THIS_PROCESS);
    return (int32_t)(quota < count ? quota : count);
}

// .NET passes over a variable of more than 32 bits, and does not start with any other
// size outside these bounds.
intptr_t RhGetDefaultStackSize(void) {
    enum { LEAST = 64 * 1024, MOST = INT32_MAX };
    uint64_t size = 0;
    ilc_read_variable("Thread_DefaultStackSize", 16, &size);
    if (!size || size > UINT32_MAX)
        size = ilc_read_knob("System.Threading.DefaultStackSize");
    if (!size)
        ilc_read_variable("DefaultStackSize", 16, &size); // its name before .NET 10
    if (!size)
        return 0;
    return size < LEAST ? LEAST : (intptr_t)(size > MOST ? MOST : size);
}

void RhSpinWait(int32_t iterations) {
#pragma nounroll
    while (iterations-- > 0)
        ilc_pause();
}

int32_t RhYield(void) {
    return sched_yield() == 0;
}

uint64_t RhCurrentOSThreadId(void) {
    return (uint64_t)gettid();
}

uintptr_t RhCurrentNativeThreadId(void) {
    return pthread_self();
}

// The main thread's name is the process's, which .NET leaves alone.
void RhSetCurrentThreadName(const char *name) {
    if (name && gettid() != getpid())
        prctl(PR_SET_NAME, name);
}

int32_t DebugDebugger_IsNativeDebuggerAttached(void) {
    static const char key[] = "TracerPid:\t";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return false;
    bool is_traced = false;
    for (char line[256]; fgets(line, sizeof line, status);)
        is_traced |= strncmp(line, key, strlen(key)) == 0 && line[strlen(key)] != '0';
    fclose(status);
    return is_traced;
}

void *RhGetOSModuleFromPointer(const void *address) {
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fbase : NULL;
}

int32_t RhGetModuleFileName(const void *address, const char **name) {
    Dl_info info;
    *name = dladdr(address, &info) ? info.dli_fname : "";
    return (int32_t)strlen(*name);
}

// Calls go through no import stubs that a caller would need to see past.
void *RhGetCodeTarget(void *code) {
    return code;
}
