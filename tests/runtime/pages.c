// The heap's pages have 4 KB, whatever the system's have. The emulator runs this with each size that Arm64 has.
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/gc/collect.h"
#include "runtime/gc/heap.h"
#include "runtime/threads.h"
#include "tests/runtime/program.h"
#include "tests/unit.h"

enum { FILLING = 0x5A, COUNT = 64, OVERHEAD = ILC_HEADER_SIZE + ILC_ELEMENTS_OFFSET };

static Array *volatile kept[COUNT] __attribute__((section(ILC_ROOTS_SECTION)));

// A kernel refuses a range that starts inside a page, and rounds the end up. The emulator would ignore both.
int madvise(void *start, size_t size, int advice) { // NOLINT(readability-inconsistent-declaration-parameter-name)
    if (!__builtin_is_aligned(start, getpagesize())) {
        errno = EINVAL;
        return -1;
    }
    return (int)syscall(SYS_madvise, start, __builtin_align_up(size, getpagesize()), advice);
}

static bool holds_only(const Array *array, uint8_t byte) {
    const uint8_t *bytes = (const uint8_t *)array->words;
    return array->type == bytes_type && bytes[0] == byte && memcmp(bytes, bytes + 1, array->length - 1) == 0;
}

static _Atomic uint32_t unclean_count;

static Array *new_filled(size_t pages) {
    Array *array = (Array *)ilc_new_array(bytes_type, (int64_t)(pages * GC_PAGE_SIZE - OVERHEAD));
    unclean_count += !holds_only(array, 0);
    memset(array->words, FILLING, array->length);
    return array;
}

static void check_kept(void) {
    for (size_t i = 0; i < COUNT; i++)
        assert_true(!kept[i] || holds_only(kept[i], FILLING));
    assert_int_equal(unclean_count, 0);
}

static void fill_gaps(uint32_t unused) {
    (void)unused;
    for (size_t i = 0; i < COUNT; i++)
        kept[i] = kept[i] ? kept[i] : new_filled(i % 2 ? 3 : 3 + i);
}

TEST(giving_pages_back_spares_their_neighbours) {
    run_on_threads(fill_gaps, 1);
    size_t resident_pages = gc_heap.resident_pages;
    for (size_t i = 0; i < COUNT; i += 2)
        kept[i] = NULL;
    ilc_collect(GC_MAX_GENERATION, 0);
    gc_release_pages(0);
    assert_true(gc_heap.resident_pages < resident_pages * 2 / 3);
    run_on_threads(fill_gaps, 1);
    check_kept();
}

enum { HUGE_PAGES = 32 * GC_MB / GC_PAGE_SIZE + 1 };

static void replace_huge(uint32_t unused) {
    (void)unused;
    kept[0] = NULL;
    kept[0] = new_filled(HUGE_PAGES);
    kept[1] = kept[1] ? kept[1] : new_filled(2 * HUGE_PAGES);
}

// The second array makes the heap large enough to keep the pages of the first when that dies, and so to use them again.
TEST(a_huge_array_is_zeroed_to_both_ends_and_no_further) {
    kept[1] = NULL;
    for (int round = 0; round < 5; round++)
        run_on_threads(replace_huge, 1);
    check_kept();
}

int main(void) {
    ilc_start_heap();
    const struct CMUnitTest tests[] = {cmocka_unit_test(giving_pages_back_spares_their_neighbours),
                                       cmocka_unit_test(a_huge_array_is_zeroed_to_both_ends_and_no_further)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
