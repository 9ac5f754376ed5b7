#include "runtime/diagnostics/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/diagnostics/allocations.h"
#include "runtime/diagnostics/endings.h"
#include "runtime/diagnostics/providers.h"
#include "runtime/diagnostics/sampler.h"
#include "runtime/diagnostics/stacks.h"
#include "runtime/settings.h"

static bool flush(DiagTrace *trace, uint32_t lost) {
    bool is_sent = diag_flush_trace(trace, lost);
    diag_note_progress();
    return is_sent;
}

// ---- Events about the trace itself, which pass through no queue

static void trace_kind(DiagTrace *trace, const DiagKind *kind) {
    DiagBytes record = {0};
    diag_put_kind(&record, kind);
    diag_trace_kinds(trace, &record);
    diag_free_bytes(&record);
}

// Empties the payload. The event has the time of the one before.
static void trace_own_event(DiagTrace *trace, uint32_t kind, DiagBytes *payload) {
    DiagEvent event = {kind, diag_own_thread(), .parts = &(DiagPart){payload->items, (uint32_t)payload->count, 0}};
    if (!payload->has_failed && payload->count <= DIAG_MAX_PAYLOAD && diag_trace_event(trace, &event))
        flush(trace, 0);
    payload->count = 0;
}

// The tools take the process's name from this event.
static void trace_process(DiagTrace *trace) {
    enum { STRING_TYPE = 18, FIELDS = 3 };
    static const char *const names[FIELDS] = {"CommandLine", "OSInformation", "ArchInformation"};
    const char *values[FIELDS] = {diag_process.command_line, DIAG_SYSTEM, diag_process.processor};
    DiagKind kind = diag_built_in_kind(DIAG_PROCESS);
    DiagBytes description = {0}, payload = {0};
    DIAG_PUT(&description, "4", kind.id);
    diag_put_utf16(&description, "ProcessInfo");
    DIAG_PUT(&description, "8444", kind.keywords, kind.version, kind.level, FIELDS);
    for (size_t i = 0; i < FIELDS; i++) {
        DIAG_PUT(&description, "4", STRING_TYPE);
        diag_put_utf16(&description, names[i]);
        diag_put_utf16(&payload, values[i]);
    }
    kind.description = (DiagPart){description.items, description.has_failed ? 0 : (uint32_t)description.count, 0};
    trace_kind(trace, &kind);
    trace_own_event(trace, DIAG_PROCESS, &payload);
    diag_free_bytes(&description);
    diag_free_bytes(&payload);
}

static void put_runtime_information(DiagBytes *payload) {
    enum { CORE_RUNTIME = 2, VERSION_PARTS = 4 };
    DIAG_PUT(payload, "22", 0, CORE_RUNTIME);
    for (int versions = 0; versions < 2; versions++) { // of the class library, and of the runtime
        char *rest = (char *)diag_process.program.version;
        for (int part = 0; part < VERSION_PARTS; part++, rest += *rest == '.')
            DIAG_PUT(payload, "2", strtoul(rest, &rest, 10));
    }
    DIAG_PUT(payload, "41", 0, 0); // the flags and the mode of start-up
    diag_put_utf16(payload, "");
    diag_put(payload, NULL, sizeof(DiagGuid));
    diag_put_utf16(payload, diag_process.path);
}

// Names the methods that stacks have held. The executable is the one module of them all.
static void trace_rundown(DiagTrace *trace) {
    enum { MODULE = 1, ASSEMBLY = 1, HAS_MANIFEST = 8, IS_COMPILED = 8, INSTANCE = 0 };
    for (uint32_t number = DIAG_RUNDOWN_RUNTIME; number <= DIAG_RUNDOWN_END; number++) {
        DiagKind kind = diag_built_in_kind(number);
        trace_kind(trace, &kind);
    }
    DiagBytes payload = {0}, names = {0};
    put_runtime_information(&payload);
    trace_own_event(trace, DIAG_RUNDOWN_RUNTIME, &payload);
    DIAG_PUT(&payload, "2", INSTANCE);
    trace_own_event(trace, DIAG_RUNDOWN_START, &payload);

    for (uint32_t number = 0; (number = diag_put_next_method(&names, number)); names.count = 0) {
        DIAG_PUT(&payload, "888444", number, MODULE, diag_method_address(number), DIAG_METHOD_SIZE, 0, IS_COMPILED);
        diag_put_bytes(&payload, &names);
        DIAG_PUT(&payload, "2", INSTANCE);
        trace_own_event(trace, DIAG_RUNDOWN_METHOD, &payload);
    }

    // The tools drop an extension from the module's path, and the program's name may hold a dot.
    DIAG_PUT(&payload, "8844", MODULE, ASSEMBLY, HAS_MANIFEST, 0);
    diag_put_utf16(&payload, diag_process.program.name);
    payload.count -= payload.has_failed ? 0 : sizeof(char16_t);
    diag_put_utf16(&payload, ".dll");
    diag_put_utf16(&payload, "");
    DIAG_PUT(&payload, "2", INSTANCE);
    trace_own_event(trace, DIAG_RUNDOWN_MODULE, &payload);
    DIAG_PUT(&payload, "2", INSTANCE);
    trace_own_event(trace, DIAG_RUNDOWN_END, &payload);
    diag_free_bytes(&payload);
    diag_free_bytes(&names);
}

