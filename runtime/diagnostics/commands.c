#include "runtime/diagnostics/commands.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/diagnostics/process.h"
#include "runtime/diagnostics/recording.h"
#include "runtime/fatal.h"

enum { ANSWER_SET = 0xFF, ANSWER_OK = 0, ANSWER_ERROR = 0xFF };
enum { MAX_CONNECTIONS = 2 * DIAG_MAX_SESSIONS, REQUEST_SECONDS = 30, HINT_SECONDS = 5 };

typedef struct {
    int file;
    DiagPort *port;
} Connection;

static _Atomic uint32_t connection_count;

// ---- Holding the start

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t resumed; // made by the first port that holds the start
static uint32_t holding_ports;
static bool is_held;

void diag_hold_start(DiagPort *port) {
    pthread_mutex_lock(&start_lock);
    if (!is_held)
        diag_init_condition(&resumed);
    is_held = port->holds_start = true;
    holding_ports++;
    pthread_mutex_unlock(&start_lock);
}

static void resume(DiagPort *port) {
    pthread_mutex_lock(&start_lock);
    if (port->holds_start && !--holding_ports)
        pthread_cond_signal(&resumed);
    port->holds_start = false;
    pthread_mutex_unlock(&start_lock);
}

void diag_await_resumption(void) {
    uint64_t deadline = diag_now() + (uint64_t)HINT_SECONDS * DIAG_NANOSECONDS;
    pthread_mutex_lock(&start_lock);
    while (holding_ports && diag_wait_until(&resumed, &start_lock, deadline)) {
    }
    if (holding_ports)
        ilc_print("The program waits for a diagnostic tool to resume it, as DOTNET_DiagnosticPorts or "
                  "DOTNET_DefaultDiagnosticPortSuspend asks.\n");
    while (holding_ports)
        pthread_cond_wait(&resumed, &start_lock);
    pthread_mutex_unlock(&start_lock);
}

// ---- Answers

// Frees the payload.
static void answer(int file, uint8_t outcome, DiagBytes *payload) {
    DiagBytes message = {0};
    diag_put(&message, DIAG_MAGIC, sizeof DIAG_MAGIC);
    DIAG_PUT(&message, "2112", DIAG_HEADER_SIZE + payload->count, ANSWER_SET, outcome, 0);
    diag_put_bytes(&message, payload);
    diag_send(file, &message);
    diag_free_bytes(&message);
    diag_free_bytes(payload);
}

static void answer_number(int file, uint8_t outcome, uint64_t number, size_t size) {
    DiagBytes payload = {0};
    diag_put(&payload, &number, size);
    answer(file, outcome, &payload);
}

static void refuse(int file, uint32_t error) {
    answer_number(file, ANSWER_ERROR, error, sizeof error);
}

// A count of UTF-16 units, and those. It is cut short, and terminated all the same, after `most` of them.
static void put_text(DiagBytes *payload, const char *text, size_t most) {
    DiagBytes units = {0};
    diag_put_utf16(&units, text);
    if (units.count > most * sizeof(char16_t)) {
        units.count = (most - 1) * sizeof(char16_t);
        diag_put_utf16(&units, "");
    }
    DIAG_PUT(payload, "4", units.count / sizeof(char16_t));
    diag_put_bytes(payload, &units);
    diag_free_bytes(&units);
}

// Each version adds to the one before.
static void describe(int file, uint32_t version) {
    enum { LONGEST_LINE = 30000 }; // a message holds 64 KB
    static const uint8_t text_counts[] = {[1] = 3, [2] = 5, [3] = 6};
    const DiagProgram *program = &diag_process.program;
    const char *texts[] = {diag_process.command_line, DIAG_SYSTEM,
                           diag_process.processor,    program->name,
                           program->version,          program->runtime_identifier};
    DiagBytes payload = {0};
    if (version >= 3)
        DIAG_PUT(&payload, "4", 1); // the answer's own version
    DIAG_PUT(&payload, "8", getpid());
    diag_put(&payload, &diag_process.cookie, sizeof diag_process.cookie);
    for (size_t i = 0; i < text_counts[version]; i++)
        put_text(&payload, texts[i], LONGEST_LINE);
    answer(file, ANSWER_OK, &payload);
}

