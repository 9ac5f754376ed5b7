// A session gathers the events that one reader wants, until its thread takes them. The program never waits for a
// reader: an event that finds the queue full is only counted.
#ifndef RUNTIME_DIAGNOSTICS_SESSIONS_H
#define RUNTIME_DIAGNOSTICS_SESSIONS_H

#include <pthread.h>

#include "runtime/diagnostics/events.h"
#include "runtime/diagnostics/request.h"

enum { DIAG_MAX_SESSIONS = 64 };

// Its stack and its payload follow it.
typedef struct DiagQueued {
    struct DiagQueued *earlier, *later;
    DiagEvent event;
    DiagPart payload;
} DiagQueued;

typedef struct {
    DiagQueued *first, *last; // by time
    size_t size;
    uint32_t lost;   // events that came after those, and found no room
    DiagBytes kinds; // the records of those that the reader has not been told of
} DiagBatch;

typedef struct {
    uint64_t id;
    uint32_t slot; // in diag_sessions
    DiagSettings settings;
    bool is_stopped;
    DiagBatch waiting;
    DiagBytes verdicts; // for each kind of event, whether it is wanted
    pthread_cond_t has_news;
} DiagSession;

// Guards the sessions and the providers. Its holder calls no managed code, and does not ask for the world's lock.
extern pthread_mutex_t diag_lock;
extern DiagSession *diag_sessions[DIAG_MAX_SESSIONS]; // with gaps
extern _Atomic uint64_t diag_newest_session;          // its id, or zero while no session is open

// ---- These need the lock.

bool diag_choice_names(const DiagChoice *choice, const char *provider);
bool diag_is_wanted(const DiagKind *kind);
void diag_post(const DiagKind *kind, DiagEvent *event); // sets the event's kind, and its time if that is zero

// ---- These take it.

// Takes over the settings. NULL if there are too many sessions, or the process is ending.
DiagSession *diag_open_session(DiagSettings *settings);
uint32_t diag_stop_session(uint64_t id); // gives its slot, or DIAG_MAX_SESSIONS if there is none of that id
// Waits a moment for events to gather. False once the session has stopped, so that the batch is the last.
bool diag_take_batch(DiagSession *session, DiagBatch *batch);
void diag_free_batch(DiagBatch *batch);
void diag_close_session(DiagSession *session);

// Stops every session for good, and waits until they have closed, but not for readers that have ceased to read.
void diag_finish_sessions(void);
void diag_note_progress(void); // a reader has taken some bytes
bool diag_is_ending(void);

bool diag_wants_stacks(void);

#endif
