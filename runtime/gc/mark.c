// An object waits unmarked on a stack, and is marked when it is taken off, since only then is its size read. A waiting
// address with bit 0 set stands for the rest of a large object, from that address on, or else for a
// mortal frozen object.
#include "runtime/gc/mark.h"

#include <stdatomic.h>

#include "runtime/gc/team.h"

enum {
    REST_TAG = 1,        // that bit
    SLICE_SIZE = 4096,   // how much of a large object is scanned at once, so that threads can share it
    PREFETCH_DEPTH = 16, // objects on their way into the cache
    PREFETCH_REACH = 32, // a small object may end in the next cache line
    BATCH = 512,         // objects marked before a thread checks whether another needs work
    BATCH_BYTES = 65536, // ends a batch sooner, since a pause may be waiting for it
    SOLO_BATCHES = 16,   // before other threads are woken, which a small collection would not repay
    CARD_SIZE = 1 << ILC_CARD_SHIFT
};

// A local copy of what marking reads, which stays in registers. The compiler would otherwise read gc_heap again after
// each store to the mark stack.
typedef struct {
    GcList *list;
    uintptr_t *top, *room_end;
    uintptr_t base;
    size_t size;
    uint64_t *marks;
    const uint64_t *young_pages;
} Marker;

#define HOT static inline __attribute__((always_inline))

GcMarking *gc_marking;