// The answer gives only the size of the list, which follows it.
static void list_variables(int file) {
    enum { SIZE_AND_SPARE = 6 };
    DiagBytes list = {0};
    size_t count = 0;
    while (environ && environ[count])
        count++;
    DIAG_PUT(&list, "4", count);
    for (size_t i = 0; i < count; i++)
        put_text(&list, environ[i], UINT32_MAX);
    answer_number(file, ANSWER_OK, list.count, SIZE_AND_SPARE);
    diag_send(file, &list);
    diag_free_bytes(&list);
}

// dotnet-gcdump asks for these keywords, and would then wait in vain for the objects.
static bool asks_for_heap(const DiagSettings *settings) {
    enum { HEAP_SNAPSHOT = 0x1980001 };
    for (const DiagChoice *choice = settings->choices; choice; choice = choice->next)
        if (choice->keywords == HEAP_SNAPSHOT && diag_choice_names(choice, DIAG_RUNTIME_PROVIDER))
            return true;
    return false;
}

static void collect(int file, DiagSettings *settings) {
    bool is_supported = !asks_for_heap(settings);
    DiagRecording *recording = is_supported ? diag_start_recording(settings, file) : NULL;
    if (!recording) {
        refuse(file, is_supported ? DIAG_FAILED : DIAG_NOT_SUPPORTED);
        return;
    }
    answer_number(file, ANSWER_OK, recording->session->id, sizeof(uint64_t));
    diag_record(recording);
}

static void obey(const Connection *connection, DiagRequest *request) {
    int file = connection->file;
    switch (request->command) {
    case DIAG_COLLECT: collect(file, &request->settings); break;
    case DIAG_DESCRIBE: describe(file, request->version); break;
    case DIAG_LIST_VARIABLES: list_variables(file); break;
    case DIAG_STOP:
        if (diag_stop_recording(request->session))
            answer_number(file, ANSWER_OK, request->session, sizeof request->session);
        else
            refuse(file, DIAG_INVALID_ARGUMENT);
        break;
    case DIAG_RESUME: // the answer comes first, since the program may end at once
        answer_number(file, ANSWER_OK, 0, sizeof(uint32_t));
        resume(connection->port);
        break;
    }
}

// ---- Connections

// Reads until the message has this size. False if the tool stops short, or takes too long.
static bool receive(int file, DiagBytes *message, size_t size, uint64_t deadline) {
    size_t done = message->count;
    diag_put(message, NULL, size - done);
    while (done < message->count) {
        uint64_t now = diag_now();
        if (now >= deadline)
            break;
        poll(&(struct pollfd){file, .events = POLLIN}, 1, (int)((deadline - now) / DIAG_MILLISECOND) + 1);
        ssize_t count = recv(file, message->items + done, size - done, MSG_DONTWAIT);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || (errno != EAGAIN && errno != EINTR))
            break;
    }
    return done == size;
}

static void *serve(void *context) {
    Connection *connection = context;
    uint64_t deadline = diag_now() + (uint64_t)REQUEST_SECONDS * DIAG_NANOSECONDS;
    DiagBytes message = {0};
    DiagRequest request = {0};
    bool is_whole = receive(connection->file, &message, DIAG_HEADER_SIZE, deadline) &&
                    receive(connection->file, &message, diag_message_size(message.items), deadline);
    uint32_t error = is_whole ? diag_read_request(message.items, message.count, &request) : DIAG_BAD_ENCODING;
    diag_free_bytes(&message);
    if (error)
        refuse(connection->file, error);
    else
        obey(connection, &request);
    diag_free_settings(&request.settings);
    close(connection->file);
    free(connection);
    connection_count--;
    return NULL;
}

void diag_serve(int file, DiagPort *port) {
    Connection *connection = ++connection_count <= MAX_CONNECTIONS ? malloc(sizeof *connection) : NULL;
    if (connection) {
        *connection = (Connection){file, port};
        if (diag_start_thread(serve, connection, "diag connection"))
            return;
    }
    refuse(file, DIAG_FAILED);
    close(file);
    free(connection);
    connection_count--;
}
