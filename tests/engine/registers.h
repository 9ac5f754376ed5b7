// The parts of area.c that know the processor.
#ifndef TESTS_ENGINE_REGISTERS_H
#define TESTS_ENGINE_REGISTERS_H

// Changes every register that may hold an argument.
void spoil_registers(void);
// Passes the widest vectors through the stubs that `new_stub` gives for some code.
void check_vector_arguments(void *(*new_stub)(const void *code));

#endif
