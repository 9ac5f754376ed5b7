// Finds what the program needs: by marking, and then by inference.
#include "ilc/driver/phases/concerns.h"
#include "ilc/driver/phases/import_cache.h"
#include "ilc/driver/phases/internal.h"
#include "ilc/front/types/names.h"

// As on the JIT, a method that cannot be compiled throws if it is called. The program's own references are judged when
// marking ends.
static void report_failure(void *context, Method *method, const Failure *failure) {
    Compilation *compilation = context;
    if (failure->kind == FAILURE_BAD_FILE)
        console_fail(EXIT_BAD_INPUT, "%s", failure->message);
    if (failure->kind == FAILURE_MISSING_ASSEMBLY && failure->culprit == compilation->program) {
        if (!compilation->lacking.count)
            text_add(&compilation->lacking, failure->message);
        return;
    }
    if (failure->kind == FAILURE_TOO_DEEP && compilation->doors.state == DOORS_CLOSED) {
        doors_note_cut_recursion(&compilation->doors, method);
        return;
    }
    note_failure(compilation, method, failure);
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
                        .is_open = compilation->has_engine,
                        .threads = compilation->options.threads,
                        .context = compilation,
                        .failed = report_failure,
                        .progress = show_progress};
}

// Follows the causes of a symbol back to the first method of the user's.
static void explain_need(const World *world, const char *what, const Symbol *need) {
    Text name = {0};
    console_note("%s is needed", what);
    for (const Symbol *symbol = need; symbol; symbol = world_cause(world, symbol)) {
        name.count = 0;
        name_symbol(&name, symbol);
        console_note("  by %s", name.items);
        const Module *module = symbol->kind == SYMBOL_CODE ? symbol->method->owner->module : NULL;
        if (module && !module->is_framework)
            break;
    }
    vec_free(&name);
}

// With heap snapshots no static constructor runs at compile time, since the objects that it made would lie outside the
// heap, where no snapshot shows them.
static void start_preinit(Compilation *compilation) {
    const Options *options = &compilation->options;
    if (options->level != LEVEL_NONE && !options->heap_snapshots)
        compilation->preinit = preinit_new((PreinitSetup){.imports = compilation->imports,
                                                          .honors_debug_builds = options->level == LEVEL_DEFAULT,
                                                          .reflects = compilation->reflection != NULL});
}

// ---- The first marking
//
// Most programs neither reflect nor set a feature switch, and are much smaller for it. So a program is marked without
// metadata until it turns out to reflect, and with its switches folded until it turns out to set one.

void begin_marking(Compilation *compilation) {
    console_begin_phase("analyse");
    if (compilation->options.keep_files.count && !compilation->has_engine)
        load_reflection(compilation);
}

static bool is_left_as_surplus(void *context, Method *method) {
    Compilation *compilation = context;
    return is_surplus(&compilation->surplus, method, reflection_must_compile(compilation->hints, method));
}

static void prepare_open_world(Compilation *compilation, WorldSetup *setup) {
    enum { ALLOWANCE = 48, ALLOWANCE_FOR_SIZE = 8 };
    compilation->hints = new_reflection(compilation);
    map_free(&compilation->surplus.counts);
    map_free(&compilation->surplus.kept);
    compilation->surplus =
        (Surplus){.allowance = compilation->options.level == LEVEL_SIZE ? ALLOWANCE_FOR_SIZE : ALLOWANCE};
    setup->defers = is_left_as_surplus;
}

static IrFunction *import_through_cache(void *context, Method *method, Failure *failure) {
    return import_cache_get(((Compilation *)context)->import_cache, method, failure);
}

void mark_imported(Compilation *compilation) {
    compilation->concerns.count = 0;
    while (compilation->has_engine &&
           switches_foresee(&compilation->switches, compilation->universe, compilation->imports,
                            compilation->options.dynamic == DYNAMIC_LOAD))
        reload_program(compilation);
    start_preinit(compilation);
    WorldSetup setup = world_setup(compilation);
    set_doors(compilation);
    if (compilation->has_engine)
        prepare_open_world(compilation, &setup);
    Reflection *rules = compilation->has_engine ? compilation->hints : compilation->reflection;
    setup.extension = doors_watch(&compilation->doors, rules ? reflection_decide(rules) : reflection_watch());
    compilation->import_cache = import_cache_open(compilation);
    setup.import = compilation->import_cache ? import_through_cache : NULL;
    compilation->inferred = compilation->marked = world_build(setup);
    import_cache_close(compilation->import_cache);
}

// Frees the IR of a marking that will be repeated. Its graph stays until the process ends.
static void discard_marking(Compilation *compilation) {
    console_note("marking starts again after %u methods", compilation->marked->methods.count);
    world_drop_bodies(compilation->marked, NULL);
    if (compilation->preinit)
        preinit_drop_bodies(compilation->preinit);
}

static bool reaches_door(const World *world, Door door) {
    return world_has(world, door_symbol(world->universe, door));
}

