// The world: everything that the program needs, found by marking a dependency graph from its root. It is closed, unless
// the program has an engine.
//
// A world is built over the imported IR, and again each time that inference or optimisation has made the IR mention
// less. Once built it never changes, and any thread may ask it anything.
#ifndef ILC_ANALYSIS_MARK_WORLD_H
#define ILC_ANALYSIS_MARK_WORLD_H

#include "depgraph/depgraph.h"
#include "ilc/analysis/preinit/preinit.h"

typedef struct World World;

// What an explanation gives as the cause of something that a rule keeps. The graph itself may lead there from the root.
typedef struct {
    Symbol *symbol;      // NULL for a setting, or if an earlier world has to tell
    const char *setting; // an option, or the path of a file
    uint32_t place;      // one more than an IL offset in the symbol's method, or a line of the file; zero for none
    const char *reason;
    Symbol *condition; // what brought the type under a rule for many types, or NULL
} Origin;

typedef struct {
    Origin origin;
    DepNode target;
    uint32_t edge; // the index of the edge that it replaces, plus one; zero for none
} Excuse;

// Adds to the graph what no IR shows. Either callback may be NULL; both may call world_require and world_has.
typedef struct {
    void *context;
    // Called once for each marked symbol. `body` is the IR of a SYMBOL_CODE that is not deferred, and otherwise NULL.
    void (*marked)(void *context, World *world, Symbol *symbol, const IrFunction *body);
    // Called at each fixed point. Marking goes on until this adds no edge.
    void (*settled)(void *context, World *world);
} WorldExtension;

typedef struct {
    Universe *universe;
    Imports *imports;
    Preinit *preinit;     // may be NULL
    const World *earlier; // one that holds all that this one will, or NULL
    bool is_final;        // its IR is optimised
    bool is_open;         // as in World
    uint32_t threads;
    WorldExtension extension;
    void *context;
    // Gives a method's IR, which stays the caller's. If this is NULL, methods are imported.
    const IrFunction *(*body)(void *context, Method *method);
    // Stands in for import_method, on any thread. May be NULL.
    IrFunction *(*import)(void *context, Method *method, Failure *failure);
    // An override for which this is false stays out of its slot. May be NULL.
    bool (*is_called)(void *context, Method *method);
    // Whether to leave a method of an open world to the engine. May be NULL. What `earlier` deferred stays deferred.
    bool (*defers)(void *context, Method *method);
    // Hears of each method that cannot be imported, and so will throw. May be NULL.
    void (*failed)(void *context, Method *method, const Failure *failure);
    void (*progress)(void *context, uint32_t methods); // may be NULL
} WorldSetup;

// In the IR, a position's method is a Method; the handle of IS_INSTANCE and STORE_CHECK is a Type, that of VIRTUAL a
// Method, that of LOAD and STORE a Field, and that of NEED a Symbol.
struct World {
    Universe *universe;
    const Preinit *preinit; // may be NULL
    DepGraph *graph;        // each subject is a Symbol
    Method *root;
    // All in an order that depends only on the program.
    VEC(Symbol *) symbols;   // marked
    VEC(Method *) methods;   // with marked code and a body
    VEC(Method *) deferred;  // with marked code that is only a stub: they have no body, and mark just their cells
    VEC(Type *) constructed; // the dormant ones last
    VEC(Method *) selectors; // named by a VIRTUAL
    VEC(Type *) tested;      // named by an IS_INSTANCE
    // Only explanations read these two. A method that a run of types inherits has an edge from the first of them;
    // `repeats` holds those from some of the others.
    VEC(Excuse) excuses;
    VEC(DepEdge) repeats;
    // Array types may be made while the program runs. They are in no list here, so no test that one of them could
    // pass may be folded, and it has no slot but those of object[].
    bool makes_array_types;
    bool has_dynamic_casts; // some type may decide at run time which interfaces it has
    bool is_open;           // the engine may add types, and call any method with any arguments
    bool is_abandoned;      // set by an extension: marking stops, and the world is of no use
    struct WorldState *state;
};

World *world_build(WorldSetup setup);
// While a world is being built: `target` is needed if `source` and `condition` are. Either of those may be NULL.
void world_require(World *world, Symbol *source, Symbol *condition, Symbol *target, const char *reason);
// The same for what a method needs at a position in its body, which may be NULL.
void world_require_at(World *world, Method *source, const IrPosition *position, Symbol *target, const char *reason);
// As world_require, for a symbol that a rule keeps.
void world_require_for(World *world, Symbol *source, Symbol *target, Origin origin);
// Frees the imported IR, once nothing reads it. That of the methods which have a body in `kept` stays; it may be NULL.
void world_drop_bodies(World *world, const World *kept);
// Gives each symbol its name in the executable.
void world_name_symbols(World *world);
// Appends that name as it is before it is made unique. False for a symbol that has no address, or a name of its own.
bool spell_symbol(Text *name, const Symbol *symbol);

// Zero if the graph has never met the symbol.
DepNode world_node(const World *world, const Symbol *symbol);
// What first needed a marked symbol; NULL for a root.
Symbol *world_cause(const World *world, const Symbol *symbol);
// Whether world_require named it, so that code which no IR shows may call it, make it or store to it.
bool world_is_opaque(const World *world, const Symbol *symbol);
// What a static holds at start-up, or NULL for zeros.
const Frozen *world_static(const World *world, Field *field);
// Whether live code holds a constant in place of a call to this method.
bool world_folded(const World *world, Method *method);
bool world_has(const World *world, const Symbol *symbol);
bool world_is_deferred(const World *world, Method *method);
// Only a final, open world has dormant types. They are named, and only the engine could make their objects. They count
// as constructed, except that their SYMBOL_CONSTRUCTED is not marked and that they have no targets.
bool world_is_dormant(const World *world, const Type *type);
// The IR that the world was built over, for a method in `methods`. NULL for any other.
const IrFunction *world_body(const World *world, Method *method);
// The constructed types whose objects pass a cast to `type`, in the order of `constructed`.
TypeList world_instances(const World *world, Type *type);
// The code that a VIRTUAL of `selector` gives for an object of a type among its owner's instances. It takes the object
// as its first argument, so for a value type's own method it is the unboxing stub, whose body is marked too. NULL if
// inference has shown that no such call is made, if the type is dormant, or if it is not among them.
Method *world_target(const World *world, Method *selector, Type *type);

#endif
