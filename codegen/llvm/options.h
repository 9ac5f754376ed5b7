// The options of LLVM's command line that hold for every processor. Each processor has more of its own.
#ifndef CODEGEN_LLVM_OPTIONS_H
#define CODEGEN_LLVM_OPTIONS_H

#include "codegen/processor.h"

extern const char *const common_options[]; // ends with NULL
extern const PassSwitch common_switches[]; // ends with a NULL name

#endif
