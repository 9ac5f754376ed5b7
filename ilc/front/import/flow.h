// Follows the control flow of a method's IL.
#ifndef ILC_FRONT_IMPORT_FLOW_H
#define ILC_FRONT_IMPORT_FLOW_H

#include "ilc/front/import/internal.h"

void import_il(Importer *im);
// While that runs: whether the current block is in a handler, and whether a backward branch spans the offset.
bool is_in_handler(Importer *im);
bool is_in_loop(Importer *im, uint32_t offset);

#endif