HOT Marker open_marker(GcList *list) {
    uintptr_t items = (uintptr_t)list->items;
    return (Marker){list,
                    (uintptr_t *)(items + list->count * WORD),
                    (uintptr_t *)(items + list->capacity * WORD),
                    gc_heap.base,
                    gc_heap.size,
                    gc_marking->bits,
                    NULL};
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
    uintptr_t object = __atomic_load_n((const uintptr_t *)place, __ATOMIC_RELAXED);
    if (object - marker->base < marker->size) {
        if (marker->young_pages && !gc_bit(marker->young_pages, (object - marker->base) / GC_PAGE_SIZE))
            return;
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
    marker.young_pages = gc_marking->is_minor ? gc_heap.young : NULL;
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

// Takes the next slice of a large object, or marks one that is new. Gives the bytes that this has dealt with.
__attribute__((noinline)) static size_t visit_large(GcList *list, uintptr_t item) {
    uintptr_t from = item & ~(uintptr_t)REST_TAG;
    uintptr_t object = gc_span_start(gc_span_of(from)) + ILC_HEADER_SIZE, end = gc_end_of(object);
    if (item == object && !try_mark(gc_marking->bits, object, 1, true))
        return 0;
    if (gc_type_of(object)->flags & ILC_TYPE_HAS_REFERENCES) {
        if (end - from > SLICE_SIZE)
            gc_push(list, from + SLICE_SIZE + REST_TAG);
        end = gc_min(end, from + SLICE_SIZE);
        scan_part(list, object, from, end);
    }
    return end - from + (item == object ? ILC_HEADER_SIZE : 0);
}

static void visit_mortal(GcList *list, uintptr_t object) {
    if (gc_try_mark_mortal(object) && gc_type_of(object)->flags & ILC_TYPE_HAS_REFERENCES)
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
    if (!try_mark(gc_marking->bits, item, size / WORD - 1, is_shared))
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

// A cycle may have found the address when its object was young. That may be dead by now, and the address lie anywhere.
HOT bool is_old_object(const uint64_t *ages, uintptr_t address) {
    return gc_bit(ages, address / WORD) && !gc_bit(ages, address / WORD - 1);
}

// Takes up to BATCH items off the stack. Each waits in a short queue while its memory is fetched.
HOT void mark_batch(GcList *list, bool is_shared) {
    Marker marker = open_marker(list);
    const uint64_t *ages = is_shared && gc_marking->is_cycle ? gc_heap.marks : NULL;
    uintptr_t queue[PREFETCH_DEPTH];
    size_t entered = 0, left = 0, bytes = 0;
    for (;;) {
        if (entered < BATCH && marker.top != list->items && (!is_shared || bytes < BATCH_BYTES)) {
            uintptr_t item = *--marker.top;
            __builtin_prefetch((const void *)item);
            __builtin_prefetch((const char *)item + PREFETCH_REACH);
            if (ages)
                __builtin_prefetch(&ages[item / WORD / 64]);
            queue[entered++ % PREFETCH_DEPTH] = item;
            if (entered - left < PREFETCH_DEPTH)
                continue;
        } else if (left == entered) {
            break;
        }
        uintptr_t item = queue[left++ % PREFETCH_DEPTH];
        if (!ages || item & REST_TAG || is_old_object(ages, item))
            bytes += visit(&marker, item, is_shared);
    }
    close_marker(&marker);
    gc_marking->marked_bytes += bytes;
}

__attribute__((noinline)) void gc_mark_batch(GcList *list) {
    mark_batch(list, true);
}

static void mark_together(GcList *list) {
    do {
        while (list->count) {
            gc_mark_batch(list);
            gc_offer_work(list);
        }
    } while (gc_take_work(list));
}

void gc_reach(uintptr_t object) {
    if (gc_is_unmarked(object))
        gc_push(&gc_marking->waiting, gc_in_heap(object) ? object : object + REST_TAG);
}

bool gc_mark_waiting(void) {
    GcList *waiting = &gc_marking->waiting;
    for (size_t batches = 0; waiting->count && gc_marking->marked_bytes < gc_marking->most_bytes; batches++) {
        if (gc_marking->is_cycle)
            gc_mark_batch(waiting);
        else if (batches >= SOLO_BATCHES && waiting->count > PREFETCH_DEPTH && gc_has_team())
            gc_run_team(mark_together, waiting);
        else
            mark_batch(waiting, false);
    }
    gc_trim_list(waiting);
    return !waiting->count;
}

// ---- Cards

static _Atomic size_t next_card_page, carded_bytes;
static bool owes_cards;

// Scans the marked objects that overlap [from, to), which lies in one page of the span.
static void scan_cards(GcList *list, const GcSpan *span, uintptr_t from, uintptr_t to) {
    uintptr_t start = gc_span_start(span);
    if (span->is_large) {
        uintptr_t object = start + ILC_HEADER_SIZE;
        if (gc_bit(gc_marking->bits, object / WORD) && gc_type_of(object)->flags & ILC_TYPE_HAS_REFERENCES)
            scan_part(list, object, from, gc_min(to, gc_end_of(object)));
        return;
    }
    Marker marker = open_marker(list);
    uintptr_t object = gc_is_marked(from) ? gc_mark_run_start(start, from, true) : gc_find_mark(from, to, true);
    while (object < to) {
        uintptr_t end = gc_find_mark(object, to, false);
        if (gc_bit(marker.marks, object / WORD))
            scan(&marker, object, from, end);
        object = gc_find_mark(end, to, true);
    }
    close_marker(&marker);
}

// `cards` has a bit for each card of the page. Gives the bytes scanned.
__attribute__((noinline)) static size_t scan_page(GcList *list, size_t page, uint32_t cards) {
    uintptr_t start = gc_heap.base + page * GC_PAGE_SIZE;
    size_t bytes = 0;
    for (uintptr_t from = start, to = start; cards; from = to += CARD_SIZE, cards >>= 1) {
        for (; cards & 1; cards >>= 1)
            to += CARD_SIZE;
        if (from < to)
            scan_cards(list, gc_span_of(start), from, to);
        bytes += to - from;
    }
    return bytes;
}

// One word holds the cards of one page. The product gathers the lowest bits of its bytes.
static uint8_t pack_cards(uint64_t cards) {
    _Static_assert(ILC_CARD_DIRTY == 1 && GC_PAGE_SIZE == 8 * CARD_SIZE, "a card is a bit of a byte");
    return (uint8_t)(cards * 0x0102040810204080 >> 56);
}

static void prefetch_cards(size_t page, uint32_t cards) {
    for (; cards; cards &= cards - 1) {
        const char *card = (const char *)(gc_heap.base + page * GC_PAGE_SIZE) + __builtin_ctz(cards) * CARD_SIZE;
        for (size_t line = 0; line < CARD_SIZE; line += GC_CACHE_LINE)
            __builtin_prefetch(card + line);
    }
}

// Cleans the next chunk of pages, and scans them if there is a list. False if none was left. Each page is scanned once
// the next has been found, so that its memory has time to arrive.
static bool clean_chunk(GcList *list) {
    size_t first = atomic_fetch_add(&next_card_page, GC_CHUNK_PAGES), bytes = 0;
    size_t end = gc_min(first + GC_CHUNK_PAGES, gc_heap.top_page), last_page = 0;
    uint64_t *cards = (uint64_t *)gc_card_of(gc_heap.base + first * GC_PAGE_SIZE);
    uint8_t last_dirty = 0;
    for (size_t page = first; page < end; page++, cards++) {
        if (__builtin_expect(!*cards, 1))
            continue;
        uint8_t dirty = pack_cards(*cards);
        *cards = 0;
        if (!list || !gc_bit(gc_heap.used, page) || !gc_heap.spans[gc_heap.heads[page]].has_old)
            continue;
        if (owes_cards)
            gc_heap.owed_cards[page] |= dirty;
        prefetch_cards(page, dirty);
        bytes += scan_page(list, last_page, last_dirty);
        last_page = page;
        last_dirty = dirty;
    }
    if (last_dirty)
        bytes += scan_page(list, last_page, last_dirty);
    if (bytes)
        carded_bytes += bytes;
    return first < end;
}

static void clean_together(GcList *list) {
    while (clean_chunk(list))
        continue;
}

size_t gc_clean_cards(bool follow_old, bool owes) {
    next_card_page = 0;
    owes_cards = owes;
    while (clean_chunk(follow_old ? &gc_marking->waiting : NULL))
        if (carded_bytes > 512 * GC_KB && gc_has_team())
            gc_run_team(clean_together, &gc_marking->waiting);
    return atomic_exchange(&carded_bytes, 0);
}

size_t gc_scan_owed_cards(GcList *list, size_t chunk) {
    uint8_t *owed = gc_heap.owed_cards;
    size_t bytes = 0;
    for (size_t page = chunk * GC_CHUNK_PAGES; page < (chunk + 1) * GC_CHUNK_PAGES; page++) {
        if (__builtin_expect(owed[page], 0)) {
            bytes += scan_page(list, page, owed[page]);
            owed[page] = 0;
        }
    }
    return bytes;
}
