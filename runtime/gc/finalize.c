#include "runtime/gc/finalize.h"

#include <pthread.h>

#include "runtime/embedder.h"
#include "runtime/gc/handles.h"
#include "runtime/gc/mark.h"

typedef struct {
    GcList objects;
    size_t taken; // the first of them have been handed out
} Queue;

static pthread_mutex_t register_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static GcList registered;
static size_t old_count; // the first of them are old

// Only the collector, and the finalizer thread in managed mode, touch these.
static Queue ordinary, critical;

// Each collection that queues something makes a request. A pass of the finalizer thread serves all made before it.
static pthread_mutex_t request_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static _Atomic uint64_t requested;
static uint64_t serving, served;
static bool has_thread;
static GcChore *chores;
static _Thread_local bool is_finalizer_thread;

// A suppression cancels one registration.
static bool take_suppression(uintptr_t object) {
    bool is_suppressed = gc_header_of(object)->is_finalizer_suppressed;
    gc_header_of(object)->is_finalizer_suppressed = false;
    return is_suppressed;
}

void gc_register_finalizable(IlcObject *object) {
    pthread_mutex_lock(&register_lock);
    gc_push(&registered, (uintptr_t)object);
    pthread_mutex_unlock(&register_lock);
}

void RhSuppressFinalize(IlcObject *object) {
    if (object->type->flags & ILC_TYPE_HAS_FINALIZER)
        gc_header_of((uintptr_t)object)->is_finalizer_suppressed = true;
}

bool RhReRegisterForFinalize(IlcObject *object) {
    if ((object->type->flags & ILC_TYPE_HAS_FINALIZER) && !take_suppression((uintptr_t)object))
        gc_register_finalizable(object);
    return true;
}

// ---- Collecting

static void reach_from(const Queue *queue, size_t first) {
    for (size_t i = first; i < queue->objects.count; i++)
        gc_reach(queue->objects.items[i]);
}

// What is queued has been marked, so only a full collection needs it.
void gc_reach_finalizer_queue(bool is_full) {
    if (is_full) {
        reach_from(&ordinary, ordinary.taken);
        reach_from(&critical, critical.taken);
    }
}

void gc_visit_finalizer_queue(void (*visit)(void *context, uintptr_t object), void *context) {
    for (size_t i = ordinary.taken; i < ordinary.objects.count; i++)
        visit(context, ordinary.objects.items[i]);
    for (size_t i = critical.taken; i < critical.objects.count; i++)
        visit(context, critical.objects.items[i]);
}

// Only weak references are eager. Their one field is a handle, with tags in its low bits.
static void finalize_eagerly(uintptr_t object) {
    enum { TRACKS_RESURRECTION = 1, TAGS = 3 };
    uintptr_t *field = (uintptr_t *)(object + ILC_FIELDS_OFFSET);
    if (*field & ~(uintptr_t)TAGS)
        RhHandleFree((GcHandle *)(*field & ~(uintptr_t)TAGS));
    *field &= TRACKS_RESURRECTION;
}

void gc_queue_finalizable(bool is_full) {
    size_t kept = is_full ? 0 : old_count, length = gc_finalizer_queue_length();
    for (size_t i = kept; i < registered.count; i++) {
        uintptr_t object = registered.items[i];
        if (!gc_is_unmarked(object)) {
            registered.items[kept++] = object;
        } else if (gc_type_of(object)->flags & ILC_TYPE_EAGER_FINALIZER) {
            finalize_eagerly(object);
        } else if (!take_suppression(object)) {
            gc_push(gc_type_of(object)->flags & ILC_TYPE_CRITICAL_FINALIZER ? &critical.objects : &ordinary.objects,
                    object);
            gc_reach(object);
        }
    }
    old_count = registered.count = kept;
    if (gc_finalizer_queue_length() > length)
        requested++;
}

size_t gc_finalizer_queue_length(void) {
    return ordinary.objects.count - ordinary.taken + critical.objects.count - critical.taken;
}

// ---- The finalizer thread

static void *run_finalizers(void *unused) {
    (void)unused;
    IlcTransition transition;
    is_finalizer_thread = true;
    ilc_enter_managed(&transition);
    ilc_managed_run_finalizers();
    return NULL;
}

void gc_wake_finalizer(void) {
    pthread_mutex_lock(&request_lock);
    if (serving != requested) {
        has_thread = has_thread || gc_start_thread(run_finalizers, ".NET Finalizer");
        pthread_cond_broadcast(&progress);
    }
    pthread_mutex_unlock(&request_lock);
}

void gc_add_chore(GcChore *chore) {
    pthread_mutex_lock(&request_lock);
    chore->next = chores;
    chores = chore;
    requested++;
    pthread_mutex_unlock(&request_lock);
    gc_wake_finalizer();
}

// Closes up the list when half of it is spent, since it may never run empty.
static uintptr_t dequeue(Queue *queue) {
    GcList *list = &queue->objects;
    if (queue->taken == list->count)
        return 0;
    uintptr_t object = list->items[queue->taken++];
    if (2 * queue->taken >= list->count) {
        list->count -= queue->taken;
        __builtin_memmove(list->items, list->items + queue->taken, list->count * sizeof(uintptr_t));
        queue->taken = 0;
        gc_trim_list(list);
    }
    return object;
}

IlcObject *RhpGetNextFinalizableObject(void) {
    for (;;) {
        uintptr_t object = dequeue(ordinary.objects.count ? &ordinary : &critical);
        if (!object || !take_suppression(object))
            return (IlcObject *)object;
    }
}

uint32_t RhpWaitForFinalizerRequest(void) {
    pthread_mutex_lock(&request_lock);
    while (serving == requested)
        pthread_cond_wait(&progress, &request_lock);
    serving = requested;
    GcChore *chore = chores;
    chores = NULL;
    pthread_mutex_unlock(&request_lock);
    for (GcChore *next = NULL; chore; chore = next) {
        next = chore->next;
        chore->run(chore);
    }
    return 1; // zero would report that the system is low on memory
}

void RhpSignalFinalizationComplete(uint32_t count, int32_t full_collections) {
    (void)count, (void)full_collections;
    pthread_mutex_lock(&request_lock);
    served = serving;
    pthread_cond_broadcast(&progress);
    pthread_mutex_unlock(&request_lock);
}

void RhWaitForPendingFinalizers(int32_t may_reenter) {
    (void)may_reenter;
    uint64_t wanted = requested;
    gc_wake_finalizer();
    pthread_mutex_lock(&request_lock);
    while (has_thread && !is_finalizer_thread && served < wanted)
        pthread_cond_wait(&progress, &request_lock);
    pthread_mutex_unlock(&request_lock);
}
