#include "runtime/gc/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "runtime/embedder.h"

#define LEAST_CONTAINER_LIMIT (20 * GC_MB) // as in .NET

// Both are zero until they are known.
static _Atomic size_t heap_limit;
static _Atomic size_t container_limit;

// ---- Settings

// Arrays of characters need no relocations.
static const struct {
    char variable[sizeof "GCHeapHardLimitSOHPercent"], knob[sizeof "System.GC.HeapHardLimitSOHPercent"];
} names[GC_SETTING_COUNT] = {
    [GC_LIMIT_BYTES] = {"GCHeapHardLimit", "System.GC.HeapHardLimit"},
    [GC_LIMIT_PERCENT] = {"GCHeapHardLimitPercent", "System.GC.HeapHardLimitPercent"},
    [GC_KIND_BYTES] = {"GCHeapHardLimitSOH", "System.GC.HeapHardLimitSOH"},
    {"GCHeapHardLimitLOH", "System.GC.HeapHardLimitLOH"},
    {"GCHeapHardLimitPOH", "System.GC.HeapHardLimitPOH"},
    [GC_KIND_PERCENT] = {"GCHeapHardLimitSOHPercent", "System.GC.HeapHardLimitSOHPercent"},
    {"GCHeapHardLimitLOHPercent", "System.GC.HeapHardLimitLOHPercent"},
    {"GCHeapHardLimitPOHPercent", "System.GC.HeapHardLimitPOHPercent"},
    [GC_TOTAL_MEMORY] = {"GCTotalPhysicalMemory", ""},
    [GC_HIGH_LOAD_PERCENT] = {"GCHighMemPercent", "System.GC.HighMemoryPercent"},
};

GcSettingNames gc_setting_names(GcSetting setting) {
    return (GcSettingNames){names[setting].variable, names[setting].knob};
}

// As in .NET, a variable is hexadecimal and wins over runtimeconfig.json, even if it is zero.
uint64_t gc_setting(GcSetting setting) {
    uint64_t value = 0;
    if (ilc_read_variable(names[setting].variable, 16, &value) || !*names[setting].knob)
        return value;
    return ilc_read_knob(names[setting].knob);
}

GcLimitSettings gc_limit_settings(void) {
    GcLimitSettings settings;
    for (GcSetting setting = 0; setting < GC_LIMIT_COUNT; setting++)
        settings.values[setting] = gc_setting(setting);
    return settings;
}

static uint64_t sum_of_kinds(const uint64_t *values) {
    uint64_t sum = 0;
    for (int kind = 0; kind < GC_HEAP_KINDS; kind++)
        sum = __builtin_elementwise_add_sat(sum, values[kind]);
    return sum;
}

// A limit for one kind of heap needs one for each other kind, in the same unit.
bool gc_are_valid_limits(GcLimitSettings settings) {
    const uint64_t *bytes = &settings.values[GC_KIND_BYTES], *percent = &settings.values[GC_KIND_PERCENT];
    if (sum_of_kinds(bytes))
        return bytes[0] && bytes[1] && bytes[2];
    return !sum_of_kinds(percent) || (percent[0] && percent[1] && percent[2] && sum_of_kinds(percent) < 100);
}

// ---- The machine and the container

static size_t machine_memory(void) {
    struct sysinfo info = {0};
    sysinfo(&info);
    return info.totalram * info.mem_unit;
}

// Zero if there is no container, or it allows more than the machine has. A setting can stand in for one.
static size_t container_memory(void) {
    size_t limit = container_limit;
    if (!limit) {
        size_t stated = gc_setting(GC_TOTAL_MEMORY);
        limit = stated ? stated : gc_max(ilc_memory_quota(ILC_THIS_PROCESS), 1);
        container_limit = limit = stated || limit < machine_memory() ? limit : SIZE_MAX;
    }
    return limit == SIZE_MAX ? 0 : limit;
}

void gc_forget_container(void) {
    container_limit = 0;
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

uint64_t gc_high_load_percent(void) {
    enum { USUAL = 90, MOST = 99 }; // as in .NET
    uint64_t percent = gc_setting(GC_HIGH_LOAD_PERCENT);
    return percent ? gc_min(percent, MOST) : USUAL;
}

// ---- The heap's limit

size_t gc_percent_of_memory(uint64_t percent) {
    size_t total = gc_total_memory();
    return total / 100 * percent + total % 100 * percent / 100;
}

// In .NET's order of precedence.
size_t gc_limit_for(GcLimitSettings settings) {
    const uint64_t *values = settings.values;
    if (sum_of_kinds(&values[GC_KIND_BYTES]))
        return sum_of_kinds(&values[GC_KIND_BYTES]);
    if (sum_of_kinds(&values[GC_KIND_PERCENT]))
        return gc_percent_of_memory(sum_of_kinds(&values[GC_KIND_PERCENT]));
    if (values[GC_LIMIT_BYTES])
        return values[GC_LIMIT_BYTES];
    if (values[GC_LIMIT_PERCENT] > 0 && values[GC_LIMIT_PERCENT] < 100)
        return gc_percent_of_memory(values[GC_LIMIT_PERCENT]);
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
