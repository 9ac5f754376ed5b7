// The heap is one range of pages, handed out in spans. A span holds small objects side by side, or one large object.
//
// The mark bitmap has a bit for each word. Marking a small object sets the bits of all its words but the header, so
// objects are runs of ones and free memory is a long run of zeros. A large object sets only its first bit. Marks stay
// until the next full collection: a marked object is old, and any other is young or dead. A spare bitmap
// of the same form takes the marks of a cycle (cycle.c), and is otherwise clear.
#ifndef RUNTIME_GC_HEAP_H
#define RUNTIME_GC_HEAP_H

#include "runtime/format/abi.h"
#include "runtime/gc/support.h"

enum {
    GC_PAGE_SIZE = 4096,
    GC_CACHE_LINE = 64,
    GC_SPAN_PAGES = 8,       // the most in a span of small objects
    GC_MAX_SMALL_SIZE = 8184 // counts the header, as every size does
};

// Each span of small objects serves one band of sizes, so that tiny survivors do not cut up the holes that bigger
// objects need. Only tiny spans are allocated in inline, and they take any small object that fits at the cursor.
typedef enum { GC_TINY, GC_MEDIUM, GC_WIDE, GC_BAND_COUNT } GcBand;

typedef struct GcSpan {
    struct GcSpan *next; // among the young spans, or among those with holes
    uint32_t pages;
    uint16_t free_bytes; // in its holes, when it was last swept
    uint16_t visited;    // allocation has been through this many bytes since the last collection
    uint16_t old_words;  // marked when a thread took it; kept only for generations.c
    uint8_t band;
    uint8_t sweep_number; // of the last sweep of the whole heap that it needs no more
    bool is_large;
    bool is_young; // handed to a thread since the last collection, or being emptied
    bool has_old;
    bool is_zero; // nothing has been written to it yet
} GcSpan;

typedef struct {
    uintptr_t base;
    size_t size;
    uint64_t *marks, *spare_marks; // indexed by address / WORD
    bool has_spare_marks;          // which the next sweep of the whole heap is to clear
    uint8_t *owed_cards;           // for each page, a bit for each card that the cycle must scan again
    uint64_t *used;                // a bit for each page that is in a span
    uint64_t *young;               // and for each in a young span
    uint32_t *heads;               // for each used page, the first page of its span
    GcSpan *spans;                 // indexed by first page
    size_t top_page;               // no page from here on was ever used
    size_t used_pages, resident_pages;
} GcHeap;

extern GcHeap gc_heap;

void gc_reserve_heap(void);

// The functions below need the allocator's lock, or a stopped world.

// The lowest free run of at least `least` pages, cut to `most`. NULL if there is none.
GcSpan *gc_take_span(size_t least, size_t most);
void gc_free_span(GcSpan *span);
GcSpan *gc_next_span(const GcSpan *previous); // in the order of addresses; NULL starts and ends the walk
GcSpan *gc_span_below(size_t page);           // that holds the highest used page below this one, or NULL
size_t gc_marked_words(const GcSpan *span);   // of small objects
// Gives the system the highest run of free pages below a page, unless only `kept` are left. Gives the page below which
// to go on, or zero.
size_t gc_release_below(size_t page, size_t kept);
void gc_release_pages(size_t kept); // all but the lowest `kept`

static inline size_t gc_free_resident_pages(void) {
    return gc_heap.resident_pages - gc_heap.used_pages;
}

static inline bool gc_in_heap(uintptr_t address) {
    return address - gc_heap.base < gc_heap.size;
}

static inline size_t gc_page_of(uintptr_t address) {
    return (address - gc_heap.base) / GC_PAGE_SIZE;
}

static inline GcSpan *gc_span_of(uintptr_t address) {
    return &gc_heap.spans[gc_heap.heads[gc_page_of(address)]];
}

static inline size_t gc_first_page_of(const GcSpan *span) {
    return (size_t)(span - gc_heap.spans);
}

static inline uintptr_t gc_span_start(const GcSpan *span) {
    return gc_heap.base + gc_first_page_of(span) * GC_PAGE_SIZE;
}

static inline uintptr_t gc_span_end(const GcSpan *span) {
    return gc_span_start(span) + (size_t)span->pages * GC_PAGE_SIZE;
}

static inline bool gc_is_marked(uintptr_t address) {
    return gc_bit(gc_heap.marks, address / WORD);
}

// The first word in [from, to) that is marked, or not. `to` if there is none.
static inline uintptr_t gc_find_mark(uintptr_t from, uintptr_t to, bool value) {
    return gc_find_bit(gc_heap.marks, from / WORD, to / WORD, value) * WORD;
}

// Where the run of marked, or unmarked, words that ends just before `to` begins.
static inline uintptr_t gc_mark_run_start(uintptr_t from, uintptr_t to, bool value) {
    return gc_run_start(gc_heap.marks, from / WORD, to / WORD, value) * WORD;
}

static inline uint8_t *gc_card_of(uintptr_t address) {
    return &ilc_cards[(address >> ILC_CARD_SHIFT) % ILC_CARD_COUNT];
}

// ---- Objects, which the collector names by their address

enum { GC_BORN_OLD = UINT16_MAX }; // an epoch

typedef struct {
    union { // an object with a finalizer never moves
        bool is_finalizer_suppressed;
        bool is_address_known; // managed/Monitors.cs sets it
    };
    bool has_waiters; // this and `lock` belong to managed/Monitors.cs
    uint16_t epoch;   // see generations.c, and for a frozen object mortals.h
    uint32_t lock;
} GcHeader;

static inline GcHeader *gc_header_of(uintptr_t object) {
    return (GcHeader *)object - 1;
}

static inline const IlcMethodTable *gc_type_of(uintptr_t object) {
    return ((const IlcObject *)object)->type;
}

static inline size_t gc_array_size(const IlcMethodTable *type, size_t length) {
    return gc_align_up(type->base_size + length * (uint16_t)type->flags, WORD);
}

static inline size_t gc_size_of(uintptr_t object) {
    const IlcMethodTable *type = gc_type_of(object);
    if (type->flags & ILC_TYPE_HAS_COMPONENTS)
        return gc_array_size(type, *(const uint32_t *)(object + ILC_LENGTH_OFFSET));
    return type->base_size;
}

static inline uintptr_t gc_end_of(uintptr_t object) {
    return object - ILC_HEADER_SIZE + gc_size_of(object);
}

// IlcTypePrefix.references, whose bit 0 says that it holds the bitmap itself.
static inline uint64_t gc_references_of(const IlcMethodTable *type) {
    return ((const IlcTypePrefix *)type)[-1].references;
}

// Whether a word holds a reference, counting from the first field or through one element.
static inline bool gc_is_reference_word(const IlcMethodTable *type, size_t word) {
    uint64_t references = gc_references_of(type);
    if (references & 1)
        return word < 63 && (references >> (word + 1) & 1);
    return gc_bit((const uint64_t *)((uintptr_t)type + references), word);
}

#endif
