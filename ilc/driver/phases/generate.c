// Lays out the run-time data, and has the code generated and linked.
#include <strings.h>

#include "ilc/driver/console.h"
#include "ilc/driver/phases/internal.h"
#include "ilc/emit/debug/describe.h"
#include "ilc/emit/lower/plan.h"
#include "ilc/front/import/traces.h"

static void add_directory(Compilation *compilation) {
    Switches *switches = &compilation->switches;
    const char **names = arena_new(&compilation->arena, const char *, switches->consulted.count);
    const char **values = arena_new(&compilation->arena, const char *, switches->consulted.count);
    uint32_t count = 0;
    vec_each (name, &switches->consulted) {
        const char *value = inputs_knob(&compilation->inputs, *name);
        if (value && !switches_vary(switches, *name)) {
            names[count] = *name;
            values[count++] = value;
        }
    }
    image_add_directory(&compilation->image, compilation->optimized, compilation->dispatch,
                        (ImportRecord){imports_census(compilation->imports), names, values, count});
}

void build_image(Compilation *compilation) {
    console_begin_phase("lay out");
    world_name_symbols(compilation->optimized);
    compilation->dispatch = dispatch_plan(compilation->optimized);
    const Settings *knobs = &compilation->inputs.knobs;
    const char **keys = arena_new(&compilation->arena, const char *, knobs->count);
    const char **values = arena_new(&compilation->arena, const char *, knobs->count);
    for (uint32_t i = 0; i < knobs->count; i++) {
        keys[i] = knobs->items[i].name;
        values[i] = knobs->items[i].value;
    }
    image_build(&compilation->image, compilation->optimized, compilation->dispatch, keys, values, knobs->count);
    image_add_literals(&compilation->image, compilation->optimized);
    if (compilation->has_engine)
        add_directory(compilation);
    if (compilation->counters)
        image_add_counters(&compilation->image, compilation->optimized, compilation->counters,
                           arena_format(&compilation->arena, "%s.profile", compilation->program->name));
    if (compilation->reflection)
        image_add_reflection(&compilation->image, compilation->optimized, compilation->dispatch,
                             compilation->reflection);
    if (compilation->options.heap_snapshots)
        image_add_snapshot_names(&compilation->image, compilation->optimized);
    if (compilation->has_engine) {
        EmbeddedModules modules = embed_assemblies(compilation);
        link_engine(compilation, modules.items, modules.count);
        vec_free(&modules);
    }
    console_end_phase("%u pieces of data", compilation->image.items.count);
}

typedef struct {
    const Compilation *compilation;
    Frames *frames;
    LoweringPlan plan;
} Generation;

static IrFunction *lower_item(void *context, const CodeItem *item) {
    const Generation *generation = context;
    const Compilation *compilation = generation->compilation;
    // Warm code is lowered for speed, as at tier 2.
    IrFunction *function = lower_function(&generation->plan, item->source, item->is_warm ? 2 : item->tier);
    if (!item->was_lowered)
        inspect_function(compilation, function, "lowered");
    return function;
}

static bool describe_frame(void *context, void *method, uint32_t il_offset, bool is_inlined, FrameSource *frame) {
    return frames_describe(((const Generation *)context)->frames, method, il_offset, is_inlined, frame);
}

static void show_progress(void *context, uint32_t done, uint32_t total) {
    (void)context;
    console_progress(done, total);
}

static int by_name(const void *first, const void *second) {
    return strcmp(((const CodeItem *)first)->symbol->name, ((const CodeItem *)second)->symbol->name);
}

