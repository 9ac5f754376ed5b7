#include "ilc/engine/install.h"

#include <elf.h>
#include <sys/auxv.h>

#include "ilc/engine/area.h"
#include "ilc/engine/debuggers.h"
#include "ilc/engine/installed.h"
#include "ilc/engine/isa.h"
#include "ilc/engine/natives.h"
#include "ilc/front/types/names.h"
#include "runtime/format/levels.h"

extern __attribute__((visibility("hidden"))) const Elf64_Ehdr __ehdr_start; // the start of this executable or library

static const QuickOptions *options(void) {
    static QuickOptions options = {.is_unlinked = true};
    static bool is_known;
    if (!is_known) {
        options.isa = isa_facts.generator;
        options.features = quick_features(options.isa, ilc_has_upper_level ? ilc_upper_features : ilc_cpu_features);
        options.is_in_library = getauxval(AT_PHDR) != (uintptr_t)&__ehdr_start + __ehdr_start.e_phoff;
        is_known = true;
    }
    return &options;
}

// ---- Native symbols

// In a library, code finds its thread-locals from an address that it asks __tls_get_addr for. The allocator is the
// only one that it names, so that serves as well as the start of their block, and this function stands in.
static uint8_t *thread_base(void) {
    return options()->is_in_library ? (void *)&ilc_allocator : __builtin_thread_pointer();
}

typedef struct {
    const void *address; // of a thread-local, its distance from thread_base
    const void *entry;   // for calls: the function, or a stub where that is too far
    const void **cell;
} Native;

static Native *find_native(const IrSymbol *symbol) {
    static Map known;
    static Arena arena;
    Native *native = map_get(&known, key_of(symbol, 0)).pointer;
    if (native)
        return native;
    const void *address =
        same_text(symbol->name, "__tls_get_addr") ? (void *)thread_base : native_address(symbol->name);
    if (!address)
        failure_raise(FAILURE_UNSUPPORTED, "the native symbol %s was not linked into this program", symbol->name);
    native = arena_new(&arena, Native, 1);
    native->address = symbol->is_thread_local ? (const void *)((uintptr_t)address - (uintptr_t)thread_base()) : address;
    map_at(&known, key_of(symbol, 0))->pointer = native;
    return native;
}

static const void *native_entry(Native *native) {
    // The executable is smaller than this, so all its code reaches what lies this near to its start.
    enum { NEAR = 1 << 30 };
    if (!native->entry && (uintptr_t)native->address - (uintptr_t)&__ehdr_start < NEAR)
        native->entry = native->address;
    if (!native->entry) {
        IlcStubCell *cell = NULL;
        native->entry = area_stub(&cell);
        cell->code = native->address;
    }
    return native->entry;
}

static const void *native_cell(Native *native) {
    if (!native->cell) {
        native->cell = (const void **)area_data(WORD, WORD);
        *native->cell = native->address;
    }
    return (const void *)native->cell;
}

// ---- Installing

typedef struct {
    Imports *imports;
    const IrFunction *lowered;
    Linker *link;
    QuickCode code;
    const void **targets; // one for each relocation
    uint8_t *block;       // the header and the code, as they will be written
    Installed *function;
} Job;

static void compile(Job *job) {
    QuickOptions chosen = *options();
    chosen.locates_everything = debuggers_want_lines();
    char *error = quick_compile(job->lowered, &chosen, &job->code);
    if (!error)
        return;
    Text name = {0};
    Method *method = job->lowered->positions.count > 1 ? job->lowered->positions.items[1].method : NULL;
    if (method)
        name_method(&name, method);
    Failure failure = {.kind = FAILURE_UNSUPPORTED};
    snprintf(failure.message, sizeof failure.message, "cannot compile %s: %s", method ? name.items : "code", error);
    vec_free(&name);
    free(error);
    failure_raise_again(&failure);
}

// NULL stands for the function itself.
static const void *find_target(const Job *job, const QuickRelocation *relocation) {
    const IrSymbol *symbol = relocation->symbol;
    bool is_called = quick_is_call(relocation->kind);
    if (relocation->kind == QUICK_THREAD_BLOCK || (is_called && symbol == job->lowered->symbol))
        return NULL;
    if (!symbol->is_native) {
        if (symbol->is_thread_local)
            internal_error("the engine's code names a thread static");
        return job->link(symbol_from_ir((IrSymbol *)symbol), is_called);
    }
    Native *native = find_native(symbol);
    return is_called ? native_entry(native) : quick_is_cell(relocation->kind) ? native_cell(native) : native->address;
}

static void relocate(const Job *job, uint8_t *bytes) {
    const uint8_t *start = job->function->start;
    for (uint32_t i = 0; i < job->code.relocations.count; i++) {
        const QuickRelocation *relocation = &job->code.relocations.items[i];
        bool is_own = !job->targets[i] && !relocation->symbol->is_thread_local;
        uintptr_t target = (uintptr_t)(is_own ? start : job->targets[i]) + relocation->addend;
        if (relocation->kind != QUICK_THREAD_BLOCK &&
            !quick_fill_field(options()->isa, relocation->kind, bytes + relocation->offset,
                              (uintptr_t)start + relocation->offset, target))
            internal_error("the engine's code cannot reach %p", (const void *)target);
    }
}

static void install(void *context) {
    Job *job = context;
    debuggers_prepare();
    compile(job);
    job->targets = (const void **)allocate(job->code.relocations.count + 1, sizeof *job->targets);
    for (uint32_t i = 0; i < job->code.relocations.count; i++)
        job->targets[i] = find_target(job, &job->code.relocations.items[i]);

    size_t size = sizeof(CodeHeader) + job->code.bytes.count;
    job->block = allocate(1, size);
    job->function = installed_new(job->imports, job->lowered, &job->code);
    const uint8_t *place = code_allocate(size);
    job->function->start = place + sizeof(CodeHeader);
    ((CodeHeader *)job->block)->function = job->function;
    relocate(job, memcpy(job->block + sizeof(CodeHeader), job->code.bytes.items, job->code.bytes.count));
    code_write(place, job->block, size);
    installed_add(job->function);
    isa_publish_code();
}

static void discard(Installed *function) {
    const uint8_t *start = function->start;
    uint32_t size = function->size;
    installed_free(function);
    if (start)
        code_free(start - sizeof(CodeHeader), sizeof(CodeHeader) + size);
}

const void *install_function(Imports *imports, const IrFunction *lowered, Linker *link) {
    Job job = {imports, lowered, link, .function = NULL};
    Failure failure;
    bool is_installed = failure_try_all(install, &job, &failure);
    quick_free(&job.code);
    free((void *)job.targets);
    free(job.block);
    if (is_installed) {
        debuggers_add(job.function);
        return job.function->start;
    }
    if (job.function)
        discard(job.function);
    failure_raise_again(&failure);
}

static Installed *function_at(const void *code) {
    Installed *function = installed_at((uintptr_t)code);
    if (!function || function->start != code)
        internal_error("no function was installed at %p", code);
    return function;
}

void install_free(const void *code) {
    debuggers_remove(function_at(code));
    discard(function_at(code));
}

void install_set_owner(const void *code, IlcObject *const *place) {
    installed_set_owner(function_at(code), place);
}
