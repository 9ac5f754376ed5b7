// An object waits unmarked on a stack, and is marked when it is taken off, since only then is its size read. A waiting
// address with bit 0 set stands for the rest of a large object, from that address on, or else for a
// mortal frozen object.
#include "runtime/gc/mark.h"

#include <stdatomic.h>

#include "runtime/gc/mortals.h"
#include "runtime/gc/team.h"

enum {
    REST_TAG = 1,        // that bit
    SLICE_SIZE = 4096,   // how much of a large object is scanned at once, so that threads can share it
    PREFETCH_DEPTH = 16, // objects on their way into the cache
    PREFETCH_REACH = 32, // a small object may end in the next cache line
    BATCH = 512,         // objects marked before a thread checks whether another needs work
    SOLO_BATCHES = 16,   // before other threads are woken, which a small collection would not repay
    CARD_SIZE = 1 << ILC_CARD_SHIFT,
    CARD_CHUNK_PAGES = 128 // whose cards a thread claims with one atomic addition
};

// A local copy of what marking reads, which stays in registers. The compiler would otherwise read gc_heap again after
// each store to the mark stack.
typedef struct {
    GcList *list;
    uintptr_t *top, *room_end;
    uintptr_t base;
    size_t size;
    uint64_t *marks;
} Marker;

#define HOT static inline __attribute__((always_inline))

static GcList waiting;
static _Atomic size_t marked_bytes;

HOT Marker open_marker(GcList *list) {
    uintptr_t items = (uintptr_t)list->items;
    return (Marker){list,
                    (uintptr_t *)(items + list->count * WORD),
                    (uintptr_t *)(items + list->capacity * WORD),
                    gc_heap.base,
                    gc_heap.size,
                    gc_heap.marks};
}

HOT void close_marker(const Marker *marker) {
    marker->list->count = (size_t)(marker->top - marker->list->items);
}

HOT void make_room(Marker *marker, size_t count) {
    if (__builtin_expect((size_t)(marker->room_end - marker->top) < count, 0)) {
        close_marker(marker);
        gc_grow_list(marker->list, count);
        *marker = open_marker(marker->list);
    }
}

// The stack must have room.
HOT void follow(Marker *marker, uintptr_t place) {
    uintptr_t object = *(const uintptr_t *)place;
    if (object - marker->base < marker->size) {
        *marker->top = object;
        marker->top += !gc_bit(marker->marks, object / WORD);
    } else if (__builtin_expect(gc_is_condemned(object), 0)) {
        *marker->top++ = object + REST_TAG;
    }
}

// Bit n of `words` stands for word n from `start`.
HOT void follow_words(Marker *marker, uintptr_t start, uint64_t words) {
    for (; words; words &= words - 1)
        follow(marker, start + (size_t)__builtin_ctzll(words) * WORD);
}

// Follows the references of an object that lie in [from, to), which ends inside it, and maybe a few around them.
static void scan_part(GcList *list, uintptr_t object, uintptr_t from, uintptr_t to) {
    const IlcMethodTable *type = gc_type_of(object);
    bool is_array = type->flags & ILC_TYPE_HAS_COMPONENTS;
    uintptr_t first = object + (is_array ? type->base_size - ILC_HEADER_SIZE : ILC_FIELDS_OFFSET);
    size_t stride = is_array ? (uint16_t)type->flags : type->base_size;
    uint64_t references = gc_references_of(type);
    from = gc_max(from, first);
    if (from >= to)
        return;
    Marker marker = open_marker(list);
    make_room(&marker, (to - from) / WORD + 2 * 64);
    if (stride == WORD) {
        for (; from < to; from += WORD)
            follow(&marker, from);
    } else if (references & 1) {
        for (from -= (from - first) % stride; from < to; from += stride)
            follow_words(&marker, from, references >> 1);
    } else {
        for (size_t offset = (from - first) % stride; from < to; from += WORD) {
            if (gc_is_reference_word(type, offset / WORD))
                follow(&marker, from);
            offset = offset + WORD == stride ? 0 : offset + WORD;
        }
    }
    close_marker(&marker);
}

