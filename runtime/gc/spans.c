#include "runtime/gc/spans.h"

#include <pthread.h>
#include <string.h>

#include "runtime/gc/generations.h"
#include "runtime/gc/policy.h"

// A hole is a run of unmarked words that includes a whole line. Shorter runs are not worth a visit.
enum { LINE_SIZE = 128, HOLE_CLASSES = 8 };
typedef uint16_t __attribute__((may_alias)) LineMarks;

_Atomic size_t gc_young_bytes;

// Never held across a safepoint, so a stopped world leaves it free.
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static GcSpan *young_spans;
// List n holds the spans whose largest hole has LINE_SIZE << n bytes or more, give or take a header.
static GcSpan *spans_with_holes[HOLE_CLASSES];

static void push_span(GcSpan **list, GcSpan *span) {
    span->next = *list;
    *list = span;
}

GcHole gc_next_hole(uintptr_t from, uintptr_t span_end) {
    const LineMarks *lines = (const LineMarks *)gc_heap.marks;
    uintptr_t line = gc_align_up(from, LINE_SIZE);
    while (line < span_end && lines[line / LINE_SIZE])
        line += LINE_SIZE;
    if (line >= span_end)
        return (GcHole){span_end, span_end};
    uintptr_t next_object = gc_find_mark(line, span_end, true);
    return (GcHole){gc_mark_run_start(from, line, false),
                    next_object == span_end ? span_end : next_object - ILC_HEADER_SIZE};
}

// ---- Acquiring

static GcSpan *reuse_span(size_t size) {
    for (size_t i = 0; i < HOLE_CLASSES; i++) {
        GcSpan *span = spans_with_holes[i];
        if (span && size + ILC_HEADER_SIZE <= (size_t)LINE_SIZE << i) {
            spans_with_holes[i] = span->next;
            return span;
        }
    }
    return NULL;
}

static GcSpan *make_span(size_t size) {
    bool is_large = size > GC_MAX_SMALL_SIZE;
    size_t least = gc_align_up(size, GC_PAGE_SIZE) / GC_PAGE_SIZE;
    if (!gc_may_use_pages(least))
        return NULL;
    size_t was_resident = gc_heap.resident_pages;
    GcSpan *span = gc_take_span(least, is_large ? least : GC_SPAN_PAGES);
    if (!span)
        return NULL;
    span->is_large = is_large;
    span->free_bytes = is_large ? 0 : (uint16_t)(span->pages * GC_PAGE_SIZE);
    if (is_large)
        gc_offset_growth(gc_heap.resident_pages - was_resident);
    return span;
}

GcSpan *gc_acquire_span(size_t size) {
    pthread_mutex_lock(&lock);
    GcSpan *span = reuse_span(size);
    if (!span)
        span = make_span(size);
    if (span) {
        span->is_young = true;
        span->visited = 0;
        push_span(&young_spans, span);
        gc_young_bytes += span->is_large ? size : span->free_bytes;
    }
    pthread_mutex_unlock(&lock);
    return span;
}

// ---- Sweeping

void gc_clear_marks(void) {
    for (GcSpan *span = gc_next_span(NULL); span; span = gc_next_span(span)) {
        size_t words = span->is_large ? 1 : span->pages * (GC_PAGE_SIZE / GC_WORD / 64);
        if (span->has_old)
            memset(&gc_heap.marks[gc_span_start(span) / GC_WORD / 64], 0, words * sizeof(uint64_t));
    }
}

static void file_by_holes(GcSpan *span, bool is_thorough) {
    enum { WORTHWHILE_FRACTION = 8 };
    uintptr_t start = gc_span_start(span), end = gc_span_end(span);
    size_t free_bytes = 0, largest = 0;
    for (GcHole hole = gc_next_hole(start, end); hole.start < end; hole = gc_next_hole(hole.end, end)) {
        free_bytes += hole.end - hole.start;
        largest = gc_max(largest, hole.end - hole.start);
    }
    span->free_bytes = (uint16_t)free_bytes;
    if (free_bytes == 0 || (!is_thorough && free_bytes < (end - start) / WORTHWHILE_FRACTION))
        return;
    size_t class = 63 - (size_t)__builtin_clzll((largest + ILC_HEADER_SIZE) / LINE_SIZE);
    push_span(&spans_with_holes[gc_min(class, HOLE_CLASSES - 1)], span);
}

static void sweep_span(GcSpan *span, bool is_thorough) {
    uintptr_t start = gc_span_start(span), end = gc_span_end(span);
    if (gc_note_survivors && span->is_young)
        gc_note_survivors(span);
    span->is_young = span->is_zero = false;
    span->has_old = span->is_large ? gc_is_marked(start + ILC_HEADER_SIZE) : gc_find_mark(start, end, true) < end;
    if (!span->has_old)
        gc_free_span(span);
    else if (!span->is_large)
        file_by_holes(span, is_thorough);
}

// Low addresses go first, so that the top of the heap empties.
static void reverse_spans(GcSpan **list) {
    GcSpan *span = *list;
    *list = NULL;
    for (GcSpan *next = NULL; span; span = next) {
        next = span->next;
        push_span(list, span);
    }
}

void gc_sweep(bool is_full, bool is_thorough) {
    if (is_full) {
        memset(spans_with_holes, 0, sizeof spans_with_holes);
        for (GcSpan *span = gc_next_span(NULL); span; span = gc_next_span(span))
            sweep_span(span, is_thorough);
        for (size_t i = 0; i < HOLE_CLASSES; i++)
            reverse_spans(&spans_with_holes[i]);
    } else {
        for (GcSpan *span = young_spans, *next = NULL; span; span = next) {
            next = span->next;
            sweep_span(span, is_thorough);
        }
    }
    young_spans = NULL;
    gc_young_bytes = 0;
}
