// Takes cycles step by step, with no helper threads, and changes the heap between the steps. As in heap_lifetimes.c,
// objects are handled on threads that have ended by the time of each collection.
#include <stdlib.h>

#include "runtime/gc/collect.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/finalize.h"
#include "runtime/gc/handles.h"
#include "runtime/gc/limits.h"
#include "runtime/gc/policy.h"
#include "runtime/gc/spans.h"
#include "runtime/gc/team.h"
#include "runtime/threads.h"
#include "tests/runtime/program.h"
#include "tests/unit.h"

#define ROOT __attribute__((section(ILC_ROOTS_SECTION)))

enum { MINOR = 0, FULL = GC_MAX_GENERATION, COMPACTING = 8, LONG_LIST = 100000, WIDE_ARRAY = 5000 };

typedef struct {
    GcHeader header;
    Node node;
} Mortal;

static Mortal mortal __attribute__((section(ILC_MORTALS_SECTION), used));
static Node *volatile holder ROOT, *volatile root ROOT, *volatile mortal_root ROOT;
static Array *volatile array ROOT;
static GcHandle *weak, *tracking, *strong, *dependent;

static Node *target_of(GcHandle *handle) {
    return *(Node *volatile *)handle;
}

static Node *make_list(uint32_t length) {
    Node *list = NULL;
    for (uint32_t number = 1; number <= length; number++) {
        Node *node = new_node(node_type, number);
        store(&node->left, list);
        list = node;
    }
    return list;
}

// Zero unless each node is old and has its number.
static uint64_t length_of(const Node *list) {
    for (const Node *node = list; node; node = node->left)
        if (!gc_is_marked((uintptr_t)node) || node->number != (node->left ? node->left->number : 0) + 1)
            return 0;
    return list ? list->number : 0;
}

static uint64_t weak_length, tracked_length;

static void measure(uint32_t unused) {
    (void)unused;
    weak_length = length_of(target_of(weak));
    tracked_length = length_of(target_of(tracking));
}

static void pause_cycle(void) {
    gc_collect(GC_FOR_IDLENESS, 0);
}

static void mark_all(void) {
    while (gc_work_in_shift())
        continue;
}

// Gives the number of pauses that this took.
static uint32_t end_cycle(void) {
    uint32_t pauses = 0;
    for (; gc_is_in_cycle(); pauses++) {
        mark_all();
        pause_cycle();
    }
    run_on_threads(measure, 1);
    return pauses;
}

// ---- Hiding an object from the marker

static void set_scene(uint32_t unused) {
    (void)unused;
    holder = new_node(node_type, 0);
    array = (Array *)ilc_new_array(references_type, WIDE_ARRAY);
    mortal.node = (Node){.type = node_type};
    mortal_root = &mortal.node;
    root = make_list(LONG_LIST);
    RhHandleSet(weak, (IlcObject *)root);
    RhHandleSet(tracking, (IlcObject *)root);
    RhHandleSet(strong, NULL);
    RhHandleSet(dependent, (IlcObject *)holder);
    RhHandleSetDependentSecondary(dependent, NULL);
}

// The list is old, only weak handles refer to it, and all else is marked.
static void start_cycle(void) {
    run_on_threads(set_scene, 1);
    ilc_collect(FULL, 0);
    root = NULL;
    pause_cycle();
    assert_true(gc_is_in_cycle());
    mark_all();
}

typedef enum { IN_FIELD, IN_ARRAY, IN_COPY, IN_YOUNG, IN_ROOT, IN_MORTAL, IN_HANDLE, IN_SECONDARY, NOWHERE } Place;
static Place place;

static void hide(uint32_t unused) {
    (void)unused;
    Node *list = target_of(weak), *young = new_node(node_type, 0);
    young->left = list; // a new object needs no barrier
    switch (place) {
    case IN_FIELD: store(&holder->left, list); break;
    case IN_ARRAY: store(&array->words[WIDE_ARRAY - 1], list); break;
    case IN_COPY: ilc_copy_references(&array->words[WIDE_ARRAY / 2], (const void *)&list, WORD); break;
    case IN_YOUNG: store(&holder->left, young); break;
    case IN_ROOT: root = list; break;
    case IN_MORTAL: mortal.node.left = list; break;
    case IN_HANDLE: RhHandleSet(strong, (IlcObject *)list); break;
    case IN_SECONDARY: RhHandleSetDependentSecondary(dependent, (IlcObject *)list); break;
    case NOWHERE: break;
    }
}