HOT void scan(Marker *marker, uintptr_t object, uintptr_t from, uintptr_t to) {
    const IlcMethodTable *type = gc_type_of(object);
    uint64_t references = gc_references_of(type);
    if (!(type->flags & ILC_TYPE_HAS_REFERENCES))
        return;
    if (!(type->flags & ILC_TYPE_HAS_COMPONENTS) && (references & 1)) {
        make_room(marker, 64);
        follow_words(marker, object + ILC_FIELDS_OFFSET, references >> 1);
    } else {
        close_marker(marker);
        scan_part(marker->list, object, from, to);
        *marker = open_marker(marker->list);
    }
}

// ---- Marking

HOT void set_bits(uint64_t *word, uint64_t bits, bool is_shared) {
    if (is_shared)
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
    else
        *word |= bits;
}

// Marks `count` words. False if they were marked already. Only a shared bitmap needs atomic operations.
HOT bool try_mark(uint64_t *marks, uintptr_t object, size_t count, bool is_shared) {
    uint64_t *word = &marks[object / WORD / 64];
    size_t shift = object / WORD % 64;
    uint64_t bits = (count < 64 ? ((uint64_t)1 << count) - 1 : ~(uint64_t)0) << shift;
    uint64_t old = __atomic_load_n(word, __ATOMIC_RELAXED);
    do {
        if (old & bits)
            return false;
    } while (is_shared &&
             !__atomic_compare_exchange_n(word, &old, old | bits, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    if (!is_shared)
        *word = old | bits;
#pragma clang loop unroll(disable) vectorize(disable)
    for (size_t end = shift + count; end > 64;) {
        end -= 64;
        set_bits(++word, end < 64 ? ((uint64_t)1 << end) - 1 : ~(uint64_t)0, is_shared);
    }
    return true;
}

// Takes the next slice of a large object, or marks one that is new. Gives the bytes marked.
__attribute__((noinline)) static size_t visit_large(GcList *list, uintptr_t item) {
    uintptr_t from = item & ~(uintptr_t)REST_TAG;
    uintptr_t object = gc_span_start(gc_span_of(from)) + ILC_HEADER_SIZE, end = gc_end_of(object);
    if (item == object && !try_mark(gc_heap.marks, object, 1, true))
        return 0;
    if (gc_type_of(object)->flags & ILC_TYPE_HAS_REFERENCES) {
        if (end - from > SLICE_SIZE)
            gc_push(list, from + SLICE_SIZE + REST_TAG);
        scan_part(list, object, from, gc_min(end, from + SLICE_SIZE));
    }
    return item == object ? gc_size_of(object) : 0;
}

static void visit_mortal(GcList *list, uintptr_t object) {
    if (gc_is_unmarked(object) && gc_try_mark_mortal(object) && gc_type_of(object)->flags & ILC_TYPE_HAS_REFERENCES)
        scan_part(list, object, object, gc_end_of(object));
}

// Marks and scans whatever is not a plain class. Gives the bytes of the heap that it marked.
__attribute__((noinline)) static size_t visit_other(GcList *list, uintptr_t item, bool is_shared) {
    if (item & REST_TAG && !gc_in_heap(item)) {
        visit_mortal(list, item - REST_TAG);
        return 0;
    }
    size_t size = item & REST_TAG ? SIZE_MAX : gc_size_of(item);
    if (size > GC_MAX_SMALL_SIZE)
        return visit_large(list, item);
    if (!try_mark(gc_heap.marks, item, size / WORD - 1, is_shared))
        return 0;
    if (gc_type_of(item)->flags & ILC_TYPE_HAS_REFERENCES)
        scan_part(list, item, item, item + size - ILC_HEADER_SIZE);
    return size;
}

HOT size_t visit(Marker *marker, uintptr_t item, bool is_shared) {
    if (!(item & REST_TAG)) {
        const IlcMethodTable *type = gc_type_of(item);
        size_t size = type->base_size;
        if (__builtin_expect(!(type->flags & ILC_TYPE_HAS_COMPONENTS) && size <= 64 * WORD, 1)) {
            if (!try_mark(marker->marks, item, size / WORD - 1, is_shared))
                return 0;
            make_room(marker, 64);
            follow_words(marker, item + ILC_FIELDS_OFFSET, gc_references_of(type) >> 1);
            return size;
        }
    }
    close_marker(marker);
    size_t size = visit_other(marker->list, item, is_shared);
    *marker = open_marker(marker->list);
    return size;
}

// Takes up to BATCH items off the stack. Each waits in a short queue while its memory is fetched.
HOT void mark_batch(GcList *list, bool is_shared) {
    Marker marker = open_marker(list);
    uintptr_t queue[PREFETCH_DEPTH];
    size_t entered = 0, left = 0, bytes = 0;
    for (;;) {
        if (entered < BATCH && marker.top != list->items) {
            uintptr_t item = *--marker.top;
            __builtin_prefetch((const void *)item);
            __builtin_prefetch((const char *)item + PREFETCH_REACH);
            queue[entered++ % PREFETCH_DEPTH] = item;
            if (entered - left < PREFETCH_DEPTH)
                continue;
        } else if (left == entered) {
            break;
        }
        bytes += visit(&marker, queue[left++ % PREFETCH_DEPTH], is_shared);
    }
    close_marker(&marker);
    marked_bytes += bytes;
}

static void mark_together(GcList *list) {
    do {
        while (list->count) {
            mark_batch(list, true);
            gc_offer_work(list);
        }
    } while (gc_take_work(list));
}

void gc_reach(uintptr_t object) {
    if (gc_is_unmarked(object))
        gc_push(&waiting, gc_in_heap(object) ? object : object + REST_TAG);
}

GcList *gc_waiting_objects(void) {
    return &waiting;
}

size_t gc_mark_waiting(void) {
    for (size_t batches = 0; waiting.count; batches++) {
        if (batches >= SOLO_BATCHES && waiting.count > PREFETCH_DEPTH && gc_has_team())
            gc_run_team(mark_together, &waiting);
        else
            mark_batch(&waiting, false);
    }
    gc_trim_list(&waiting);
    return atomic_exchange(&marked_bytes, 0);
}

// ---- Cards

static _Atomic size_t next_card_page, carded_bytes;

// Scans the old objects that overlap [from, to), which lies in one page of the span.
static void scan_cards(GcList *list, const GcSpan *span, uintptr_t from, uintptr_t to) {
    uintptr_t start = gc_span_start(span);
    if (span->is_large) {
        uintptr_t object = start + ILC_HEADER_SIZE;
        if (gc_type_of(object)->flags & ILC_TYPE_HAS_REFERENCES)
            scan_part(list, object, from, gc_min(to, gc_end_of(object)));
        return;
    }
    Marker marker = open_marker(list);
    uintptr_t object = gc_is_marked(from) ? gc_mark_run_start(start, from, true) : gc_find_mark(from, to, true);
    while (object < to) {
        uintptr_t end = gc_find_mark(object, to, false);
        scan(&marker, object, from, end);
        object = gc_find_mark(end, to, true);
    }
    close_marker(&marker);
}

// One word holds the cards of one page. Gives the bytes scanned.
static size_t scan_page(GcList *list, uintptr_t page, uint64_t cards) {
    if (!gc_bit(gc_heap.used, gc_page_of(page)) || !gc_span_of(page)->has_old)
        return 0;
    size_t bytes = 0;
    for (uintptr_t from = page, to = page; cards; from = to += CARD_SIZE, cards >>= 8) {
        for (; cards & 0xFF; cards >>= 8)
            to += CARD_SIZE;
        if (from < to)
            scan_cards(list, gc_span_of(page), from, to);
        bytes += to - from;
    }
    return bytes;
}

// Cleans the next chunk of pages, and scans them if there is a list. False if none was left.
static bool clean_chunk(GcList *list) {
    size_t first = atomic_fetch_add(&next_card_page, CARD_CHUNK_PAGES), bytes = 0;
    size_t end = gc_min(first + CARD_CHUNK_PAGES, gc_heap.top_page);
    uintptr_t page = gc_heap.base + first * GC_PAGE_SIZE;
    uint64_t *cards = (uint64_t *)gc_card_of(page);
    for (size_t i = first; i < end; i++, cards++, page += GC_PAGE_SIZE) {
        if (__builtin_expect(!*cards, 1))
            continue;
        bytes += list ? scan_page(list, page, *cards) : 0;
        *cards = 0;
    }
    if (bytes)
        carded_bytes += bytes;
    return first < end;
}

static void clean_together(GcList *list) {
    while (clean_chunk(list))
        continue;
}

size_t gc_clean_cards(bool follow_old) {
    next_card_page = 0;
    while (clean_chunk(follow_old ? &waiting : NULL))
        if (carded_bytes > 512 * GC_KB && gc_has_team())
            gc_run_team(clean_together, &waiting);
    return atomic_exchange(&carded_bytes, 0);
}
