// What the files of this folder share.
//
// Whatever loads lazily is computed without a lock, and published only when it is whole: by an atomic store if any
// thread's result will do, and otherwise through `publish_once` or a memo, where the first result wins. So reading
// takes no lock, and a failure leaves nothing behind. Cycles in bad metadata run into the limits on nesting.
#ifndef ILC_FRONT_TYPES_INTERNAL_H
#define ILC_FRONT_TYPES_INTERNAL_H

#include <stdatomic.h>

#include "ilc/front/metadata/tables.h"
#include "ilc/front/types/memo.h"
#include "ilc/front/types/references.h"

// The first three lie far above what programs use. They end a recursion that would not end by itself, in damaged
// metadata or in generics that grow for ever, before it overflows the stack.
enum {
    MAX_TYPE_DEPTH = 200,   // of arguments and elements
    MAX_NESTING = 256,      // of signatures and forwarders
    MAX_ANCESTRY = 1024,    // of base classes, base interfaces, nested types and structs within structs
    MAX_INTERFACES = 65535, // a MethodTable counts them in 16 bits
    MAX_RANK = 32           // of an array, as on the JIT
};

typedef enum {
    MEMO_MODULES,
    MEMO_TYPES,
    MEMO_SIGNATURES,
    MEMO_MEMBERS,
    MEMO_VARIANCE,
    MEMO_SLOT_CONTENTS,
    MEMO_IMPLEMENTATIONS,
    MEMO_RESOLUTIONS,
    MEMO_SYMBOLS,
    MEMO_EXPORTS,
    MEMO_LIBRARY_METHODS,
    MEMO_COUNT
} MemoKind;

struct Universe {
    UniverseSetup setup;
    ReferenceBinder *binder;
    pthread_mutex_t lock; // recursive; guards the arena, the list of modules, and adding to the memos
    Arena arena;
    VEC(Module *) modules;
    Module *corelib;
    Module *_Atomic support; // once library_module has found it
    Type *known[KNOWN_TYPE_COUNT];
    Type *primitives[TYPE_F64 + 1];
    Memo memos[MEMO_COUNT];
};

typedef void *_Atomic Published;

typedef struct ModuleState {
    Published *rows[TABLE_COUNT];          // what each row stands for, before any substitution
    struct Bound *bound;                   // if a running program wrote it (bound.h)
    _Atomic uint8_t disables_optimization; // a LazyBool
} ModuleState;

typedef struct {
    const char *name;
    uint32_t row;
} NamedRow;

// Sorted by name, and then by row.
typedef struct {
    const NamedRow *first, *end;
} NamedRows;

typedef enum { INDEX_METHODS, INDEX_FIELDS, INDEX_OVERRIDES, INDEX_COUNT } IndexKind;

typedef struct TypeState {
    Type *_Atomic base;
    Published interfaces, methods, fields, layout;
    Type *_Atomic array, *_Atomic byref, *_Atomic pointer;
    _Atomic bool is_closure_loaded;
    Published symbols[4];

    // Only on definitions:
    Type *enclosing;
    Rows parameters; // in GenericParam
    bool is_variant;
    _Atomic uint8_t byref_like; // a LazyBool
    _Atomic uint32_t ancestry;  // the length of its chain of classes, once that is known to end
    Published indexes[INDEX_COUNT], overloads;
} TypeState;

// A bool that is worked out when it is first asked for.
typedef enum { LAZY_UNSET, LAZY_FALSE, LAZY_TRUE } LazyBool;

static inline LazyBool lazy_bool(bool answer) {
    return answer ? LAZY_TRUE : LAZY_FALSE;
}

typedef struct MethodState {
    const Signature *_Atomic signature;
    Published symbols[5];

    // Only on definitions:
    _Atomic uint64_t modifiers; // valid once the signature is
    Method *_Atomic slot;
} MethodState;

typedef struct FieldState {
    Field *definition;
    Type *_Atomic type;
    Published symbol, handle;
    _Atomic uint8_t thread_static; // a LazyBool
} FieldState;

// ---- universe.c

void *publish_once(Published *place, void *value); // gives the first value that was published there
void *universe_remember(Universe *universe, MemoKind memo, Key key, void *value);
void *universe_copy(Universe *universe, const void *bytes, size_t size);
Published *module_row(Module *module, uint32_t token); // fails unless the row exists
Module *module_reference(Module *module, uint32_t assembly_ref_row);

static inline void *universe_recall(const Universe *universe, MemoKind memo, Key key) {
    return memo_get(&universe->memos[memo], key);
}

