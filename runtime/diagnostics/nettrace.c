// A trace is a series of objects. Each flush writes three: the stacks, the events that refer to them, and a sequence
// point, after which the reader forgets those stacks.
//
// Events are in the order of time, so a reader may pass each on at once. They are numbered as if one thread had written
// them all, and a gap in the numbers tells of lost ones.
#include "runtime/diagnostics/nettrace.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "runtime/diagnostics/process.h"
#include "runtime/diagnostics/stacks.h"
#include "runtime/machine.h"

enum { NULL_TAG = 1, BEGIN_TAG = 5, END_TAG = 6 };
enum { TRACE_VERSION = 4, BLOCK_VERSION = 2, BLOCK_ALIGNMENT = 4, FULL_BLOCK = 100 << 10 };
enum { WRITER = 1 };         // the thread that is said to have written every event
enum { MAX_METHODS = 4096 }; // in one stack; the tools hold its size in 16 bits

// The first byte of an event says which fields differ from those of the event before.
enum {
    HAS_KIND = 1 << 0,
    HAS_SEQUENCE = 1 << 1,
    HAS_THREAD = 1 << 2,
    HAS_STACK = 1 << 3,
    HAS_ACTIVITY = 1 << 4,
    HAS_RELATED_ACTIVITY = 1 << 5,
    IS_SORTED = 1 << 6,
    HAS_SIZE = 1 << 7
};

// ---- Objects

static void put_name(DiagBytes *out, const char *name) {
    DIAG_PUT(out, "4", strlen(name));
    diag_put(out, name, strlen(name));
}

static void begin_object(DiagBytes *out, const char *type, uint32_t version) {
    DIAG_PUT(out, "11144", BEGIN_TAG, BEGIN_TAG, NULL_TAG, version, version);
    put_name(out, type);
    DIAG_PUT(out, "1", END_TAG);
}

// `size` bytes and the end tag must follow.
static void begin_block(DiagTrace *trace, const char *type, size_t size) {
    begin_object(&trace->out, type, BLOCK_VERSION);
    DIAG_PUT(&trace->out, "4", size);
    diag_put(&trace->out, NULL, -(trace->offset + trace->out.count) % BLOCK_ALIGNMENT);
}

static void put_block_of_events(DiagTrace *trace, const char *type, const DiagBytes *events, uint64_t first_time) {
    enum { HEADER_SIZE = 20, IS_COMPRESSED = 1 };
    begin_block(trace, type, HEADER_SIZE + events->count);
    DIAG_PUT(&trace->out, "2288", HEADER_SIZE, IS_COMPRESSED, first_time, trace->time);
    diag_put_bytes(&trace->out, events);
    DIAG_PUT(&trace->out, "1", END_TAG);
}

void diag_begin_trace(DiagTrace *trace, int file, uint32_t sample_interval) {
    *trace = (DiagTrace){.file = file, .time = diag_now()};
    struct timespec now;
    struct tm date = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &date);
    DiagBytes *out = &trace->out;
    diag_put(out, "Nettrace", strlen("Nettrace"));
    put_name(out, "!FastSerialization.1");
    begin_object(out, "Trace", TRACE_VERSION);
    DIAG_PUT(out, "22222222", 1900 + date.tm_year, 1 + date.tm_mon, date.tm_wday, date.tm_mday, date.tm_hour,
             date.tm_min, date.tm_sec, now.tv_nsec / DIAG_MILLISECOND);
    DIAG_PUT(out, "8844441", trace->time, DIAG_NANOSECONDS, WORD, getpid(), RhGetProcessCpuCount(), sample_interval,
             END_TAG);
}

// ---- Kinds

// The record is itself an event, of no kind and at no time.
void diag_put_kind(DiagBytes *kinds, const DiagKind *kind) {
    DiagBytes record = {0};
    DIAG_PUT(&record, "4", kind->number);
    diag_put_utf16(&record, kind->provider);
    if (kind->description.size)
        diag_put(&record, kind->description.bytes, kind->description.size);
    else // an empty name, and no fields
        DIAG_PUT(&record, "428444", kind->id, 0, kind->keywords, kind->version, kind->level, 0);
    DIAG_PUT(kinds, "11", HAS_SIZE, 0);
    diag_put_number(kinds, record.count);
    diag_put_bytes(kinds, &record);
    diag_free_bytes(&record);
}

void diag_trace_kinds(DiagTrace *trace, const DiagBytes *kinds) {
    if (kinds->count || kinds->has_failed)
        put_block_of_events(trace, "MetadataBlock", kinds, trace->time);
}

// ---- Stacks

static void put_addresses(DiagTrace *trace, uintptr_t word, DiagBytes *addresses) {
    uint32_t known = trace->words.count, number = diag_intern(&trace->words, &word, sizeof word);
    if (number > known) {
        diag_put_methods(&trace->methods, word);
        DIAG_PUT(&trace->method_ends, "4", trace->methods.count / sizeof(uint32_t));
    }
    if (!number || trace->method_ends.has_failed)
        return;
    const uint32_t *ends = (const uint32_t *)trace->method_ends.items;
    for (uint32_t i = number > 1 ? ends[number - 2] : 0; i < ends[number - 1]; i++)
        if (addresses->count < MAX_METHODS * WORD) // one byte in, as a return address would be
            DIAG_PUT(addresses, "8", diag_method_address(((const uint32_t *)trace->methods.items)[i]) + 1);
}