static void describe_variables(Compilation *compilation, DebugDescriber *describer) {
    vec_each (item, &compilation->code)
        if (!item->cell)
            item->debug = debug_function(describer, compilation->imports, symbol_from_ir(item->symbol)->method);
    Map statics = {0};
    vec_each (symbol, &compilation->optimized->symbols)
        if ((*symbol)->kind == SYMBOL_STATIC && !(*symbol)->field->owner->module->is_framework)
            map_at(&statics, key_of(&(*symbol)->ir, 0))->pointer = (*symbol)->field;
    vec_each (item, &compilation->image.items) {
        Field *field = map_get(&statics, key_of(item->symbol, 0)).pointer;
        if (field && item->section != SECTION_THREAD)
            item->debug = debug_static(describer, field);
    }
    map_free(&statics);
}

// A project sets this switch with StackTraceSupport.
bool omits_trace_lines(const Compilation *compilation) {
    const char *value = inputs_knob(&compilation->inputs, "System.Diagnostics.StackTrace.IsSupported");
    return value && strcasecmp(value, "false") == 0;
}

void generate_code(Compilation *compilation, const char *output) {
    const Options *options = &compilation->options;
    uint32_t methods[3] = {0}, instructions[3] = {0};
    console_begin_phase("generate");
    vec_each (method, &compilation->optimized->methods) {
        const IrFunction *body = world_body(compilation->optimized, *method);
        uint8_t tier = optimized_tier(compilation->optimization, *method);
        methods[tier]++;
        instructions[tier] += body->instrs.count;
        bool is_warm = optimized_is_warm(compilation->optimization, *method);
        vec_push(&compilation->code,
                 (CodeItem){body->symbol, tier, is_warm, .rank = optimized_rank(compilation->optimization, *method),
                            .source = (void *)body, .base_source = body->base});
    }
    vec_each (method, &compilation->optimized->deferred)
        vec_push(&compilation->code, (CodeItem){&symbol_for_method(SYMBOL_CODE, *method)->ir,
                                                .cell = &symbol_for_method(SYMBOL_STUB_CELL, *method)->ir});
    vec_sort(&compilation->code, by_name);
    Generation generation = {compilation,
                             frames_new(compilation->imports, options->debug_lines, compilation->has_engine),
                             lowering_plan(compilation->optimized, compilation->dispatch, options->upper_cpu != NULL)};
    DebugDescriber describer = {0};
    if (options->debug_lines)
        describe_variables(compilation, &describer);
    CodegenJob job = {
        .code = compilation->code.items,
        .code_count = compilation->code.count,
        .data = compilation->image.items.items,
        .data_count = compilation->image.items.count,
        .archives = compilation->inputs.archives.items,
        .archive_count = compilation->inputs.archives.count,
        .link = link_setup(compilation, output),
        .cpu = options->cpu,
        .upper_cpu = options->upper_cpu,
        .quick = options->quick,
        .prefer_size = options->level == LEVEL_SIZE,
        .want_hashes = options->map != NULL,
        .debug_lines = options->debug_lines,
        .omits_trace_lines = omits_trace_lines(compilation),
        .cache_folder = options->cache_folder,
        .threads = options->threads,
        .llvm_dump_folder = options->dump_llvm,
        .context = &generation,
        .lower = lower_item,
        .describe = describe_frame,
        .progress = show_progress,
    };
    char *error = codegen_build(&job, output);
    lowering_plan_free(&generation.plan);
    if (error)
        console_fail_of(ERROR_NOT_LINKED, "%s: %s", options->input, error);
    console_end_phase("%u, %u and %u methods at tiers 0, 1 and 2, of %u, %u and %u operations; %u shapes, %u compiled; "
                      "%u methods folded, %u shared",
                      methods[0], methods[1], methods[2], instructions[0], instructions[1], instructions[2],
                      job.counts.shapes, job.counts.compiled, job.counts.merged, job.counts.shared);
    if (compilation->optimized->deferred.count)
        console_note("%u methods are stubs, and left to the engine", compilation->optimized->deferred.count);
    if (job.counts.quick_shapes)
        console_note("the quick generator compiled %lu shapes of %lu operations in %lu microseconds",
                     job.counts.quick_shapes, job.counts.quick_operations, job.counts.quick_nanoseconds / 1000);
}
