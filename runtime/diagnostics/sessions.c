#include "runtime/diagnostics/sessions.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/diagnostics/nettrace.h"
#include "runtime/diagnostics/process.h"
#include "runtime/diagnostics/stacks.h"
#include "runtime/embedder.h"

enum {
    MEGABYTE_SHIFT = 20,
    BATCH_TIME = 100 * DIAG_MILLISECOND,
    BATCH_SIZE = 256 << 10, // a batch of this size is taken at once
    PATIENCE = 2 * DIAG_NANOSECONDS,
    MOST_WAITS = 5 // of that length, for a reader that is slow
};

enum { UNDECIDED, UNWANTED, WANTED, DESCRIBED }; // verdicts

pthread_mutex_t diag_lock = PTHREAD_MUTEX_INITIALIZER;
DiagSession *diag_sessions[DIAG_MAX_SESSIONS];
_Atomic uint64_t diag_newest_session;

static uint64_t last_id;
static uint32_t used_slots; // none is in use from here on
static _Atomic uint32_t stack_readers;
static _Atomic uint64_t progress;
static _Atomic bool is_ending;
static pthread_cond_t all_closed; // made once is_ending is set

bool diag_has_sessions(void) {
    return diag_newest_session;
}

bool diag_wants_stacks(void) {
    return stack_readers;
}

bool diag_is_ending(void) {
    return is_ending;
}

// ---- Choosing events

bool diag_choice_names(const DiagChoice *choice, const char *provider) {
    return strcasecmp((const char *)choice->provider.items, provider) == 0;
}

static bool chooses(const DiagChoice *choice, const DiagKind *kind) {
    bool is_listed = false;
    for (size_t i = 0; i < choice->ids.count / sizeof(uint32_t); i++)
        is_listed |= ((const uint32_t *)choice->ids.items)[i] == kind->id;
    return diag_choice_names(choice, kind->provider) && kind->level <= choice->level &&
           (!kind->keywords || kind->keywords & choice->keywords) && is_listed == choice->lists_wanted;
}

static bool wants(DiagSession *session, const DiagKind *kind) {
    if (!session || session->is_stopped)
        return false;
    DiagBytes *verdicts = &session->verdicts;
    if (kind->number >= verdicts->count)
        diag_put(verdicts, NULL, kind->number + 1 - verdicts->count);
    if (kind->number >= verdicts->count)
        return false;
    uint8_t *verdict = &verdicts->items[kind->number];
    if (*verdict == UNDECIDED) {
        const DiagChoice *choice = session->settings.choices;
        while (choice && !chooses(choice, kind))
            choice = choice->next;
        *verdict = choice ? WANTED : UNWANTED;
    }
    return *verdict != UNWANTED;
}

bool diag_is_wanted(const DiagKind *kind) {
    for (uint32_t slot = 0; slot < used_slots; slot++)
        if (wants(diag_sessions[slot], kind))
            return true;
    return false;
}

// ---- The queue

// A collection reports when it is over, so its first events may belong before the last few.
static void insert(DiagBatch *batch, DiagQueued *queued) {
    queued->earlier = batch->last;
    queued->later = NULL;
    while (queued->earlier && queued->earlier->event.time > queued->event.time) {
        queued->later = queued->earlier;
        queued->earlier = queued->earlier->earlier;
    }
    *(queued->earlier ? &queued->earlier->later : &batch->first) = queued;
    *(queued->later ? &queued->later->earlier : &batch->last) = queued;
}

static void enqueue(DiagSession *session, const DiagEvent *event) {
    DiagBatch *batch = &session->waiting;
    uint32_t depth = session->settings.wants_stacks || event->kind == DIAG_SAMPLE ? event->depth : 0;
    size_t payload_size = 0;
    for (uint32_t i = 0; i < event->part_count; i++)
        payload_size += event->parts[i].size;
    size_t size = sizeof(DiagQueued) + depth * sizeof *event->stack + payload_size;
    bool fits =
        payload_size <= DIAG_MAX_PAYLOAD && (batch->size + size) >> MEGABYTE_SHIFT < session->settings.megabytes;
    DiagQueued *queued = fits ? malloc(size) : NULL;
    if (!queued) {
        batch->lost++;
        return;
    }
    uint8_t *end = mempcpy(queued + 1, event->stack, depth * sizeof *event->stack);
    queued->payload = (DiagPart){end, (uint32_t)payload_size, 0};
    for (uint32_t i = 0; i < event->part_count; i++)
        if (event->parts[i].size)
            end = mempcpy(end, event->parts[i].bytes, event->parts[i].size);
    queued->event = *event;
    queued->event.stack = (const uintptr_t *)(queued + 1);
    queued->event.depth = depth;
    queued->event.parts = &queued->payload;
    queued->event.part_count = 1;
    insert(batch, queued);
    if (batch->size < BATCH_SIZE && batch->size + size >= BATCH_SIZE)
        pthread_cond_signal(&session->has_news);
    batch->size += size;
}

