// Turns the program's ECMA-335 metadata into NativeFormat records.
//
// Every type that has a MethodTable, or that a record mentions, gets a record with its name, bases and parameters. A
// *described* type lists all its members too. Any other lists none, and asking for them throws.
#ifndef ILC_ANALYSIS_REFLECT_DESCRIBER_H
#define ILC_ANALYSIS_REFLECT_DESCRIBER_H

#include "ilc/analysis/reflect/internal.h"
#include "ilc/analysis/reflect/records.h"

typedef struct {
    const Reflection *reflection;
    Records records;
    Map ids;     // of types, methods, fields and resolved TypeRefs, by module and token
    Map scopes;  // Scope by module
    Map members; // the rows of PropertyMap and EventMap, by module and TypeDef
    VEC(struct Scope *) scope_list;
    VEC(struct Definition *) definitions;
    VEC(struct Namespace *) namespaces;
    Arena arena;
} Describer;

// ---- definitions.c

// Describes the world's types into `out`. Afterwards records_handle answers.
void describer_run(Describer *describer, const World *world, Text *out);
void describer_free(Describer *describer);
RecordId definition_record(Describer *describer, Module *module, uint32_t row);
RecordId scope_record(Describer *describer, Module *module);
// The modules that have a scope, from zero; then NULL.
Module *describer_module(const Describer *describer, uint32_t index);

// ---- members.c

RecordId member_record(const Describer *describer, Module *module, uint32_t token); // zero unless it is described
Cell method_records(Describer *describer, Module *module, uint32_t type_row);
Cell field_records(Describer *describer, Module *module, uint32_t type_row);
Cell property_records(Describer *describer, Module *module, uint32_t type_row);
Cell event_records(Describer *describer, Module *module, uint32_t type_row);
Cell generic_parameter_records(Describer *describer, Module *module, uint32_t owner_token);

// ---- signatures.c

RecordId token_record(Describer *describer, Module *module, uint32_t type_token);
RecordId type_record(Describer *describer, Type *type);
RecordId take_type_record(Describer *describer, Module *module, Blob *signature);
RecordId method_signature_record(Describer *describer, Module *module, Blob *signature);
Cell take_type_records(Describer *describer, Module *module, Blob *signature, uint32_t count);

// ---- constants.c

RecordId constant_record(Describer *describer, Module *module, uint32_t token); // zero if it has no default value
Cell attribute_records(Describer *describer, Module *module, uint32_t token);

#endif
