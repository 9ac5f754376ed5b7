// What reflection finds at run time: the metadata, and the entries that lead from it to types, code and fields.
#ifndef ILC_ANALYSIS_REFLECT_TABLES_H
#define ILC_ANALYSIS_REFLECT_TABLES_H

#include "ilc/analysis/reflect/reflection.h"

// Each of the three methods is NULL unless the world has its code.
typedef struct {
    Method *method;
    Method *code; // takes an object for `this`. For a dispatched method, it only serves to recognise a delegate to it
    Method *unboxed; // for a struct's method
    Method *thunk;   // calls it with boxed arguments
    bool is_dispatched;
} KeptMethod;

typedef struct {
    Field *field;
    Method *locator; // gives a static field's address; NULL unless the world has its code
} KeptField;

typedef struct {
    const char *name;
    Blob bytes;
    bool is_kept; // otherwise the program has only its name
} KeptResource;

typedef struct {
    const Metadata *metadata;
    uint32_t row; // of AssemblyRef
} KeptReference;

typedef struct {
    uint32_t handle; // of its record in the metadata, or of its assembly's
    uint32_t order;  // settles ties when sorting
    union {
        Type *type;
        KeptMethod method;
        KeptField field;
        KeptResource resource;
        KeptReference reference;
        Symbol *token; // a method handle or a field handle, as ldtoken gives
    };
} KeptEntry;
typedef VEC(KeptEntry) KeptEntries;

typedef struct {
    Text metadata;
    KeptEntries types, methods, fields, resources, references; // each sorted by handle
    KeptEntries tokens;
} ReflectionTables;

// For the final world. The caller frees each member.
ReflectionTables reflection_tables(const Reflection *reflection, const World *world);

#endif
