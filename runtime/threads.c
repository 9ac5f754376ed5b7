#include "runtime/threads.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/gc/gc.h"
#include "runtime/machine.h"

_Atomic uint8_t ilc_stop_requested;
_Thread_local _Atomic uintptr_t ilc_stack_top;
GcThread *gc_threads;

static _Thread_local GcThread current;
static pthread_mutex_t world_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint32_t resume_count; // stopped threads sleep on this
static void (*exit_callback)(void);
static pthread_key_t exit_key;

// ---- Stopping

void gc_lock_world(void) {
    pthread_mutex_lock(&world_lock);
}

void gc_unlock_world(void) {
    pthread_mutex_unlock(&world_lock);
}

static void wait_for_safepoint(const GcThread *thread) {
    // A running thread polls almost at once. Any other needs a processor, so the waiter then gives up its own.
    enum { SPINS = 200, YIELDS = 100, NAP_MICROSECONDS = 20 };
    for (uint64_t tries = 0; !*thread->stack_top; tries++) {
        if (tries < SPINS)
            ilc_pause();
        else if (tries < SPINS + YIELDS)
            sched_yield();
        else
            usleep(NAP_MICROSECONDS);
    }
}

void gc_stop_world(void) {
    ilc_stop_requested = 1;
    for (const GcThread *thread = gc_threads; thread; thread = thread->next)
        wait_for_safepoint(thread);
}

void gc_resume_world(void) {
    ilc_stop_requested = 0;
    resume_count++;
    if (gc_threads != &current || current.next) // the collecting thread need not be attached
        syscall(SYS_futex, &resume_count, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

// ilc_leave_native comes here when it finds a stop requested. `top` is what the thread had published.
void gc_wait_to_return(uintptr_t top) {
    int saved_errno = errno;
    while (ilc_stop_requested) {
        ilc_stack_top = top;
        for (uint32_t seen = resume_count; ilc_stop_requested; seen = resume_count)
            syscall(SYS_futex, &resume_count, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
        ilc_stack_top = 0;
    }
    errno = saved_errno;
}

static void do_nothing(void *unused) {
    (void)unused;
}

void gc_stop_here(void) {
    gc_call_outside(do_nothing, NULL);
}

// ---- Attaching

// Looks for the thread-local block that holds the runtime's own variables, and with them the thread statics.
static int find_statics(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    for (uint32_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t low = (uintptr_t)module->dlpi_tls_data;
        if (segment->p_type == PT_TLS && (uintptr_t)&current - low < segment->p_memsz) {
            current.statics_low = low;
            current.statics_high = low + segment->p_memsz;
            return 1;
        }
    }
    return 0;
}

// pthread_getattr_np would read /proc for the main thread. The program's name is the last thing on its stack.
static void find_main_stack(void) {
    extern void *__libc_stack_end;
    const char *name = (const char *)getauxval(AT_EXECFN);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    current.stack_base = (uintptr_t)__libc_stack_end;
    current.stack_high = __builtin_align_up((uintptr_t)name + strlen(name), getauxval(AT_PAGESZ));
    rlim_t most = current.stack_high / 4; // addresses may have as few as 39 bits
    current.stack_low = current.stack_high - (limit.rlim_cur < most ? limit.rlim_cur : most);
}

static void find_stack(void) {
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        ilc_fatal("Fatal error. cannot find the stack of a new thread");
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    current.stack_low = (uintptr_t)low;
    current.stack_base = current.stack_high = (uintptr_t)low + size;
}

// The thread joins in native mode, with no frames for the collector to read.
static void attach(void) {
    ilc_reveal_thread_block();
    dl_iterate_phdr(find_statics, NULL);
    current.allocator = gc_make_allocator();
    current.stack_top = &ilc_stack_top;
    ilc_stack_top = current.stack_base;
    ilc_prepare_thread();
    gc_lock_world();
    current.next = gc_threads;
    gc_threads = &current;
    gc_unlock_world();
}

static void detach(void *unused) {
    (void)unused;
    ilc_stack_top = current.stack_base; // pthread_exit may have skipped frames
    if (exit_callback)
        exit_callback();
    gc_lock_world();
    gc_drop_allocator(current.allocator);
    GcThread **link = &gc_threads;
    while (*link != &current)
        link = &(*link)->next;
    *link = current.next;
    gc_unlock_world();
    ilc_release_thread();
    current = (GcThread){0};
}

static void prepare_for_threads(void) {
    ilc_prepare_polls();
    if (pthread_key_create(&exit_key, detach) != 0)
        ilc_fatal("Fatal error. cannot watch for the exit of threads");
}

__attribute__((noinline)) static void attach_new_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, prepare_for_threads);
    find_stack();
    attach();
    pthread_setspecific(exit_key, &current);
    errno = saved_errno;
}

void ilc_start_heap(void) {
    gc_start();
    find_main_stack();
    attach();
    ilc_stack_top = 0;
}

void ilc_enter_managed(IlcTransition *transition) {
    if (!current.stack_top)
        attach_new_thread();
    *transition = (IlcTransition){{atomic_load_explicit(&ilc_stack_top, memory_order_relaxed)}};
    if (transition->words[0])
        ilc_leave_native(transition);
}

void ilc_leave_managed(IlcTransition *transition) {
    atomic_store_explicit(&ilc_stack_top, transition->words[0], memory_order_release);
}

bool ilc_in_managed_mode(void) {
    return current.stack_top && !ilc_stack_top;
}

void ilc_stack_bounds(uintptr_t *low, uintptr_t *high) {
    *low = current.stack_low;
    *high = current.stack_high;
}

bool gc_start_thread(void *(*function)(void *), const char *name) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    size_t stack_size = (size_t)RhGetDefaultStackSize(); // finalizers get the stack of any other thread
    if (stack_size)
        pthread_attr_setstacksize(&attributes, stack_size);
    int error = pthread_create(&thread, &attributes, function, NULL);
    pthread_attr_destroy(&attributes);
    if (error)
        return false;
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}

// ---- The class library's imports. runtime/managed answers RhGetThreadEntryPointAddress.

void RhSetThreadExitCallback(void (*callback)(void)) {
    exit_callback = callback;
}

void RhGetCurrentThreadStackBounds(uintptr_t *low, uintptr_t *high) {
    ilc_stack_bounds(low, high);
}

// Stopping the world is a fence on every thread too, and serves where the system call is refused.
void RhFlushProcessWriteBuffers(void) {
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0 &&
        syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0)
        return;
    gc_lock_world();
    gc_stop_world();
    gc_resume_world();
    gc_unlock_world();
}
