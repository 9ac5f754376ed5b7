#include "tests/runtime/program.h"

#include <pthread.h>

#include "runtime/gc/finalize.h"
#include "runtime/threads.h"

// IlcMethodTable ends in a flexible array, and so cannot be a member.
typedef struct {
    uint64_t bitmap[2];
    IlcTypePrefix prefix;
    uint32_t flags, base_size;
    uint64_t rest[2];
} Type;

#define INLINE(words) ((uint64_t)(words) << 1 | 1)
#define WIDE (-(uint64_t)offsetof(Type, flags))
#define DEFINE_TYPE(name, references, type_flags, size)                                          \
    static Type name##_data = {{0x9249249249249249, 0x24}, {references}, type_flags, size, {0}}; \
    IlcMethodTable *const name = (IlcMethodTable *)&name##_data.flags

#define NODE_SIZE (ILC_HEADER_SIZE + sizeof(Node))
#define FINALIZABLE (ILC_TYPE_HAS_REFERENCES | ILC_TYPE_HAS_FINALIZER)
#define ARRAY (ILC_TYPE_HAS_REFERENCES | ILC_TYPE_HAS_COMPONENTS)

DEFINE_TYPE(node_type, INLINE(6), ILC_TYPE_HAS_REFERENCES, NODE_SIZE);
DEFINE_TYPE(finalizable_type, INLINE(6), FINALIZABLE, NODE_SIZE);
DEFINE_TYPE(critical_type, INLINE(6), FINALIZABLE | ILC_TYPE_CRITICAL_FINALIZER, NODE_SIZE);
DEFINE_TYPE(weak_reference_type, INLINE(0), ILC_TYPE_HAS_FINALIZER | ILC_TYPE_EAGER_FINALIZER, NODE_SIZE);
DEFINE_TYPE(wide_type, WIDE, ILC_TYPE_HAS_REFERENCES, 16 + 8 * WIDE_WORDS);
DEFINE_TYPE(bytes_type, INLINE(0), ILC_TYPE_HAS_COMPONENTS | 1, 24);
DEFINE_TYPE(references_type, INLINE(1), ARRAY | 8, 24);
DEFINE_TYPE(triples_type, INLINE(1), ARRAY | 24, 24);
DEFINE_TYPE(wides_type, WIDE, ARRAY | 8 * WIDE_WORDS, 24);

const IlcKnobs ilc_knobs = {0};
jmp_buf fault_handler;
void (*finalizer)(Node *);

void ilc_prepare_thread(void) {}
void ilc_release_thread(void) {}

void ilc_managed_throw_fault(int32_t fault) {
    longjmp(fault_handler, fault + 1);
}

__attribute__((noinline)) static void drain_finalizer_queue(void) {
    for (IlcObject *object; (object = RhpGetNextFinalizableObject());)
        finalizer((Node *)object);
}

void ilc_managed_run_finalizers(void) {
    IlcTransition transition;
    for (;;) {
        ilc_enter_native(&transition);
        RhpSignalFinalizationComplete(0, 0);
        RhpWaitForFinalizerRequest();
        ilc_leave_native(&transition);
        drain_finalizer_queue();
    }
}

Node *new_node(IlcMethodTable *type, uint64_t number) {
    Node *node = (Node *)(type->flags & ILC_TYPE_HAS_FINALIZER ? ilc_new_finalizable(type) : ilc_new(type));
    node->number = number;
    return node;
}

void store(void *place, const void *object) {
    *(const void **)place = object;
    ilc_cards[((uintptr_t)place >> ILC_CARD_SHIFT) % ILC_CARD_COUNT] = ILC_CARD_DIRTY;
}

void poll_for_stop(void) {
    if (ilc_stop_requested)
        ilc_poll();
}

static void (*thread_function)(uint32_t);

static void *run_thread(void *index) {
    IlcTransition transition;
    ilc_enter_managed(&transition);
    thread_function((uint32_t)(uintptr_t)index);
    ilc_leave_managed(&transition);
    return NULL;
}

void run_on_threads(void (*function)(uint32_t index), uint32_t count) {
    pthread_t threads[count];
    IlcTransition transition;
    thread_function = function;
    ilc_enter_native(&transition);
    for (uintptr_t i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, run_thread, (void *)i) != 0)
            gc_fail("cannot start a thread");
    for (uint32_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    ilc_leave_native(&transition);
}
