// Satellite assemblies, which hold an assembly's resources for other cultures: CULTURE/NAME.resources.dll beside the
// program, or else beside the assembly. Those differ for a package's variant for Linux, and for what -r names.
#include <strings.h>

#include "ilc/analysis/reflect/internal.h"
#include "support/files.h"

static bool is_set_to(const Reflection *reflection, const char *knob, const char *wanted) {
    const char *value = reflection->setup.knob(reflection->setup.context, knob);
    return value && strcasecmp(value, wanted) == 0;
}

// `cultures` is the set of those that the module has satellites for so far.
static void keep_satellites_beside(Reflection *reflection, const Module *module, const char *neighbour, Map *cultures) {
    Arena *arena = &reflection->arena;
    Paths folders = folder_list(arena, path_folder(arena, neighbour), "");
    vec_each (folder, &folders) {
        const char *path = arena_format(arena, "%s/%s.resources.dll", *folder, module->name);
        if (!is_file(path) || map_at(cultures, key_of_text(path_name(*folder), 0))->number++)
            continue;
        ModuleFacts *facts = module_facts(reflection, universe_open(module->universe, path, false));
        facts->uses |= USES_RESOURCES;
        facts->has_satellites = true;
    }
    vec_free(&folders);
}

void keep_satellites(Reflection *reflection) {
    bool has_cultures = !is_set_to(reflection, "System.Globalization.Invariant", "true") ||
                        is_set_to(reflection, "System.Globalization.PredefinedCulturesOnly", "false");
    const char *program = reflection->setup.project_count ? reflection->setup.projects[0] : NULL;
    for (uint32_t i = 0; has_cultures && reflection->uses & USES_RESOURCES && i < reflection->modules.count; i++) {
        ModuleFacts *facts = reflection->modules.items[i];
        if (facts->has_satellites || facts->module->is_framework ||
            !(facts->uses & USES_RESOURCES || is_own(reflection, facts->module)))
            continue;
        facts->has_satellites = true;
        Map cultures = {0};
        if (program)
            keep_satellites_beside(reflection, facts->module, program, &cultures);
        keep_satellites_beside(reflection, facts->module, facts->module->path, &cultures);
        map_free(&cultures);
    }
}
