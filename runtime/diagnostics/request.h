// Reads what a tool asks, as .NET's "Diagnostic IPC Protocol" encodes it. No input is trusted.
#ifndef RUNTIME_DIAGNOSTICS_REQUEST_H
#define RUNTIME_DIAGNOSTICS_REQUEST_H

#include "runtime/diagnostics/bytes.h"

// A message starts with this and its terminator, its size, its set of commands, its command and two spare bytes.
#define DIAG_MAGIC "DOTNET_IPC_V1"
enum { DIAG_HEADER_SIZE = 20, DIAG_VERBOSE = 5 };

// The protocol's HRESULTs.
#define DIAG_BAD_ENCODING 0x80131384U
#define DIAG_UNKNOWN_COMMAND 0x80131385U
#define DIAG_UNKNOWN_MAGIC 0x80131386U
#define DIAG_NOT_SUPPORTED 0x80131515U
#define DIAG_INVALID_ARGUMENT 0x80070057U
#define DIAG_FAILED 0x80004005U

// What a session wants of one provider.
typedef struct DiagChoice {
    struct DiagChoice *next;
    DiagBytes provider;  // terminated UTF-8
    DiagBytes arguments; // each key and each value as terminated UTF-8
    uint64_t keywords;
    uint32_t level;
    DiagBytes ids;     // of events, as uint32_t
    bool lists_wanted; // those events are the only ones wanted, and not the only ones left out
} DiagChoice;

typedef struct {
    DiagChoice *choices;
    uint32_t megabytes; // of events that may wait for the reader
    bool wants_rundown, wants_stacks;
} DiagSettings;

typedef enum { DIAG_COLLECT, DIAG_STOP, DIAG_DESCRIBE, DIAG_RESUME, DIAG_LIST_VARIABLES } DiagCommand;

typedef struct {
    DiagCommand command;
    uint32_t version;      // of the command, from 1
    uint64_t session;      // to stop
    DiagSettings settings; // to collect with
} DiagRequest;

// The size of the whole message. That of a header which makes no sense is its own.
size_t diag_message_size(const uint8_t header[DIAG_HEADER_SIZE]);
// Gives zero, or the error to answer with. Either way the caller frees the settings.
uint32_t diag_read_request(const uint8_t *message, size_t size, DiagRequest *request);
// Adds the choices in "PROVIDER:KEYWORDS:LEVEL:ARGUMENTS,…", as DOTNET_EventPipeConfig gives them. False if memory runs
// out.
bool diag_read_choices(const char *text, DiagSettings *settings);
void diag_free_settings(DiagSettings *settings);

#endif
