// What is known of the classes of a function's values: from how each is made, and from the tests that it has passed.
#ifndef ILC_OPTIMIZE_CLASSES_H
#define ILC_OPTIMIZE_CLASSES_H

#include "ilc/optimize/internal.h"

typedef struct {
    KnownClass known;
    IrBlockId block;   // it holds in the blocks that this dominates,
    IrValue after;     // but in this one only after that instruction
    uint32_t previous; // the same value's test before this one, counted from one
} PassedTest;

// Set the first three fields, and leave the rest zero. The function must be compact.
typedef struct {
    const Optimized *program;
    const Unit *unit;
    const IrFunction *function;
    // Found at the first question:
    IrFlow flow;
    VEC(PassedTest) tests;
    Map last_test; // by value
} Classes;

void classes_free(Classes *classes);

// Of an operand of `user`, which lies in `block`.
KnownClass class_of_operand(Classes *classes, IrBlockId block, IrValue user, uint32_t index);
// Without the help of tests.
KnownClass class_by_origin(const Classes *classes, IrValue value);

#endif
