// What a debugger is told about variables and their types. All of it outlives the build.
#ifndef CODEGEN_DEBUG_H
#define CODEGEN_DEBUG_H

#include <stdint.h>

typedef enum {
    DEBUG_BOOL,
    DEBUG_CHAR,
    DEBUG_SIGNED,
    DEBUG_UNSIGNED,
    DEBUG_FLOAT,
    DEBUG_ENUM,     // `inner` is its integer type; each member has a value
    DEBUG_POINTER,  // to `inner`, or to anything if that is NULL
    DEBUG_STRUCT,   // `inner`, if not NULL, is its base; each member has an offset
    DEBUG_ELEMENTS, // the `inner`s of an array or a string, as its last member; `size` is that member's offset
    DEBUG_TEXT      // a reference to a string, which is shown as its characters, of type `inner`
} DebugKind;

typedef struct DebugType DebugType;

typedef struct {
    const char *name;
    const DebugType *type;
    int64_t number; // its offset in the struct or in the function's shared slot, or an enum's value
} DebugVariable;

struct DebugType {
    DebugKind kind;
    const char *name;
    uint32_t size;
    const DebugType *inner;
    const DebugVariable *members;
    uint32_t member_count;
};

// A block of source that declares locals.
typedef struct {
    uint32_t depth; // from 1, within the scope before it that has a smaller one
    uint32_t first_line, last_line;
    const DebugVariable *locals;
    uint32_t local_count;
} DebugScope;

typedef struct {
    const DebugType *result; // NULL unless it is returned as C would
    const DebugVariable *parameters;
    uint32_t parameter_count;
    const DebugScope *scopes;
    uint32_t scope_count;
} DebugFunction;

#endif
