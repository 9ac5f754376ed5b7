#include "runtime/gc/census.h"

#include <stdlib.h>

#include "runtime/embedder.h"
#include "runtime/gc/allocate.h"
#include "runtime/gc/finalize.h"
#include "runtime/gc/handles.h"
#include "runtime/gc/roots.h"

enum { BITS = 64 };

static size_t bit_of(uintptr_t object) {
    return (object - gc_heap.base) / WORD;
}

// ---- References

typedef struct {
    uintptr_t primary, secondary;
} Dependent;

static int by_primary(const void *left, const void *right) {
    uintptr_t first = ((const Dependent *)left)->primary, second = ((const Dependent *)right)->primary;
    return (first > second) - (first < second);
}

static void visit_dependents(const Census *census, uintptr_t object, CensusVisit *visit, void *context) {
    const Dependent *first = (const Dependent *)census->dependents.items;
    size_t count = census->dependents.count / 2;
    const Dependent *found = count ? bsearch(&(Dependent){object, 0}, first, count, sizeof *first, by_primary) : NULL;
    while (found && found > first && found[-1].primary == object)
        found--;
    for (; found && found < first + count && found->primary == object; found++)
        visit(context, found->secondary, ILC_SLOT_DEPENDENT_HANDLE);
}

void census_visit_references(const Census *census, uintptr_t object, CensusVisit *visit, void *context) {
    const IlcMethodTable *type = gc_type_of(object);
    visit_dependents(census, object, visit, context);
    if (!(type->flags & ILC_TYPE_HAS_REFERENCES))
        return;
    bool is_array = type->flags & ILC_TYPE_HAS_COMPONENTS;
    const uintptr_t *place =
        (const uintptr_t *)(object + (is_array ? type->base_size - ILC_HEADER_SIZE : ILC_FIELDS_OFFSET));
    const uintptr_t *end = (const uintptr_t *)gc_end_of(object);
    size_t period = is_array ? (uint16_t)type->flags / WORD : SIZE_MAX;
    for (size_t word = 0; place < end; place++, word = word + 1 == period ? 0 : word + 1)
        if (gc_is_reference_word(type, word) && gc_in_heap(*place))
            visit(context, *place, word + 1);
}

static void reach(void *context, uintptr_t object, size_t slot) {
    (void)slot;
    Census *census = context;
    size_t bit = bit_of(object);
    if (!gc_bit(census->reached, bit)) {
        census->reached[bit / BITS] |= (uint64_t)1 << bit % BITS;
        gc_push(&census->waiting, object);
    }
}

// ---- Roots

static void add_root(Census *census, uintptr_t object, IlcRootKind kind, uint32_t static_number) {
    if (!gc_in_heap(object))
        return;
    gc_make_room(&census->roots, 2);
    *(CensusRoot *)(census->roots.items + census->roots.count) = (CensusRoot){object, kind, static_number};
    census->roots.count += 2;
    reach(census, object, 0);
}

typedef struct {
    Census *census;
    GcHandleKind kind;
} HandleSearch;

static void add_handle(void *context, GcHandleKind kind, uintptr_t object, uintptr_t secondary) {
    const HandleSearch *search = context;
    if (kind != search->kind)
        return;
    if (kind != GC_HANDLE_DEPENDENT) {
        add_root(search->census, object, kind == GC_HANDLE_PINNED ? ILC_ROOT_PINNED_HANDLE : ILC_ROOT_HANDLE, 0);
    } else if (object && !gc_in_heap(object)) { // a frozen primary never dies
        add_root(search->census, secondary, ILC_ROOT_HANDLE, 0);
    } else if (object && gc_in_heap(secondary)) {
        gc_push(&search->census->dependents, object);
        gc_push(&search->census->dependents, secondary);
    }
}

static void add_finalizable(void *census, uintptr_t object) {
    add_root(census, object, ILC_ROOT_FINALIZER_QUEUE, 0);
}

static void add_range(Census *census, IlcRootKind kind, uintptr_t low, uintptr_t high) {
    GcList found = {0};
    gc_find_roots_in(&found, low, high);
    for (size_t i = 0; i < found.count; i++)
        add_root(census, found.items[i], kind, 0);
    gc_free_list(&found);
}

static void add_roots(Census *census, bool skips_own_stack) {
    const uintptr_t *statics =
        ilc_snapshot_names.addresses + ilc_snapshot_names.type_count + ilc_snapshot_names.method_count;
    for (uint32_t i = 0; i < ilc_snapshot_names.static_count; i++)
        add_root(census, *(const uintptr_t *)statics[i], ILC_ROOT_STATIC, i);
    static const GcHandleKind kinds[] = {GC_HANDLE_DEPENDENT, GC_HANDLE_NORMAL, GC_HANDLE_PINNED};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        gc_describe_handles(add_handle, &(HandleSearch){census, kinds[i]});
    gc_visit_finalizer_queue(add_finalizable, census);
    add_range(census, ILC_ROOT_STATIC_DATA, (uintptr_t)gc_roots_start, (uintptr_t)gc_roots_end);
    uintptr_t made_end = ilc_area.roots_end;
    add_range(census, ILC_ROOT_STATIC_DATA, ilc_area.roots_start, made_end);
    for (const GcThread *thread = gc_threads; thread; thread = thread->next)
        add_range(census, ILC_ROOT_THREAD_STATIC, thread->statics_low, thread->statics_high);
    for (const GcThread *thread = gc_threads; thread; thread = thread->next)
        if (!skips_own_stack || thread->stack_top != &ilc_stack_top)
            add_range(census, ILC_ROOT_STACK, gc_stack_top_of(thread), thread->stack_base);
}

// ---- The census

bool census_take(Census *census, bool skips_own_stack) {
    *census = (Census){.word_count = gc_heap.top_page * GC_PAGE_SIZE / WORD / BITS + 1};
    census->reached = calloc(census->word_count, sizeof(uint64_t));
    census->before = calloc(census->word_count, sizeof(uint64_t));
    if (!census->reached || !census->before)
        return false;
    gc_retire_allocators();
    add_roots(census, skips_own_stack);
    if (census->dependents.count)
        qsort(census->dependents.items, census->dependents.count / 2, sizeof(Dependent), by_primary);
    while (census->waiting.count)
        census_visit_references(census, census->waiting.items[--census->waiting.count], reach, census);
    for (size_t i = 0; i < census->word_count; i++) {
        census->before[i] = census->object_count;
        census->object_count += (size_t)__builtin_popcountll(census->reached[i]);
    }
    return true;
}

void census_free(Census *census) {
    gc_free_list(&census->roots);
    gc_free_list(&census->dependents);
    gc_free_list(&census->waiting);
    free(census->reached);
    free(census->before);
}

const CensusRoot *census_roots(const Census *census, size_t *count) {
    *count = census->roots.count / 2;
    return (const CensusRoot *)census->roots.items;
}

uintptr_t census_next(const Census *census, uintptr_t object) {
    size_t end = census->word_count * BITS;
    size_t bit = gc_find_bit(census->reached, object ? bit_of(object) + 1 : 0, end, true);
    return bit == end ? 0 : gc_heap.base + bit * WORD;
}

uint64_t census_number(const Census *census, uintptr_t object) {
    size_t bit = bit_of(object);
    return census->before[bit / BITS] +
           (uint64_t)__builtin_popcountll(census->reached[bit / BITS] << (BITS - 1 - bit % BITS));
}
