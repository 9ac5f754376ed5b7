// The flags of a CHECK, which say how far code generation may leave it to the processor.
#ifndef CODEGEN_IR_CHECKS_H
#define CODEGEN_IR_CHECKS_H

#include "codegen/ir/ir.h"

enum {
    IR_THROWS_FOR_NULL = IR_NOT_NULL, // it throws just what a fault near null would
    // What it tests is no object, and so must not be read just for the test. It may lie past the end of a mapping, in
    // code that can only be run, or in a device.
    IR_TESTS_ADDRESS = IR_NULL_TESTED
};

#endif
