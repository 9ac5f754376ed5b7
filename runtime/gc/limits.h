// What the machine, the container and the program's settings allow.
#ifndef RUNTIME_GC_LIMITS_H
#define RUNTIME_GC_LIMITS_H

#include "runtime/gc/support.h"

// .NET has a heap each for small, large and pinned objects. Ours is one, which gets the sum of their limits.
enum { GC_HEAP_KINDS = 3 };

// The first eight are in the order in which GC.RefreshMemoryLimit passes them.
typedef enum {
    GC_LIMIT_BYTES,
    GC_LIMIT_PERCENT,
    GC_KIND_BYTES,
    GC_KIND_PERCENT = GC_KIND_BYTES + GC_HEAP_KINDS,
    GC_LIMIT_COUNT = GC_KIND_PERCENT + GC_HEAP_KINDS,
    GC_TOTAL_MEMORY = GC_LIMIT_COUNT,
    GC_HIGH_LOAD_PERCENT,
    GC_SETTING_COUNT
} GcSetting;

typedef struct {
    const char *variable; // without its prefix
    const char *knob;     // may be empty
} GcSettingNames;

GcSettingNames gc_setting_names(GcSetting setting);
uint64_t gc_setting(GcSetting setting); // zero if it is not set

typedef struct {
    uint64_t values[GC_LIMIT_COUNT];
} GcLimitSettings;

GcLimitSettings gc_limit_settings(void);
bool gc_are_valid_limits(GcLimitSettings settings);
size_t gc_limit_for(GcLimitSettings settings); // zero if nothing limits the heap

size_t gc_heap_limit(void); // SIZE_MAX for none; only the first call is slow
void gc_set_heap_limit(size_t limit);

size_t gc_total_memory(void);   // of the container, or else of the machine
void gc_forget_container(void); // whose limit may have changed since it was read
size_t gc_percent_of_memory(uint64_t percent);
size_t gc_used_memory(void);
uint64_t gc_high_load_percent(void); // of the total memory

#endif
