// What a method's IL says, dead branches included, so that ilc can explain what importing left out.
#ifndef ILC_FRONT_IMPORT_SURVEY_H
#define ILC_FRONT_IMPORT_SURVEY_H

#include "ilc/front/import/import.h"

// Calls `mention` for each type, method, virtual call, construction and static field that the IL names. A token that
// cannot be resolved is skipped; damaged IL fails.
void survey_mentions(Method *method, void (*mention)(void *context, Symbol *symbol, uint32_t offset), void *context);

// The feature switch that fixes a method's result or a static's value, or NULL.
const char *survey_switch(Imports *imports, const Symbol *member);

// A conditional branch that was folded.
typedef struct {
    uint32_t offset;
    Symbol *tested;      // the last method or static field that its condition uses, or NULL
    const char *feature; // the switch that decides that, or NULL
} FoldedBranch;

typedef enum {
    FATE_LIVE,     // no folded branch hides it
    FATE_FOLDED,   // it lies behind a folded branch
    FATE_FAILED,   // the method cannot be imported
    FATE_REPLACED, // ilc has another body for the method
} Fate;

// What became of the IL at `offset` in a method's IR, which later phases may have folded further. For a live
// instruction, `branch` has only the switch that fixes its own value, if one does.
Fate survey_fate(Imports *imports, const IrFunction *function, uint32_t offset, FoldedBranch *branch);

#endif
