// The closed world: everything that the program needs, found by marking a dependency graph from its root.
//
// A world is built twice: over the imported IR, and again over the optimised IR, which mentions less. Once built it
// never changes, and any thread may ask it anything.
#ifndef ILC_ANALYSIS_WORLD_H
#define ILC_ANALYSIS_WORLD_H

#include "depgraph/depgraph.h"
#include "ilc/types/symbols.h"

// In the IR, a position's method is a Method; the handle of IS_INSTANCE and STORE_CHECK is a Type, that of VIRTUAL a
// Method, that of LOAD and STORE a Field, and that of NEED a Symbol.
typedef struct World {
    Universe *universe;
    DepGraph *graph; // each subject is a Symbol
    Method *root;
    // All in an order that depends only on the program.
    VEC(Symbol *) symbols; // marked
    VEC(Method *) methods; // with marked code
    VEC(Type *) constructed;
    VEC(Method *) selectors; // named by a VIRTUAL
    VEC(Type *) tested;      // named by an IS_INSTANCE
    // Array types may be made while the program runs. They are in no list here, so no test that one of them could
    // pass may be folded, and it has no slot but those of object[].
    bool makes_array_types;
    struct WorldState *state;
} World;

bool world_has(const World *world, const Symbol *symbol);
// The IR that the world was built over, for a method in `methods`.
const IrFunction *world_body(const World *world, Method *method);
// The constructed types whose objects pass a cast to `type`, in the order of `constructed`.
TypeList world_instances(const World *world, Type *type);
// The code that a VIRTUAL of `selector` gives for an object of a type among its owner's instances. It takes the object
// as its first argument, so for a value type's own method it is the unboxing stub, whose body is marked too.
Method *world_target(const World *world, Method *selector, Type *type);

#endif