// ---- Recording

DiagRecording *diag_start_recording(DiagSettings *settings, int file) {
    DiagRecording *recording = malloc(sizeof *recording);
    if (!recording)
        return NULL;
    diag_begin_trace(&recording->trace, file, DIAG_SAMPLE_INTERVAL);
    diag_prepare_for_traces();
    if (!(recording->session = diag_open_session(settings))) {
        diag_free_trace(&recording->trace);
        free(recording);
        return NULL;
    }
    diag_sample();
    diag_tell_providers(recording->session->slot);
    return recording;
}

bool diag_stop_recording(uint64_t session) {
    diag_sample();
    uint32_t slot = diag_stop_session(session);
    if (slot < DIAG_MAX_SESSIONS)
        diag_tell_providers(slot);
    return slot < DIAG_MAX_SESSIONS;
}

static bool has_hung_up(int file) {
    return poll(&(struct pollfd){.fd = file}, 1, 0) > 0;
}

// Gives whether the trace should be flushed.
static bool trace_queued(DiagTrace *trace, DiagEvent event) {
    if (event.kind != DIAG_ALLOCATION)
        return diag_trace_event(trace, &event);
    DiagBytes payload = {0};
    diag_put_allocation(&payload, event.parts);
    event.parts = &(DiagPart){payload.items, (uint32_t)payload.count, 0};
    bool is_full = !payload.has_failed && diag_trace_event(trace, &event);
    diag_free_bytes(&payload);
    return is_full;
}

// False if the reader has gone.
static bool trace_batch(DiagTrace *trace, const DiagBatch *batch) {
    diag_trace_kinds(trace, &batch->kinds);
    for (const DiagQueued *queued = batch->first; queued; queued = queued->later)
        if (trace_queued(trace, queued->event) && !flush(trace, 0))
            return false;
    return flush(trace, batch->lost) && !has_hung_up(trace->file);
}

void diag_record(DiagRecording *recording) {
    DiagSession *session = recording->session;
    DiagTrace *trace = &recording->trace;
    trace_process(trace);
    bool has_reader = flush(trace, 0);
    for (bool has_more = true; has_more && has_reader;) {
        DiagBatch batch;
        has_more = diag_take_batch(session, &batch);
        has_reader = trace_batch(trace, &batch);
        diag_free_batch(&batch);
    }
    if (has_reader && session->settings.wants_rundown)
        trace_rundown(trace);
    diag_end_trace(trace);
    diag_free_trace(trace);
    diag_tell_providers(diag_stop_session(session->id)); // before another session can take its slot
    diag_close_session(session);
    free(recording);
}

// ---- A trace in a file

static void *record_to_file(void *recording) {
    int file = ((DiagRecording *)recording)->trace.file;
    diag_record(recording);
    close(file);
    return NULL;
}

static int create_file(const char *pattern) {
    static const char mark[] = "{pid}";
    const char *found = strstr(pattern, mark);
    char *path = NULL;
    if (found && asprintf(&path, "%.*s%d%s", (int)(found - pattern), pattern, getpid(), found + strlen(mark)) < 0)
        return -1;
    int file = open(path ? path : pattern, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    free(path);
    return file;
}

void diag_record_as_configured(void) {
    enum { DEFAULT_MEGABYTES = 256 };
    static const char default_choices[] = DIAG_RUNTIME_PROVIDER ":4c14fccbd:5,Microsoft-DotNETCore-SampleProfiler";
    const char *is_on = DIAG_VARIABLE("EnableEventPipe"), *choices = DIAG_VARIABLE("EventPipeConfig");
    const char *path = DIAG_VARIABLE("EventPipeOutputPath");
    if (!is_on || !strtoul(is_on, NULL, 16))
        return;
    path = path ? path : "trace.nettrace";
    uint64_t megabytes = 0, rundown = 0;
    ilc_read_variable("EventPipeCircularMB", 16, &megabytes);
    DiagSettings settings = {.megabytes = (uint32_t)megabytes ? (uint32_t)megabytes : DEFAULT_MEGABYTES,
                             .wants_rundown = !ilc_read_variable("EventPipeRundown", 16, &rundown) || rundown,
                             .wants_stacks = true};
    int file = diag_read_choices(choices ? choices : default_choices, &settings) ? create_file(path) : -1;
    DiagRecording *recording = file >= 0 ? diag_start_recording(&settings, file) : NULL;
    if (recording && !diag_start_thread(record_to_file, recording, "diag trace")) {
        diag_stop_session(recording->session->id);
        record_to_file(recording);
    } else if (!recording) {
        (void)fprintf(stderr, "%s: cannot write the trace: %s\n", path, strerror(errno));
    }
    diag_free_settings(&settings);
}
