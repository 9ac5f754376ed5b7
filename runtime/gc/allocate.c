// A thread bumps a cursor through the holes of a span. Every hole that it has visited holds objects side by side from
// its start, and then a zero where the next type would be, which is how roots.c finds young objects.
#include "runtime/gc/allocate.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/embedder.h"
#include "runtime/gc/collect.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/finalize.h"
#include "runtime/gc/no_gc_region.h"
#include "runtime/gc/policy.h"
#include "runtime/gc/spans.h"

enum {
    ZEROING_STEP = 1024, // small enough that the bytes are still in the cache when objects are put there
    PREFETCH_DISTANCE = 2 * ZEROING_STEP,
    MAX_ARRAY_LENGTH = 0x7FFFFFC7, // this and the next are .NET's
    MAX_STRING_LENGTH = 0x3FFFFFDF,
    GRACE_SHARE = 32768,     // of the reserve, before an exception
    HANDLER_SHARE = 262144,  // and after it
    MAX_FULL_COLLECTIONS = 4 // for one allocation, while other threads take what each frees
};

typedef struct {
    IlcAllocator *bump; // its limit is as far as the hole has been zeroed
    uintptr_t hole_limit;
    GcSpan *span;
} Lane;

// An object that does not fit at the inline cursor goes to the lane of its own band, so that it does not waste the
// small holes before the one that fits.
struct GcAllocator {
    Lane lanes[GC_BAND_COUNT];
    IlcAllocator bumps[GC_BAND_COUNT];
    uint64_t taken_bytes; // holes and large objects, less what was given up
    uint64_t reserve_end; // it may use the reserve until it has allocated this much
};

_Thread_local IlcAllocator ilc_allocator;

static _Thread_local GcAllocator own;

// Under stress, ilc_allocator stays empty, so that no allocation is inline.
GcAllocator *gc_make_allocator(void) {
    own = (GcAllocator){0};
    for (size_t band = 0; band < GC_BAND_COUNT; band++)
        own.lanes[band].bump = band == GC_TINY && !gc_stress_period ? &ilc_allocator : &own.bumps[band];
    return &own;
}

static size_t room_in(const Lane *lane) {
    return lane->hole_limit - lane->bump->cursor;
}

static void leave_hole(GcAllocator *allocator, Lane *lane) {
    allocator->taken_bytes -= room_in(lane);
    if (room_in(lane) >= ILC_MIN_OBJECT_SIZE)
        ((IlcObject *)lane->bump->cursor)->type = NULL; // it may not have been zeroed yet
    *lane->bump = (IlcAllocator){0};
    lane->hole_limit = 0;
}

static void retire(GcAllocator *allocator) {
    for (Lane *lane = allocator->lanes; lane < allocator->lanes + GC_BAND_COUNT; lane++) {
        leave_hole(allocator, lane);
        lane->span = NULL;
    }
}

size_t gc_retire_allocators(void) {
    size_t count = 0;
    for (const GcThread *thread = gc_threads; thread; thread = thread->next, count++)
        retire(thread->allocator);
    return count;
}

static uint64_t departed_bytes; // what the threads that have exited allocated

void gc_drop_allocator(GcAllocator *allocator) {
    retire(allocator);
    departed_bytes += allocator->taken_bytes;
    gc_leave_cycles();
}

static uint64_t allocated_bytes(const GcAllocator *allocator) {
    uint64_t bytes = allocator->taken_bytes;
    for (size_t band = 0; band < GC_BAND_COUNT; band++)
        bytes -= room_in(&allocator->lanes[band]);
    return bytes;
}

uint64_t gc_total_allocated_bytes(void) {
    uint64_t total = departed_bytes;
    for (const GcThread *thread = gc_threads; thread; thread = thread->next)
        total += allocated_bytes(thread->allocator);
    return total;
}

// ---- Finding room

static inline uintptr_t try_bump(IlcAllocator *bump, size_t size) {
    uintptr_t object = bump->cursor;
    if (object + size > bump->limit)
        return 0;
    bump->cursor = object + size;
    return object;
}

// The hole must have room. It is zeroed a step at a time, while the next steps are on their way into the cache.
static inline uintptr_t take_from_hole(Lane *lane, size_t size) {
    IlcAllocator *bump = lane->bump;
    uintptr_t object = bump->cursor;
    if (object + size > bump->limit) {
        uintptr_t from = bump->limit - ILC_HEADER_SIZE;
        uintptr_t to = gc_min(gc_align_up(object + size, ZEROING_STEP), lane->hole_limit - ILC_HEADER_SIZE);
        memset((void *)from, 0, to - from);
        bool has_more = !lane->span->has_old || to + PREFETCH_DISTANCE <= lane->hole_limit;
        for (uintptr_t line = from; has_more && line < to; line += GC_CACHE_LINE)
            __builtin_prefetch((const void *)(line + PREFETCH_DISTANCE), 0, 2);
        bump->limit = to + ILC_HEADER_SIZE;
    }
    bump->cursor = object + size;
    return object;
}

