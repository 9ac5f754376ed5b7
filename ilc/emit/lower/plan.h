// Answers lowering's questions from the world that the executable holds.
#ifndef ILC_EMIT_LOWER_PLAN_H
#define ILC_EMIT_LOWER_PLAN_H

#include "ilc/emit/image/dispatch.h"
#include "ilc/emit/lower/lower.h"

LoweringPlan lowering_plan(const World *world, const Dispatch *dispatch, bool has_two_levels);
void lowering_plan_free(LoweringPlan *plan);

#endif
