// Numbers that the environment or runtimeconfig.json gives, read as .NET reads them.
#ifndef RUNTIME_SETTINGS_H
#define RUNTIME_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

// Reads DOTNET_NAME, or else COMPlus_NAME. False if neither is set; an empty one is not. What is no number gives zero.
bool ilc_read_variable(const char *name, int base, uint64_t *value);
// A property of runtimeconfig.json: decimal, or hexadecimal after 0x. Zero if it is not set.
uint64_t ilc_read_knob(const char *name);
bool ilc_is_knob_false(const char *name);

#endif
