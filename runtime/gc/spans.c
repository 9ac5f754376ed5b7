#include "runtime/gc/spans.h"

#include <pthread.h>
#include <string.h>

#include "runtime/embedder.h"
#include "runtime/gc/generations.h"
#include "runtime/gc/policy.h"

// A hole is a run of unmarked words that includes a whole line. Shorter runs are not worth a visit.
enum { LINE_SIZE = 128, SPAN_LINES = GC_SPAN_PAGES * GC_PAGE_SIZE / LINE_SIZE, LINES_AT_ONCE = 16, HOLE_CLASSES = 64 };
enum { SPANS_AT_ONCE = 64 }; // that a thread sweeps for each that it acquires
_Static_assert(GC_MAX_SMALL_SIZE + ILC_HEADER_SIZE <= HOLE_CLASSES * LINE_SIZE, "each small size has a class");

// List n holds the spans whose longest hole has n + 1 whole lines. The last has those with more too.
typedef struct {
    uint64_t filled; // a bit for each list
    GcSpan *lists[HOLE_CLASSES];
} Shelf;

_Atomic size_t gc_young_bytes;
GcSpan *gc_young_spans;

// Never held across a safepoint, so a stopped world leaves it free.
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static Shelf shelves[GC_BAND_COUNT];

// A sweep of the whole heap goes downward, so that low spans end up first in their lists and the top of the heap
// empties. No span is allocated in before it has been swept.
static struct {
    uint8_t number;
    bool is_thorough;
    size_t unswept_end, unreleased_end; // pages
    size_t kept_pages;
} sweep;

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

// ---- Sweeping

static void clear_bits_of(const GcSpan *span, uint64_t *bits) {
    size_t words = span->is_large ? 1 : span->pages * (GC_PAGE_SIZE / WORD / 64);
    memset(&bits[gc_span_start(span) / WORD / 64], 0, words * sizeof(uint64_t));
}

void gc_clear_marks(void) {
    for (GcSpan *span = gc_next_span(NULL); span; span = gc_next_span(span))
        if (span->has_old)
            clear_bits_of(span, gc_heap.marks);
}

static size_t longest_run(const uint64_t *bits, size_t count) {
    size_t longest = 0;
    for (size_t first = 0, end = 0; end < count; longest = gc_max(longest, end - first)) {
        first = gc_find_bit(bits, end, count, true);
        end = gc_find_bit(bits, first, count, false);
    }
    return longest;
}

// Each span in use must be swept again, and its old objects scanned wherever young ones have dirtied a card. So one
// with little free is left alone, the more readily while the heap is small.
static bool is_worthwhile(size_t free_count, size_t line_count) {
    enum { SMALL_HEAP_PAGES = 32 * GC_MB / GC_PAGE_SIZE };
    return free_count >= line_count / (gc_heap.used_pages < SMALL_HEAP_PAGES ? 8 : 16);
}

static void file_by_holes(GcSpan *span, bool is_thorough) {
    uint64_t free_lines[SPAN_LINES / 64] = {0};
    size_t line_count = (size_t)span->pages * GC_PAGE_SIZE / LINE_SIZE, free_count = 0;
    for (size_t i = 0; i < line_count; i += LINES_AT_ONCE)
        free_lines[i / 64] |= (uint64_t)free_lines_at(gc_span_start(span) + i * LINE_SIZE) << i % 64;
    for (size_t i = 0; i < SPAN_LINES / 64; i++)
        free_count += (size_t)__builtin_popcountll(free_lines[i]);
    span->free_bytes = (uint16_t)(free_count * LINE_SIZE);
    if (free_count == 0 || (!is_thorough && !is_worthwhile(free_count, line_count)))
        return;
    size_t class = span->band == GC_TINY ? 0 : gc_min(longest_run(free_lines, line_count), HOLE_CLASSES) - 1;
    shelves[span->band].filled |= (uint64_t)1 << class;
    push_span(&shelves[span->band].lists[class], span);
}

static void set_young(GcSpan *span, bool is_young) {
    span->is_young = is_young;
    gc_fill_bits(gc_heap.young, gc_first_page_of(span), gc_first_page_of(span) + span->pages, is_young);
}

