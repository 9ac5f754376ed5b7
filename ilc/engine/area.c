#include "ilc/engine/area.h"

#include <sys/mman.h>

#include "ilc/engine/area_parts.h"
#include "ilc/engine/code_memory.h"
#include "ilc/engine/isa.h"
#include "runtime/format/area.h"
#include "support/failure.h"

// ---- Data

typedef struct {
    const char *name;
    size_t offset, size, used;
} Part;

static Part data = {"data", 0, AREA_DATA_SIZE, 0}, roots = {"statics", AREA_DATA_SIZE, AREA_ROOTS_SIZE, 0};

static void *take(Part *part, size_t size, size_t alignment) {
    if (!part->used) // or else the first byte might cost two megabytes
        madvise(area_memory + part->offset, part->size, MADV_NOHUGEPAGE);
    size_t start = align_up(part->used, alignment ? alignment : 1);
    size = size ? size : 1; // so that each has an address of its own
    if (start > part->size || size > part->size - start)
        failure_raise(FAILURE_OUT_OF_MEMORY, "the %s made at run time would pass %zu MB", part->name, part->size >> 20);
    part->used = start + size;
    return area_memory + part->offset + start;
}

void *area_data(size_t size, size_t alignment) {
    return take(&data, size, alignment);
}

void *area_roots(size_t size, size_t alignment) {
    void *memory = take(&roots, size, alignment > WORD ? alignment : WORD);
    ilc_area.roots_start = (uintptr_t)AREA_ROOTS;
    ilc_area.roots_end = (uintptr_t)AREA_ROOTS + align_up(roots.used, WORD);
    return memory;
}

// ---- Stubs, which are written a page at a time

enum { STUBS_IN_PAGE = CODE_PAGE_SIZE / STUB_SIZE };

static IlcStubCell *cells_of_page[AREA_CODE_SIZE / CODE_PAGE_SIZE]; // NULL unless the page holds stubs
static const uint8_t *next_stub, *stubs_end;

static const void *write_and_publish(const uint8_t *place, const uint8_t *bytes, size_t size) {
    code_write(place, bytes, size);
    isa_publish_code();
    return place;
}

static void add_stubs(void) {
    // These stay if writing fails, so that trying again uses nothing up.
    static const uint8_t *page;
    static IlcStubCell *cells;
    page = page ? page : code_allocate_page();
    cells = cells ? cells : area_data(STUBS_IN_PAGE * sizeof *cells, _Alignof(IlcStubCell));

    uint8_t bytes[CODE_PAGE_SIZE];
    for (size_t i = 0; i < STUBS_IN_PAGE; i++) {
        cells[i].code = ilc_first_call;
        isa_write_stub(bytes + i * STUB_SIZE, page + i * STUB_SIZE, &cells[i]);
    }
    write_and_publish(page, bytes, sizeof bytes);
    cells_of_page[(page - AREA_CODE) / CODE_PAGE_SIZE] = cells;
    next_stub = page;
    stubs_end = page + CODE_PAGE_SIZE;
    page = NULL;
    cells = NULL;
}

const void *area_stub(IlcStubCell **cell) {
    if (next_stub == stubs_end)
        add_stubs();
    const uint8_t *stub = next_stub;
    next_stub += STUB_SIZE;
    *cell = area_cell_of(stub);
    return stub;
}

IlcStubCell *area_cell_of(const void *address) {
    size_t offset = (uintptr_t)address - (uintptr_t)AREA_CODE;
    IlcStubCell *cells = offset < AREA_CODE_SIZE ? cells_of_page[offset / CODE_PAGE_SIZE] : NULL;
    return cells && offset % STUB_SIZE == 0 ? &cells[offset % CODE_PAGE_SIZE / STUB_SIZE] : NULL;
}

const void *area_selector_test(const IlcHandle *selector, const void *target, const void *otherwise) {
    uint8_t bytes[MAX_PIECE_SIZE];
    const uint8_t *place = code_allocate(isa_facts.piece_size);
    isa_write_selector_test(bytes, place, selector, target, otherwise);
    return write_and_publish(place, bytes, isa_facts.piece_size);
}

const void *area_countdown(const int64_t *counter, const void *target, const IlcStubCell *cell) {
    uint8_t bytes[MAX_PIECE_SIZE];
    const uint8_t *place = code_allocate(isa_facts.piece_size);
    isa_write_countdown(bytes, place, counter, target, cell);
    return write_and_publish(place, bytes, isa_facts.piece_size);
}

bool area_holds_code(const void *address) {
    return (uintptr_t)address - (uintptr_t)AREA_CODE < AREA_CODE_SIZE;
}

// ---- The stack

enum { STACK_SIZE = 64 << 20, GUARD_SIZE = 1 << 20 };

// NULL if the process may have no more addresses.
static uint8_t *make_stack(void) {
    uint8_t *stack =
        mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return NULL;
    madvise(stack, STACK_SIZE, MADV_NOHUGEPAGE);
    mprotect(stack, GUARD_SIZE, PROT_NONE);
    return stack;
}

void area_run_on_stack(void (*work)(void *context), void *context) {
    static uint8_t *stack;
    stack = stack ? stack : make_stack();
    if (!stack || (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack < STACK_SIZE)
        work(context);
    else
        isa_call_on_stack(work, context, stack + STACK_SIZE);
}
