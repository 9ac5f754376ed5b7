// Writes events in the nettrace format: version 4, with the tags in descriptions that version 5 allows.
#ifndef RUNTIME_DIAGNOSTICS_NETTRACE_H
#define RUNTIME_DIAGNOSTICS_NETTRACE_H

#include "runtime/diagnostics/events.h"
#include "runtime/diagnostics/table.h"

// A trace gives each method an address of its own, by its number, so that the tools show inlined methods too.
enum { DIAG_METHOD_SIZE = 16 };
static inline uint64_t diag_method_address(uint32_t number) {
    return ((uint64_t)1 << 32) + (uint64_t)number * DIAG_METHOD_SIZE;
}

typedef struct {
    int file;
    DiagBytes out;   // not yet sent
    uint64_t offset; // of those bytes in the trace
    uint64_t time;   // of the last event
    uint32_t count;  // of events, lost ones included

    // The block that is being filled, and what its last event left for the next to repeat.
    DiagBytes events;
    DiagTable stacks;
    uint64_t first_time;
    DiagEvent previous;
    uint32_t previous_stack, previous_size;

    // The words that stacks have held. The methods at each are a run in `methods`, up to its uint32_t in `method_ends`.
    DiagTable words;
    DiagBytes methods, method_ends;
} DiagTrace;

// Adds the record that tells a reader of one kind of event.
void diag_put_kind(DiagBytes *kinds, const DiagKind *kind);

void diag_begin_trace(DiagTrace *trace, int file, uint32_t sample_interval);
void diag_trace_kinds(DiagTrace *trace, const DiagBytes *kinds); // before their first events
// The event's payload is one part. Returns whether the block is full, and should be flushed.
bool diag_trace_event(DiagTrace *trace, const DiagEvent *event);
// Sends all that was added, and the news of `lost` more events. False from the first time that it cannot be sent.
bool diag_flush_trace(DiagTrace *trace, uint32_t lost);
void diag_end_trace(DiagTrace *trace);
void diag_free_trace(DiagTrace *trace); // the file stays open

#endif
