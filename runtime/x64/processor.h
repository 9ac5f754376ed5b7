#ifndef RUNTIME_X64_PROCESSOR_H
#define RUNTIME_X64_PROCESSOR_H

// Ends the process with a message if the processor lacks something that the program was compiled for.
void ilc_check_processor(void);

#endif
