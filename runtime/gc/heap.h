// The heap is one range of pages, handed out in spans. A span holds small objects side by side, or one large object.
//
// The mark bitmap has a bit for each word. Marking a small object sets the bits of all its words but the header, so
// objects are runs of ones and free memory is a long run of zeros. A large object sets only its first bit. Marks stay
// until the next full collection: a marked object is old, and any other is young or dead.
#ifndef RUNTIME_GC_HEAP_H
#define RUNTIME_GC_HEAP_H

#include "runtime/format/abi.h"
#include "runtime/gc/support.h"

enum {
    GC_PAGE_SIZE = 4096,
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
    uint8_t band;
    bool is_large;
    bool is_young; // handed to a thread since the last collection
    bool has_old;
    bool is_zero; // nothing has been written to it yet
} GcSpan;

typedef struct {
    uintptr_t base;
    size_t size;
    uint64_t *marks; // indexed by address / WORD
    uint64_t *used;  // a bit for each page that is in a span
    uint32_t *heads; // for each used page, the first page of its span
    GcSpan *spans;   // indexed by first page
    size_t top_page; // no page from here on was ever used
    size_t used_pages, resident_pages;
    uintptr_t condemned_base; // of the mortal frozen objects, while a full collection marks
    size_t condemned_size;    // zero at any other time
} GcHeap;

extern GcHeap gc_heap;

void gc_reserve_heap(void);

// The functions below need the allocator's lock, or a stopped world.

// The lowest free run of at least `least` pages, cut to `most`. NULL if there is none.
GcSpan *gc_take_span(size_t least, size_t most);
void gc_free_span(GcSpan *span);
GcSpan *gc_next_span(const GcSpan *previous); // in the order of addresses; NULL starts and ends the walk
// Gives the system all free pages but the lowest `kept`.
void gc_release_pages(size_t kept);

static inline bool gc_in_heap(uintptr_t address) {
    return address - gc_heap.base < gc_heap.size;
}

static inline size_t gc_page_of(uintptr_t address) {
    return (address - gc_heap.base) / GC_PAGE_SIZE;
}

static inline GcSpan *gc_span_of(uintptr_t address) {
    return &gc_heap.spans[gc_heap.heads[gc_page_of(address)]];
}

static inline uintptr_t gc_span_start(const GcSpan *span) {
    return gc_heap.base + (size_t)(span - gc_heap.spans) * GC_PAGE_SIZE;
}

static inline uintptr_t gc_span_end(const GcSpan *span) {
    return gc_span_start(span) + (size_t)span->pages * GC_PAGE_SIZE;
}

static inline bool gc_is_marked(uintptr_t address) {
    return gc_bit(gc_heap.marks, address / WORD);
}

static inline bool gc_is_condemned(uintptr_t address) {
    return address - gc_heap.condemned_base < gc_heap.condemned_size;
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

enum { GC_MORTAL_MARK = 1, GC_BORN_OLD = UINT16_MAX }; // epochs, of a frozen object and of one in the heap

typedef struct {
    bool is_finalizer_suppressed;
    bool has_waiters; // this and `lock` belong to managed/Monitors.cs
    uint16_t epoch;   // see generations.c
    uint32_t lock;
} GcHeader;

static inline GcHeader *gc_header_of(uintptr_t object) {
    return (GcHeader *)object - 1;
}

// Null counts as alive, and so does a frozen object that is not condemned.
static inline bool gc_is_unmarked(uintptr_t object) {
    if (gc_in_heap(object))
        return !gc_is_marked(object);
    return gc_is_condemned(object) && !__atomic_load_n(&gc_header_of(object)->epoch, __ATOMIC_RELAXED);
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
