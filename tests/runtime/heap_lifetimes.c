// What keeps an object alive, and what happens when nothing does. Objects are made and looked at on threads that have
// ended by the time of each collection, so that no stale pointer can keep one.
#include <stdlib.h>
#include <string.h>

#include "runtime/format/area.h"
#include "runtime/gc/collect.h"
#include "runtime/gc/finalize.h"
#include "runtime/gc/handles.h"
#include "runtime/gc/limits.h"
#include "runtime/threads.h"
#include "tests/runtime/program.h"
#include "tests/unit.h"

enum { MINOR = 0, FULL = GC_MAX_GENERATION, CHAIN = 50 };

static volatile uintptr_t root __attribute__((section(ILC_ROOTS_SECTION)));
static GcHandle *weak, *tracking, *handles[CHAIN];

// It leaves the pointer in no register.
__attribute__((noinline, zero_call_used_regs("all-gpr"))) static bool is_set(GcHandle *handle) {
    return *(volatile uintptr_t *)handle != 0;
}

static GcHandle *new_handle(void *object, GcHandleKind kind) {
    return RhpHandleAlloc(object, kind);
}

static void collect_and_finalize(int32_t generation) {
    IlcTransition transition;
    ilc_collect(generation, 0);
    ilc_enter_native(&transition);
    RhWaitForPendingFinalizers(0);
    ilc_leave_native(&transition);
}

// ---- Conservative roots

static int64_t array_length, pointer_offset;

static void make_pointed_array(uint32_t unused) {
    (void)unused;
    for (uint32_t i = 0; i < 100; i++)
        new_node(node_type, i);
    IlcObject *array = ilc_new_array(bytes_type, array_length);
    weak = new_handle(array, GC_HANDLE_WEAK);
    tracking = new_handle(new_node(node_type, 0), GC_HANDLE_WEAK);
    root = (uintptr_t)array + pointer_offset;
}

TEST(a_pointer_anywhere_in_an_object_keeps_it_and_not_its_neighbour) {
    static const int64_t lengths[] = {0, 8, 1000, 16384 - 24, 16384, 5 * 4096 - 24, 1000000};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        array_length = lengths[i];
        const int64_t offsets[] = {-4, 0, ILC_ELEMENTS_OFFSET + array_length / 2, ILC_ELEMENTS_OFFSET + array_length};
        for (size_t j = 0; j < 2 * sizeof offsets / sizeof *offsets; j++) {
            pointer_offset = offsets[j / 2];
            run_on_threads(make_pointed_array, 1);
            ilc_collect(j % 2 ? FULL : MINOR, 0);
            assert_true(is_set(weak));
            assert_false(is_set(tracking));
            ilc_collect(FULL, 0);
            assert_true(is_set(weak));
            root = 0;
            ilc_collect(MINOR, 0);
            assert_true(is_set(weak));
            ilc_collect(FULL, 0);
            assert_false(is_set(weak));
        }
    }
}

static void point_everywhere(uint32_t unused) {
    (void)unused;
    enum { POINTERS = 20000 };
    volatile uintptr_t pointers[POINTERS];
    Node *kept = NULL;
    for (uint32_t round = 0; round < 20; round++) {
        for (uint32_t i = 0; i < 2000; i++) {
            Array *array = (Array *)ilc_new_array(bytes_type, i * (round + 1) % 700);
            memset(array->words, 0xA5, array->length);
            Node *node = new_node(node_type, i);
            store(&node->left, i % 16 ? NULL : kept);
            kept = i % 16 ? kept : node;
        }
        for (uintptr_t i = 0; i < POINTERS; i++)
            pointers[i] = gc_heap.base + (i * 7919 + round) * 97 % (gc_heap.top_page * GC_PAGE_SIZE + 999);
        ilc_collect(round % 3 ? MINOR : FULL, 0);
    }
    (void)pointers[0];
    for (array_length = 0; kept; kept = kept->left)
        array_length += kept->type == node_type && kept->number % 16 == 0;
}

TEST(stray_pointers_do_no_harm) {
    run_on_threads(point_everywhere, 1);
    assert_int_equal(array_length, 20 * 2000 / 16);
}

// ---- The engine's area

static char late_code[16];
static volatile uintptr_t late_static;

static void make_late_objects(uint32_t unused) {
    (void)unused;
    tracking = new_handle(new_node(node_type, 0), GC_HANDLE_TRACKING);
    late_static = (uintptr_t)new_node(node_type, 1);
    weak = new_handle((void *)late_static, GC_HANDLE_WEAK);
}

static IlcObject *owner_of_late_code(uintptr_t word) {
    return word == (uintptr_t)&late_code[4] ? *(IlcObject **)tracking : NULL;
}

