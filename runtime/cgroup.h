// The limits that control groups, of version 1 or 2, put on a process. A limit on a group binds every group below it,
// so the tightest one from the process's own group upward counts.
#ifndef RUNTIME_CGROUP_H
#define RUNTIME_CGROUP_H

#include <stdint.h>

#define ILC_THIS_PROCESS "/proc/self"

// `process` is the folder that has the files `cgroup` and `mountinfo`. Both give UINT64_MAX if nothing sets a limit.
uint64_t ilc_memory_quota(const char *process);    // in bytes
uint64_t ilc_processor_quota(const char *process); // how many processors' time, rounded up

#endif
