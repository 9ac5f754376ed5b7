// The state that the parts of the importer share. Each part declares its functions in a header of its own. All of
// these are private to the importer: only import.h, aliases.h and survey.h are for other folders.
//
// The evaluation stack holds Operands. A small struct is its scalars, so that it can live in registers; a large one is
// the address of a private copy. Arguments and locals are slots, which ir_simplify later turns into values.
#ifndef ILC_FRONT_IMPORT_INTERNAL_H
#define ILC_FRONT_IMPORT_INTERNAL_H

#include <pthread.h>

#include "codegen/ir/builder.h"
#include "ilc/front/import/aliases.h"
#include "ilc/front/import/census.h"
#include "ilc/front/import/notes.h"

// The most scalars into which a struct is split. Each costs a load and a store wherever the struct is copied, so a
// struct with more fields is copied as memory.
enum { MAX_PARTS = 6 };

// The form in which values of a type are held and passed: as these scalars, or in memory.
typedef struct {
    bool in_memory;
    bool is_chunked; // the parts are plain words, not the fields
    uint32_t count;
    struct {
        uint32_t offset;
        IrType type;
        bool is_reference;
    } parts[MAX_PARTS];
} ValueForm;

typedef struct {
    union {
        IrValue value; // IR_I32, IR_I64, a float or IR_PTR; for a struct in memory, its address
        IrValue parts[MAX_PARTS];
    };
    bool is_struct;
    // A struct's type. Of anything else, what is known, or NULL: an object's declared type, or a byref type.
    Type *type;
    bool is_exact;  // the object's type is exactly `type`
    uint32_t alias; // of what a byref points at: see Place
    // The operand is a value of this type whose `box` has been put off, since most boxes are only tested or unboxed.
    Type *boxed_as;
    Method *method; // what ldftn or ldtoken named
    Field *field;   // what ldtoken named
} Operand;

// A location in memory. Each scalar's alias class (aliases.h) is `alias` plus its own type, unless `alias` is
// IR_ALIAS_ANY.
typedef struct {
    IrValue address;
    uint32_t alias;
    uint16_t flags;
    Field *field;
} Place;

typedef struct {
    Type *type;
    IrValue address;
    bool is_pinned;
    IrValue pin; // the slot that shows the collector what is pinned
} Variable;

typedef struct Importer Importer;

// A call whose arguments, `this` first, have left the stack. Boxes among them may still be put off.
typedef struct {
    Method *method;
    Operand *args;
    uint32_t count;
    Operand result;
    int detail; // from the intrinsic's row
} Call;

struct Imports {
    ImportSetup setup;
    Census census;
    Arena arena;
    ImportFacts facts;
    VEC(ImportFact) found; // what `facts` lists, unless the setup gave them
    Map replacers;         // while they are being found: each replacement, by the method that it replaces
    Map intrinsics;        // Intrinsic, by the names of its type and its method
    VEC(Export) exports;
    pthread_mutex_t lock; // for what follows
    Map exposed;          // the set of fields and classes that exposure.c has noted
    Map constants;        // the constant that a small method always returns, if any, by Method
};

struct Importer {
    Imports *imports;
    Universe *universe;
    Importer *asker; // the importer of a caller, if this method is imported only to see whether it returns a constant
    ImportNotes *notes; // may be NULL
    Method *method;
    Method *source;         // whose IL is read
    const Failure *failure; // if set, the body does nothing but throw for it
    GenericContext context;
    Arena arena;
    Map forms, throwers;

    IrBuilder *builder;
    IrFunction *function;
    const Signature *signature;
    IrValue result_buffer;
    Operand *params; // as they arrived, `this` first
    uint32_t param_count;

    MethodBody body;
    Locals local_types;
    VEC(Variable) arguments, locals;
    VEC(Operand) stack;
    struct Flow *flow;
    bool keeps_frame; // it pins or allocates on the stack, so as on the JIT it makes no tail call
    bool has_stopped; // the last instruction never completes
    // Where paths bring an int32 and a native int, or a float and a double, importing starts again with the wider type.
    Map *widened;
    bool must_restart;

    // Prefixes of the next instruction.
    Type *constrained;
    bool is_volatile, is_unaligned, is_tail, is_readonly;
};

// Imports a method. `asker` is the importer that wants to know whether it returns a constant, or NULL.
IrFunction *import_for(Imports *imports, Method *method, Importer *asker, Failure *failure, ImportNotes *notes);
Type *find_spelled_type(Importer *im, Module *home, const char *spelling); // as module_find_type_by_spelling

#endif
