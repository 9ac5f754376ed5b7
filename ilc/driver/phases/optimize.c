// Optimises the program, and finds what is still needed then.
#include "ilc/driver/console.h"
#include "ilc/driver/phases/internal.h"
#include "ilc/optimize/profile/dump.h"

// About how many IR instructions get LLVM's full pipeline, which is the slowest part of a build. The budget bounds that
// time whatever the program's size; -O3 is for those who will wait longer.
static const uint32_t hot_budgets[] = {[LEVEL_DEFAULT] = 16000, [LEVEL_SPEED] = 16000, [LEVEL_FASTEST] = 100000};

static const IrFunction *find_optimized(void *context, Method *method) {
    return optimized_body(((const Compilation *)context)->optimization, method);
}

Profile *read_profile(Compilation *compilation, const World *world) {
    const char *path = compilation->options.profile;
    Profile *profile = profile_read(path, world);
    if (map_at(&compilation->warned, key_of(path, 0))->number++)
        return profile;
    uint32_t stale = profile_stale_count(profile);
    if (stale)
        console_warn(WARNING_STALE_PROFILE, "%s: ignored %u of its %u methods, which have changed or gone", path, stale,
                     stale + profile_matched_count(profile));
    if (compilation->options.dumps_profile)
        profile_dump(stdout, profile, world, compilation->options.verbose);
    return profile;
}

static void note_debug_builds(const World *world) {
    Map seen = {0};
    vec_each (method, &world->methods) {
        Module *module = (*method)->owner->module;
        if (module && !map_at(&seen, key_of(module, 0))->number++ && module_disables_optimization(module))
            console_note(
                "%s is at tier 0: its DebuggableAttribute disables optimisation (a Debug build); -O2 overrides",
                module->name);
    }
    map_free(&seen);
}

void optimize_bodies(Compilation *compilation) {
    OptimizationLevel level = compilation->options.level;
    if (level == LEVEL_DEFAULT)
        note_debug_builds(compilation->inferred);
    console_begin_phase("optimise");
    if (compilation->options.generates_profile)
        compilation->counters = counters_new(compilation->inferred);
    const char *truth = compilation->options.forecast_truth;
    OptimizeSetup choices = {.optimize = level != LEVEL_NONE,
                             .honor_debug_builds = level == LEVEL_DEFAULT,
                             .prefer_size = level == LEVEL_SIZE,
                             .has_two_levels = compilation->options.upper_cpu != NULL,
                             .hot_budget = compilation->counters ? 0 : hot_budgets[level],
                             .counters = compilation->counters,
                             .profile =
                                 compilation->options.profile ? read_profile(compilation, compilation->inferred) : NULL,
                             .forecast_truth = truth ? profile_read(truth, compilation->inferred) : NULL,
                             .is_own = is_own_module,
                             .context = compilation,
                             .imports = compilation->imports,
                             .threads = compilation->options.threads};
    compilation->optimization = optimize_program(compilation->inferred, choices);
}

// Fresh memory is slow to get, and the later phases can use this. Only questions and counters still read the bodies.
static void drop_imported_bodies(Compilation *compilation) {
    if (!compilation->undeferred || compilation->options.command != COMMAND_BUILD || compilation->counters)
        return;
    world_drop_bodies(compilation->marked, NULL);
    world_drop_bodies(compilation->undeferred, NULL);
}

void mark_optimized(Compilation *compilation) {
    drop_imported_bodies(compilation);
    WorldSetup setup = later_setup(compilation, find_optimized);
    setup.is_final = true;
    compilation->optimized = world_build(setup);
    end_phase_with(compilation, compilation->optimized, "optimised");
}
