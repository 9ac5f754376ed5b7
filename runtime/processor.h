// Chooses the folder that knows the processor. The rest of the runtime names no register and no instruction.
#ifndef RUNTIME_PROCESSOR_H
#define RUNTIME_PROCESSOR_H

#ifdef __x86_64__
#include "runtime/x64/instructions.h"
#include "runtime/x64/registers.h"
#else
#error The runtime does not support this processor.
#endif

// Ends the process with a message if the processor lacks something that the program was compiled for.
void ilc_check_processor(void);
// Comes before a second thread attaches, since only another thread can make ilc_poll save the registers.
void ilc_prepare_polls(void);

#endif
