// One thread collects over and over, while others poll, cross into native code, or come and go.
#include <errno.h>
#include <sched.h>

#include "runtime/gc/collect.h"
#include "runtime/gc/handles.h"
#include "runtime/threads.h"
#include "tests/runtime/program.h"
#include "tests/runtime/registers.h"
#include "tests/unit.h"

enum { COLLECTIONS = 100 };

static void (*worker)(void);
static _Atomic bool is_over;
static _Atomic uint32_t fault_count, round_count;

static void collect_or_work(uint32_t index) {
    for (; index > 0 && !is_over; round_count++)
        worker();
    for (uint32_t i = 0; index == 0 && (i < COLLECTIONS || round_count < COLLECTIONS); i++)
        ilc_collect(GC_MAX_GENERATION, 0);
    is_over = true;
}

static void run_beside_collections(void (*function)(void)) {
    worker = function;
    is_over = false;
    fault_count = round_count = 0;
    run_on_threads(collect_or_work, 3);
    assert_int_equal(fault_count, 0);
}

static void poll_with_registers(void) {
    uintptr_t object = (uintptr_t)new_node(node_type, 0);
    GcHandle *weak = RhpHandleAlloc((IlcObject *)object, GC_HANDLE_WEAK);
    fault_count += !poll_keeps_registers(&object) || *(uintptr_t *)weak != object;
    RhHandleFree(weak);
}

TEST(a_poll_keeps_every_register) {
    run_beside_collections(poll_with_registers);
}

static void call_native_and_back(void) {
    IlcTransition out, in;
    Node *node = new_node(node_type, 0);
    GcHandle *weak = RhpHandleAlloc((IlcObject *)node, GC_HANDLE_WEAK);
    ilc_enter_native(&out);
    fault_count += ilc_in_managed_mode();
    sched_yield();
    errno = EDOM;
    ilc_enter_managed(&in);
    fault_count += !ilc_in_managed_mode();
    ilc_new_array(bytes_type, 20000);
    ilc_leave_managed(&in);
    fault_count += ilc_in_managed_mode();
    ilc_leave_native(&out);
    fault_count += errno != EDOM || *(Node **)weak != node;
    RhHandleFree(weak);
}

TEST(transitions_keep_objects_and_errno) {
    run_beside_collections(call_native_and_back);
}

static _Thread_local Node *volatile thread_static;
static _Atomic uint32_t exit_count;

static void keep_in_thread_static(uint32_t index) {
    thread_static = new_node(node_type, index);
    thread_static->number = (uintptr_t)RhpHandleAlloc((IlcObject *)thread_static, GC_HANDLE_WEAK);
}

// The thread has no managed frames left when this starts.
static void check_at_exit(void) {
    IlcTransition transition;
    ilc_enter_managed(&transition);
    ilc_collect(GC_MAX_GENERATION, 0);
    exit_count += *(Node **)thread_static->number == thread_static;
    ilc_leave_managed(&transition);
}

TEST(thread_statics_last_until_the_exit_callback) {
    RhSetThreadExitCallback(check_at_exit);
    for (uint32_t i = 0; i < 10; i++)
        run_on_threads(keep_in_thread_static, 8);
    RhSetThreadExitCallback(NULL);
    assert_int_equal(exit_count, 80);
}

TEST(the_main_thread_knows_its_stack) {
    uintptr_t low = 0, high = 0;
    ilc_stack_bounds(&low, &high);
    assert_in_range((uintptr_t)&low, high - GC_MB, high);
    assert_true(high - low >= GC_MB);
}

int main(void) {
    ilc_start_heap();
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_poll_keeps_every_register),
                                       cmocka_unit_test(transitions_keep_objects_and_errno),
                                       cmocka_unit_test(thread_statics_last_until_the_exit_callback),
                                       cmocka_unit_test(the_main_thread_knows_its_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
