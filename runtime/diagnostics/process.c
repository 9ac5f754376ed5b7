#include "runtime/diagnostics/process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#include "runtime/settings.h"

DiagProcess diag_process;

void diag_learn_process(const DiagProgram *program) {
    const char *path = realpath("/proc/self/exe", NULL);
    path = path ? path : program->name;
    DiagBytes line = {0};
    diag_put(&line, path, strlen(path));
    for (char **argument = program->arguments; argument[0] && argument[1]; argument++) {
        diag_put(&line, " ", 1);
        diag_put(&line, argument[1], strlen(argument[1]));
    }
    diag_put(&line, "", 1);
    diag_process = (DiagProcess){*program, path, line.has_failed ? path : (const char *)line.items,
                                 .processor = strrchr(program->runtime_identifier, '-') + 1};
    if (getrandom(&diag_process.cookie, sizeof diag_process.cookie, GRND_NONBLOCK) < 0)
        memcpy(&diag_process.cookie, &(uint64_t){diag_now()}, sizeof(uint64_t));
}

bool diag_is_allowed(void) {
    uint64_t value = 0;
    return !ilc_read_variable("EnableDiagnostics", 16, &value) || value;
}

const char *diag_variable(const char *name) {
    const char *text = secure_getenv(name);
    return text && *text ? text : NULL;
}

uint64_t diag_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * DIAG_NANOSECONDS + (uint64_t)now.tv_nsec;
}

void diag_sleep(uint64_t nanoseconds) {
    nanosleep(&(struct timespec){nanoseconds / DIAG_NANOSECONDS, nanoseconds % DIAG_NANOSECONDS}, NULL);
}

bool diag_start_thread(void *(*function)(void *), void *argument, const char *name) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, argument) != 0)
        return false;
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}

void diag_init_condition(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool diag_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t time) {
    return pthread_cond_timedwait(condition, lock,
                                  &(struct timespec){time / DIAG_NANOSECONDS, time % DIAG_NANOSECONDS}) == 0;
}
