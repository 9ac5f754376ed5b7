// What the files that find the reflection in a method's IR share.
#ifndef ILC_ANALYSIS_REFLECT_SCAN_H
#define ILC_ANALYSIS_REFLECT_SCAN_H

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
    TAKES_DEFINITION, // of a generic method
    BINDS_BY_NAME,    // (delegate type, target, name)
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
    bool is_foreseen; // so what it mentions is no evidence of what the program does
    bool makes_types, finds_delegate_methods, takes_definitions;
    Types open_types;  // the generic definitions that it does more with than compare
    Types stored;      // into arrays, by `typeof`, since the last call that instantiates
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
// Keeps what is requested of whichever types `value` may stand for.
void trace(Scan *scan, IrValue value, Request request);
void ask_unknown(Scan *scan, Request request);
void warn_once(const Scan *scan, const char *what_it_does);

// ---- calls.c

Role scan_call(Scan *scan, const IrInstr *call);

#endif
