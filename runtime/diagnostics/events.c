// The tools know the fields of these events from the runtime's manifest, by provider, id and version.
#include "runtime/diagnostics/events.h"

static const char RUNTIME[] = DIAG_RUNTIME_PROVIDER, RUNDOWN[] = DIAG_RUNTIME_PROVIDER "Rundown";

enum { ALWAYS, ERROR = 2, INFORMATIONAL = 4, VERBOSE };
enum { GC = 1, LOADER = 8, JIT = 0x10, CONTENTION = 0x4000, EXCEPTIONS = 0x8000, THREADING = 0x10000 };
#define THREAD_TRANSFER (1ULL << 31)
#define MONITORING (1ULL << 33)
#define WAITS (1ULL << 42)

static const struct {
    const char *provider;
    uint16_t id;
    uint8_t version, level;
    uint64_t keywords;
} kinds[] = {
    [DIAG_SAMPLE] = {"Microsoft-DotNETCore-SampleProfiler", 0, 0, INFORMATIONAL, 0},
    [DIAG_ALLOCATION] = {RUNTIME, 10, 4, VERBOSE, GC},
    [DIAG_PROCESS] = {"Microsoft-DotNETCore-EventPipe", 1, 1, ALWAYS, 0},
    [DIAG_RUNDOWN_RUNTIME] = {RUNDOWN, 187, 0, INFORMATIONAL, 0},
    [DIAG_RUNDOWN_START] = {RUNDOWN, 148, 1, INFORMATIONAL, JIT | LOADER},
    [DIAG_RUNDOWN_MODULE] = {RUNDOWN, 154, 1, INFORMATIONAL, LOADER},
    [DIAG_RUNDOWN_METHOD] = {RUNDOWN, 144, 1, INFORMATIONAL, JIT},
    [DIAG_RUNDOWN_END] = {RUNDOWN, 146, 1, INFORMATIONAL, JIT | LOADER},
    // runtime/event_pipe.c names the rest, and writes their fields.
    {RUNTIME, 1, 2, INFORMATIONAL, GC},
    {RUNTIME, 2, 1, INFORMATIONAL, GC},
    {RUNTIME, 3, 1, INFORMATIONAL, GC},
    {RUNTIME, 4, 2, INFORMATIONAL, GC},
    {RUNTIME, 7, 1, INFORMATIONAL, GC},
    {RUNTIME, 8, 1, INFORMATIONAL, GC},
    {RUNTIME, 9, 1, INFORMATIONAL, GC},
    {RUNTIME, 35, 0, INFORMATIONAL, GC},
    {RUNTIME, 50, 0, INFORMATIONAL, THREADING},
    {RUNTIME, 51, 0, INFORMATIONAL, THREADING},
    {RUNTIME, 54, 0, INFORMATIONAL, THREADING},
    {RUNTIME, 55, 0, INFORMATIONAL, THREADING},
    {RUNTIME, 56, 0, VERBOSE, THREADING},
    {RUNTIME, 57, 0, INFORMATIONAL, THREADING},
    {RUNTIME, 59, 0, INFORMATIONAL, THREADING},
    {RUNTIME, 60, 0, VERBOSE, THREADING},
    {RUNTIME, 63, 0, VERBOSE, THREADING | THREAD_TRANSFER},
    {RUNTIME, 64, 0, VERBOSE, THREADING | THREAD_TRANSFER},
    {RUNTIME, 65, 0, VERBOSE, THREADING},
    {RUNTIME, 80, 1, ERROR, EXCEPTIONS | MONITORING},
    {RUNTIME, 81, 2, INFORMATIONAL, CONTENTION},
    {RUNTIME, 90, 0, INFORMATIONAL, CONTENTION},
    {RUNTIME, 91, 1, INFORMATIONAL, CONTENTION},
    {RUNTIME, 301, 0, VERBOSE, WAITS},
    {RUNTIME, 302, 0, VERBOSE, WAITS},
};
_Static_assert(sizeof kinds / sizeof *kinds <= DIAG_FIRST_DEFINED, "built-in kinds need numbers of their own");

DiagKind diag_built_in_kind(uint32_t number) {
    return (DiagKind){kinds[number].provider, kinds[number].id,       kinds[number].version,
                      kinds[number].level,    kinds[number].keywords, .number = number};
}

uint32_t diag_runtime_kind(uint32_t id) {
    for (uint32_t number = 1; number < sizeof kinds / sizeof *kinds; number++)
        if (kinds[number].provider == RUNTIME && kinds[number].id == id)
            return number;
    return 0;
}