static void put_stacks(DiagTrace *trace) {
    DiagBytes block = {0}, addresses = {0};
    DIAG_PUT(&block, "44", 1, trace->stacks.count);
    for (uint32_t number = 1; number <= trace->stacks.count; number++) {
        size_t size = 0;
        const uintptr_t *stack = diag_key(&trace->stacks, number, &size);
        addresses.count = 0;
        for (size_t i = 0; i < size / sizeof *stack; i++)
            put_addresses(trace, stack[i], &addresses);
        DIAG_PUT(&block, "4", addresses.count);
        diag_put_bytes(&block, &addresses);
    }
    begin_block(trace, "StackBlock", block.count);
    diag_put_bytes(&trace->out, &block);
    DIAG_PUT(&trace->out, "1", END_TAG);
    diag_free_bytes(&block);
    diag_free_bytes(&addresses);
}

// ---- Events

static bool differ(const DiagGuid *left, const DiagGuid *right) {
    return memcmp(left, right, sizeof *left) != 0;
}

bool diag_trace_event(DiagTrace *trace, const DiagEvent *event) {
    DiagBytes *out = &trace->events;
    const DiagEvent *previous = &trace->previous;
    uint32_t stack = event->depth ? diag_intern(&trace->stacks, event->stack, event->depth * sizeof *event->stack) : 0;
    uint32_t size = event->parts->size;
    bool is_first = !out->count;
    trace->time = event->time > trace->time ? event->time : trace->time; // it may have begun before the trace
    if (is_first)
        trace->first_time = trace->time;

    uint32_t flags = IS_SORTED | (is_first ? HAS_SEQUENCE : 0) | (event->kind != previous->kind ? HAS_KIND : 0) |
                     (event->thread != previous->thread ? HAS_THREAD : 0) |
                     (stack != trace->previous_stack ? HAS_STACK : 0) |
                     (differ(&event->activity, &previous->activity) ? HAS_ACTIVITY : 0) |
                     (differ(&event->related_activity, &previous->related_activity) ? HAS_RELATED_ACTIVITY : 0) |
                     (size != trace->previous_size ? HAS_SIZE : 0);
    DIAG_PUT(out, "1", flags);
    if (flags & HAS_KIND)
        diag_put_number(out, event->kind);
    if (flags & HAS_SEQUENCE) {
        diag_put_number(out, trace->count); // the reader adds one for each event
        DIAG_PUT(out, "11", WRITER, 0);     // and its processor
    }
    if (flags & HAS_THREAD)
        diag_put_number(out, event->thread);
    if (flags & HAS_STACK)
        diag_put_number(out, stack);
    diag_put_number(out, trace->time - previous->time);
    diag_put(out, &event->activity, flags & HAS_ACTIVITY ? sizeof(DiagGuid) : 0);
    diag_put(out, &event->related_activity, flags & HAS_RELATED_ACTIVITY ? sizeof(DiagGuid) : 0);
    if (flags & HAS_SIZE)
        diag_put_number(out, size);
    diag_put(out, event->parts->bytes, size);

    trace->count++;
    trace->previous = *event;
    trace->previous.time = trace->time;
    trace->previous_stack = stack;
    trace->previous_size = size;
    return out->count + trace->stacks.keys.count >= FULL_BLOCK;
}

bool diag_flush_trace(DiagTrace *trace, uint32_t lost) {
    enum { SEQUENCE_POINT_SIZE = 24 };
    bool has_events = trace->events.count || trace->events.has_failed;
    if (trace->stacks.count)
        put_stacks(trace);
    if (has_events)
        put_block_of_events(trace, "EventBlock", &trace->events, trace->first_time);
    if (has_events || lost) {
        begin_block(trace, "SPBlock", SEQUENCE_POINT_SIZE);
        DIAG_PUT(&trace->out, "84841", trace->time, 1, WRITER, trace->count += lost, END_TAG);
    }
    diag_free_table(&trace->stacks);
    trace->events.count = trace->previous_stack = trace->previous_size = 0;
    trace->previous = (DiagEvent){0};
    trace->offset += trace->out.count;
    return diag_send(trace->file, &trace->out);
}

void diag_end_trace(DiagTrace *trace) {
    diag_flush_trace(trace, 0);
    DIAG_PUT(&trace->out, "1", NULL_TAG);
    diag_send(trace->file, &trace->out);
}

void diag_free_trace(DiagTrace *trace) {
    diag_free_bytes(&trace->out);
    diag_free_bytes(&trace->events);
    diag_free_bytes(&trace->methods);
    diag_free_bytes(&trace->method_ends);
    diag_free_table(&trace->words);
}
