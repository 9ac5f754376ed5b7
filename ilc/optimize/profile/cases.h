// The odds of a switch. A profile counts blocks and not edges, so they follow from the counts of its targets.
#ifndef ILC_OPTIMIZE_PROFILE_CASES_H
#define ILC_OPTIMIZE_PROFILE_CASES_H

#include "codegen/ir/case_odds.h"
#include "codegen/ir/ir.h"
#include "runtime/format/profile.h"
#include "support/memory.h"

// For the switch that ends `block`, which has run. `counts` goes by block.
IrCaseOdds *count_cases(Arena *arena, const IrFunction *body, const IlcProfileBlock *counts, IrBlockId block);

#endif
