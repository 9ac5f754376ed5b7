#include "runtime/gc/spans.h"

#include <pthread.h>
#include <string.h>

#include "runtime/embedder.h"
#include "runtime/gc/generations.h"
#include "runtime/gc/policy.h"

// A hole is a run of unmarked words that includes a whole line. Shorter runs are not worth a visit.
enum { LINE_SIZE = 128, SPAN_LINES = GC_SPAN_PAGES * GC_PAGE_SIZE / LINE_SIZE, LINES_AT_ONCE = 16, HOLE_CLASSES = 64 };
_Static_assert(GC_MAX_SMALL_SIZE + ILC_HEADER_SIZE <= HOLE_CLASSES * LINE_SIZE, "each small size has a class");

// List n holds the spans whose longest hole has n + 1 whole lines. The last has those with more too.
typedef struct {
    uint64_t filled; // a bit for each list
    GcSpan *lists[HOLE_CLASSES];
} Shelf;

_Atomic size_t gc_young_bytes;

// Never held across a safepoint, so a stopped world leaves it free.
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static GcSpan *young_spans;
static Shelf shelves[GC_BAND_COUNT];

static void push_span(GcSpan **list, GcSpan *span) {
    span->next = *list;
    *list = span;
}

// A bit for each of the next 16 lines that has no mark.
static uint32_t free_lines_at(uintptr_t line) {
    return ilc_find_zeros((const uint16_t *)gc_heap.marks + line / LINE_SIZE);
}

GcHole gc_next_hole(uintptr_t from, uintptr_t span_end) {
    uintptr_t line = gc_align_up(from, LINE_SIZE);
    uint32_t free_lines = 0;
    while (line < span_end && !(free_lines = free_lines_at(line)))
        line += (size_t)LINES_AT_ONCE * LINE_SIZE;
    line += free_lines ? (size_t)__builtin_ctz(free_lines) * LINE_SIZE : 0;
    if (line >= span_end)
        return (GcHole){span_end, span_end};
    uintptr_t next_object = gc_find_mark(line, span_end, true);
    return (GcHole){gc_mark_run_start(from, line, false),
                    next_object == span_end ? span_end : next_object - ILC_HEADER_SIZE};
}

// ---- Acquiring

// Takes the span that fits most tightly. The end of a hole's last line may be the next object's header.
static GcSpan *reuse_span(size_t size) {
    Shelf *shelf = &shelves[gc_band_of(size)];
    size_t least = (size + ILC_HEADER_SIZE - 1) / LINE_SIZE;
    if (size > GC_MAX_SMALL_SIZE || !(shelf->filled >> least))
        return NULL;
    size_t class = least + (size_t)__builtin_ctzll(shelf->filled >> least);
    GcSpan *span = shelf->lists[class];
    shelf->lists[class] = span->next;
    if (!span->next)
        shelf->filled &= ~((uint64_t)1 << class);
    return span;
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
    span->band = gc_band_of(size);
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
        size_t words = span->is_large ? 1 : span->pages * (GC_PAGE_SIZE / WORD / 64);
        if (span->has_old)
            memset(&gc_heap.marks[gc_span_start(span) / WORD / 64], 0, words * sizeof(uint64_t));
    }
}

static size_t longest_run(const uint64_t *bits, size_t count) {
    size_t longest = 0;
    for (size_t first = 0, end = 0; end < count; longest = gc_max(longest, end - first)) {
        first = gc_find_bit(bits, end, count, true);
        end = gc_find_bit(bits, first, count, false);
    }
    return longest;
}

static void file_by_holes(GcSpan *span, bool is_thorough) {
    enum { WORTHWHILE_FRACTION = 8 }; // a span with less free is left alone, since each span in use must be swept again
    uint64_t free_lines[SPAN_LINES / 64] = {0};
    size_t line_count = (size_t)span->pages * GC_PAGE_SIZE / LINE_SIZE, free_count = 0;
    for (size_t i = 0; i < line_count; i += LINES_AT_ONCE)
        free_lines[i / 64] |= (uint64_t)free_lines_at(gc_span_start(span) + i * LINE_SIZE) << i % 64;
    for (size_t i = 0; i < SPAN_LINES / 64; i++)
        free_count += (size_t)__builtin_popcountll(free_lines[i]);
    span->free_bytes = (uint16_t)(free_count * LINE_SIZE);
    if (free_count == 0 || (!is_thorough && free_count < line_count / WORTHWHILE_FRACTION))
        return;
    size_t class = span->band == GC_TINY ? 0 : gc_min(longest_run(free_lines, line_count), HOLE_CLASSES) - 1;
    shelves[span->band].filled |= (uint64_t)1 << class;
    push_span(&shelves[span->band].lists[class], span);
}

static void sweep_span(GcSpan *span, bool is_thorough) {
    uintptr_t start = gc_span_start(span), end = gc_span_end(span);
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
    for (const GcSpan *span = young_spans; gc_note_survivors && span; span = span->next)
        gc_note_survivors(span, is_full);
    if (is_full) {
        memset(shelves, 0, sizeof shelves);
        for (GcSpan *span = gc_next_span(NULL); span; span = gc_next_span(span))
            sweep_span(span, is_thorough);
        for (Shelf *shelf = shelves; shelf < shelves + GC_BAND_COUNT; shelf++)
            for (size_t i = 0; i < HOLE_CLASSES; i++)
                reverse_spans(&shelf->lists[i]);
    } else {
        for (GcSpan *span = young_spans, *next = NULL; span; span = next) {
            next = span->next;
            sweep_span(span, is_thorough);
        }
    }
    young_spans = NULL;
    gc_young_bytes = 0;
}
