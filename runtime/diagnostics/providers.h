// The program's event sources. diagnostics.h declares what they call.
#ifndef RUNTIME_DIAGNOSTICS_PROVIDERS_H
#define RUNTIME_DIAGNOSTICS_PROVIDERS_H

#include <stdint.h>

// Tells the sources that the session in this slot has chosen that it has opened, or stopped. This runs the program's
// code, for as long as that likes. Other sources are not waited for, so the stacks of a program that hangs can be had.
void diag_tell_providers(uint32_t slot);

#endif
