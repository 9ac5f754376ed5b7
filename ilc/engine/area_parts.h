// How the area is divided. It is zeroed memory at the end of the executable, so the loader keeps the addresses free and
// no page costs anything until it is touched. The kernel counts it when it starts the program, and refuses more than
// the machine has, which is why it is no larger.
#ifndef ILC_ENGINE_AREA_PARTS_H
#define ILC_ENGINE_AREA_PARTS_H

#define AREA_DATA_SIZE (96 << 20)
#define AREA_ROOTS_SIZE (32 << 20)
#define AREA_CODE_SIZE (128 << 20)

#ifndef __ASSEMBLER__
#include <stdint.h>

extern __attribute__((visibility("hidden"))) uint8_t area_memory[];

#define AREA_ROOTS (area_memory + AREA_DATA_SIZE)
#define AREA_CODE (AREA_ROOTS + AREA_ROOTS_SIZE)
#endif

#endif
