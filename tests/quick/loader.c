#include "tests/quick/loader.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include "support/text.h"

enum { PAGE_SIZE = 4096, AREA_SIZE = 16 << 20 };

// It lies in the executable, so that distances reach this file's variables.
static _Alignas(PAGE_SIZE) uint8_t area[AREA_SIZE];

typedef struct {
    uint8_t *start;
    QuickCode code;
} Loaded;

static struct {
    VEC(Loaded) functions;
    Map addresses, cells;
    uint32_t used;
} loader;

uint8_t stop_requested;
uint64_t poll_count;
QuickOptions load_options;
int32_t (*answerer)(uint32_t);
int64_t (*inspector)(const void *, const uintptr_t *, uintptr_t *, const uint8_t *);

// ---- The runtime

static void *catch(void *record) {
    return record;
}

// As the engine's does, in a library.
static uint8_t *thread_base(void) {
    return (uint8_t *)__builtin_thread_pointer() - (load_options.is_in_library ? 0x123450 : 0);
}

// NULL outside loaded code.
static const Loaded *function_at(uintptr_t address) {
    vec_each (function, &loader.functions)
        if (address - (uintptr_t)function->start < function->code.instructions_size)
            return function;
    return NULL;
}

// Steps out to the first landing pad, or to call_catching, to which it gives 1 in place of 0. The registers are in
// the order of DWARF's numbers.
uintptr_t unwind(uintptr_t *registers, uintptr_t *address) {
    for (const Loaded *function; (function = function_at(*address - 1));) {
        const QuickSite *site = quick_find_site(&function->code, *address - 1 - (uintptr_t)function->start);
        if (!site || !function->code.frame.has_frame_pointer)
            abort();
        if (site->region) {
            *address = (uintptr_t)function->start + site->landing;
            return 0;
        }
        const uintptr_t *frame = (const uintptr_t *)registers[tested.frame_pointer];
        for (uint32_t i = 0; i < function->code.frame.saved_count; i++)
            registers[function->code.frame.saved[i]] = frame[-1 - (int)i];
        registers[tested.frame_pointer] = frame[0];
        registers[tested.stack_pointer] = (uintptr_t)(frame + 2);
        *address = frame[1];
    }
    *address += tested.jump_size;
    return 1;
}

// ---- Loading

void define_symbol(const IrSymbol *symbol, const void *address) {
    map_at(&loader.addresses, key_of(symbol, 0))->pointer = (void *)address;
}

static uintptr_t address_of(const IrSymbol *symbol) {
    static const struct {
        const char *name;
        const void *address;
    } runtime[] = {{"ilc_stop_requested", &stop_requested},
                   {"ilc_poll", count_poll},
                   {"__tls_get_addr", thread_base},
                   {"ilc_catch", catch},
                   {"ilc_resume", throw_to_handler}};
    const void *address = map_get(&loader.addresses, key_of(symbol, 0)).pointer;
    for (size_t i = 0; !address && i < COUNT_OF(runtime); i++)
        address = same_text(symbol->name, runtime[i].name) ? runtime[i].address : NULL;
    address = address ? address : dlsym(RTLD_DEFAULT, symbol->name);
    if (!address)
        fail_msg("%s is not defined", symbol->name);
    return (uintptr_t)address;
}

static uint8_t *append(const void *bytes, uint32_t size, uint32_t alignment) {
    uint8_t *start = area + align_up(loader.used, alignment);
    loader.used = (uint32_t)(start - area) + size;
    assert_true(loader.used <= AREA_SIZE);
    return memcpy(start, bytes, size);
}

static uintptr_t cell_for(uintptr_t target) {
    MapValue *cell = map_at(&loader.cells, key_of((void *)target, 0));
    if (!cell->pointer) {
        append(tested.stub, sizeof tested.stub, sizeof target);
        cell->pointer = append(&target, sizeof target, 1);
    }
    return (uintptr_t)cell->pointer;
}

static void relocate(uint8_t *start, const QuickRelocation *relocation) {
    QuickRelocationKind kind = relocation->kind;
    uint8_t *field = start + relocation->offset;
    uintptr_t target = address_of(relocation->symbol);
    bool is_near = kind != QUICK_BRANCH && target - (uintptr_t)area < INT32_MAX;
    if (relocation->symbol->is_thread_local)
        target -= (uintptr_t)thread_base();
    else if (quick_is_cell(kind))
        target = cell_for(target);
    else if (quick_is_call(kind) && !is_near)
        target = cell_for(target) - sizeof tested.stub;
    if (kind != QUICK_THREAD_BLOCK)
        assert_true(quick_fill_field(tested.isa, kind, field, (uintptr_t)field, target + relocation->addend));
}

void *load(const IrFunction *function, const char *features) {
    Loaded loaded = {0};
    load_options.isa = tested.isa;
    load_options.features = quick_features(tested.isa, features);
    char *error = ir_verify(function);
    error = error ? error : quick_compile(function, &load_options, &loaded.code);
    if (error) {
        ir_print(stderr, function, NULL);
        fail_msg("%s", error);
    }
    assert_non_null(loaded.code.bytes.items);
    assert_int_equal(mprotect(area, AREA_SIZE, PROT_READ | PROT_WRITE), 0);
    loaded.start = append(loaded.code.bytes.items, loaded.code.bytes.count, QUICK_ALIGNMENT);
    define_symbol(function->symbol, loaded.start);
    vec_each (relocation, &loaded.code.relocations)
        relocate(loaded.start, relocation);
    assert_int_equal(mprotect(area, align_up(loader.used, PAGE_SIZE), PROT_READ | PROT_EXEC), 0);
    __builtin___clear_cache((char *)loaded.start, (char *)area + loader.used);
    vec_push(&loader.functions, loaded);
    return loaded.start;
}

const QuickCode *last_loaded(void) {
    return &vec_last(&loader.functions).code;
}

void unload(void) {
    vec_each (function, &loader.functions)
        quick_free(&function->code);
    vec_free(&loader.functions);
    map_free(&loader.addresses);
    map_free(&loader.cells);
    memset(&loader, 0, sizeof loader);
}
