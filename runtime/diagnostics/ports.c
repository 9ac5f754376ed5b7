// The ways by which tools reach the program: the socket on which it listens, and theirs, to which it connects.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "runtime/diagnostics/commands.h"
#include "runtime/diagnostics/endings.h"
#include "runtime/diagnostics/process.h"
#include "runtime/diagnostics/recording.h"
#include "runtime/settings.h"

enum { FIRST_RETRY = 10 * DIAG_MILLISECOND, LAST_RETRY = 500 * DIAG_MILLISECOND };

static bool make_address(const char *path, struct sockaddr_un *address) {
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    return (size_t)snprintf(address->sun_path, sizeof address->sun_path, "%s", path) < sizeof address->sun_path;
}

static int new_socket(void) {
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

// ---- The program's own socket

static int listener;

// In ticks since the machine started, or zero. It tells this process from earlier ones with the same id.
static unsigned long long start_time(void) {
    enum { NAME_FIELD = 2, START_FIELD = 22 };
    char line[1024] = "";
    FILE *file = fopen("/proc/self/stat", "re");
    if (file) {
        line[fread(line, 1, sizeof line - 1, file)] = 0;
        (void)fclose(file);
    }
    const char *cursor = strrchr(line, ')'); // the name may hold spaces
    for (int field = NAME_FIELD; cursor && field < START_FIELD; field++)
        cursor = strchr(cursor + 1, ' ');
    return cursor ? strtoull(cursor, NULL, 10) : 0;
}

// The path is absolute, since the program may change its folder.
static char *choose_path(void) {
    const char *chosen = diag_variable("TMPDIR");
    char *folder = realpath(chosen ? chosen : "/tmp", NULL), *path = NULL;
    if (folder && asprintf(&path, "%s/dotnet-diagnostic-%d-%llu-socket", folder, getpid(), start_time()) < 0)
        path = NULL;
    free(folder);
    return path;
}

// A program that has replaced itself by exec finds the socket of its former self, on which no one listens.
static bool remove_if_abandoned(const struct sockaddr_un *address) {
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (probe < 0)
        return false;
    bool is_abandoned = connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 && errno == ECONNREFUSED;
    close(probe);
    return is_abandoned && unlink(address->sun_path) == 0;
}

// The file takes its mode from the socket, so it is never open to others, not even for a moment.
static bool bind_for_owner(int file, const struct sockaddr_un *address) {
    const struct sockaddr *general = (const struct sockaddr *)address;
    return fchmod(file, S_IRUSR | S_IWUSR) == 0 &&
           (bind(file, general, sizeof *address) == 0 ||
            (errno == EADDRINUSE && remove_if_abandoned(address) && bind(file, general, sizeof *address) == 0));
}

static void *accept_tools(void *port) {
    for (;;) {
        int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (connection >= 0)
            diag_serve(connection, port);
        else if (errno == EBADF || errno == ENOTSOCK || errno == EINVAL) // the program has closed the descriptor
            return NULL;
        else if (errno != EINTR)
            diag_sleep(LAST_RETRY); // descriptors or memory have run out
    }
}

// A program whose temporary folder is missing or read-only runs without a socket, as on the JIT.
static void open_own_port(void) {
    static DiagPort port;
    struct sockaddr_un address;
    uint64_t holds_start = 0;
    if (!(port.path = choose_path()) || !make_address(port.path, &address) || (listener = new_socket()) < 0)
        return;
    if (bind_for_owner(listener, &address)) {
        diag_remove_at_end(port.path);
        if (ilc_read_variable("DefaultDiagnosticPortSuspend", 16, &holds_start) && holds_start)
            diag_hold_start(&port);
        if (listen(listener, SOMAXCONN) == 0 && diag_start_thread(accept_tools, &port, "diag listener"))
            return;
    }
    close(listener);
}

// ---- The sockets of tools

// Announces the program, and waits for as long as the tool has nothing to ask. False if it goes away instead.
static bool offer(int connection, const struct sockaddr_un *address) {
    if (connect(connection, (const struct sockaddr *)address, sizeof *address) != 0)
        return false;
    DiagBytes greeting = {0};
    diag_put(&greeting, "ADVR_V1", sizeof "ADVR_V1");
    diag_put(&greeting, &diag_process.cookie, sizeof diag_process.cookie);
    DIAG_PUT(&greeting, "82", getpid(), 0);
    bool is_sent = diag_send(connection, &greeting);
    diag_free_bytes(&greeting);
    ssize_t count = 0;
    while (is_sent && (count = recv(connection, &(char){0}, 1, MSG_PEEK)) < 0 && errno == EINTR) {
    }
    return count > 0;
}

// Each request uses up a connection, so the program makes the next at once.
static void *keep_connecting(void *context) {
    DiagPort *port = context;
    struct sockaddr_un address;
    make_address(port->path, &address);
    for (uint64_t delay = FIRST_RETRY;;) {
        int connection = new_socket();
        if (connection >= 0 && offer(connection, &address)) {
            diag_serve(connection, port);
            delay = FIRST_RETRY;
            continue;
        }
        if (connection >= 0)
            close(connection);
        diag_sleep(delay);
        delay += delay < LAST_RETRY ? delay / 4 : 0;
    }
}

// The form is PATH[,connect][,suspend|nosuspend]. Of two tags that contradict each other, the first counts.
static void open_tool_port(char *text) {
    const char *path = strsep(&text, ",");
    bool has_mode = false, suspends = true, listens = false;
    while (text) {
        const char *tag = strsep(&text, ",");
        listens |= strcasecmp(tag, "listen") == 0;
        if (!has_mode && (has_mode = strcasecmp(tag, "suspend") == 0 || strcasecmp(tag, "nosuspend") == 0))
            suspends = strcasecmp(tag, "suspend") == 0;
    }
    if (!*path)
        return;
    if (listens || !make_address(path, &(struct sockaddr_un){0})) {
        (void)fprintf(stderr, "DOTNET_DiagnosticPorts: %s is ignored, since %s\n", path,
                      listens ? "the program listens only on its own socket" : "the path is too long");
        return;
    }
    DiagPort *port = malloc(sizeof *port + strlen(path) + 1);
    if (!port)
        return;
    *port = (DiagPort){.path = memcpy(port + 1, path, strlen(path) + 1)};
    if (suspends)
        diag_hold_start(port);
    diag_start_thread(keep_connecting, port, "diag port");
}

// ---- Starting

static bool start(const DiagProgram *program) {
    if (!diag_is_allowed())
        return false;
    diag_learn_process(program);
    diag_record_as_configured();
    uint64_t has_ports = 0;
    if (ilc_read_variable("EnableDiagnostics_IPC", 16, &has_ports) && !has_ports)
        return true;
    open_own_port();
    const char *ports = DIAG_VARIABLE("DiagnosticPorts");
    char *copy = ports ? strdup(ports) : NULL;
    for (char *rest = copy; rest;)
        open_tool_port(strsep(&rest, ";"));
    free(copy);
    diag_await_resumption();
    return true;
}

const DiagEntries ilc_diagnostics = {start, diag_finish_traces, diag_take_uncanceled_signal};
