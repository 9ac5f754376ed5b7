// What the files that find the reflection in a method's IR share.
#ifndef ILC_ANALYSIS_REFLECT_SCAN_H
#define ILC_ANALYSIS_REFLECT_SCAN_H

#include "ilc/analysis/reflect/binding.h"
#include "ilc/analysis/reflect/internal.h"

// What a method of CoreLib means to reflection.
typedef enum {
    PLAIN,
    PASSES_TYPE, // gives its first argument back
    COMPARES,
    FINDS_TYPE,             // (name, calling assembly)
    FINDS_TYPE_IN_ASSEMBLY, // (assembly, name)
    FINDS_MEMBER,           // (type, name)
    FINDS_DELEGATE_METHOD,
    BINDS_BY_NAME, // (delegate type, target, name)
    LOADS_ASSEMBLY,
    MAKES_TYPE,
    MAKES_METHOD,
    MAKES_ARRAY,
    CONSTRUCTS_ELEMENTS,
    RUNS_INITIALIZER // (type handle)
} Role;

typedef struct {
    Reflection *reflection;
    Method *method;
    const IrFunction *body;
    ModuleFacts *module;
    bool is_corelib, is_framework, is_own;
    bool finds_delegate_methods;
    Types open_types;  // the generic definitions that it does more with than compare
    Methods addressed; // may become a delegate's Method
    Methods held;      // by their handles
} Scan;

// What is asked of a type.
typedef struct {
    Members members;
    const char *name;
} Request;

// ---- roles.c

// A pattern that ends in * is a prefix.
bool is_called(const char *name, const char *pattern);
// Adds what the call does to `uses`.
Role role_of(Method *callee, uint32_t *uses);

// ---- trace.c

Symbol *symbol_at(const Scan *scan, IrValue value, SymbolKind kind); // or NULL
const char *text_in(const Scan *scan, IrValue value);                // of a literal, or NULL
// The first scalar of an argument, counting `this`; zero if there is no such argument.
IrValue argument_of(const Scan *scan, const IrInstr *call, uint32_t index);
// For a call of MakeGenericType or MakeGenericMethod. Gives the count of its type arguments, or zero unless they are
// all constants that generics.c can keep.
uint32_t constant_arguments(const Scan *scan, const IrInstr *call, Binding *arguments);
// The value that holds "Find", if this one is as typeof(Cart).GetMethod("Find"); otherwise zero.
IrValue constant_method_name(const Scan *scan, IrValue value);
// Keeps what is requested of whichever types `value` may stand for.
void trace(Scan *scan, IrValue value, Request request);
void ask_unknown(Scan *scan, Request request);

// ---- calls.c

Role scan_call(Scan *scan, const IrInstr *call);

#endif