// The hash of some bytes, made distinct for each owner.
static inline Key key_of_owned(const void *bytes, size_t size, uintptr_t owner) {
    Key key = key_of_bytes(bytes, size, 0);
    key.first += owner;
    return key;
}

static inline Key key_of_list(TypeList list, const void *owner) {
    return key_of_owned((const void *)list.items, list.count * sizeof(Type *), (uintptr_t)owner);
}

// ---- definitions.c

Type *module_definition(Module *module, uint32_t row);
Type *type_read_definition(Module *module, uint32_t row); // a new object, which no row knows
Type *module_type_reference(Module *module, uint32_t row);
Type *module_find_top_level(Module *module, TypeName name);
Type *type_find_nested(Type *enclosing, TypeName name);

typedef struct {
    const char *name, *keyword, *mangled; // in the class library, in C# and in symbols
    uint8_t size;
} Primitive;
extern const Primitive primitive_facts[TYPE_F64 + 1];

// ---- bound.c

// The row, in its parent's definition, of the member that a bound reference means. Otherwise zero.
uint32_t module_bound_row(const Module *module, uint32_t member_ref_row);
// False if the module's own tables must be searched instead.
bool module_bound_export(const Module *scope, TypeName name, Type **type);

// ---- types.c

// Room on the stack for a list that is being built, which is enough for nearly every signature. A longer list goes in
// the universe, so that a failure leaves nothing to free.
typedef struct {
    Type *items[16];
} ListBuffer;
Type **type_list_room(Universe *universe, ListBuffer *buffer, uint32_t count);
TypeList type_list_copy(Universe *universe, TypeList list);

Type *type_publishable(Type model); // a copy in the universe, with its state
TypeList type_list_substitute(TypeList list, GenericContext context, ListBuffer *buffer);
const Signature *signature_substitute(const Signature *signature, GenericContext context);

static inline GenericContext type_context(const Type *type) {
    return (GenericContext){.type_arguments = type->arguments};
}

static inline uint32_t type_token(const Type *type) {
    return make_token(TABLE_TYPE_DEF, type->row);
}

// Fails with "TYPE: CAUSE", or with a member's name after the type's; for a bad file, "PATH: the type TYPE CAUSE".
_Noreturn void type_fail(FailureKind kind, Type *type, const char *member, const char *cause);

// ---- signatures.c

// What two methods must share, besides their name, to match.
typedef struct {
    const Signature *signature;
    uint64_t modifiers; // a hash of custom modifiers and calling conventions, with their positions
    uint32_t parameter_count;
} MethodShape;

typedef struct {
    uint32_t generic_parameters, params;
} MethodCounts;

MethodShape read_method_shape(Module *module, Blob blob);
MethodCounts read_method_counts(Blob blob); // loads no type
bool is_field_signature(Blob blob);
Type *read_field_type(Module *module, Blob blob, uint64_t *modifiers);
// Object for any reference, and void for what a pointer or byref leads to: such types need not load.
Type *read_field_storage(Module *module, Blob blob);
TypeKind read_field_primitive(Blob blob); // or zero
TypeList read_method_arguments(Module *module, Blob blob);

// ---- hierarchy.c

Type *type_ancestor(Type *type, const Type *definition); // the instantiation of it that is `type` or a base, or NULL
// The interfaces that a definition lists itself, with those that they inherit.
TypeList type_declared_interfaces(Type *definition);
bool type_list_contains(TypeList list, const Type *type);

// ---- members.c

Method *module_method_definition(Module *module, uint32_t row);
Field *module_field_definition(Module *module, uint32_t row);
Method *method_with(Method *definition, Type *owner, TypeList arguments);
MethodShape method_shape(Method *definition);
// The definition's methods, fields or MethodImpls (by their declaration) that have this name.
NamedRows type_rows_named(Type *definition, IndexKind kind, const char *name);
// The definition of a method that `owner` declares, with all the attributes of `required`, whose signature has this
// shape once the owner's arguments are substituted.
Method *type_match_method(Type *owner, const char *name, MethodShape shape, uint16_t required);

// ---- names.c

// Pair<T, T> nested n deep has a name of 2^n characters, so a name leaves out the types that start past this length.
enum { MAX_NAME_GROWTH = 2048 };

// How a method that is made from a `target` is named after it. NULL for the kinds that go by their own name.
typedef struct {
    const char *description, *prefix;
} Derivation;
extern const Derivation method_derivations[METHOD_KIND_COUNT];

#endif
