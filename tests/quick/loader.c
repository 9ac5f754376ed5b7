#include "tests/quick/loader.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include "support/text.h"

enum { PAGE_SIZE = 4096, AREA_SIZE = 16 << 20, DWARF_RBP = 6, DWARF_REGISTERS = 16 };

// It lies in the executable, so that distances reach this file's variables.
static _Alignas(PAGE_SIZE) uint8_t area[AREA_SIZE];

typedef struct {
    uint8_t *start;
    QuickCode code;
} Loaded;

static struct {
    VEC(Loaded) functions;
    Map addresses;
    uint32_t used;
} loader;

uint8_t stop_requested;
uint64_t poll_count;

// ---- The runtime

// The registers by DWARF's numbers, with the stack pointer in place 7, and then the address to go on at.
typedef struct {
    uintptr_t registers[DWARF_REGISTERS], address;
} Context;

__attribute__((naked)) static void poll(void) {
    __asm__("incq poll_count(%rip); mov $-1, %r11; ret");
}

__attribute__((naked)) static void catch(void) {
    __asm__("mov %rdi, %rax; ret");
}

// NULL outside loaded code.
static const Loaded *function_at(uintptr_t address) {
    vec_each (function, &loader.functions)
        if (address - (uintptr_t)function->start < function->code.instructions_size)
            return function;
    return NULL;
}

// Steps out to the first landing pad, or to call_catching, to which it gives 1 in place of 0.
__attribute__((used)) static uintptr_t unwind(Context *context) {
    for (const Loaded *function; (function = function_at(context->address - 1));) {
        const QuickSite *site = quick_find_site(&function->code, context->address - 1 - (uintptr_t)function->start);
        if (!site || !function->code.frame.has_frame_pointer)
            abort();
        if (site->region) {
            context->address = (uintptr_t)function->start + site->landing;
            return 0;
        }
        const uintptr_t *frame = (const uintptr_t *)context->registers[DWARF_RBP];
        for (uint32_t i = 0; i < function->code.frame.saved_count; i++)
            context->registers[function->code.frame.saved[i]] = frame[-1 - (int)i];
        context->registers[DWARF_RBP] = frame[0];
        context->registers[DWARF_RBP + 1] = (uintptr_t)(frame + 2);
        context->address = frame[1];
    }
    context->address += 2; // the size of the jump that call_catching takes after a return
    return 1;
}

// It also spoils the registers that a callee may.
__attribute__((naked)) void throw_to_handler(void) {
    __asm__("lea 8(%rsp), %rax; pushq (%rsp); push %r15; push %r14; push %r13; push %r12; sub $32, %rsp;"
            "push %rax; push %rbp; sub $16, %rsp; push %rbx; sub $24, %rsp;"
            "mov %rsp, %rdi; call unwind;"
            "mov 24(%rsp), %rbx; mov 48(%rsp), %rbp; mov 96(%rsp), %r12; mov 104(%rsp), %r13;"
            "mov 112(%rsp), %r14; mov 120(%rsp), %r15; mov 128(%rsp), %rcx; mov 56(%rsp), %rsp;"
            "mov $-1, %rsi; mov $-1, %rdi; mov $-1, %r8; mov $-1, %r9; mov $-1, %r10; jmp *%rcx");
}

// It keeps `results` in rbx, and traps unless the code has preserved r12 to r15.
__attribute__((naked)) bool call_catching(const void *code, int64_t first, int64_t second, int64_t third,
                                          int64_t results[2]) {
    __asm__("push %rbx; push %r12; push %r13; push %r14; push %r15;"
            "mov %r8, %rbx; mov $12, %r12; mov $13, %r13; mov $14, %r14; mov $15, %r15;"
            "mov %rdi, %rax; mov %rsi, %rdi; mov %rdx, %rsi; mov %rcx, %rdx; call *%rax;"
            "jmp 1f; xor %eax, %eax; jmp 2f;"
            "1: mov %rax, (%rbx); mov %rdx, 8(%rbx); mov $1, %eax;"
            "2: sub $12, %r12; sub $13, %r13; sub $14, %r14; sub $15, %r15;"
            "or %r13, %r12; or %r14, %r12; or %r15, %r12; jz 3f; ud2;"
            "3: pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; ret");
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
                   {"ilc_poll", poll},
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

static void relocate(uint8_t *start, const QuickRelocation *relocation) {
    uintptr_t target = address_of(relocation->symbol), from = (uintptr_t)start + relocation->offset;
    if (relocation->kind == QUICK_CALL || relocation->kind == QUICK_CELL) {
        uintptr_t stub = (uintptr_t)append((uint8_t[]){0xFF, 0x25, 0, 0, 0, 0}, 6, 1); // jumps through the next word
        uintptr_t cell = (uintptr_t)append(&target, sizeof target, 1);
        target = relocation->kind == QUICK_CALL ? stub : cell;
    } else if (relocation->kind == QUICK_THREAD_OFFSET) {
        from = (uintptr_t)__builtin_thread_pointer();
    }
    int64_t field = (int64_t)(target - from) + relocation->addend;
    assert_true(field == (int32_t)field);
    memcpy(start + relocation->offset, &field, sizeof(int32_t));
}

void *load(const IrFunction *function, const char *features) {
    Loaded loaded = {0};
    char *error = ir_verify(function);
    error = error
                ? error
                : quick_compile(function, &(QuickOptions){&quick_x64, .features = quick_features(&quick_x64, features)},
                                &loaded.code);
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
    memset(&loader, 0, sizeof loader);
}
