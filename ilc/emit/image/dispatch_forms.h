// The forms that type tests and tables of slots take, whether they are planned for an image or made by the engine.
#ifndef ILC_EMIT_IMAGE_DISPATCH_FORMS_H
#define ILC_EMIT_IMAGE_DISPATCH_FORMS_H

#include "ilc/front/types/types.h"

// What a constructed type's MethodTable holds for calls and tests.
typedef struct {
    Type *type;
    VEC(Method *) slots; // at least one; NULL where no selector applies, or where the engine is to find the target
    uint8_t *test_bytes; // the first lies just before the IlcTypePrefix
} TypeTable;

typedef enum {
    TEST_NEVER,
    TEST_ALWAYS,   // for any object
    TEST_COMPARE,  // the object's type is one of `types`
    TEST_RANGE,    // its number is one of the `count` from `first`
    TEST_BYTE,     // its test byte at `position` holds `value`
    TEST_UNPLANNED // the image has no such test, so the engine is asked about every object
} TestKind;

// Comparing types saves a load from the MethodTable, which is worth one more comparison but not several.
enum { MAX_COMPARED_TYPES = 2 };

typedef struct {
    TestKind kind;
    uint32_t count; // of the types that pass, or of the numbers in their range
    Type *types[MAX_COMPARED_TYPES];
    uint32_t first;
    // If set, code reads `first` from this type's MethodTable. Nearly every edit to a program adds some class, and
    // moves the numbers after it, so code that held them could not come from the cache.
    Type *first_type;
    uint32_t position;
    uint8_t value;
    bool misses_late_types; // if one of them fails, the engine is asked
    // If set, bool judge(MethodTable *, object) answers instead for an array whose type was made at run time.
    Method *judge;
} TypeTest;

#endif
