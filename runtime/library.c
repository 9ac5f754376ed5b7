// Where a shared library starts: at the first call of any entry point. Loading it starts nothing, since managed code
// must not run under the loader's lock.
#include <pthread.h>
#include <signal.h>

#include "runtime/faults.h"
#include "runtime/format/abi.h"
#include "runtime/gc/gc.h"
#include "runtime/processor.h"

static int argument_count;
static char **arguments;
static _Thread_local bool is_starting; // a module initializer may call native code that calls an entry point

// glibc gives each constructor the arguments of the host.
__attribute__((constructor)) static void note_arguments(int argc, char **argv) {
    argument_count = argc;
    arguments = argv;
}

static void do_nothing(int number) {
    (void)number;
}

// The class library expects EPIPE from a closed pipe or socket. A host that has chosen what SIGPIPE does keeps its
// choice. Unlike SIG_IGN, a handler is not passed on to the programs that the host starts.
static void survive_broken_pipes(void) {
    struct sigaction former;
    if (sigaction(SIGPIPE, NULL, &former) == 0 && former.sa_handler == SIG_DFL)
        sigaction(SIGPIPE, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART | SA_ONSTACK}, NULL);
}

static void start(void) {
    IlcTransition transition;
    is_starting = true;
    ilc_check_processor();
    gc_start();
    survive_broken_pipes();
    ilc_handle_faults();
    ilc_enter_managed(&transition);
    ilc_managed_main(argument_count, arguments);
    ilc_leave_managed(&transition);
    is_starting = false;
}

void ilc_enter_library(IlcTransition *transition) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!is_starting)
        pthread_once(&once, start);
    ilc_enter_managed(transition);
}
