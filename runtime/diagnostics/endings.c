// Only signals that would end the process get a handler here, and it then ends the process by the same signal. The
// class library, and any other that sets a handler later, passes on to this one what it does not deal with.
#include "runtime/diagnostics/endings.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/diagnostics/process.h"
#include "runtime/diagnostics/sessions.h"
#include "runtime/embedder.h"

static pid_t owner; // a child that native code forks must leave the socket and the traces alone
static const char *_Atomic socket_path;

// A handler cannot finish traces, so it asks a thread to.
static _Atomic bool has_finisher;
static _Atomic int pending_signal;
static sem_t is_pending;

static bool has_hangups;

void diag_remove_at_end(const char *path) {
    socket_path = path;
}

static void remove_socket(void) {
    const char *path = getpid() == owner ? atomic_exchange(&socket_path, NULL) : NULL;
    if (path)
        unlink(path);
}

// In a handler, the signal arrives once that returns.
static void end_by(int number) {
    remove_socket();
    signal(number, SIG_DFL);
    raise(number);
}

// ---- Requests to end

static void *finish_on_signal(void *unused) {
    while (sem_wait(&is_pending) != 0) {
    }
    diag_finish_sessions();
    end_by(pending_signal);
    return unused;
}

static void start_finisher(void) {
    sem_init(&is_pending, 0, 0);
    has_finisher = diag_start_thread(finish_on_signal, NULL, "diag signals");
}

void diag_prepare_for_traces(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_finisher);
}

// A second request does not wait.
static void end_soon(int number) {
    if (has_finisher && diag_has_sessions() && getpid() == owner && !atomic_exchange(&pending_signal, number))
        sem_post(&is_pending);
    else
        end_by(number);
}

// The class library passes the other requests on only once the program has declined to cancel them, but a hangup at
// once. It then takes the hangup as dealt with.
void diag_on_request_to_end(int number) {
    int error = errno;
    struct sigaction current;
    if (number != SIGHUP || (sigaction(number, NULL, &current) == 0 && current.sa_handler == diag_on_request_to_end))
        end_soon(number);
    errno = error;
}

void diag_take_uncanceled_signal(int32_t number) {
    if (number == SIGHUP && has_hangups)
        end_soon(number);
}

// ---- Exit

static void finish_sessions(void *unused) {
    (void)unused;
    diag_finish_sessions();
}

// A thread that has returned from Main is in managed mode, where the sampler would wait for it.
void diag_finish_traces(void) {
    if (getpid() != owner || !diag_has_sessions())
        return;
    if (ilc_in_managed_mode())
        gc_call_outside(finish_sessions, NULL);
    else
        finish_sessions(NULL);
}

static void on_exit_of_program(void) {
    diag_finish_traces();
    remove_socket();
    if (pending_signal && getpid() == owner)
        end_by(pending_signal);
}

static bool take_signal(int number, void (*handler)(int)) {
    struct sigaction former, action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_ONSTACK};
    return sigaction(number, NULL, &former) == 0 && former.sa_handler == SIG_DFL &&
           sigaction(number, &action, NULL) == 0;
}

// This comes before main, whose handler of faults passes on those of native code to the handler that it found.
__attribute__((constructor)) static void watch_for_endings(void) {
    static const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    if (!diag_is_allowed())
        return;
    owner = getpid();
    (void)atexit(on_exit_of_program);
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        take_signal(crashes[i], end_by);
    if (owner == 1) // a request does not end the first process of a container
        return;
    take_signal(SIGINT, diag_on_request_to_end);
    take_signal(SIGQUIT, diag_on_request_to_end);
    take_signal(SIGTERM, diag_on_request_to_end);
    has_hangups = take_signal(SIGHUP, diag_on_request_to_end);
}
