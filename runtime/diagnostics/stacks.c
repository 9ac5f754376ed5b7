#include "runtime/diagnostics/stacks.h"

#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "runtime/diagnostics/table.h"

#define METHOD_MARK ((uintptr_t)1 << 63) // of a word that is a method's number

extern const ElfW(Ehdr) __ehdr_start; // the linker's name for the start of the executable

// ---- Methods

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static DiagTable methods; // each key is three terminated texts
static uint32_t forgotten;

// The code that writes the runtime's events is not shown, so that their stacks start where they happened.
static bool is_shown(const IlcFrameInfo *info) {
    return !info->is_hidden && strncmp(info->owner, "Ilc.", strlen("Ilc.")) != 0 &&
           strcmp(info->owner, "System.Diagnostics.Tracing.NativeRuntimeEventSource") != 0;
}

// Zero if memory runs out.
static uint32_t number_method(const IlcFrameInfo *info) {
    const char *texts[] = {*info->owner ? info->owner : "dynamicClass", info->name, info->parameters};
    DiagBytes key = {0};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        diag_put(&key, texts[i], strlen(texts[i]) + 1);
    pthread_mutex_lock(&lock);
    uint32_t number = key.has_failed ? 0 : diag_intern(&methods, key.items, key.count);
    number += number ? forgotten : 0;
    pthread_mutex_unlock(&lock);
    diag_free_bytes(&key);
    return number;
}

void diag_put_methods(DiagBytes *numbers, uintptr_t word) {
    if (word & METHOD_MARK) {
        DIAG_PUT(numbers, "4", word);
        return;
    }
    IlcFrameInfo info;
    for (uintptr_t depth = 0, count = ilc_frame_count(word); depth < count; depth++)
        if (ilc_describe_frame(word | depth << ILC_FRAME_DEPTH_SHIFT, &info) && is_shown(&info))
            DIAG_PUT(numbers, "4", number_method(&info));
}

uint32_t diag_put_next_method(DiagBytes *names, uint32_t number) {
    pthread_mutex_lock(&lock);
    number = (number > forgotten ? number : forgotten) + 1;
    size_t size = 0;
    const char *key = number - forgotten <= methods.count ? diag_key(&methods, number - forgotten, &size) : NULL;
    for (size_t done = 0; key && done < size; done += strlen(key + done) + 1)
        diag_put_utf16(names, key + done);
    pthread_mutex_unlock(&lock);
    return key ? number : 0;
}

void diag_forget_methods(void) {
    pthread_mutex_lock(&lock);
    forgotten += methods.count;
    diag_free_table(&methods);
    pthread_mutex_unlock(&lock);
}

// ---- Threads

uint32_t diag_own_thread(void) {
    static _Thread_local uint32_t id;
    return id ? id : (id = (uint32_t)syscall(SYS_gettid));
}

// Attaching records no id, since every program would pay for that. But an executable's thread-local variables lie at
// one distance from each thread's pthread_t, and Linux makes the id of a thread's clock from the thread's own.
uint32_t diag_thread_id(const GcThread *thread) {
    enum { CLOCK_KIND_BITS = 3 };
    pthread_t handle = pthread_self() + ((uintptr_t)thread->stack_top - (uintptr_t)&ilc_stack_top);
    clockid_t clock = -1;
    pthread_getcpuclockid(handle, &clock);
    return ~(uint32_t)clock >> CLOCK_KIND_BITS;
}

// ---- Walking

// What a frame pointer points at, on every processor.
typedef struct Record {
    const struct Record *outer;
    uintptr_t return_address;
} Record;

// Native code may keep anything in the frame pointer's register, so each link is checked.
static bool lies_within(const Record *record, uintptr_t low, uintptr_t high) {
    uintptr_t address = (uintptr_t)record;
    return address % WORD == 0 && address >= low && address < high && high - address >= sizeof *record;
}

static bool is_our_code(uintptr_t address) {
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)((uintptr_t)&__ehdr_start + __ehdr_start.e_phoff);
    for (const ElfW(Phdr) *segment = segments; segment < segments + __ehdr_start.e_phnum; segment++)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            address - (uintptr_t)&__ehdr_start - segment->p_vaddr < segment->p_memsz)
            return true;
    return ilc_is_in_area(address);
}

static uint32_t add_call(uintptr_t *stack, uint32_t depth, uintptr_t address) {
    if (!ilc_is_in_area(address)) {
        stack[depth] = address;
        return depth + is_our_code(address);
    }
    DiagBytes numbers = {0};
    diag_put_methods(&numbers, address);
    for (size_t i = 0; i < numbers.count / sizeof(uint32_t) && depth < DIAG_MAX_DEPTH; i++)
        stack[depth++] = ((const uint32_t *)numbers.items)[i] | METHOD_MARK;
    diag_free_bytes(&numbers);
    return depth;
}

static uint32_t walk(const Record *record, uintptr_t high, uintptr_t *stack) {
    uint32_t depth = 0;
    for (uintptr_t low = (uintptr_t)record; depth < DIAG_MAX_DEPTH && lies_within(record, low, high);) {
        depth = add_call(stack, depth, ilc_plain_address(record->return_address));
        low = (uintptr_t)(record + 1);
        record = record->outer;
    }
    return depth;
}

uint32_t diag_own_stack(uintptr_t stack[DIAG_MAX_DEPTH]) {
    uintptr_t low = 0, high = 0;
    ilc_stack_bounds(&low, &high);
    const Record *record = __builtin_frame_address(0);
    return lies_within(record, low, high) ? walk(record, high, stack) : 0;
}

static bool starts_chain(const Record *record, uintptr_t high) {
    return is_our_code(record->return_address) && lies_within(record->outer, (uintptr_t)(record + 1), high) &&
           is_our_code(record->outer->return_address);
}

// A stopped thread has published its stack pointer, but not its frame pointer. The frame there is the small one of a
// native call's stub or of gc_call_outside, which holds little but saved registers. So its record is the first pair of
// words that looks like one and leads to another. Managed code calls the stub, and only the runtime calls the other.
uint32_t diag_stack_of(const GcThread *thread, uintptr_t stack[DIAG_MAX_DEPTH], bool *is_in_native_code) {
    uintptr_t top = 0, high = thread->stack_base;
    while (!(top = *thread->stack_top)) // it is on its way back, and will see the stop in a moment
        sched_yield();
    for (; lies_within((const Record *)top, thread->stack_low, high); top += WORD) {
        const Record *record = (const Record *)top;
        if (starts_chain(record, high)) {
            *is_in_native_code = ilc_frame_count(record->return_address) != 0;
            return walk(record, high, stack);
        }
    }
    return 0;
}