// What is loaded may set any switch, so a world that folds them is given up as soon as it reaches this door.
static bool turn_on_loading(Compilation *compilation) {
    const World *world = compilation->marked;
    if (!world->is_abandoned)
        return false;
    explain_need(world, "the whole framework", door_symbol(world->universe, DOOR_LOAD));
    discard_marking(compilation);
    compilation->options.dynamic = DYNAMIC_LOAD;
    reload_program(compilation);
    return true;
}

bool turn_on_engine(Compilation *compilation) {
    World *world = compilation->marked;
    if (compilation->has_engine)
        return turn_on_loading(compilation);
    if (compilation->doors.state != DOORS_CLOSED || !reaches_door(world, DOOR_CODE))
        return false;
    explain_need(world, "the engine", door_symbol(world->universe, DOOR_CODE));
    discard_marking(compilation);
    compilation->abandoned = world;
    compilation->reflection = NULL;
    compilation->has_engine = true;
    compilation->options.dynamic = DYNAMIC_CODE;
    reload_program(compilation);
    return true;
}

bool turn_on_reflection(Compilation *compilation) {
    if (!compilation->marked->is_abandoned)
        return false;
    explain_need(compilation->marked, "reflection metadata", vec_last(&compilation->marked->symbols));
    discard_marking(compilation);
    load_reflection(compilation);
    return true;
}

bool revise_switches(Compilation *compilation) {
    if (!switches_review(&compilation->switches, compilation->marked, compilation->imports))
        return false;
    discard_marking(compilation);
    reload_program(compilation);
    return true;
}

void end_marking(Compilation *compilation) {
    switches_report(&compilation->switches);
    compilation->embeds_framework = compilation->options.dynamic == DYNAMIC_LOAD || compilation->doors.computes_names;
    if (compilation->lacking.count && compilation->options.dynamic != DYNAMIC_LOAD)
        console_fail(EXIT_BAD_INPUT, "%s", compilation->lacking.items);
    if (compilation->lacking.count)
        console_warn(WARNING_WILL_THROW, "%s; the program must load it itself", compilation->lacking.items);
    defer_methods(compilation);
    end_phase_with(compilation, compilation->marked, "imported");
}

// ---- Inference

static bool is_reflected(void *context, const Field *field) {
    return reflection_reaches_field(((const Compilation *)context)->reflection, field);
}

static const IrFunction *find_narrowed(void *context, Method *method) {
    return inference_body(((const Compilation *)context)->inference, method);
}

WorldSetup later_setup(Compilation *compilation, const IrFunction *(*body)(void *context, Method *method)) {
    WorldSetup setup = world_setup(compilation);
    setup.body = body;
    setup.earlier = compilation->marked;
    // Under --analysis check, an override that inference finds uncalled keeps its slot, so that a call can report it.
    setup.is_called = compilation->inference && compilation->options.analysis != ANALYSIS_CHECK ? is_called : NULL;
    Reflection *rules = compilation->has_engine ? compilation->hints : compilation->reflection;
    if (rules)
        setup.extension = reflection_repeat(rules);
    return setup;
}

// Inference removes variables and fields. By default it is therefore left out where a debugger may set any variable, or
// a heap snapshot is to show every field. The engine may pass any argument and store to any field.
bool wants_inference(const Compilation *compilation) {
    const Options *options = &compilation->options;
    if (compilation->has_engine)
        return false;
    if (options->analysis != ANALYSIS_CONTEXT)
        return options->analysis == ANALYSIS_CHECK;
    return options->level != LEVEL_NONE && !options->heap_snapshots &&
           !(options->level == LEVEL_DEFAULT && module_disables_optimization(compilation->program));
}

void infer_flow(Compilation *compilation) {
    console_begin_phase("infer");
    compilation->inference = inference_run((InferenceSetup){.world = compilation->marked,
                                                            .imports = compilation->imports,
                                                            .threads = compilation->options.threads,
                                                            .reflects = compilation->reflection != NULL,
                                                            .checks = compilation->options.analysis == ANALYSIS_CHECK,
                                                            .context = compilation,
                                                            .is_reflected = is_reflected});
}

void mark_inferred(Compilation *compilation) {
    if (compilation->inference)
        compilation->inferred = world_build(later_setup(compilation, find_narrowed));
    end_phase_with(compilation, compilation->inferred, "narrowed");
}

void end_analysis(Compilation *compilation) {
    tell_concerns(compilation, compilation->undeferred ? compilation->undeferred : compilation->inferred);
    if (!compilation->preinit)
        return;
    preinit_drop_bodies(compilation->preinit);
    uint32_t left = 0;
    vec_each (symbol, &compilation->inferred->symbols)
        left += (*symbol)->kind == SYMBOL_INIT_STATE;
    console_note("%u static constructors ran at compile time, and %u are left for run time",
                 preinit_count(compilation->preinit), left);
}
