// How virtual calls and type tests work in a closed world: each is one load from the object's MethodTable.
#ifndef ILC_EMIT_IMAGE_DISPATCH_H
#define ILC_EMIT_IMAGE_DISPATCH_H

#include "ilc/analysis/mark/world.h"

typedef struct Dispatch Dispatch;

// What a constructed type's MethodTable holds for calls and tests.
typedef struct {
    Type *type;
    uint32_t number;     // a class and its subclasses have consecutive numbers
    VEC(Method *) slots; // at least one; NULL where no selector applies
    uint8_t *test_bytes; // dispatch_test_byte_count of them; the first lies just before the IlcTypePrefix
} TypeTable;

typedef enum {
    TEST_NEVER,
    TEST_ALWAYS,  // for any object
    TEST_COMPARE, // the object's type is one of `types`
    TEST_RANGE,   // its number is one of the `count` from `first`
    TEST_BYTE     // its test byte at `position` holds `value`
} TestKind;

// Comparing types saves a load from the MethodTable, which is worth one more comparison but not several.
enum { MAX_COMPARED_TYPES = 2 };

typedef struct {
    TestKind kind;
    uint32_t count; // of the types that pass
    Type *types[MAX_COMPARED_TYPES];
    uint32_t first;
    uint32_t position;
    uint8_t value;
    // If set, bool judge(MethodTable *, object) answers instead for an array whose type was made at run time.
    Method *judge;
} TypeTest;

// Any thread may read the plan.
Dispatch *dispatch_plan(const World *world);

const TypeTable *dispatch_table(const Dispatch *dispatch, const Type *type); // NULL unless it is constructed
uint32_t dispatch_test_byte_count(const Dispatch *dispatch);
uint32_t dispatch_slot(const Dispatch *dispatch, const Method *selector);  // for one of the world's selectors
const TypeTest *dispatch_test(const Dispatch *dispatch, const Type *type); // for one of the world's tested types

#endif