void diag_post(const DiagKind *kind, DiagEvent *event) {
    event->kind = kind->number;
    event->time = event->time ? event->time : diag_now();
    for (uint32_t slot = 0; slot < used_slots; slot++) {
        DiagSession *session = diag_sessions[slot];
        if (!wants(session, kind))
            continue;
        if (session->verdicts.items[kind->number] != DESCRIBED)
            diag_put_kind(&session->waiting.kinds, kind);
        session->verdicts.items[kind->number] = DESCRIBED;
        enqueue(session, event);
    }
}

bool diag_take_batch(DiagSession *session, DiagBatch *batch) {
    uint64_t deadline = diag_now() + BATCH_TIME;
    pthread_mutex_lock(&diag_lock);
    while (!session->is_stopped && session->waiting.size < BATCH_SIZE &&
           diag_wait_until(&session->has_news, &diag_lock, deadline)) {
    }
    pthread_mutex_unlock(&diag_lock);

    gc_lock_world(); // so no collection is under way, whose events would belong among these
    pthread_mutex_lock(&diag_lock);
    *batch = session->waiting;
    session->waiting = (DiagBatch){0};
    bool has_more = !session->is_stopped;
    pthread_mutex_unlock(&diag_lock);
    gc_unlock_world();
    return has_more;
}

void diag_free_batch(DiagBatch *batch) {
    for (DiagQueued *queued; (queued = batch->first); free(queued))
        batch->first = queued->later;
    diag_free_bytes(&batch->kinds);
}

// ---- A session's life

DiagSession *diag_open_session(DiagSettings *settings) {
    pthread_mutex_lock(&diag_lock);
    uint32_t slot = 0;
    while (slot < DIAG_MAX_SESSIONS && diag_sessions[slot])
        slot++;
    DiagSession *session = slot < DIAG_MAX_SESSIONS && !is_ending ? malloc(sizeof *session) : NULL;
    if (session) {
        *session = (DiagSession){.id = ++last_id, .slot = slot, .settings = *settings};
        *settings = (DiagSettings){0};
        diag_init_condition(&session->has_news);
        diag_sessions[slot] = session;
        stack_readers += session->settings.wants_stacks;
        used_slots += slot == used_slots;
        diag_newest_session = session->id;
    }
    pthread_mutex_unlock(&diag_lock);
    return session;
}

static void stop(DiagSession *session) {
    stack_readers -= !session->is_stopped && session->settings.wants_stacks;
    session->is_stopped = true;
    pthread_cond_signal(&session->has_news);
}

uint32_t diag_stop_session(uint64_t id) {
    pthread_mutex_lock(&diag_lock);
    uint32_t slot = 0;
    while (slot < DIAG_MAX_SESSIONS && !(diag_sessions[slot] && diag_sessions[slot]->id == id))
        slot++;
    if (slot < DIAG_MAX_SESSIONS)
        stop(diag_sessions[slot]);
    pthread_mutex_unlock(&diag_lock);
    return slot;
}

void diag_close_session(DiagSession *session) {
    pthread_mutex_lock(&diag_lock);
    diag_sessions[session->slot] = NULL;
    while (used_slots && !diag_sessions[used_slots - 1])
        used_slots--;
    if (!used_slots) {
        diag_newest_session = 0;
        diag_forget_methods();
        if (is_ending)
            pthread_cond_broadcast(&all_closed);
    }
    pthread_mutex_unlock(&diag_lock);
    diag_free_batch(&session->waiting);
    diag_free_bytes(&session->verdicts);
    diag_free_settings(&session->settings);
    pthread_cond_destroy(&session->has_news);
    free(session);
}

void diag_note_progress(void) {
    progress++;
}

void diag_finish_sessions(void) {
    static uint32_t waits; // shared, so that a second caller does not wait all over again
    pthread_mutex_lock(&diag_lock);
    if (!is_ending)
        diag_init_condition(&all_closed);
    is_ending = true;
    for (uint32_t slot = 0; slot < used_slots; slot++)
        if (diag_sessions[slot])
            stop(diag_sessions[slot]);
    while (used_slots && waits < MOST_WAITS) {
        uint64_t before = progress;
        if (!diag_wait_until(&all_closed, &diag_lock, diag_now() + PATIENCE))
            waits = progress == before ? MOST_WAITS : waits + 1;
    }
    pthread_mutex_unlock(&diag_lock);
}
