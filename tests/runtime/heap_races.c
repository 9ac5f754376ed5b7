// Threads pass lists to each other through one shared graph, while cycles mark it and collections move it. A list is
// always in exactly one place, so it keeps leaving what the marker has yet to see for what it has seen.
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/gc/collect.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/handles.h"
#include "runtime/gc/policy.h"
#include "runtime/gc/team.h"
#include "runtime/threads.h"
#include "tests/runtime/program.h"
#include "tests/unit.h"

enum { THREADS = 4, BOXES = 20000, LENGTH = 4, HELD = 8, WANTED_CYCLES = 12 };

IlcObject *RhpCheckedXchg(void *place, void *value);

static Array *volatile boxes __attribute__((section(ILC_ROOTS_SECTION))); // of nodes, each of which holds a list
static _Atomic uint32_t fault_count;

static Node *make_list(uint64_t number) {
    Node *list = NULL;
    for (uint32_t i = 0; i < LENGTH; i++) {
        Node *node = new_node(node_type, number + i);
        node->left = list; // a new object needs no barrier
        list = node;
    }
    return list;
}

static void check_list(const Node *list) {
    uint32_t length = 0;
    for (const Node *node = list; node; node = node->left)
        fault_count += node->type != node_type || node->number + length++ != list->number ||
                       !gc_bit(gc_heap.used, gc_page_of((uintptr_t)node));
    fault_count += length != LENGTH;
}

static void race(uint32_t seed) {
    Node *held[HELD];
    for (uint32_t i = 0; i < HELD; i++)
        held[i] = make_list(i);
    GcHandle *handle = RhpHandleAlloc((IlcObject *)make_list(0), GC_HANDLE_NORMAL);
    for (uint64_t random = seed; gc_history.cycle_count < WANTED_CYCLES && !fault_count; poll_for_stop()) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        Node **hand = &held[(random >> 20) % HELD], *box = (Node *)boxes->words[(random >> 32) % BOXES];
        Node *list = (Node *)RhpCheckedXchg(&box->left, *hand);
        check_list(list);
        switch (random >> 60) {
        case 0: // a new head takes over the tail
            *hand = new_node(node_type, list->number);
            store(&(*hand)->left, list->left);
            break;
        case 1:
            *hand = *(Node **)handle;
            RhHandleSet(handle, (IlcObject *)list);
            break;
        case 2:
        case 3: *hand = make_list(random); break;
        default: *hand = list;
        }
    }
    RhHandleFree(handle);
}

static void check_boxes(void) {
    for (uint32_t i = 0; i < BOXES; i++)
        check_list(((Node *)boxes->words[i])->left);
}

TEST(no_list_is_lost) {
    boxes = (Array *)ilc_new_array(references_type, BOXES);
    for (uint32_t i = 0; i < BOXES; i++) {
        Node *box = new_node(node_type, 0);
        store(&box->left, make_list(i));
        store(&boxes->words[i], box);
    }
    run_on_threads(race, THREADS);
    check_boxes();
    assert_int_equal(fault_count, 0);
}

// The child has no helpers, and must not miss what they held.
TEST(a_forked_process_ends_the_cycle_alone) {
    for (uint32_t round = 0; round < 10; round++) {
        ilc_collect(GC_MAX_GENERATION, 0);
        size_t live_bytes = gc_history.old_bytes;
        gc_collect(GC_FOR_IDLENESS, 0);
        usleep(100 * round);
        if (fork() == 0) {
            alarm(60);
            for (; gc_is_in_cycle(); gc_collect(GC_FOR_IDLENESS, 0))
                gc_work_in_shift();
            _exit(gc_history.old_bytes < live_bytes - GC_KB);
        }
        int status = -1;
        wait(&status);
        assert_int_equal(status, 0);
    }
}

int main(void) {
    ilc_start_heap();
    gc_latency = GC_LOW_LATENCY; // so that a small heap has cycles
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_list_is_lost),
                                       cmocka_unit_test(a_forked_process_ends_the_cycle_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
