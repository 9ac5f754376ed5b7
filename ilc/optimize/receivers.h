// What the world says of an object whose type is partly known. Any thread may ask.
#ifndef ILC_OPTIMIZE_RECEIVERS_H
#define ILC_OPTIMIZE_RECEIVERS_H

#include "codegen/ir/fold.h"
#include "ilc/analysis/mark/world.h"

// The value is null, or an object that passes a cast to `type`. Nothing is known if that is NULL.
typedef struct {
    Type *type;
    bool is_exact;
} KnownClass;

typedef struct {
    Method *method;
    uint32_t type_count;
    Type *types[2]; // the first ones that lead to it
} Target;

typedef struct {
    VEC(Target) methods;
    bool is_complete; // no other method can be the target
} Targets;

typedef struct Receivers Receivers;

// The functions of world.h, or what stands in for them while the program runs.
typedef struct {
    TypeList (*instances)(const World *world, Type *type);
    Method *(*target)(const World *world, Method *selector, Type *type);
    bool (*has)(const World *world, const Symbol *symbol);
} WorldAnswers;

Receivers *receivers_new(const World *world, WorldAnswers answers);
// Frees every Targets that it has given.
void receivers_forget(Receivers *receivers);
TypeList receivers_instances(const Receivers *receivers, Type *type);
bool receivers_may_mention(const Receivers *receivers, const Symbol *symbol);

// What is known of an object that passes a cast to `type`: exact if only one type does.
KnownClass receivers_bound(Receivers *receivers, Type *type);
// The one that allows fewer types.
KnownClass receivers_narrower(Receivers *receivers, KnownClass a, KnownClass b);
// Whether the object, unless it is null, passes a cast.
IrAnswer receivers_test(Receivers *receivers, KnownClass object, Type *tested);
const Targets *receivers_targets(Receivers *receivers, KnownClass object, Method *selector);

#endif
