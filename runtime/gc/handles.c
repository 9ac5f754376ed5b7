#include "runtime/gc/handles.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/gc/mark.h"

struct GcHandle {
    _Atomic uintptr_t object;
    union {
        uintptr_t secondary;
        GcHandle *next_free;
    };
};

enum { CHUNK_SIZE = 4096, CHUNK_HANDLES = 240 }; // as many as fit

// Aligned to its size, so that a handle leads to its chunk.
typedef struct Chunk {
    GcHandle handles[CHUNK_HANDLES];
    uint8_t kinds[CHUNK_HANDLES];
    struct Chunk *next;
    bool is_written;
} Chunk;
_Static_assert(sizeof(Chunk) <= CHUNK_SIZE, "a chunk must fit its alignment");

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static Chunk *chunks;
static GcHandle *free_handles;

// The handles in use that this collection looks at.
static GcList strong, weak, tracking, undecided;

static Chunk *chunk_of(const GcHandle *handle) {
    return (Chunk *)((uintptr_t)handle & -(uintptr_t)CHUNK_SIZE);
}

static void set_kind(GcHandle *handle, GcHandleKind kind) {
    chunk_of(handle)->kinds[handle - chunk_of(handle)->handles] = (uint8_t)kind;
}

static void add_free(GcHandle *handle) {
    set_kind(handle, GC_HANDLE_FREE);
    atomic_store_explicit(&handle->object, 0, memory_order_relaxed);
    handle->next_free = free_handles;
    free_handles = handle;
}

static void add_chunk(void) {
    enum { MAPPED_CHUNKS = 64 }; // for each system call
    static uintptr_t spare, spare_end;
    if (spare == spare_end) {
        spare_end = spare = (uintptr_t)gc_map((size_t)MAPPED_CHUNKS * CHUNK_SIZE);
        if (!spare)
            return;
        spare_end += (size_t)MAPPED_CHUNKS * CHUNK_SIZE;
    }
    Chunk *chunk = (Chunk *)spare;
    spare += CHUNK_SIZE;
    chunk->next = chunks;
    chunks = chunk;
#pragma clang loop unroll(disable)
    for (size_t i = CHUNK_HANDLES; i > 0; i--)
        add_free(&chunk->handles[i - 1]);
}

// ---- The class library's imports

GcHandle *RhpHandleAlloc(IlcObject *object, int32_t kind) {
    pthread_mutex_lock(&lock);
    if (!free_handles)
        add_chunk();
    GcHandle *handle = free_handles;
    if (handle)
        free_handles = handle->next_free;
    pthread_mutex_unlock(&lock);
    if (handle) {
        set_kind(handle, (GcHandleKind)kind);
        handle->secondary = 0;
        RhHandleSet(handle, object);
    }
    return handle;
}

GcHandle *RhpHandleAllocDependent(IlcObject *primary, IlcObject *secondary) {
    GcHandle *handle = RhpHandleAlloc(primary, GC_HANDLE_DEPENDENT);
    if (handle)
        RhHandleSetDependentSecondary(handle, secondary);
    return handle;
}

void RhHandleFree(GcHandle *handle) {
    pthread_mutex_lock(&lock);
    add_free(handle);
    pthread_mutex_unlock(&lock);
}

void RhHandleSet(GcHandle *handle, IlcObject *object) {
    atomic_store_explicit(&handle->object, (uintptr_t)object, memory_order_release);
    chunk_of(handle)->is_written = true;
}

IlcObject *RhHandleGetDependent(GcHandle *handle, IlcObject **secondary) {
    IlcObject *primary = (IlcObject *)handle->object;
    *secondary = primary ? (IlcObject *)handle->secondary : NULL;
    *gc_card_of((uintptr_t)secondary) = ILC_CARD_DIRTY;
    return primary;
}

void RhHandleSetDependentSecondary(GcHandle *handle, IlcObject *secondary) {
    __atomic_store_n(&handle->secondary, (uintptr_t)secondary, __ATOMIC_RELEASE);
    chunk_of(handle)->is_written = true;
}

