// Replaces managed operations by loads, stores and calls, as the runtime's ABI and the image lay things out.
#ifndef ILC_EMIT_LOWER_LOWER_H
#define ILC_EMIT_LOWER_LOWER_H

#include "codegen/ir/ir.h"
#include "ilc/emit/image/dispatch_forms.h"

// What lowering asks about the whole program. The compiler answers from its world (plan.h), and the engine from the
// image's directory.
typedef struct {
    Universe *universe;
    bool is_open; // a slot may hold ilc_resolve_slot
    const void *context;
    uint32_t (*slot)(const void *context, Method *selector); // or ILC_NO_SLOT
    TypeTest (*test)(const void *context, Type *tested);
    // Whether every array that passes a cast to this array type has exactly that type, though covariance allows others.
    bool (*has_no_variants)(const void *context, Type *array);
    bool (*is_made)(const void *context, Type *type);           // so that code may mention its MethodTable
    bool (*collects)(const void *context, IrSymbol *callee);    // see stale_frames.h
    bool (*must_poll)(const void *context, IrSymbol *function); // before it calls: see recursion.h
    bool has_two_levels; // code for both calls each other, so all of it passes wide vectors in halves
} LoweringPlan;

// Gives a new function for code generation. Any thread may call it.
IrFunction *lower_function(const LoweringPlan *plan, const IrFunction *function, uint8_t tier);

#endif
