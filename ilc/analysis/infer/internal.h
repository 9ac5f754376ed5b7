// What the parts of the inference share.
//
// A Fact is the set of values that something may hold: a few atoms, and perhaps "any". Any stands for every number, for
// objects of every type that has escaped, and for every method that has. Something escapes when it goes where the
// inference does not follow, such as an array or native code, or finds no room in a fact.
#ifndef ILC_ANALYSIS_INFER_INTERNAL_H
#define ILC_ANALYSIS_INFER_INTERNAL_H

#include "codegen/ir/flow.h"
#include "ilc/analysis/infer/inference.h"

typedef enum {
    ATOM_NUMBER, // zero is also null
    ATOM_SYMBOL, // a method's code, or one frozen object
    ATOM_DELEGATE,
    ATOM_OBJECT // of exactly this type; with no type, an object whose type nothing asks for
} AtomKind;

// The delegates that one instruction makes.
typedef struct {
    Type *type;
    VEC(Method *) targets; // their methods and thunks
    bool is_invoked, has_escaped;
} Delegate;

typedef struct {
    AtomKind kind;
    bool is_immortal; // an ATOM_OBJECT that stands only for literals and other frozen objects that never die
    union {
        int64_t number;
        Symbol *symbol;
        Delegate *delegate;
        Type *type;
    };
} Atom;

// Room for null and a few classes, or for the cases of a small enum. A fact can grow only this often before it is
// "any", which bounds how often a method is visited again.
enum { MOST_ATOMS = 4 };

// A zeroed fact is empty: no value has got there.
typedef struct {
    bool is_any;
    uint8_t count;
    Atom atoms[MOST_ATOMS];
} Fact;

typedef struct Callable Callable;

// A fact that methods share: a parameter, a result or a field.
typedef struct Cell {
    Fact fact;
    bool is_queued;
    bool escapes;             // and so does whatever gets here
    VEC(struct Cell *) feeds; // they hold whatever this one does
    VEC(Callable *) readers;  // are visited again when it grows
} Cell;

// What the last visit of a method found: that a value is a constant, or that a block never gets to it.
typedef struct {
    IrValue value;
    IrBlockId block; // zero for a constant
    Atom constant;
} Edit;

// A method, or a selector (a virtual method as its callers name it), which stands for its overrides in the types that
// have escaped.
struct Callable {
    Method *method;
    const IrFunction *body; // NULL for a selector
    Cell *params, *results;
    uint32_t param_count, result_count;
    uint32_t receiver;     // a selector's parameter that holds the object
    uint64_t inert_params; // a bit for each; see is_inert
    uint64_t used_params;  // a bit for each that reached code mentions
    bool is_entered, is_opaque, is_queued, knows_inert_params;
    VEC(Edit) edits;
    IrFunction *rewritten;
};

typedef struct {
    bool has_escaped;
    bool is_invoked;           // the escaped delegates of this type may be called
    bool invokes;              // a call through this delegate type has been reached
    Cell *instances;           // holds 1 once a type that passes a cast to this one has escaped
    VEC(Cell *) tests;         // those `instances` that wait for this type to escape
    VEC(Callable *) selectors; // those that wait for it too, to add its overrides
    VEC(Method *) targets;     // of escaped delegates of this type, until it is invoked
} TypeFacts;

typedef struct {
    Cell cell;
    bool is_tracked, is_read;
    bool holds_mortals; // objects that can die, and so whose life may depend on this field
} FieldFacts;

typedef struct {
    IrValue object;
    IrBlockId block; // it holds here, and wherever this dominates
    Type *type;      // that the object is tested for; NULL for a test that it is not null
    bool passes;
    uint32_t previous; // the same object's, counted from one
} Guard;

// Those of one method. Zeroed, they have not been looked for.
typedef struct {
    VEC(Guard) items;
    uint32_t *last; // by value, counted from one
    IrFlow flow;
} Guards;

struct Inference {
    InferenceSetup setup;
    const World *world;
    Arena arena;
    Map methods, selectors; // Callable, by method
    Map types;              // TypeFacts
    Map fields;             // FieldFacts, by field and by definition
    Map delegates;          // Delegate, by method and value; and which holds which method
    Map thawed;             // the statics and frozen objects whose contents have been counted
    VEC(Callable *) callables, waiting;
    VEC(Cell *) grown;
    VEC(Type *) escaping;
    uint32_t depth; // of visits
    bool tracks_objects;
    bool pins_objects; // the program may ask for the address of any object that holds no references
    bool is_watched;   // a debugger may read any field or argument
};

