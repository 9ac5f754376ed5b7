#include "tests/types/pack.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static const char *find_assembly(void *context, const char *name, bool *is_framework) {
    static const char *const folders[] = {PACK_CORELIB_FOLDER, PACK_FRAMEWORK_FOLDER};
    static char path[PATH_MAX]; // the universe asks under its lock, and copies the answer
    (void)context;
    *is_framework = true;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        snprintf(path, sizeof path, "%s/%s.dll", folders[i], name);
        if (access(path, R_OK) == 0)
            return path;
    }
    return NULL;
}

Universe *pack_universe(void) {
    return universe_new((UniverseSetup){.find_assembly = find_assembly, .vectors = {16, 16, 32, 64}});
}
