// Takes a snapshot at exit, and on a thread of its own for each SIGUSR2.
#include <errno.h>
#include <limits.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/format/snapshot.h"
#include "runtime/gc/gc.h"
#include "runtime/threads.h"

static char *chosen_path; // absolute, since the program may change its folder; NULL if there is none
static sem_t signals;

typedef struct {
    const char *path;
    bool skips_own_stack;
} Request;

static bool write_file(const char *path, bool skips_own_stack) {
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    gc_stop_world();
    bool is_written = gc_write_snapshot(file, skips_own_stack);
    int error = errno;
    gc_resume_world();
    errno = error;
    return fclose(file) == 0 && is_written;
}

// A snapshot appears only once it is whole. A device or a pipe must not be replaced, and is written directly.
static bool write_and_rename(const Request *request) {
    struct stat status;
    if (lstat(request->path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_file(request->path, request->skips_own_stack);
    char *unfinished;
    if (asprintf(&unfinished, "%s.%d.tmp", request->path, getpid()) < 0)
        return false;
    bool is_written = write_file(unfinished, request->skips_own_stack) && rename(unfinished, request->path) == 0;
    int error = errno;
    unlink(unfinished);
    free(unfinished);
    errno = error;
    return is_written;
}

static void serve(void *context) {
    const Request *request = context;
    gc_lock_world();
    if (!write_and_rename(request))
        (void)fprintf(stderr, "%s: cannot write the heap snapshot: %s\n", request->path, strerror(errno));
    gc_unlock_world();
}

// A thread that is in managed mode here has returned from Main. A library has no heap until it is first called.
static void take_snapshot(const char *path) {
    if (!gc_has_started())
        return;
    Request request = {path, ilc_in_managed_mode()};
    IlcTransition transition;
    ilc_enter_managed(&transition);
    gc_call_outside(serve, &request);
    ilc_leave_managed(&transition);
}

static void on_exit_of_program(void) {
    take_snapshot(chosen_path);
}

static void on_signal(int number) {
    (void)number;
    int error = errno;
    sem_post(&signals);
    errno = error;
}

static void *serve_signals(void *unused) {
    for (unsigned number = 1;; number++) {
        while (sem_wait(&signals) != 0) {
        }
        char *path;
        if (!chosen_path) {
            (void)fputs("SIGUSR2: no heap snapshot is written, since ILC_HEAP_SNAPSHOT is not set\n", stderr);
        } else if (asprintf(&path, "%s.%u", chosen_path, number) >= 0) {
            take_snapshot(path);
            free(path);
        }
    }
    return unused;
}

__attribute__((constructor)) void ilc_watch_for_snapshots(void) {
    const char *path = secure_getenv("ILC_HEAP_SNAPSHOT");
    char folder[PATH_MAX] = "";
    if (path && *path) {
        bool is_relative = path[0] != '/' && getcwd(folder, sizeof folder);
        if (asprintf(&chosen_path, "%s%s%s", folder, is_relative ? "/" : "", path) < 0 ||
            atexit(on_exit_of_program) != 0)
            ilc_fatal("Fatal error. cannot prepare for heap snapshots");
    }
    sem_init(&signals, 0, 0);
    if (!gc_start_thread(serve_signals, "heap snapshots"))
        ilc_fatal("Fatal error. cannot start the thread that writes heap snapshots");
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
}
