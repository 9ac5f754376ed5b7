// Skips the tests by which libraries refuse value types wherever there is no JIT.
#ifndef ILC_FRONT_IMPORT_REFUSALS_H
#define ILC_FRONT_IMPORT_REFUSALS_H

#include "ilc/front/import/internal.h"

// Gives the JIT's answer in place of a call that asks for a JIT only to refuse value types without one.
bool skip_refusal(Importer *im, Method *callee, uint32_t next_offset);

#endif