static const Fact ANY_VALUE = {.is_any = true};

static inline Atom number_atom(int64_t number) {
    return (Atom){.kind = ATOM_NUMBER, .number = number};
}

static inline Fact fact_of(Atom atom) {
    return (Fact){.count = 1, .atoms = {atom}};
}

static inline bool is_empty(const Fact *fact) {
    return !fact->is_any && !fact->count;
}

#define each_atom(atom, fact) for (const Atom *atom = (fact)->atoms; atom < (fact)->atoms + (fact)->count; atom++)

// facts.c. Those that add tell whether the fact grew.
Type *class_of_atom(const Inference *inference, Atom atom); // NULL unless it is an object
Method *code_of_atom(Atom atom);                            // NULL unless it is code
bool may_die(Atom atom);
bool may_be(const Fact *fact, int64_t number);
bool add_any(Fact *fact);
bool add_atom(Inference *inference, Fact *fact, Atom atom);
bool add_fact(Inference *inference, Fact *fact, const Fact *more);
void escape_fact(Inference *inference, const Fact *fact);

// cells.c
void write_cell(Inference *inference, Cell *cell, const Fact *fact);
const Fact *read_cell(Cell *cell, Callable *reader);
void feed_cell(Inference *inference, Cell *source, Cell *target);
void spread_cell(Inference *inference, Cell *cell);
void queue_callable(Inference *inference, Callable *callable);

// calls.c
Callable *callable_of(Inference *inference, Method *method); // NULL unless the plain world has its code
void enter_callable(Inference *inference, Callable *callable);
void pass_argument(Inference *inference, Callable *callee, uint32_t index, const Fact *argument);
// For a method that may be called by code that the inference cannot see.
void escape_method(Inference *inference, Method *method);
// With no parameters, for calls that the inference cannot see.
Callable *callable_of_selector(Inference *inference, Method *selector, uint32_t param_count, uint32_t receiver);
void add_override(Inference *inference, Callable *selector, Type *type);

// types.c
TypeFacts *facts_of_type(Inference *inference, Type *type);
void escape_type(Inference *inference, Type *type);
void spread_escape(Inference *inference, Type *type);
bool may_have_instance(Inference *inference, Type *type, Callable *asker); // among the types that have escaped

// delegates.c
Fact new_delegate(Inference *inference, const Callable *maker, IrValue allocation, Type *type);
// For a store to one of a new delegate's fields. `delegate` is NULL for a frozen one.
void bind_delegate(Inference *inference, Type *type, Delegate *delegate, const Fact *stored);
void escape_delegate(Inference *inference, Delegate *delegate);
void invoke_delegate_type(Inference *inference, Type *type);
void invoke_delegates(Inference *inference, Type *type, const Fact *delegates);

// fields.c
FieldFacts *facts_of_field(Inference *inference, Field *field);
const FieldFacts *facts_of_unread_field(const Inference *inference, Field *field); // NULL if anything may read it
void write_field(Inference *inference, Field *field, const Fact *stored);          // of one that is tracked
// The fact for a symbol's address. What a static or a frozen object holds from the start counts as stored.
Fact fact_of_symbol(Inference *inference, Symbol *symbol);

// leaks.c. A parameter is inert if the method neither keeps the object nor asks for its type.
bool is_inert(Inference *inference, Callable *callable, uint32_t param);
// Whether each object has the field assigned before anything can read it.
bool is_always_assigned(Inference *inference, Field *field);

// guards.c. Takes from the object's fact what cannot get to the block.
void apply_guards(const Inference *inference, Guards *guards, const IrFunction *function, IrBlockId block,
                  IrValue object, Fact *fact);
void free_guards(Guards *guards);

// values.c. Gives the fact of a pure instruction that needs no memory.
Fact compute_fact(Inference *inference, const IrFunction *function, const IrInstr *instr, const Fact *operands);

// Answers a comparison of strings whose operands are literals or null. False for any other call.
bool compare_literals(const Inference *inference, const Method *method, const Fact *arguments, Fact *result);
Fact length_of_fact(const Fact *objects);

// visit.c
void visit_callable(Inference *inference, Callable *callable);

// rewrite.c. `facts` is by value; `ends` says where each block stops, or is zero for one that is not reached.
void note_edits(Callable *callable, const Fact *facts, const IrValue *ends);
void rewrite_callables(Inference *inference);

#endif
