// What a world knows of the two conditions on which an override is kept.
#ifndef ILC_EXPLAIN_DISPATCH_FACTS_H
#define ILC_EXPLAIN_DISPATCH_FACTS_H

#include "ilc/analysis/mark/world.h"

typedef struct {
    // The virtual methods whose calls may lead to it: the one that first declared its class slot, the
    // interface methods that it implements, and the overrides between. Empty if no virtual call leads to it.
    VEC(Method *) slots;
    Method *called;    // one of the world's selectors among those, or NULL
    Type *constructed; // a constructed type that has the method's owner among its supertypes, or NULL
    bool is_target;    // some such call on some such type would run it
} DispatchFacts;

// The caller frees the slots.
DispatchFacts dispatch_facts(const World *world, Method *definition);
// A constructed type that has this definition among its supertypes, or NULL.
Type *constructed_subtype(const World *world, const Type *definition);

#endif
