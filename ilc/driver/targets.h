// The systems that ilc compiles for.
#ifndef ILC_DRIVER_TARGETS_H
#define ILC_DRIVER_TARGETS_H

#include "codegen/codegen.h"
#include "ilc/front/import/import.h"

typedef struct {
    const char *name;         // .NET's runtime identifier, which also names the runtime pack and a folder of lib/ilc
    const char *architecture; // the end of that, and of each distribution's identifier
    const char *platform;     // the kernel's name for the processor
    const Processor *processor;
    const InstructionSet *instruction_set;
    const char *cpu, *upper_cpu; // without --cpu; the second is NULL if there is one level
    const char *some_cpus;       // for a message

    // For messages that say what to install.
    const char *debian_architecture, *conda_sysroot;
} Target;

// NULL if there is none of that name.
const Target *target_named(const char *name);
// The one that ilc itself runs on.
const Target *target_of_host(void);

typedef enum { FILE_IS_NOT_ELF, FILE_IS_FOR_ANOTHER, FILE_FITS } FileFit;
// Whether an object file or a shared library is for the target's processor. A file that cannot be read is not ELF.
FileFit target_fit(const Target *target, const char *path);

#endif
