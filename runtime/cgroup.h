// The limits that a container puts on this process.
#ifndef RUNTIME_CGROUP_H
#define RUNTIME_CGROUP_H

#include <stdbool.h>
#include <stdint.h>

// Reads the one or two numbers in a file of this process's control group, or else of the nearest group above it where
// the file starts with a number and not with "max" or "-1". `controller` is "" for version 2, or else such as "memory".
bool ilc_read_cgroup(const char *controller, const char *file, uint64_t numbers[2]);

#endif
