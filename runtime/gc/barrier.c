// Stores of references that generated code and the class library leave to the runtime.
#include <stdatomic.h>
#include <string.h>

#include "runtime/embedder.h"
#include "runtime/gc/heap.h"

uint8_t ilc_cards[ILC_CARD_COUNT] __attribute__((aligned(GC_PAGE_SIZE)));

// Sixteen bytes move at once, which never splits an aligned word. Being volatile, they cannot become a call of memmove.
typedef volatile IlcWordPair Pair;
typedef volatile uintptr_t __attribute__((may_alias, aligned(1))) Word;

static void mark_cards(uintptr_t start, size_t size) {
    uintptr_t card_size = (uintptr_t)1 << ILC_CARD_SHIFT;
    for (uintptr_t address = start & -card_size; address < start + size; address += card_size)
        *gc_card_of(address) = ILC_CARD_DIRTY;
}

void ilc_copy_references(void *target, const void *source, size_t size) {
    uintptr_t to = (uintptr_t)target, from = (uintptr_t)source;
    atomic_thread_fence(memory_order_release); // the copy may publish objects
    if (to - from >= size) {
        size_t done = 0;
#pragma clang loop unroll_count(2)
        for (; done + sizeof(Pair) <= size; done += sizeof(Pair))
            *(Pair *)(to + done) = *(Pair *)(from + done);
        if (done < size)
            *(Word *)(to + done) = *(Word *)(from + done);
    } else {
        size_t left = size;
#pragma clang loop unroll_count(2)
        for (; left >= sizeof(Pair); left -= sizeof(Pair))
            *(Pair *)(to + left - sizeof(Pair)) = *(Pair *)(from + left - sizeof(Pair));
        if (left)
            *(Word *)to = *(Word *)from;
    }
    if (gc_in_heap(to))
        mark_cards(to, size);
}

void RhBulkMoveWithWriteBarrier(void *target, const void *source, size_t size) {
    ilc_copy_references(target, source, size);
}

void RhpAssignRef(_Atomic(IlcObject *) *place, IlcObject *value) {
    atomic_store_explicit(place, value, memory_order_release);
    *gc_card_of((uintptr_t)place) = ILC_CARD_DIRTY;
}

IlcObject *RhpCheckedXchg(_Atomic(IlcObject *) *place, IlcObject *value) {
    *gc_card_of((uintptr_t)place) = ILC_CARD_DIRTY;
    IlcObject *former = atomic_exchange(place, value);
    ilc_fence_after_atomic();
    return former;
}

IlcObject *RhpCheckedLockCmpXchg(_Atomic(IlcObject *) *place, IlcObject *value, IlcObject *expected) {
    *gc_card_of((uintptr_t)place) = ILC_CARD_DIRTY;
    atomic_compare_exchange_strong(place, &expected, value);
    ilc_fence_after_atomic();
    return expected;
}

void *RhpGcSafeZeroMemory(void *memory, size_t size) {
    size_t done = 0;
    for (; done + WORD <= size; done += WORD)
        *(Word *)((uintptr_t)memory + done) = 0;
    memset((char *)memory + done, 0, size - done);
    return memory;
}

// The objects have the same type.
bool RhCompareObjectContentsAndPadding(IlcObject *left, IlcObject *right) {
    size_t size = gc_size_of((uintptr_t)left);
    return size == gc_size_of((uintptr_t)right) &&
           memcmp(left + 1, right + 1, size - ILC_HEADER_SIZE - ILC_FIELDS_OFFSET) == 0;
}
