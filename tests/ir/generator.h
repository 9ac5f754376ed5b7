// Makes random functions in the importer's naive style: slots, no phis, and any control flow that regions allow.
#ifndef TESTS_IR_GENERATOR_H
#define TESTS_IR_GENERATOR_H

#include "tests/ir/machine.h"

// The function suits machine_run, always ends, and gives two IR_I32. It may call `callee`, unless that is NULL.
IrFunction *generate_function(uint64_t seed, TestSymbol *callee);

#endif