// ---- Collecting

static void choose_from(Chunk *chunk) {
    static GcList *const lists[] = {[GC_HANDLE_WEAK] = &weak,
                                    [GC_HANDLE_TRACKING] = &tracking,
                                    [GC_HANDLE_NORMAL] = &strong,
                                    [GC_HANDLE_PINNED] = &strong,
                                    [GC_HANDLE_DEPENDENT] = &undecided};
    for (size_t i = 0; i < CHUNK_HANDLES; i++)
        if (chunk->kinds[i] < GC_HANDLE_FREE)
            gc_push(lists[chunk->kinds[i]], (uintptr_t)&chunk->handles[i]);
    chunk->is_written = false;
}

void gc_choose_handles(bool is_full) {
    weak.count = tracking.count = undecided.count = 0; // a cycle may have given up halfway
    for (Chunk *chunk = chunks; chunk; chunk = chunk->next)
        if (is_full || chunk->is_written)
            choose_from(chunk);
}

static GcHandle *pop(GcList *list) {
    gc_trim_list(list);
    return list->count ? (GcHandle *)list->items[--list->count] : NULL;
}

void gc_reach_strong_handles(void) {
    for (GcHandle *handle; (handle = pop(&strong));)
        gc_reach(handle->object);
}

// Marks the secondaries of the undecided handles whose primary is alive, and drops those handles from the list.
// False if it marked nothing.
static bool decide_dependents(void) {
    size_t kept = 0;
    bool has_marked = false;
    for (size_t i = 0; i < undecided.count; i++) {
        GcHandle *handle = (GcHandle *)undecided.items[i];
        if (!handle->object || gc_is_unmarked(handle->object)) {
            undecided.items[kept++] = (uintptr_t)handle;
        } else if (gc_is_unmarked(handle->secondary)) {
            gc_reach(handle->secondary);
            gc_mark_waiting();
            has_marked = true;
        }
    }
    undecided.count = kept;
    return has_marked;
}

static void reverse(GcList *list) {
    for (size_t low = 0, high = list->count; low + 1 < high; low++, high--) {
        uintptr_t item = list->items[low];
        list->items[low] = list->items[high - 1];
        list->items[high - 1] = item;
    }
}

// Passes alternate in direction, so that a chain of handles takes few of them whichever way it was made.
bool gc_mark_with_dependents(void) {
    for (; gc_mark_waiting(); reverse(&undecided))
        if (!decide_dependents())
            return true;
    return false;
}

static void clear_dead(GcList *list) {
    for (GcHandle *handle; (handle = pop(list));)
        if (gc_is_unmarked(handle->object))
            atomic_store_explicit(&handle->object, 0, memory_order_relaxed);
}

void gc_clear_weak_handles(void) {
    clear_dead(&weak);
}

void gc_clear_tracking_handles(void) {
    clear_dead(&tracking);
    for (GcHandle *handle; (handle = pop(&undecided));) {
        atomic_store_explicit(&handle->object, 0, memory_order_relaxed);
        handle->secondary = 0;
    }
}

void gc_visit_handles(void (*visit)(uintptr_t object)) {
    for (Chunk *chunk = chunks; chunk; chunk = chunk->next) {
        for (size_t i = 0; i < CHUNK_HANDLES; i++) {
            visit(chunk->handles[i].object);
            if (chunk->kinds[i] == GC_HANDLE_DEPENDENT && chunk->handles[i].object)
                visit(chunk->handles[i].secondary);
        }
    }
}

void gc_describe_handles(void (*visit)(void *context, GcHandleKind kind, uintptr_t object, uintptr_t secondary),
                         void *context) {
    for (Chunk *chunk = chunks; chunk; chunk = chunk->next)
        for (size_t i = 0; i < CHUNK_HANDLES; i++)
            visit(context, chunk->kinds[i], chunk->handles[i].object, chunk->handles[i].secondary);
}