// The list is too long for one pause, so the cycle must go back to marking.
TEST(an_object_survives_wherever_it_is_put_during_a_cycle) {
    for (uint32_t i = 0; i <= 2 * NOWHERE + 1; i++) {
        place = i / 2;
        start_cycle();
        run_on_threads(hide, 1);
        if (i % 2)
            ilc_collect(MINOR, 0); // which cleans the cards
        uint32_t pauses = end_cycle();
        assert_int_equal(weak_length, place == NOWHERE ? 0 : LONG_LIST);
        assert_true(pauses > 1 || i % 2 || place == NOWHERE);
    }
}

static void lend_young_list(uint32_t unused) {
    (void)unused;
    store(&holder->left, make_list(100));
}

TEST(a_cycle_passes_over_young_objects) {
    start_cycle();
    end_cycle();
    size_t live_bytes = gc_history.old_bytes;
    pause_cycle();
    run_on_threads(lend_young_list, 1);
    mark_all();
    holder->left = NULL;
    end_cycle();
    assert_int_equal(gc_history.old_bytes, live_bytes);
}

TEST(a_mortal_object_lets_go_when_a_cycle_does_not_reach_it) {
    place = IN_MORTAL;
    start_cycle();
    run_on_threads(hide, 1);
    end_cycle();
    mortal_root = NULL;
    pause_cycle();
    end_cycle();
    assert_int_equal(weak_length, 0);
    assert_null(mortal.node.left);
}

TEST(a_full_collection_abandons_a_cycle_and_leaves_no_mark_for_the_next) {
    place = IN_FIELD;
    start_cycle();
    pause_cycle();
    pause_cycle();
    mark_all();
    ilc_collect(FULL, 0);
    assert_false(gc_is_in_cycle());
    size_t live_bytes = gc_history.old_bytes;
    pause_cycle();
    end_cycle();
    assert_int_equal(gc_history.old_bytes, live_bytes);
}

// ---- Finalizers

static void resurrect(Node *node) {
    root = node->left;
}

static void make_phoenix(uint32_t unused) {
    set_scene(unused);
    Node *phoenix = new_node(finalizable_type, 0);
    store(&phoenix->left, root);
    root = phoenix;
}

TEST(what_a_finalizer_may_see_is_marked_in_the_last_pause) {
    finalizer = resurrect;
    run_on_threads(make_phoenix, 1);
    ilc_collect(FULL, 0);
    root = NULL;
    pause_cycle();
    assert_int_equal(end_cycle(), 1);
    assert_int_equal(weak_length, 0);
    assert_int_equal(tracked_length, LONG_LIST);
    IlcTransition transition;
    ilc_enter_native(&transition);
    RhWaitForPendingFinalizers(0);
    ilc_leave_native(&transition);
    assert_ptr_equal(root, target_of(tracking));
}

// ---- Sweeping and pacing

static volatile uintptr_t stale_address;

static void make_large_holder(uint32_t unused) {
    set_scene(unused);
    store(&array->words[0], root);
    stale_address = (uintptr_t)array;
    root = NULL;
}

TEST(a_dead_object_stays_dead_until_it_is_swept) {
    run_on_threads(make_large_holder, 1);
    ilc_collect(FULL, 0);
    array = NULL;
    pause_cycle();
    end_cycle();
    size_t live_bytes = gc_history.old_bytes;
    *gc_card_of(stale_address) = ILC_CARD_DIRTY; // as a store outside the heap may
    ilc_collect(MINOR, 0);
    array = (Array *)stale_address;
    ilc_collect(FULL, 0);
    assert_int_equal(gc_history.old_bytes, live_bytes);
}

static size_t most_used_pages;

static void replace_lists(uint32_t unused) {
    (void)unused;
    for (uint32_t i = 0; i < 6 * WIDE_ARRAY; i++) {
        store(&array->words[i % WIDE_ARRAY], make_list(200));
        most_used_pages = gc_max(most_used_pages, gc_heap.used_pages);
    }
}

TEST(allocation_alone_ends_cycles_in_time) {
    gc_latency = GC_INTERACTIVE;
    run_on_threads(set_scene, 1);
    run_on_threads(replace_lists, 1);
    uint64_t cycles = gc_history.cycle_count, last_full = gc_history.last[GC_OF_FULL].index;
    run_on_threads(replace_lists, 1);
    assert_true(gc_history.cycle_count >= cycles + 4);
    assert_int_equal(gc_history.last[GC_OF_FULL].index, last_full);
    assert_true(most_used_pages * GC_PAGE_SIZE < (size_t)3 * WIDE_ARRAY * 200 * node_type->base_size);

    gc_latency = GC_BATCH;
    ilc_collect(FULL, 0);
    cycles = gc_history.cycle_count;
    run_on_threads(replace_lists, 1);
    assert_int_equal(gc_history.cycle_count, cycles);
}

