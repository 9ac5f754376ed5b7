// What the class library asks about the process and the machine. It fixes these names and signatures.
#include <cpuid.h>
#include <dlfcn.h>
#include <immintrin.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "runtime/abi.h"
#include "runtime/cgroup.h"

uint32_t RhGetKnobValues(const char *const **keys, const char *const **values) {
    *keys = ilc_knobs.texts;
    *values = ilc_knobs.texts + ilc_knobs.count;
    return (uint32_t)ilc_knobs.count;
}

// Zero if the variable is not set.
static uint64_t read_variable(const char *name, int base) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, base) : 0;
}

// How many processors' time the container allows, rounded up. Zero for no limit.
static uint64_t processor_quota(void) {
    uint64_t limit[2] = {0}, period[2] = {0};
    if (!ilc_read_cgroup("", "cpu.max", limit) && ilc_read_cgroup("cpu", "cpu.cfs_quota_us", limit) &&
        ilc_read_cgroup("cpu", "cpu.cfs_period_us", period))
        limit[1] = period[0];
    return limit[1] ? (limit[0] + limit[1] - 1) / limit[1] : 0;
}

int32_t RhGetProcessCpuCount(void) {
    uint64_t count = read_variable("DOTNET_PROCESSOR_COUNT", 10);
    if (count > 0 && count <= UINT16_MAX)
        return (int32_t)count;
    cpu_set_t allowed;
    count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t quota = processor_quota();
    return (int32_t)(quota && quota < count ? quota : count);
}

// Zero leaves it to the C library.
intptr_t RhGetDefaultStackSize(void) {
    return (intptr_t)read_variable("DOTNET_DefaultStackSize", 16);
}

void RhSpinWait(int32_t iterations) {
#pragma nounroll
    while (iterations-- > 0)
        _mm_pause();
}

int32_t RhYield(void) {
    return sched_yield() == 0;
}

void RhCpuIdEx(uint32_t results[4], uint32_t leaf, uint32_t subleaf) {
    __cpuid_count(leaf, subleaf, results[0], results[1], results[2], results[3]);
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