static void sweep_span(GcSpan *span, bool is_thorough) {
    uintptr_t start = gc_span_start(span), end = gc_span_end(span);
    if (span->is_young)
        set_young(span, false);
    span->is_zero = false;
    span->has_old = span->is_large ? gc_is_marked(start + ILC_HEADER_SIZE) : gc_find_mark(start, end, true) < end;
    if (!span->has_old)
        gc_free_span(span);
    else if (!span->is_large)
        file_by_holes(span, is_thorough);
}

static void forget_young_spans(void) {
    gc_young_spans = NULL;
    gc_young_bytes = 0;
}

void gc_sweep_young(void) {
    for (GcSpan *span = gc_young_spans, *next = NULL; span; span = next) {
        next = span->next;
        sweep_span(span, false);
    }
    forget_young_spans();
}

void gc_start_sweep(bool is_thorough) {
    memset(shelves, 0, sizeof shelves);
    forget_young_spans();
    sweep.number++;
    sweep.is_thorough = is_thorough;
    sweep.unswept_end = gc_heap.top_page;
}

static void sweep_next_span(void) {
    GcSpan *span = gc_span_below(sweep.unswept_end);
    sweep.unswept_end = span ? gc_first_page_of(span) : 0;
    if (span && span->sweep_number != sweep.number) {
        span->sweep_number = sweep.number;
        if (gc_heap.has_spare_marks)
            clear_bits_of(span, gc_heap.spare_marks);
        sweep_span(span, sweep.is_thorough);
    }
    if (!sweep.unswept_end) {
        gc_heap.has_spare_marks = false;
        sweep.kept_pages = gc_pages_to_keep();
        sweep.unreleased_end = gc_free_resident_pages() > 2 * sweep.kept_pages ? gc_heap.top_page : 0;
    }
}

// False if there was nothing to do.
static bool sweep_some(size_t count) {
    if (sweep.unswept_end) {
        for (; count && sweep.unswept_end; count--)
            sweep_next_span();
    } else if (sweep.unreleased_end) {
        sweep.unreleased_end = gc_release_below(sweep.unreleased_end, sweep.kept_pages);
    } else {
        return false;
    }
    return true;
}

bool gc_continue_sweep(void) {
    pthread_mutex_lock(&lock);
    bool has_swept = sweep_some(SPANS_AT_ONCE);
    pthread_mutex_unlock(&lock);
    return has_swept;
}

void gc_finish_sweep(void) {
    while (gc_continue_sweep())
        continue;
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

static GcSpan *make_span(size_t size, bool may_use_reserve) {
    bool is_large = size > GC_MAX_SMALL_SIZE;
    size_t least = gc_align_up(size, GC_PAGE_SIZE) / GC_PAGE_SIZE;
    bool needs_reserve = !gc_may_use_pages(least, false);
    if (needs_reserve && !(may_use_reserve && gc_may_use_pages(least, true)))
        return NULL;
    size_t was_resident = gc_heap.resident_pages;
    GcSpan *span = gc_take_span(least, is_large || needs_reserve ? least : GC_SPAN_PAGES);
    if (!span)
        return NULL;
    span->is_large = is_large;
    span->sweep_number = sweep.number;
    span->band = gc_band_of(size);
    span->free_bytes = is_large ? 0 : (uint16_t)(span->pages * GC_PAGE_SIZE);
    if (is_large)
        gc_offset_growth(gc_heap.resident_pages - was_resident);
    return span;
}

// Sweeping keeps well ahead of allocation, so that the heap hardly grows while free memory waits to be found.
GcSpan *gc_acquire_span(size_t size, bool may_use_reserve) {
    pthread_mutex_lock(&lock);
    GcSpan *span = NULL;
    for (bool has_swept = true; !span && has_swept;) {
        has_swept = sweep_some(SPANS_AT_ONCE + size / GC_KB);
        do
            span = reuse_span(size);
        while (span && span->is_young); // it is being emptied
        span = span ? span : make_span(size, may_use_reserve);
    }
    if (span) {
        set_young(span, true);
        span->visited = 0;
        if (gc_note_survivors)
            span->old_words = span->has_old ? (uint16_t)gc_marked_words(span) : 0;
        push_span(&gc_young_spans, span);
        gc_young_bytes += span->is_large ? size : span->free_bytes;
    }
    pthread_mutex_unlock(&lock);
    return span;
}
