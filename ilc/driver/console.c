#include "ilc/driver/console.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "ilc/driver/options.h"
#include "ilc/driver/outputs.h"
#include "support/files.h"

static const double PROGRESS_INTERVAL = 0.1; // in seconds: often enough to look alive, and still readable

enum { MOST_REPEATS = 8, WARNING_CODES = 100 };

static struct {
    pthread_mutex_t lock;
    bool is_verbose, is_terminal, shows_progress, is_for_msbuild, shows_all_warnings;
    uint32_t repeats[WARNING_CODES]; // from the first code on
    const char *phase;
    double phase_start, last_progress;
} console = {.lock = PTHREAD_MUTEX_INITIALIZER, .phase = ""};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void erase_progress(void) {
    if (console.shows_progress)
        fputs("\r\033[K", stderr);
    console.shows_progress = false;
}

// Messages quote names from the input, whose control characters must neither break the line nor steer the terminal.
__attribute__((format(printf, 2, 0))) static void print_line(const char *prefix, const char *format, va_list values) {
    char *message;
    if (vasprintf(&message, format, values) < 0)
        internal_error("cannot format the message \"%s\"", format);
    for (char *next = message; *next; next++)
        if ((unsigned char)*next < ' ' || *next == '\177')
            *next = *next == '\n' || *next == '\t' ? ' ' : '?';
    erase_progress();
    fprintf(stderr, "%s%s\n", prefix, message);
    free(message);
}

void console_use_msbuild_format(void) {
    console.is_for_msbuild = true;
}

bool console_is_for_msbuild(void) {
    return console.is_for_msbuild;
}

__attribute__((format(printf, 2, 0))) static void print_diagnostic(Diagnostic code, const char *format,
                                                                   va_list values) {
    const char *severity = code < WARNING_MISSING_FILE ? "error" : "warning";
    char prefix[64];
    if (console.is_for_msbuild)
        snprintf(prefix, sizeof prefix, "ilc : %s ILC%d: ", severity, code);
    else
        snprintf(prefix, sizeof prefix, "ilc: %s: ", severity);
    print_line(prefix, format, values);
}

// The lock stays held, so that only the first of several failing threads is heard. Exit handlers are skipped, since
// they would take LLVM down under the threads that still use it.
__attribute__((format(printf, 2, 0))) static _Noreturn void fail(Diagnostic code, const char *format, va_list values) {
    pthread_mutex_lock(&console.lock);
    print_diagnostic(code, format, values);
    outputs_discard();
    fflush(stdout);
    _exit(code == ERROR_BAD_USAGE ? EXIT_BAD_USAGE : EXIT_BAD_INPUT);
}

void console_fail(int status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    fail(status == EXIT_BAD_USAGE ? ERROR_BAD_USAGE : ERROR_BAD_INPUT, format, values);
}

void console_fail_of(Diagnostic code, const char *format, ...) {
    va_list values;
    va_start(values, format);
    fail(code, format, values);
}

void console_warn(Diagnostic code, const char *format, ...) {
    va_list values;
    va_start(values, format);
    pthread_mutex_lock(&console.lock);
    print_diagnostic(code, format, values);
    pthread_mutex_unlock(&console.lock);
    va_end(values);
}

void console_warn_of_one(Diagnostic code, const char *format, ...) {
    va_list values;
    va_start(values, format);
    pthread_mutex_lock(&console.lock);
    if (console.shows_all_warnings || console.repeats[code - WARNING_MISSING_FILE]++ < MOST_REPEATS)
        print_diagnostic(code, format, values);
    pthread_mutex_unlock(&console.lock);
    va_end(values);
}

void console_end_warnings(void) {
    static const char *const subjects[WARNING_CODES] = {
        [0] = "missing files",
        [WARNING_REFLECTION - WARNING_MISSING_FILE] = "lines of keep files that match nothing",
        [WARNING_FILE_KEPT - WARNING_MISSING_FILE] = "files that were left as they are"};
    for (uint32_t i = 0; i < WARNING_CODES; i++)
        if (console.repeats[i] > MOST_REPEATS)
            console_warn(WARNING_MISSING_FILE + i, "--all-warnings lists all %u %s", console.repeats[i], subjects[i]);
}

void console_say(const char *format, ...) {
    va_list values;
    va_start(values, format);
    pthread_mutex_lock(&console.lock);
    print_line("ilc: ", format, values);
    pthread_mutex_unlock(&console.lock);
    va_end(values);
}

Text console_read_file(const char *path) {
    Text bytes = {0};
    if (!file_read(path, &bytes))
        console_fail(EXIT_BAD_INPUT, "%s: cannot read: %s", path, strerror(errno));
    return bytes;
}

void console_flush_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout))
        console_fail(EXIT_BAD_INPUT, "standard output: cannot write: %s", strerror(errno));
}

void console_start(bool verbose, bool all_warnings) {
    const char *terminal = getenv("TERM");
    console.is_verbose = verbose;
    console.shows_all_warnings = all_warnings;
    console.is_terminal = isatty(STDERR_FILENO) && terminal && !same_text(terminal, "dumb");
}

void console_begin_phase(const char *name) {
    pthread_mutex_lock(&console.lock);
    console.phase = name;
    console.phase_start = now();
    console.last_progress = 0;
    pthread_mutex_unlock(&console.lock);
    console_progress(0, 0);
}

void console_progress(uint32_t done, uint32_t total) {
    if (!console.is_terminal)
        return;
    pthread_mutex_lock(&console.lock);
    if (now() - console.last_progress >= PROGRESS_INTERVAL || (total && done == total)) {
        console.last_progress = now();
        console.shows_progress = true;
        if (total)
            fprintf(stderr, "\r%s %u/%u\033[K", console.phase, done, total);
        else if (done)
            fprintf(stderr, "\r%s %u\033[K", console.phase, done);
        else
            fprintf(stderr, "\r%s\033[K", console.phase);
    }
    pthread_mutex_unlock(&console.lock);
}

void console_end_phase(const char *format, ...) {
    va_list values;
    va_start(values, format);
    pthread_mutex_lock(&console.lock);
    erase_progress();
    if (console.is_verbose) {
        char prefix[128];
        snprintf(prefix, sizeof prefix, "%-10s %7.3f s  ", console.phase, now() - console.phase_start);
        print_line(prefix, format, values);
    }
    pthread_mutex_unlock(&console.lock);
    va_end(values);
}

void console_note(const char *format, ...) {
    va_list values;
    va_start(values, format);
    pthread_mutex_lock(&console.lock);
    if (console.is_verbose)
        print_line("", format, values);
    pthread_mutex_unlock(&console.lock);
    va_end(values);
}
