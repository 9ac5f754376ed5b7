// Satellite assemblies, which hold an assembly's resources for other cultures: CULTURE/NAME.resources.dll beside it.
#include <strings.h>

#include "ilc/driver/files.h"
#include "ilc/reflection/state.h"

static bool is_set_to(const Reflection *reflection, const char *knob, const char *wanted) {
    const char *value = reflection->setup.knob(reflection->setup.context, knob);
    return value && strcasecmp(value, wanted) == 0;
}

static void keep_satellites_of(Reflection *reflection, const Module *module) {
    Arena *arena = &reflection->arena;
    Paths folders = folder_list(arena, path_folder(arena, module->path), "");
    vec_each (folder, &folders) {
        const char *path = arena_format(arena, "%s/%s.resources.dll", *folder, module->name);
        if (!is_file(path))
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
    for (uint32_t i = 0; has_cultures && reflection->uses & USES_RESOURCES && i < reflection->modules.count; i++) {
        ModuleFacts *facts = reflection->modules.items[i];
        if (facts->has_satellites || facts->module->is_framework ||
            !(facts->uses & USES_RESOURCES || is_own(reflection, facts->module)))
            continue;
        facts->has_satellites = true;
        keep_satellites_of(reflection, facts->module);
    }
}
