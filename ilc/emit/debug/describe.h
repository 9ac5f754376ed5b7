// Describes variables and their types for a debugger. What cannot be loaded is left out, so nothing here fails.
#ifndef ILC_EMIT_DEBUG_DESCRIBE_H
#define ILC_EMIT_DEBUG_DESCRIBE_H

#include "codegen/debug.h"
#include "ilc/front/import/import.h"

typedef struct {
    Type *type;
    DebugType *described;
} PendingType;

// A zeroed one is ready. One thread uses it, and its answers last as long as it does.
typedef struct {
    Arena arena;
    Map types;
    VEC(PendingType) pending; // structs and classes whose members are not described yet
} DebugDescriber;

// ---- variables.c
// NULL for a method whose variables have no fixed places.
const DebugFunction *debug_function(DebugDescriber *describer, Imports *imports, Method *method);
const DebugVariable *debug_static(DebugDescriber *describer, Field *field);

// ---- types.c
// The type of a variable or of a field of a class. The members of what it mentions come with debug_complete_types.
const DebugType *debug_type(DebugDescriber *describer, Type *type);
// The same inside a struct or an array, where a string is a plain pointer: gdb would give each element one text.
const DebugType *debug_plain_type(DebugDescriber *describer, Type *type);
void debug_complete_types(DebugDescriber *describer);
// The name that the source has for a field or a local that the C# compiler made.
const char *debug_name(DebugDescriber *describer, const char *name);

#endif
