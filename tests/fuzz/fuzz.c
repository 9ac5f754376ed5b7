#include "tests/fuzz/fuzz.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/types/pack.h"

static char folder[] = P_tmpdir "/ilc-fuzz-XXXXXX", path[PATH_MAX];

static void remove_folder(void) {
    unlink(path);
    rmdir(folder);
}

const char *fuzz_file(const char *name, const uint8_t *bytes, size_t size) {
    if (*path)
        unlink(path);
    else if (!mkdtemp(folder) || atexit(remove_folder) != 0)
        internal_error("cannot make %s", folder);
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "we");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        internal_error("cannot write %s", path);
    return path;
}

typedef struct {
    Universe *universe;
    const char *path;
    Module *module;
} Opening;

static void open_module(void *context) {
    Opening *opening = context;
    opening->module = universe_open(opening->universe, opening->path, false);
}

Module *fuzz_module(Universe *universe, const uint8_t *bytes, size_t size) {
    static uint32_t count; // a universe opens each path once
    char name[32];
    snprintf(name, sizeof name, "%u.dll", count++);
    Opening opening = {.universe = universe, .path = fuzz_file(name, bytes, size)};
    failure_try(open_module, &opening, NULL);
    return opening.module;
}

static const char *find_knob(void *context, const char *name) {
    (void)context;
    return same_text(name, "System.Globalization.Invariant") ? "true" : "false";
}

static bool cpu_has(void *context, const char *feature) {
    (void)context;
    return same_text(feature, "sse2");
}

ImportSetup fuzz_sample(void) {
    Universe *universe = pack_universe();
    Module *program = universe_open(universe, SAMPLE ".dll", false);
    return (ImportSetup){.universe = universe,
                         .instruction_set = &x64_instruction_set,
                         .support = universe_open(universe, SUPPORT_ASSEMBLY, true),
                         .program = program,
                         .entry_point = module_entry_point(program),
                         .knob = find_knob,
                         .cpu_has = cpu_has};
}