// Moves on to the next hole of the lane's span that has room.
static bool enter_hole(Lane *lane, size_t size) {
    GcSpan *span = lane->span;
    uintptr_t start = gc_span_start(span), end = gc_span_end(span);
    while (start + span->visited < end) {
        GcHole hole = span->has_old ? gc_next_hole(start + span->visited, end) : (GcHole){start, end};
        size_t room = hole.end - hole.start;
        span->visited = (uint16_t)(hole.end - start);
        if (room >= size) {
            lane->hole_limit = hole.end + ILC_HEADER_SIZE;
            lane->bump->cursor = hole.start + ILC_HEADER_SIZE;
            lane->bump->limit = span->is_zero ? lane->hole_limit : lane->bump->cursor;
            own.taken_bytes += room;
            return true;
        }
        if (room)
            ((IlcObject *)(hole.start + ILC_HEADER_SIZE))->type = NULL;
    }
    return false;
}

static GcSpan *acquire_span(size_t size, bool may_overspend) {
    if (!may_overspend && !gc_within_budget(gc_young_bytes, size))
        return NULL;
    GcSpan *span = gc_acquire_span(size, own.taken_bytes + size <= own.reserve_end);
    if (span && gc_watch_region)
        gc_watch_region();
    if (span)
        gc_assist_cycle(size);
    return span;
}

static bool refill(Lane *lane, size_t size, bool may_overspend) {
    leave_hole(&own, lane);
    while (!lane->span || !enter_hole(lane, size))
        if (!(lane->span = acquire_span(size, may_overspend)))
            return false;
    return true;
}

static uintptr_t place_small(size_t size, bool may_overspend) {
    Lane *inline_lane = &own.lanes[GC_TINY], *lane = &own.lanes[gc_band_of(size)];
    // If this wastes no small holes, the span serves the inline cursor, so that the next allocations need no call.
    if (gc_band_of(size) == GC_MEDIUM && size > room_in(inline_lane) &&
        !(inline_lane->span && inline_lane->span->has_old))
        refill(inline_lane, GC_MAX_TINY_SIZE, may_overspend);
    if (size <= room_in(inline_lane))
        lane = inline_lane;
    return size <= room_in(lane) || refill(lane, size, may_overspend) ? take_from_hole(lane, size) : 0;
}

// The system zeroes the biggest objects, since their pages may never be touched. That leaves their two ends.
static void zero_large(char *memory, size_t size) {
    size_t end_size = ilc_page_size();
    if (size >= 32 * GC_MB && gc_advise(memory, memory + size, MADV_DONTNEED)) {
        memset(memory + size - end_size, 0, end_size);
        size = end_size;
    }
    memset(memory, 0, size);
}

static uintptr_t place_large(size_t size, bool may_overspend) {
    GcSpan *span = acquire_span(size, may_overspend);
    if (!span)
        return 0;
    void *memory = (void *)gc_span_start(span);
    if (!span->is_zero)
        zero_large(memory, size);
    own.taken_bytes += size;
    return (uintptr_t)memory + ILC_HEADER_SIZE;
}

static uintptr_t place(size_t size, bool may_overspend) {
    return size > GC_MAX_SMALL_SIZE ? place_large(size, may_overspend) : place_small(size, may_overspend);
}

// The copies are not the thread's own allocations.
uintptr_t gc_place_copy(size_t size) {
    uint64_t reserve_end = own.reserve_end;
    own.reserve_end = UINT64_MAX;
    uintptr_t object = place_small(size, true);
    own.reserve_end = reserve_end;
    own.taken_bytes -= object ? size : 0;
    return object;
}

// The exception should go to a thread that fills the heap, not to one that needs a few bytes meanwhile. So a thread
// first gets a little of the reserve, and fails only if it soon wants more. Its handler then gets a share too.
static uintptr_t place_in_reserve(size_t size) {
    bool has_had_share = own.reserve_end && own.taken_bytes < own.reserve_end + HANDLER_SHARE;
    own.reserve_end = own.taken_bytes + GRACE_SHARE;
    uintptr_t object = has_had_share ? 0 : place(size, true);
    if (!object)
        own.reserve_end = own.taken_bytes + HANDLER_SHARE;
    return object;
}

static uintptr_t collect_and_place(size_t size) {
    gc_collect(GC_FOR_ROOM, size);
    uintptr_t object = place(size, true);
    for (uint32_t tries = 0; !object && tries < MAX_FULL_COLLECTIONS; tries++) {
        gc_collect(GC_LAST_RESORT, size);
        object = place(size, true);
        if (gc_young_bytes < GC_MB) // so others have taken little of what it freed
            break;
    }
    return object ? object : place_in_reserve(size);
}

// The gap between collections starts at one allocation and widens to the period, or a short program would have none.
static bool is_stress_due(void) {
    enum { ALLOCATIONS_FOR_EACH_GAP = 256 };
    static _Atomic uint64_t allocations;
    uint64_t count = ++allocations;
    return count % gc_stress_period == 0 || count % gc_min(gc_stress_period, 1 + count / ALLOCATIONS_FOR_EACH_GAP) == 0;
}

