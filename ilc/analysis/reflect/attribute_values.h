// Decodes a custom attribute's arguments (ECMA-335 II.23.3).
#ifndef ILC_ANALYSIS_REFLECT_ATTRIBUTE_VALUES_H
#define ILC_ANALYSIS_REFLECT_ATTRIBUTE_VALUES_H

#include "ilc/front/types/types.h"

typedef struct AttributeValue {
    Type *type; // of the value itself, even where an object is declared
    bool is_null;
    Blob bytes;  // of a number or an enum; a string's UTF-8; the elements of an array of numbers or enums
    Type *named; // what a System.Type names
    const struct AttributeValue *items; // of any other array
    uint32_t count;                     // of any array
} AttributeValue;

typedef struct {
    const char *name;
    bool is_field;
    Type *declared;
    AttributeValue value;
} NamedValue;

typedef struct {
    Method *constructor;
    AttributeValue *values; // one for each parameter
    NamedValue *named;
    uint32_t value_count, named_count;
} Attribute;

// NULL if the attribute mentions something that cannot be loaded.
const Attribute *attribute_decode(Arena *arena, Module *module, uint32_t row);

#endif
