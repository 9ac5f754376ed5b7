// What the rest of the runtime asks of this folder, which answers dotnet-trace and its kin. See docs/tracing.md.
//
// A program carries the folder only if its start-up code mentions ilc_diagnostics. In any other, these functions are
// NULL.
#ifndef RUNTIME_DIAGNOSTICS_DIAGNOSTICS_H
#define RUNTIME_DIAGNOSTICS_DIAGNOSTICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <uchar.h>

#define DIAG_IF_LINKED __attribute__((weak, visibility("hidden")))

typedef struct {
    uint8_t bytes[16];
} DiagGuid;

// The class library's EventData and EVENT_FILTER_DESCRIPTOR.
typedef struct {
    const void *bytes;
    uint32_t size, type;
} DiagPart;

// ---- Event sources, each of which is a provider. These are called in native mode.

// Tells a source that a session wants it, or with a NULL `session` that one has ended. The level and the keywords are
// those of all sessions together.
typedef void DiagCallback(const DiagGuid *session, int32_t is_enabled, uint8_t level, uint64_t any_keywords,
                          uint64_t all_keywords, const DiagPart *arguments, void *context);

// Both give zero if memory runs out.
DIAG_IF_LINKED intptr_t diag_add_provider(const char16_t *name, DiagCallback *callback, void *context);
DIAG_IF_LINKED intptr_t diag_define_event(intptr_t provider, uint32_t id, uint64_t keywords, uint32_t version,
                                          uint32_t level, const void *description, uint32_t size);
// Once this returns, the callback is not called again, and the provider's events are ignored.
DIAG_IF_LINKED void diag_remove_provider(intptr_t provider);
DIAG_IF_LINKED void diag_write_event(intptr_t event, const DiagPart *parts, uint32_t count, const DiagGuid *activity,
                                     const DiagGuid *related_activity);

// ---- The runtime's own events

DIAG_IF_LINKED bool diag_has_sessions(void);
// `time` is zero for now. The holder of the world's lock may give an earlier one, in nanoseconds of the monotonic
// clock.
DIAG_IF_LINKED void diag_write_runtime_event(uint32_t id, uint64_t time, DiagPart payload, const DiagGuid *activity);

// ---- The handler of SIGTERM and the like, which removes the socket and ends the process

DIAG_IF_LINKED void diag_on_request_to_end(int number);

// ---- What runtime/managed/Tools.cs passes and calls

// The texts are UTF-8, and last as long as the process.
typedef struct {
    const char *name, *version, *runtime_identifier;
    char **arguments;                             // main's
    char *(*name_type)(const void *method_table); // the caller frees the name; NULL if memory runs out
} DiagProgram;

typedef struct {
    bool (*start)(const DiagProgram *program); // false if the environment turns diagnostics off
    void (*finish_traces)(void);
    void (*take_uncanceled_signal)(int32_t number);
} DiagEntries;

extern const DiagEntries ilc_diagnostics;

#endif