TEST(the_area_keeps_its_statics_and_the_owners_of_running_code) {
    ilc_area = (IlcArea){(uintptr_t)&late_static, (uintptr_t)(&late_static + 1), (uintptr_t)late_code, sizeof late_code,
                         .owner_of = owner_of_late_code};
    run_on_threads(make_late_objects, 1);
    root = (uintptr_t)&late_code[4];
    ilc_collect(MINOR, 0);
    ilc_collect(FULL, 0);
    assert_true(is_set(tracking) && is_set(weak));
    root = (uintptr_t)&late_code[8];
    late_static = 0;
    ilc_collect(FULL, 0);
    assert_false(is_set(tracking) || is_set(weak));
    ilc_area = (IlcArea){0};
}

// ---- Handles

static void make_strong(uint32_t unused) {
    (void)unused;
    Node *node = new_node(node_type, 0);
    RhHandleSet(handles[0], (IlcObject *)node);
    weak = new_handle(node, GC_HANDLE_WEAK);
}

TEST(an_old_handle_keeps_a_young_object_until_it_is_freed) {
    handles[0] = new_handle(NULL, GC_HANDLE_NORMAL);
    ilc_collect(FULL, 0);
    run_on_threads(make_strong, 1);
    ilc_collect(MINOR, 0);
    ilc_collect(FULL, 0);
    assert_true(is_set(weak));
    RhHandleFree(handles[0]);
    ilc_collect(FULL, 0);
    assert_false(is_set(weak));
}

TEST(a_frozen_object_never_dies) {
    static Node frozen;
    weak = new_handle(&frozen, GC_HANDLE_WEAK);
    ilc_collect(FULL, 0);
    assert_true(is_set(weak));
}

// Each secondary is the next one's primary, in shuffled order, and the last leads back to the first.
static void make_dependent_ring(uint32_t unused) {
    (void)unused;
    IlcObject *nodes[CHAIN];
    for (uint32_t i = 0; i < CHAIN; i++)
        nodes[i] = (IlcObject *)new_node(node_type, i);
    for (uint32_t i = 0, link = 0; i < CHAIN; i++, link = i * 7 % CHAIN)
        handles[link] = RhpHandleAllocDependent(nodes[link], nodes[(link + 1) % CHAIN]);
    root = (uintptr_t)nodes[0];
}

static uint32_t count_set_handles(void) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < CHAIN; i++)
        count += is_set(handles[i]);
    return count;
}

TEST(dependent_handles_reach_a_fixed_point_and_keep_no_cycle) {
    run_on_threads(make_dependent_ring, 1);
    ilc_collect(MINOR, 0);
    assert_int_equal(count_set_handles(), CHAIN);
    ilc_collect(FULL, 0);
    assert_int_equal(count_set_handles(), CHAIN);
    root = 0;
    ilc_collect(FULL, 0);
    assert_int_equal(count_set_handles(), 0);
}

// ---- Finalization

static uint64_t finalized; // the numbers of the objects, as decimal digits in their order

static void note_number(Node *node) {
    finalized = finalized * 10 + node->number;
}

static void make_finalizables(uint32_t unused) {
    (void)unused;
    new_node(critical_type, 1);
    new_node(finalizable_type, 2);
    RhSuppressFinalize((IlcObject *)new_node(finalizable_type, 3));
    IlcObject *restored = (IlcObject *)new_node(finalizable_type, 4);
    RhSuppressFinalize(restored);
    RhReRegisterForFinalize(restored);
    RhReRegisterForFinalize((IlcObject *)new_node(finalizable_type, 5));
    root = (uintptr_t)new_node(finalizable_type, 6);
}

TEST(finalizers_run_once_for_each_registration_and_critical_ones_last) {
    finalizer = note_number;
    run_on_threads(make_finalizables, 1);
    collect_and_finalize(MINOR);
    assert_int_equal(finalized, 24551);
    root = 0;
    collect_and_finalize(MINOR);
    assert_int_equal(finalized, 24551);
    collect_and_finalize(FULL);
    assert_int_equal(finalized, 245516);
}

static void resurrect(Node *node) {
    finalized = node->left->number;
    root = (uintptr_t)node;
}

static void make_phoenix(uint32_t unused) {
    (void)unused;
    Node *node = new_node(finalizable_type, 0);
    store(&node->left, new_node(node_type, 77));
    weak = new_handle(node, GC_HANDLE_WEAK);
    tracking = new_handle(node, GC_HANDLE_TRACKING);
}

TEST(only_a_tracking_handle_outlives_finalization) {
    finalizer = resurrect;
    run_on_threads(make_phoenix, 1);
    collect_and_finalize(FULL);
    collect_and_finalize(FULL);
    assert_int_equal(finalized, 77);
    assert_false(is_set(weak));
    assert_true(is_set(tracking));
    root = 0;
    collect_and_finalize(FULL);
    assert_false(is_set(tracking));
}

static void make_weak_reference(uint32_t unused) {
    (void)unused;
    weak = new_handle(NULL, GC_HANDLE_TRACKING);
    new_node(weak_reference_type, (uintptr_t)weak | 1);
}

