// Events and their kinds, and the kinds that the runtime itself defines.
#ifndef RUNTIME_DIAGNOSTICS_EVENTS_H
#define RUNTIME_DIAGNOSTICS_EVENTS_H

#include "runtime/diagnostics/diagnostics.h"

#define DIAG_RUNTIME_PROVIDER "Microsoft-Windows-DotNETRuntime"
enum { DIAG_MAX_PAYLOAD = UINT16_MAX }; // the tools read no more

typedef struct {
    const char *provider;
    uint32_t id, version, level;
    uint64_t keywords;
    uint32_t number;      // tells it from every other kind that the process has had
    DiagPart description; // its name and fields in a trace's encoding; empty if the tools know them
} DiagKind;

typedef struct {
    uint32_t kind; // its number
    uint32_t thread;
    uint64_t time;
    DiagGuid activity, related_activity;
    const uintptr_t *stack; // as in stacks.h
    uint32_t depth;
    uint32_t part_count;
    const DiagPart *parts; // of the payload
} DiagEvent;

// The first built-in kinds, by their numbers. Those of event sources start at DIAG_FIRST_DEFINED.
enum {
    DIAG_SAMPLE = 1,
    DIAG_ALLOCATION,
    DIAG_PROCESS,
    DIAG_RUNDOWN_RUNTIME,
    DIAG_RUNDOWN_START,
    DIAG_RUNDOWN_MODULE,
    DIAG_RUNDOWN_METHOD,
    DIAG_RUNDOWN_END,
    DIAG_FIRST_DEFINED = 64
};

DiagKind diag_built_in_kind(uint32_t number);
// The number of an event of the runtime's provider, or zero.
uint32_t diag_runtime_kind(uint32_t id);

#endif
