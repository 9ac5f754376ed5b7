// The command: reads a .NET program, and writes a native executable and reports on it.
#include <unistd.h>

#include "ilc/driver/console.h"
#include "ilc/driver/content.h"
#include "ilc/driver/outputs.h"
#include "ilc/driver/phases/linking.h"
#include "ilc/driver/toolchain.h"
#include "ilc/explain/explain.h"
#include "ilc/explain/heap/heap.h"

// jemalloc reads this. A large build walks gigabytes in no order, which takes less time on huge pages.
const char *malloc_conf = "thp:always,metadata_thp:auto";

// The temporary files that stand in for the outputs until all are written. Each is NULL if it is not asked for.
typedef struct {
    const char *executable, *map, *dot, *page;
} Files;

static const char *begin_report(const char *path) {
    return path ? outputs_begin(path, false) : NULL;
}

// This comes before the long phases, so that a path that cannot be written fails at once.
static Files begin_outputs(Compilation *compilation) {
    const Options *options = &compilation->options;
    if (options->makes_folder)
        outputs_make_folder(path_folder(&compilation->arena, options->output));
    Files files = {.executable = options->output ? outputs_begin(options->output, true) : NULL};
    files.map = begin_report(options->map);
    files.dot = begin_report(options->dot);
    files.page = begin_report(options->report);
    if (options->command == COMMAND_BUILD && options->kind == OUTPUT_SHARED)
        check_entry_points(compilation);
    if (options->header)
        write_header(compilation, begin_report(options->header));
    return files;
}

static bool needs_ledger(const Options *options) {
    return options->command == COMMAND_SIZE || options->report || options->max_size;
}

static bool needs_code(const Options *options) {
    return options->output || options->map || needs_ledger(options);
}

// False if the command needs no later phase. `unsettled` gets what why-not can answer only after optimisation.
static bool report_on_analysis(const Compilation *compilation, const Files *files, Symbols *unsettled) {
    const Options *options = &compilation->options;
    if (options->command == COMMAND_WHY) {
        answer_why(compilation, files->dot);
        return false;
    }
    if (options->command == COMMAND_WHY_NOT) {
        *unsettled = answer_why_not(compilation);
        return unsettled->count > 0;
    }
    if (files->dot)
        draw_graph(compilation, files->dot);
    return needs_code(options) || options->forbidden.count || options->dumps_profile || options->forecast_truth;
}

// False if the command needs no later phase.
static bool report_on_optimization(Compilation *compilation, Symbols *unsettled) {
    const Options *options = &compilation->options;
    if (unsettled->count)
        answer_survival(compilation, unsettled);
    vec_free(unsettled);
    if (options->forbidden.count)
        check_forbidden(compilation);
    if (options->command == COMMAND_BUILD && options->kind == OUTPUT_STATIC && needs_code(options))
        check_static(compilation);
    return needs_code(options);
}

// A ledger is made from the executable and the linker's map, so it needs both even if neither is to be kept.
static void add_scratch_files(Compilation *compilation, Files *files) {
    if (!needs_ledger(&compilation->options))
        return;
    if (!files->executable)
        files->executable = outputs_scratch();
    compilation->link_map = outputs_scratch();
}

static void report_on_sizes(const Compilation *compilation, const Files *files) {
    const Options *options = &compilation->options;
    Ledger ledger = ledger_make(compilation, files->executable);
    if (options->command == COMMAND_SIZE)
        answer_size(options, &ledger);
    check_size(options, &ledger);
    if (files->page)
        write_page(compilation, &ledger, files->page);
    ledger_free(&ledger);
}

// A program that loads assemblies may list its own, or hand them to others. It runs without these copies too.
static void copy_assemblies(Beside *beside, const Compilation *compilation) {
    vec_each (file, &compilation->inputs.files)
        if (!(*file)->is_framework)
            beside_add(beside, (*file)->path, path_name((*file)->path), BESIDE_CONTENT);
    const char *list = compilation->inputs.dependency_list;
    if (list)
        beside_add(beside, list, path_name(list), BESIDE_CONTENT);
}

static void copy_beside(const Compilation *compilation) {
    static Beside beside;
    beside_start(&beside, compilation->options.output);
    vec_each (library, &compilation->inputs.native_libraries)
        beside_add(&beside, *library, path_name(*library), BESIDE_NEEDED);
    if (compilation->options.dynamic == DYNAMIC_LOAD)
        copy_assemblies(&beside, compilation);
    place_content(&beside, &compilation->options);
    beside_finish(&beside);
}

static void finish_outputs(const Compilation *compilation, const Files *files) {
    const Options *options = &compilation->options;
    if (needs_ledger(options))
        report_on_sizes(compilation, files);
    if (files->map)
        write_map(compilation, files->map);
    if (options->output)
        copy_beside(compilation);
}

// The phases. Every command that reads a program runs them, as far as it needs.
static void compile(Compilation *compilation) {
    if (needs_code(&compilation->options))
        compilation->toolchain = toolchain_find(&compilation->arena, &compilation->options);
    load_program(compilation);
    Files files = begin_outputs(compilation);

    begin_marking(compilation);
    mark_imported(compilation);
    while (turn_on_engine(compilation) || turn_on_reflection(compilation) || revise_switches(compilation))
        mark_imported(compilation);
    end_marking(compilation);

    if (wants_inference(compilation)) {
        infer_flow(compilation);
        mark_inferred(compilation);
    }
    end_analysis(compilation);
    Symbols unsettled = {0};
    if (!report_on_analysis(compilation, &files, &unsettled))
        return;

    optimize_bodies(compilation);
    mark_optimized(compilation);
    if (!report_on_optimization(compilation, &unsettled))
        return;

    build_image(compilation);
    add_scratch_files(compilation, &files);
    generate_code(compilation, files.executable);
    finish_outputs(compilation, &files);
}

static void heap(const Options *options) {
    if (options->dot && !options->heap_why)
        console_fail(EXIT_BAD_USAGE, "--dot: needs --why TYPE");
    if (options->heap_why && options->operands.count > 1)
        console_fail(EXIT_BAD_USAGE, "--why: takes one snapshot");
    options_protect_input(options, options->operands.items[0]);
    if (options->heap_why)
        answer_heap_why(options, begin_report(options->dot));
    else
        answer_heap_types(options);
}

static void run_command(Compilation *compilation) {
    switch (compilation->options.command) {
    case COMMAND_DIFF: answer_diff(&compilation->options); break;
    case COMMAND_HEAP: heap(&compilation->options); break;
    default: compile(compilation); break;
    }
}

// Nothing is tidied up after the first two, since tidying may need memory, or meet the same broken invariant.
void failure_unhandled(FailureKind kind, const char *message) {
    if (kind == FAILURE_OUT_OF_MEMORY) {
        fputs("ilc: out of memory\n", stderr);
        _exit(EXIT_FAILURE);
    }
    if (kind == FAILURE_INTERNAL) {
        fprintf(stderr, "ilc: internal error: %s\n", message);
        abort();
    }
    console_fail(EXIT_BAD_INPUT, "%s", message);
}

int main(int argc, char **argv) {
    static Compilation compilation;
    options_parse(&compilation.options, &compilation.arena, argc, argv);
    console_start(compilation.options.verbose, compilation.options.all_warnings);
    run_command(&compilation);
    console_end_warnings();
    console_flush_output();
    outputs_commit();
    return EXIT_SUCCESS;
}