TEST(a_dead_weak_reference_frees_its_handle) {
    run_on_threads(make_weak_reference, 1);
    ilc_collect(MINOR, 0);
    assert_int_equal(gc_finalizer_queue_length(), 0);
    assert_ptr_equal(new_handle(NULL, GC_HANDLE_WEAK), weak);
}

// ---- Memory

static int fault;
static size_t held_bytes;

// Keeps arrays of `array_length` bytes until it holds `held_bytes`, or memory runs out.
static void hoard(uint32_t unused) {
    (void)unused;
    size_t wanted = held_bytes;
    fault = setjmp(fault_handler);
    if (fault) {
        new_node(node_type, 0); // as a handler would
        return;
    }
    for (held_bytes = 0; held_bytes < wanted; held_bytes += array_length + 24 + node_type->base_size) {
        Node *node = new_node(node_type, 0);
        store(&node->left, (void *)root);
        root = (uintptr_t)node;
        store(&node->right, ilc_new_array(bytes_type, array_length));
    }
}

TEST(memory_runs_out_near_the_limit_and_comes_back) {
    static const int64_t lengths[] = {8, 3000, 100000};
    gc_set_heap_limit(24 * GC_MB);
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        array_length = lengths[i];
        held_bytes = 100 * GC_MB;
        run_on_threads(hoard, 1);
        assert_int_equal(fault, ILC_FAULT_OUT_OF_MEMORY + 1);
        assert_in_range(held_bytes, 20 * GC_MB, 24 * GC_MB);
        assert_true(gc_heap.resident_pages * GC_PAGE_SIZE <= 24 * GC_MB);
        root = 0;
    }
    gc_set_heap_limit(0);
}

TEST(the_limit_comes_from_hexadecimal_variables) {
    setenv("DOTNET_GCHeapHardLimitPercent", "19", 1);
    assert_int_equal(gc_limit_for(gc_limit_settings()), gc_total_memory() / 4);
    setenv("DOTNET_GCHeapHardLimit", "0x2000000", 1);
    assert_int_equal(gc_limit_for(gc_limit_settings()), 32 * GC_MB);
    setenv("DOTNET_GCHeapHardLimit", "A00000", 1);
    assert_int_equal(gc_limit_for(gc_limit_settings()), 10 * GC_MB);
}

TEST(free_pages_go_back_to_the_system) {
    array_length = 500;
    held_bytes = 100 * GC_MB;
    run_on_threads(hoard, 1);
    assert_true(gc_heap.resident_pages * GC_PAGE_SIZE >= 100 * GC_MB);
    root = 0;
    ilc_collect(FULL, 0);
    assert_true(gc_heap.resident_pages * GC_PAGE_SIZE <= 32 * GC_MB);
}

static int fault_of_array(IlcMethodTable *type, int64_t length) {
    int thrown = setjmp(fault_handler);
    if (!thrown)
        ilc_new_array(type, length);
    return thrown - 1;
}

TEST(impossible_lengths_throw) {
    assert_int_equal(fault_of_array(bytes_type, -1), ILC_FAULT_OVERFLOW);
    assert_int_equal(fault_of_array(references_type, (int64_t)1 << 61), ILC_FAULT_OVERFLOW);
    assert_int_equal(fault_of_array(bytes_type, INT32_MAX), ILC_FAULT_ARRAY_TOO_LONG);
    assert_int_equal(fault_of_array(wides_type, INT32_MAX / 2), ILC_FAULT_OUT_OF_MEMORY);
}

TEST(allocated_bytes_are_exact) {
    int64_t expected = RhGetAllocatedBytesForCurrentThread();
    for (int64_t length = 0; length < 30000; length += 8) {
        ilc_new_array(bytes_type, length);
        expected += 24 + length;
    }
    assert_int_equal(RhGetAllocatedBytesForCurrentThread(), expected);
}

int main(void) {
    ilc_start_heap();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pointer_anywhere_in_an_object_keeps_it_and_not_its_neighbour),
        cmocka_unit_test(the_area_keeps_its_statics_and_the_owners_of_running_code),
        cmocka_unit_test(stray_pointers_do_no_harm),
        cmocka_unit_test(an_old_handle_keeps_a_young_object_until_it_is_freed),
        cmocka_unit_test(a_frozen_object_never_dies),
        cmocka_unit_test(dependent_handles_reach_a_fixed_point_and_keep_no_cycle),
        cmocka_unit_test(finalizers_run_once_for_each_registration_and_critical_ones_last),
        cmocka_unit_test(only_a_tracking_handle_outlives_finalization),
        cmocka_unit_test(a_dead_weak_reference_frees_its_handle),
        cmocka_unit_test(memory_runs_out_near_the_limit_and_comes_back),
        cmocka_unit_test(the_limit_comes_from_hexadecimal_variables),
        cmocka_unit_test(free_pages_go_back_to_the_system),
        cmocka_unit_test(impossible_lengths_throw),
        cmocka_unit_test(allocated_bytes_are_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