// ---- Moving

enum { BY_ROOT = 1, BY_MORTAL, BY_HANDLE, BY_HASH, BY_PINNING, BY_FINALIZER, FIRST_MOVABLE, SPACING = 50 };
static uintptr_t addresses[WIDE_ARRAY];

// The first node lies highest, in the span that is emptied first.
static void scatter(uint32_t unused) {
    (void)unused;
    array = (Array *)ilc_new_array(references_type, WIDE_ARRAY);
    holder = NULL;
    for (uint32_t i = WIDE_ARRAY; i-- > 0;) {
        store(&new_node(node_type, 0)->left, make_list(SPACING));
        Node *node = new_node(i == BY_FINALIZER ? finalizable_type : node_type, i);
        store(&node->left, i + 1 < WIDE_ARRAY ? (void *)array->words[i + 1] : NULL);
        store(&array->words[i], node);
        addresses[i] = (uintptr_t)node;
    }
    root = (Node *)(addresses[BY_ROOT] + WORD);
    mortal_root = &mortal.node;
    mortal.node.left = (Node *)addresses[BY_MORTAL];
    RhHandleSet(weak, (IlcObject *)addresses[BY_HANDLE]);
    gc_header_of(addresses[BY_HASH])->is_address_known = true;
    gc_header_of(addresses[BY_PINNING])->epoch = GC_BORN_OLD;
}

TEST(objects_move_together_unless_their_address_is_known) {
    array = NULL;
    holder = root = NULL;
    ilc_collect(FULL, 0);
    gc_extend_budget(64 * GC_MB);
    run_on_threads(scatter, 1);
    ilc_collect(FULL, 0);
    size_t used_pages = gc_heap.used_pages;
    int64_t allocated = RhGetAllocatedBytesForCurrentThread();
    ilc_collect(FULL, COMPACTING);
    assert_true(gc_heap.used_pages < used_pages / 10);
    assert_int_equal(RhGetAllocatedBytesForCurrentThread(), allocated);
    for (uint32_t i = 0; i <= FIRST_MOVABLE; i++)
        assert_int_equal(array->words[i] == addresses[i], i > 0 && i < FIRST_MOVABLE);
    const Node *node = (const Node *)array->words[0];
    for (uint32_t i = 0; i < WIDE_ARRAY; i++, node = node->left)
        assert_true((uintptr_t)node == array->words[i] && node->number == i && gc_is_marked((uintptr_t)node));
}

// Every other node dies, which leaves holes too small to use. Only the reserve is free to move into.
static void fill_with_gaps(uint32_t unused) {
    (void)unused;
    root = NULL;
    if (setjmp(fault_handler))
        return;
    for (uint64_t number = 1;; number++) {
        Node *node = new_node(node_type, number);
        store(&node->left, root);
        root = node;
        new_node(node_type, 0);
    }
}

TEST(a_full_heap_is_defragmented_before_memory_runs_out) {
    gc_set_heap_limit(16 * GC_MB);
    run_on_threads(fill_with_gaps, 1);
    gc_set_heap_limit(0);
    assert_in_range(length_of(root) * node_type->base_size, 12 * GC_MB, 16 * GC_MB);
}

int main(void) {
    setenv("DOTNET_PROCESSOR_COUNT", "1", 1);
    mortal.node.type = node_type;
    ilc_start_heap();
    gc_latency = GC_LOW_LATENCY; // so that a small heap has cycles
    weak = RhpHandleAlloc(NULL, GC_HANDLE_WEAK);
    tracking = RhpHandleAlloc(NULL, GC_HANDLE_TRACKING);
    strong = RhpHandleAlloc(NULL, GC_HANDLE_NORMAL);
    dependent = RhpHandleAllocDependent(NULL, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_object_survives_wherever_it_is_put_during_a_cycle),
        cmocka_unit_test(a_cycle_passes_over_young_objects),
        cmocka_unit_test(a_mortal_object_lets_go_when_a_cycle_does_not_reach_it),
        cmocka_unit_test(a_full_collection_abandons_a_cycle_and_leaves_no_mark_for_the_next),
        cmocka_unit_test(what_a_finalizer_may_see_is_marked_in_the_last_pause),
        cmocka_unit_test(a_dead_object_stays_dead_until_it_is_swept),
        cmocka_unit_test(allocation_alone_ends_cycles_in_time),
        cmocka_unit_test(objects_move_together_unless_their_address_is_known),
        cmocka_unit_test(a_full_heap_is_defragmented_before_memory_runs_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
