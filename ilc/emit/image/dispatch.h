// How virtual calls and type tests work: each is one load from the object's MethodTable.
#ifndef ILC_EMIT_IMAGE_DISPATCH_H
#define ILC_EMIT_IMAGE_DISPATCH_H

#include "ilc/analysis/mark/world.h"
#include "ilc/emit/image/dispatch_forms.h"

typedef struct Dispatch Dispatch;

// Any thread may read the plan.
Dispatch *dispatch_plan(const World *world);

const TypeTable *dispatch_table(const Dispatch *dispatch, const Type *type); // NULL unless it is constructed
// Each MethodTable of the world has its own number, below the count. A class and its subclasses lie in one range.
uint32_t dispatch_number(const Dispatch *dispatch, const Type *type);
uint32_t dispatch_number_count(const Dispatch *dispatch);
uint32_t dispatch_test_byte_count(const Dispatch *dispatch);
uint32_t dispatch_slot(const Dispatch *dispatch, const Method *selector);  // for one of the world's selectors
const TypeTest *dispatch_test(const Dispatch *dispatch, const Type *type); // for one of the world's tested types

#endif
