// Binds the parameters of a generic type or method by matching patterns against types, and checks their constraints.
#ifndef ILC_ANALYSIS_REFLECT_BINDING_H
#define ILC_ANALYSIS_REFLECT_BINDING_H

#include "ilc/front/metadata/tables.h"
#include "ilc/front/types/types.h"

enum { MAX_PARAMETERS = 8 };

typedef struct {
    Method *method; // NULL if they are a type's
    Module *module;
    uint32_t first_row, count; // of GenericParam
} Parameters;

typedef struct {
    Type *items[MAX_PARAMETERS]; // NULL where unbound
} Binding;

Parameters parameters_of(Type *type, Method *method); // one of the two
// The type itself, or the base or interface of it that instantiates `definition`; or NULL.
Type *ancestor_of(Type *type, Type *definition);
// False if no binding that extends this one makes the pattern that type.
bool unify(const Parameters *parameters, Type *pattern, Type *type, Binding *binding);
// Binds what the constraints of the bound parameters determine. False if some parameter stays unbound.
bool complete_binding(const Parameters *parameters, Binding *binding);
bool meets_constraints(const Parameters *parameters, const Binding *binding);

#endif
