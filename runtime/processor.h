// Chooses the folder that knows the processor. The rest of the runtime names no register and no instruction.
#ifndef RUNTIME_PROCESSOR_H
#define RUNTIME_PROCESSOR_H

#ifdef __x86_64__
#include "runtime/x64/instructions.h"
#include "runtime/x64/registers.h"
#elif defined(__aarch64__)
#include "runtime/arm64/instructions.h"
#include "runtime/arm64/registers.h"
#else
#error The runtime does not support this processor.
#endif

enum { ILC_FIRST_PRIORITY = 101 }; // of those that a program may give its constructors

// Ends the process with a message if the processor lacks something that the program was compiled for.
void ilc_check_processor(void);
// The next feature of the list that the processor lacks, or NULL. `next` starts at zero.
const char *ilc_next_lacking_feature(const char *list, size_t *next);

// Writes code that jumps to the address in `stub_cell`, with `data` where ilc_common_stub expects it. Both lie after
// it.
enum { ILC_THUNK_SIZE = 16 };
void ilc_write_thunk(uint8_t *code, const void *data, const void *stub_cell);

#endif
