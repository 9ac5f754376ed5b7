// Modules that a running program writes, one for each type. Their references are bound: each comes with what it means.
//
// Such a type exists from its first mention, so that types can refer to each other. Until it is defined it has only a
// name and a kind, and asking for more fails with FAILURE_TYPE_LOAD. No other thread may use it while it is defined.
#ifndef ILC_FRONT_TYPES_BOUND_H
#define ILC_FRONT_TYPES_BOUND_H

#include "ilc/front/types/types.h"

typedef struct {
    const char *assembly, *namespace_name, *name;
    Type *enclosing;
    Type *underlying; // of an enum, if it is known yet
    uint32_t attributes, parameter_count;
    bool is_global; // it is <Module>, in the first row. Any other is in the second
    bool is_value;
} Outline;

typedef struct {
    Type *const *types; // for each TypeRef: a definition, or any closed type
    // For each MemberRef. Without a parent it is the Method or Field itself. With one it is the member's row in the
    // parent's definition, or zero if the name and the signature must find it.
    const uintptr_t *members;
    // If there are any, a string token counts these from one. They are objects, which their owner keeps alive.
    void *const *strings;
    uint32_t string_count;
} Bindings;

Type *bound_declare(Universe *universe, const Outline *outline);
// Takes over the metadata, and copies the bindings.
void bound_define(Type *type, Metadata *metadata, const Bindings *bindings);

void bound_nest(Type *type, Type *enclosing);

// What a reference to a whole assembly of such types means. It has no tables, and finds only the exported types.
Module *bound_declare_assembly(Universe *universe, const char *full_name);
void bound_export(Module *assembly, Type *type);

// Frees the definition of a global type, which may then get another. Its Methods and their symbols are used again, so
// the caller must forget all that it knows of them.
void bound_clear(Type *type);
// The Methods of a global type's present definition, by row. An earlier definition may have had more.
MethodList bound_methods(Type *type);

// Where a bound module keeps the address of the string that a token means. NULL if the string is in its metadata.
void *const *module_bound_string(Module *module, uint32_t token);

#endif
