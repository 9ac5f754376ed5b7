// Those of the class library's imports in machine.c that the runtime calls too.
#ifndef RUNTIME_MACHINE_H
#define RUNTIME_MACHINE_H

#include <stdint.h>

int32_t RhGetProcessCpuCount(void);
intptr_t RhGetDefaultStackSize(void); // zero leaves it to the C library

#endif
