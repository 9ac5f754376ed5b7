#include "runtime/faults.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/fatal.h"
#include "runtime/format/area.h"
#include "runtime/processor.h"
#include "runtime/stack_walk.h"
#include "runtime/threads.h"

_Noreturn void ilc_throw_at_fault(int32_t fault); // in context.S
// The linker's bounds of our code.
extern __attribute__((visibility("hidden"))) const char __ehdr_start[], etext[];

enum {
    SIGNAL_STACK_SIZE = 64 * 1024, // holds the kernel's copy of all registers, and the printing of a trace
    STACK_REACH = 64 * 1024        // frames are probed page by page, so an overflow faults this near the stack pointer
};

static _Thread_local void *signal_stack;
static struct sigaction former_segv, former_bus;

void ilc_prepare_thread(void) {
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return; // the thread's maker gave it one
    void *memory =
        mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return; // an overflow then ends the process without a report
    signal_stack = memory;
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}

void ilc_release_thread(void) {
    if (signal_stack && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        munmap(signal_stack, SIGNAL_STACK_SIZE);
    signal_stack = NULL;
}

// The host of a library may have a handler of its own, as may a second library.
static void pass_on(int number, siginfo_t *info, void *context) {
    const struct sigaction *former = number == SIGSEGV ? &former_segv : &former_bus;
    if (former->sa_handler == SIG_DFL || former->sa_handler == SIG_IGN) {
        signal(number, SIG_DFL);
        raise(number);
    } else if (former->sa_flags & SA_SIGINFO) {
        former->sa_sigaction(number, info, context);
    } else {
        former->sa_handler(number);
    }
}

static void on_fault(int number, siginfo_t *info, void *context) {
    IlcInterruption at = ilc_interruption(context);
    uintptr_t address = (uintptr_t)info->si_addr;
    bool is_fault = info->si_code > 0; // and not sent by kill
    if (is_fault && address - (at.stack - STACK_REACH) < 2 * STACK_REACH) {
        uintptr_t low = 0, high = 0;
        ilc_stack_bounds(&low, &high);
        if (address < low + STACK_REACH) {
            ilc_print("Stack overflow.\n");
            ilc_print_frames(at.code + 1, at.frame_pointer);
            abort();
        }
    }
    bool is_ours = (at.code >= (uintptr_t)__ehdr_start && at.code < (uintptr_t)etext) || ilc_is_in_area(at.code);
    if (is_fault && is_ours && ilc_in_managed_mode()) {
        IlcFault fault = ilc_is_misaligned(info) ? ILC_FAULT_MISALIGNED : ILC_FAULT_ACCESS_VIOLATION;
        ilc_call_on_return(context, ilc_throw_at_fault,
                           address < ILC_NULL_PAGES_SIZE ? ILC_FAULT_NULL_REFERENCE : fault);
        return;
    }
    pass_on(number, info, context);
}

void ilc_handle_faults(void) {
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &former_segv);
    sigaction(SIGBUS, &action, &former_bus);
}
