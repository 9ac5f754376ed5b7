#include "ilc/driver/targets.h"

#include <elf.h>
#include <stdio.h>
#include <strings.h>
#include <sys/auxv.h>

#include "codegen/processor.h"
#include "support/files.h"

static const Target targets[] = {
    {"linux-x64", "x64", "x86_64", &x64_processor, &x64_instruction_set, "x86-64-v2", "x86-64-v3",
     "x86-64-v2 or x86-64-v3", "amd64", "sysroot_linux-64"},
    {"linux-arm64", "arm64", "aarch64", &arm64_processor, &arm64_instruction_set, "armv8-a", NULL,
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

FileFit target_fit(const Target *target, const char *path) {
    Elf64_Ehdr header = {0};
    FILE *file = is_file(path) ? fopen(path, "re") : NULL;
    if (!file)
        return FILE_IS_NOT_ELF;
    bool is_elf = fread(&header, sizeof header, 1, file) == 1 && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    fclose(file);
    if (!is_elf)
        return FILE_IS_NOT_ELF;
    return header.e_machine == target->processor->elf_machine ? FILE_FITS : FILE_IS_FOR_ANOTHER;
}
