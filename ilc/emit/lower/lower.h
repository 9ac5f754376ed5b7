// Replaces managed operations by loads, stores and calls, as the runtime's ABI and the image lay things out.
#ifndef ILC_EMIT_LOWER_LOWER_H
#define ILC_EMIT_LOWER_LOWER_H

#include "ilc/emit/image/dispatch.h"

// What lowering knows of the whole program.
typedef struct {
    const World *world;
    const Dispatch *dispatch;
    Map collecting, polling; // sets of IrSymbols, from stale_frames.h and recursion.h
} LoweringPlan;

LoweringPlan lowering_plan(const World *world, const Dispatch *dispatch);
void lowering_plan_free(LoweringPlan *plan);

// Gives a new function for code generation. Any thread may call it.
IrFunction *lower_function(const LoweringPlan *plan, const IrFunction *function, uint8_t tier);

#endif
