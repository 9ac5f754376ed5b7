// Imported bodies as bytes, which another run of the same compiler reads back over the same assemblies.
//
// A log only grows. It is a run of entries, each a body or a *record*: a type, a method, a field or a symbol that later
// entries name by its number. Numbers are LEB128. The reader trusts the bytes, so their file needs a checksum.
#ifndef ILC_DRIVER_PHASES_BODY_LOG_H
#define ILC_DRIVER_PHASES_BODY_LOG_H

#include "ilc/front/import/notes.h"

typedef struct {
    Universe *universe;
    void *context;
    bool (*may_mention)(void *context, const Module *module);

    // What body_log_read found.
    VEC(void *) records; // by number, from one
    Map bodies;          // where each starts, by method

    Map numbers; // of the records, by subject
    uint32_t record_count;
    Text added; // the entries that follow those which were read
} BodyLog;

// Comes first, even if there are no bytes. They must last until the log is freed.
void body_log_read(BodyLog *log, const uint8_t *bytes, size_t size);
// A new copy of a body that was read, or NULL. Any thread may call this at any time.
IrFunction *body_log_find(const BodyLog *log, const Method *method, ImportNotes *notes);
// False if the body holds something that has no record, such as a type of a module that may not be mentioned.
bool body_log_add(BodyLog *log, const IrFunction *body, const ImportNotes *notes);
void body_log_free(BodyLog *log);

#endif
