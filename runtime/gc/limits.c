#include "runtime/gc/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "runtime/abi.h"
#include "runtime/cgroup.h"

#define LEAST_CONTAINER_LIMIT (20 * GC_MB)

static _Atomic size_t heap_limit; // zero until it is known

// As in .NET, a variable is hexadecimal and wins over runtimeconfig.json.
static uint64_t read_setting(const char *variable, const char *knob) {
    const char *text = getenv(variable);
    if (text)
        return strtoull(text, NULL, 16);
    for (uint64_t i = 0; i < ilc_knobs.count; i++)
        if (strcmp(ilc_knobs.texts[i], knob) == 0)
            return strtoull(ilc_knobs.texts[ilc_knobs.count + i], NULL, 0);
    return 0;
}

GcLimitSettings gc_limit_settings(void) {
    return (GcLimitSettings){read_setting("DOTNET_GCHeapHardLimit", "System.GC.HeapHardLimit"),
                             read_setting("DOTNET_GCHeapHardLimitPercent", "System.GC.HeapHardLimitPercent")};
}

static size_t machine_memory(void) {
    struct sysinfo info = {0};
    sysinfo(&info);
    return info.totalram * info.mem_unit;
}

// Zero if there is no container, or it allows more than the machine has.
static size_t container_memory(void) {
    uint64_t numbers[2] = {0};
    if (!ilc_read_cgroup("", "memory.max", numbers))
        ilc_read_cgroup("memory", "memory.limit_in_bytes", numbers);
    return numbers[0] < machine_memory() ? numbers[0] : 0;
}

size_t gc_total_memory(void) {
    size_t container = container_memory();
    return container ? container : machine_memory();
}

// The number after a label in one of the kernel's files, or zero.
static size_t read_kilobytes(const char *path, const char *label) {
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    size_t size = 0;
    for (char line[256]; !size && fgets(line, sizeof line, file);)
        if (strncmp(line, label, strlen(label)) == 0)
            size = strtoull(line + strlen(label), NULL, 10) * GC_KB;
    fclose(file);
    return size;
}

// A container's own figure includes the page cache, which would make it always look full.
size_t gc_used_memory(void) {
    if (container_memory())
        return read_kilobytes("/proc/self/status", "VmRSS:");
    size_t available = read_kilobytes("/proc/meminfo", "MemAvailable:");
    return available ? machine_memory() - gc_min(available, machine_memory()) : 0;
}

size_t gc_limit_for(GcLimitSettings settings) {
    if (settings.bytes)
        return settings.bytes;
    if (settings.percent > 0 && settings.percent < 100)
        return gc_total_memory() / 100 * settings.percent;
    size_t container = container_memory();
    return container ? gc_max(container / 4 * 3, LEAST_CONTAINER_LIMIT) : 0;
}

void gc_set_heap_limit(size_t limit) {
    heap_limit = limit ? limit : SIZE_MAX;
}

size_t gc_heap_limit(void) {
    if (!heap_limit)
        gc_set_heap_limit(gc_limit_for(gc_limit_settings()));
    return heap_limit;
}
