#include "ilc/driver/targets.h"

#include <elf.h>
#include <strings.h>
#include <sys/auxv.h>

#include "support/text.h"

static const Target targets[] = {
    {"linux-x64", "x64", "x86_64", EM_X86_64, &x64_processor, &x64_instruction_set, "x86-64-v2", "x86-64-v3",
     "x86-64-v2 or x86-64-v3", "amd64", "sysroot_linux-64"},
    {"linux-arm64", "arm64", "aarch64", EM_AARCH64, &arm64_processor, &arm64_instruction_set, "armv8-a", NULL,
     "armv8.2-a or neoverse-n1", "arm64", "sysroot_linux-aarch64"},
};

const Target *target_named(const char *name) {
    for (const Target *target = targets; target < targets + COUNT_OF(targets); target++)
        if (strcasecmp(target->name, name) == 0)
            return target;
    return NULL;
}

const Target *target_of_host(void) {
    const char *platform = (const char *)getauxval(AT_PLATFORM);
    for (const Target *target = targets; target < targets + COUNT_OF(targets); target++)
        if (same_text(target->platform, platform))
            return target;
    internal_error("ilc does not know the processor %s", platform);
}
