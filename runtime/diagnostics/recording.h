// One session's trace, from its start to the names at its end.
#ifndef RUNTIME_DIAGNOSTICS_RECORDING_H
#define RUNTIME_DIAGNOSTICS_RECORDING_H

#include "runtime/diagnostics/nettrace.h"
#include "runtime/diagnostics/sessions.h"

typedef struct {
    DiagSession *session;
    DiagTrace trace;
} DiagRecording;

// Opens a session, and turns on what it wants. Nothing is written to the file yet. NULL if no session can be had.
DiagRecording *diag_start_recording(DiagSettings *settings, int file);
// Writes the trace until the session is stopped or the reader has gone, and frees the recording. The file stays open.
void diag_record(DiagRecording *recording);
bool diag_stop_recording(uint64_t session); // false if there is no such session

// Starts the recording to a file that DOTNET_EnableEventPipe asks for, if it does.
void diag_record_as_configured(void);

#endif
