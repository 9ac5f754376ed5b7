#include "runtime/gc/heap.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "runtime/embedder.h"

#define LARGEST_HEAP ((size_t)ILC_CARD_COUNT << ILC_CARD_SHIFT) // so that no two of its addresses share a card
#define SMALLEST_HEAP (32 * GC_MB) // the least that is tried, where the address space is limited
#define HUGE_PAGE (2 * GC_MB)      // the heap asks for these only past its first, so that a small program stays small
#define OPENING_STEP (8 * GC_MB)
#define RELEASE_STEP (4 * GC_MB) // so that the lock is soon free again
#define BYTES_PER_MARK_BYTE ((size_t)WORD * 8)

GcHeap gc_heap;

static uint64_t *resident; // a bit for each page that may hold something other than zeros
static size_t open_size;   // of the part of the heap that is writable

// Where the search for a run of 2^n pages or more goes on. Freeing a span starts each afresh.
enum { SEARCH_CLASSES = 12 };
static uint32_t search_starts[SEARCH_CLASSES];

static void *carve(uintptr_t *cursor, size_t size) {
    *cursor += size;
    return (void *)(*cursor - size);
}

// Where pages have 16 or 64 KB, a huge one has 32 or 512 MB, which is too much to pay for touching a byte.
static bool wants_huge_pages(void) {
    return ilc_page_size() == GC_PAGE_SIZE;
}

static void reserve_quietly(const char *memory, size_t size) {
    gc_advise(memory, memory + size, MADV_DONTDUMP);
    if (!wants_huge_pages())
        gc_advise(memory, memory + size, MADV_NOHUGEPAGE);
}

// The heap's own pages are only addresses until they are opened. So they count neither as the process's data nor as
// promised memory, and no core file has them.
static bool try_reserve(size_t size) {
    size_t pages = size / GC_PAGE_SIZE;
    size_t bitmap = size / BYTES_PER_MARK_BYTE;
    size_t tables = 2 * bitmap + pages * (sizeof(GcSpan) + sizeof(uint32_t) + 1) + 3 * (pages / 8);
    size_t total = tables + HUGE_PAGE + size;
    void *memory = mmap(NULL, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    reserve_quietly(memory, total);
    if (mprotect(memory, tables, PROT_READ | PROT_WRITE) != 0) {
        munmap(memory, total);
        return false;
    }
    uintptr_t cursor = (uintptr_t)memory;
    uintptr_t marks = (uintptr_t)carve(&cursor, 2 * bitmap);
    gc_heap.spans = carve(&cursor, pages * sizeof(GcSpan));
    gc_heap.heads = carve(&cursor, pages * sizeof(uint32_t));
    gc_heap.owed_cards = carve(&cursor, pages);
    gc_heap.used = carve(&cursor, pages / 8);
    gc_heap.young = carve(&cursor, pages / 8);
    resident = carve(&cursor, pages / 8);
    gc_heap.base = gc_align_up(cursor, HUGE_PAGE);
    gc_heap.size = size;
    gc_heap.marks = (uint64_t *)(marks - gc_heap.base / BYTES_PER_MARK_BYTE);
    gc_heap.spare_marks = (uint64_t *)((char *)gc_heap.marks + bitmap);
    return true;
}

// What a limit of the process leaves once the cards are counted.
static size_t room_under(int resource) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    return limit.rlim_cur - gc_min(limit.rlim_cur, sizeof ilc_cards);
}

// Threads and malloc reserve many more addresses than they use, so they are left more of those than of data.
void gc_reserve_heap(void) {
    size_t size = gc_min(LARGEST_HEAP, gc_min(room_under(RLIMIT_AS) / 2, room_under(RLIMIT_DATA) / 4 * 3));
    for (; !try_reserve(gc_max(size & -OPENING_STEP, SMALLEST_HEAP)); size /= 2)
        if (size <= SMALLEST_HEAP)
            gc_fail("cannot reserve addresses for the heap");
    reserve_quietly((const char *)ilc_cards, sizeof ilc_cards);
}

static bool open_below(size_t page) {
    size_t size = gc_align_up(page * GC_PAGE_SIZE, OPENING_STEP);
    if (size <= open_size)
        return true;
    void *start = (void *)(gc_heap.base + open_size);
    if (mprotect(start, size - open_size, PROT_READ | PROT_WRITE) != 0)
        return false;
    madvise(start, size - open_size, MADV_DODUMP);
    open_size = size;
    return true;
}

static bool outgrows(size_t page, size_t bytes) {
    return wants_huge_pages() && gc_heap.top_page <= bytes / GC_PAGE_SIZE && page > bytes / GC_PAGE_SIZE;
}

