// Finds what the program needs: by plain marking, and then by inference.
#include "ilc/driver/console.h"
#include "ilc/driver/phases/compilation.h"
#include "ilc/front/types/names.h"

// As on the JIT, a method that cannot be compiled throws if it is called. Packages often refer to assemblies that they
// can do without; the program's own references must be there.
static void report_failure(void *context, Method *method, const Failure *failure) {
    Compilation *compilation = context;
    bool is_missing = failure->kind == FAILURE_MISSING_ASSEMBLY;
    if (failure->kind == FAILURE_BAD_FILE || (is_missing && failure->culprit == compilation->program))
        console_fail(EXIT_BAD_INPUT, "%s", failure->message);
    if (map_at(&compilation->warned, key_of_text(failure->message, 0))->number++)
        return;
    Text name = {0};
    name_method(&name, method->definition ? method->definition : method);
    const Module *culprit = is_missing ? failure->culprit : method->owner->module;
    if (culprit && culprit->is_framework &&
        (is_missing || (failure->kind == FAILURE_TYPE_LOAD && !method_depth(method))))
        console_note("%s will throw if it is called: %s", name.items, failure->message);
    else
        console_warn(WARNING_WILL_THROW, "%s will throw if it is called: %s", name.items, failure->message);
    vec_free(&name);
}

static void show_progress(void *context, uint32_t methods) {
    (void)context;
    console_progress(methods, 0);
}

static bool is_called(void *context, Method *method) {
    return inference_reaches(((const Compilation *)context)->inference, method);
}

static WorldSetup world_setup(Compilation *compilation) {
    return (WorldSetup){.universe = compilation->universe,
                        .imports = compilation->imports,
                        .preinit = compilation->preinit,
                        .threads = compilation->options.threads,
                        .context = compilation,
                        .failed = report_failure,
                        .progress = show_progress};
}

// The last symbol that was marked is the one that needs metadata.
static void explain_metadata(const World *world) {
    Text name = {0};
    console_note("reflection metadata is needed");
    for (const Symbol *symbol = vec_last(&world->symbols); symbol; symbol = world_cause(world, symbol)) {
        name.count = 0;
        name_symbol(&name, symbol);
        console_note("  by %s", name.items);
        const Module *module = symbol->kind == SYMBOL_CODE ? symbol->method->owner->module : NULL;
        if (module && !module->is_framework)
            break;
    }
    vec_free(&name);
}

// A heap snapshot must find every object in the heap, behind the static that holds it.
static void start_preinit(Compilation *compilation) {
    const Options *options = &compilation->options;
    if (options->level != LEVEL_NONE && !options->heap_snapshots)
        compilation->preinit = preinit_new((PreinitSetup){.imports = compilation->imports,
                                                          .honors_debug_builds = options->level == LEVEL_DEFAULT,
                                                          .reflects = compilation->reflection != NULL});
}

static void abandon(Compilation *compilation, World *world) {
    world_drop_bodies(world);
    if (compilation->preinit)
        preinit_drop_bodies(compilation->preinit);
    vec_push(&compilation->abandoned, world);
}

// A program is marked without metadata until it turns out to reflect, and with its switches folded until it turns out
// to set one. Each discovery starts the marking again.
static World *mark_program(Compilation *compilation) {
    if (compilation->options.keep_files.count)
        load_reflection(compilation);
    for (;;) {
        start_preinit(compilation);
        WorldSetup setup = world_setup(compilation);
        setup.extension = compilation->reflection ? reflection_decide(compilation->reflection) : reflection_watch();
        World *world = world_build(setup);
        if (world->is_abandoned) {
            explain_metadata(world);
            abandon(compilation, world);
            load_reflection(compilation);
        } else if (switches_review(&compilation->switches, world)) {
            abandon(compilation, world);
            reload_program(compilation);
        } else {
            return world;
        }
    }
}

static bool is_reflected(void *context, const Field *field) {
    return reflection_reaches_field(((const Compilation *)context)->reflection, field);
}

static const IrFunction *find_narrowed(void *context, Method *method) {
    return inference_body(((const Compilation *)context)->inference, method);
}

WorldSetup later_setup(Compilation *compilation, const IrFunction *(*body)(void *context, Method *method)) {
    WorldSetup setup = world_setup(compilation);
    setup.body = body;
    setup.earlier = compilation->plain;
    // A checking build fills each slot, with a body that names its method.
    setup.is_called = compilation->inference && compilation->options.analysis != ANALYSIS_CHECK ? is_called : NULL;
    if (compilation->reflection)
        setup.extension = reflection_repeat(compilation->reflection);
    return setup;
}

// A debugger may set any variable, and a heap snapshot shows every field.
static bool wants_inference(const Compilation *compilation) {
    const Options *options = &compilation->options;
    if (options->analysis != ANALYSIS_CONTEXT)
        return options->analysis == ANALYSIS_CHECK;
    return options->level != LEVEL_NONE && !options->heap_snapshots &&
           !(options->level == LEVEL_DEFAULT && module_disables_optimization(compilation->program));
}

static void narrow_program(Compilation *compilation) {
    console_begin_phase("infer");
    compilation->inference = inference_run((InferenceSetup){.world = compilation->plain,
                                                            .imports = compilation->imports,
                                                            .threads = compilation->options.threads,
                                                            .reflects = compilation->reflection != NULL,
                                                            .checks = compilation->options.analysis == ANALYSIS_CHECK,
                                                            .context = compilation,
                                                            .is_reflected = is_reflected});
    if (compilation->inference)
        compilation->imported = world_build(later_setup(compilation, find_narrowed));
    end_marking(compilation, compilation->imported, "narrowed");
}

static void note_preinit(const Compilation *compilation) {
    uint32_t left = 0;
    vec_each (symbol, &compilation->imported->symbols)
        left += (*symbol)->kind == SYMBOL_INIT_STATE;
    console_note("%u static constructors ran at compile time, and %u are left for run time",
                 preinit_count(compilation->preinit), left);
}

void analyze_program(Compilation *compilation) {
    console_begin_phase("analyse");
    compilation->imported = compilation->plain = mark_program(compilation);
    end_marking(compilation, compilation->plain, "imported");
    if (wants_inference(compilation))
        narrow_program(compilation);
    if (compilation->preinit) {
        preinit_drop_bodies(compilation->preinit);
        note_preinit(compilation);
    }
}