// Zeroed memory that has no type yet, or zero if there is none.
static uintptr_t find_room(size_t size) {
    if (ilc_stop_requested)
        gc_stop_here();
    if (gc_stress_period && is_stress_due())
        gc_collect(GC_FOR_STRESS, size);
    uintptr_t object = place(size, false);
    return object ? object : collect_and_place(size);
}

// ---- Making objects

static inline IlcObject *finish(uintptr_t memory, IlcMethodTable *type, uint32_t length) {
    IlcObject *object = (IlcObject *)memory;
    object->type = type;
    *(uint32_t *)(memory + ILC_LENGTH_OFFSET) = length;
    return object;
}

// A string's fixed part is smaller than a T[]'s, and that of a rectangular array, which holds its bounds, is larger.
static uint64_t max_length_of(const IlcMethodTable *type) {
    enum { VECTOR_BASE_SIZE = ILC_HEADER_SIZE + ILC_ELEMENTS_OFFSET };
    if (type->base_size == VECTOR_BASE_SIZE)
        return MAX_ARRAY_LENGTH;
    return type->base_size < VECTOR_BASE_SIZE ? MAX_STRING_LENGTH : UINT32_MAX;
}

// It keeps errno, which the class library may read after allocating.
static IlcObject *try_new(IlcMethodTable *type, uint64_t length) {
    if (length > max_length_of(type))
        return NULL;
    int saved_errno = errno;
    uintptr_t memory = find_room(gc_array_size(type, length));
    errno = saved_errno;
    return memory ? finish(memory, type, (uint32_t)length) : NULL;
}

__attribute__((noinline)) static IlcObject *new_slowly(IlcMethodTable *type, int64_t length) {
    if ((uint64_t)length > MAX_ARRAY_LENGTH)
        ilc_managed_throw_fault((uint64_t)length > INT32_MAX ? ILC_FAULT_OVERFLOW : ILC_FAULT_ARRAY_TOO_LONG);
    size_t size = gc_array_size(type, (size_t)length);
    Lane *lane = &own.lanes[GC_TINY];
    if (!gc_stress_period && size <= gc_min(room_in(lane), GC_MAX_SMALL_SIZE))
        return finish(take_from_hole(lane, size), type, (uint32_t)length);
    IlcObject *object = try_new(type, (uint64_t)length);
    if (!object)
        ilc_managed_throw_fault(ILC_FAULT_OUT_OF_MEMORY);
    return object;
}

IlcObject *ilc_new(IlcMethodTable *type) {
    IlcObject *object = (IlcObject *)ilc_allocator.cursor;
    uintptr_t end = (uintptr_t)object + type->base_size;
    if (end > ilc_allocator.limit || type->base_size > GC_MAX_SMALL_SIZE)
        return new_slowly(type, 0);
    ilc_allocator.cursor = end;
    object->type = type;
    return object;
}

IlcObject *ilc_new_array(IlcMethodTable *type, int64_t length) {
    size_t size = gc_array_size(type, (size_t)length);
    uintptr_t memory = ((uint64_t)length | size) < GC_MAX_SMALL_SIZE ? try_bump(&ilc_allocator, size) : 0;
    return memory ? finish(memory, type, (uint32_t)length) : new_slowly(type, length);
}

IlcObject *ilc_try_new(IlcMethodTable *type) {
    return try_new(type, 0);
}

IlcObject *ilc_new_finalizable(IlcMethodTable *type) {
    IlcObject *object = ilc_new(type);
    gc_register_finalizable(object);
    return object;
}

// ---- The class library's imports

IlcObject *RhpNewFast(IlcMethodTable *type) {
    return ilc_new(type);
}

IlcObject *RhpNewFinalizable(IlcMethodTable *type) {
    return ilc_new_finalizable(type);
}

IlcObject *RhpNewArrayFast(IlcMethodTable *type, int32_t length) {
    return ilc_new_array(type, length);
}

IlcObject *RhNewString(IlcMethodTable *type, intptr_t length) {
    if ((uintptr_t)length > MAX_STRING_LENGTH)
        ilc_managed_throw_fault(ILC_FAULT_STRING_TOO_LONG);
    return ilc_new_array(type, length);
}

// Called in native mode. The flags ask for pinning, which is free, or permit memory that is not zeroed.
void RhAllocateNewArray(IlcMethodTable *type, uint32_t length, uint32_t flags, IlcObject **result) {
    enum { PINNED = 0x40 };
    IlcTransition transition;
    ilc_enter_managed(&transition);
    *result = try_new(type, length);
    if (*result && (flags & PINNED))
        gc_header_of((uintptr_t)*result)->epoch = GC_BORN_OLD;
    if (*result && (type->flags & ILC_TYPE_HAS_FINALIZER))
        gc_register_finalizable(*result);
    ilc_leave_managed(&transition);
}

void RhAllocateNewObject(IlcMethodTable *type, uint32_t flags, IlcObject **result) {
    RhAllocateNewArray(type, 0, flags, result);
}

int64_t RhGetAllocatedBytesForCurrentThread(void) {
    return (int64_t)allocated_bytes(&own);
}