// The heap, and later its bitmaps, get huge pages once they outgrow one. That saves page faults and misses in the TLB.
static void raise_top(size_t page) {
    if (outgrows(page, HUGE_PAGE))
        madvise((void *)(gc_heap.base + HUGE_PAGE), gc_heap.size - HUGE_PAGE, MADV_HUGEPAGE);
    size_t bitmaps = 2 * gc_heap.size / BYTES_PER_MARK_BYTE; // which end where the spans begin
    if (outgrows(page, HUGE_PAGE * BYTES_PER_MARK_BYTE))
        madvise((char *)gc_heap.spans - bitmaps, bitmaps, MADV_HUGEPAGE);
    gc_heap.top_page = gc_max(gc_heap.top_page, page);
}

static GcSpan *make_span(size_t first, size_t end) {
    size_t fresh = gc_fill_bits(resident, first, end, true);
    gc_heap.resident_pages += fresh;
    gc_heap.used_pages += gc_fill_bits(gc_heap.used, first, end, true);
    raise_top(end);
    for (size_t page = first; page < end; page++)
        gc_heap.heads[page] = (uint32_t)first;
    gc_heap.spans[first] = (GcSpan){.pages = (uint32_t)(end - first), .is_zero = fresh == end - first};
    return &gc_heap.spans[first];
}

GcSpan *gc_take_span(size_t least, size_t most) {
    size_t limit = gc_heap.size / GC_PAGE_SIZE;
    uint32_t *start = &search_starts[gc_min(63 - (size_t)__builtin_clzll(least), SEARCH_CLASSES - 1)];
    for (size_t first = *start, end = 0; first + least <= limit; first = end) {
        first = gc_find_bit(gc_heap.used, first, limit, false);
        end = gc_find_bit(gc_heap.used, first, gc_min(first + most, limit), true);
        if (end - first >= least) {
            if (!open_below(end))
                break;
            *start = (uint32_t)end;
            return make_span(first, end);
        }
    }
    return NULL;
}

void gc_free_span(GcSpan *span) {
    size_t first = gc_first_page_of(span);
    gc_heap.used_pages -= gc_fill_bits(gc_heap.used, first, first + span->pages, false);
    memset(search_starts, 0, sizeof search_starts);
}

GcSpan *gc_next_span(const GcSpan *previous) {
    size_t page = previous ? gc_first_page_of(previous) + previous->pages : 0;
    page = gc_find_bit(gc_heap.used, page, gc_heap.top_page, true);
    return page < gc_heap.top_page ? &gc_heap.spans[page] : NULL;
}

GcSpan *gc_span_below(size_t page) {
    size_t end = gc_run_start(gc_heap.used, 0, page, false);
    return end ? &gc_heap.spans[gc_heap.heads[end - 1]] : NULL;
}

size_t gc_marked_words(const GcSpan *span) {
    size_t count = 0;
    for (size_t word = gc_span_start(span) / WORD; word < gc_span_end(span) / WORD; word += 64)
        count += (size_t)__builtin_popcountll(gc_heap.marks[word / 64]);
    return count;
}

// A part of a table that holds nothing that is needed.
static void release_table(const void *from, const void *to) {
    gc_advise(from, to, MADV_DONTNEED);
}

// Free pages stay if they share one of the system's with a page outside the run.
static bool release_run(size_t first, size_t end) {
    size_t group = ilc_page_size() / GC_PAGE_SIZE;
    end &= -group;
    first = gc_find_bit(resident, gc_align_up(first, group), end, true) & -group;
    uintptr_t from = gc_heap.base + first * GC_PAGE_SIZE, to = gc_heap.base + end * GC_PAGE_SIZE;
    if (!gc_advise((void *)from, (void *)to, MADV_DONTNEED))
        return false;
    gc_heap.resident_pages -= gc_fill_bits(resident, first, end, false);
    release_table(&gc_heap.marks[from / WORD / 64], &gc_heap.marks[to / WORD / 64]);
    release_table(&gc_heap.spare_marks[from / WORD / 64], &gc_heap.spare_marks[to / WORD / 64]);
    release_table(&gc_heap.spans[first], &gc_heap.spans[end]);
    release_table(gc_card_of(from), gc_card_of(to));
    return true;
}

size_t gc_release_below(size_t page, size_t kept) {
    size_t end = 0;
    do {
        end = gc_run_start(gc_heap.used, 0, page, true);
        if (!end || gc_free_resident_pages() <= kept)
            return 0;
        size_t step_start = (end - 1) & -(RELEASE_STEP / GC_PAGE_SIZE);
        size_t most = gc_min(end - step_start, gc_free_resident_pages() - kept);
        page = gc_run_start(gc_heap.used, end - most, end, false);
    } while (!release_run(page, end));
    return page;
}

void gc_release_pages(size_t kept) {
    for (size_t page = gc_heap.top_page; page;)
        page = gc_release_below(page, kept);
}
