// What an import has read, besides the metadata that its method leads to. A cache of bodies needs to know.
#ifndef ILC_FRONT_IMPORT_NOTES_H
#define ILC_FRONT_IMPORT_NOTES_H

#include "ilc/front/import/import.h"

enum { MAX_NOTED_SWITCHES = 8 };

typedef struct {
    Symbol *switches[MAX_NOTED_SWITCHES]; // each holds the bytes of a name, with its terminator
    uint32_t switch_count;
    // It read more switches; or looked for a type by a name, which may lead to any assembly; or quoted a failure, which
    // may name a file's path.
    bool is_incomplete;
} ImportNotes;

// Of the setup's plain values and the census's flags.
Key imports_key(const Imports *imports);

// As import_method. `notes` must start zeroed.
IrFunction *import_with_notes(Imports *imports, Method *method, Failure *failure, ImportNotes *notes);
// Asks the setup for each switch, as the import did.
void import_repeat_notes(const Imports *imports, const ImportNotes *notes);

#endif
