// The part of safepoints.c that knows the processor.
#ifndef TESTS_RUNTIME_REGISTERS_H
#define TESTS_RUNTIME_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

// Calls ilc_poll while the pointer waits only in a vector register. False if another register has changed.
bool poll_keeps_registers(uintptr_t *object);

#endif
