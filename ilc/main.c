// The command: reads a .NET program, and writes a native executable and reports on it.
#include <errno.h>
#include <unistd.h>

#include "ilc/driver/console.h"
#include "ilc/driver/content.h"
#include "ilc/driver/last_build.h"
#include "ilc/driver/outputs.h"
#include "ilc/driver/phases/linking.h"
#include "ilc/driver/toolchain.h"
#include "ilc/explain/archive.h"
#include "ilc/explain/explain.h"
#include "ilc/explain/heap/heap.h"

// jemalloc reads this. A large build walks gigabytes in no order, which takes less time on huge pages. With one arena,
// any thread can reuse what another has freed; its shards keep the threads from waiting for each other.
const char *malloc_conf = "thp:always,metadata_thp:auto,narenas:1,bin_shards:1-14336:8";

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

// What the answers and reports of one run are drawn from.
typedef struct {
    Dossier dossier;
    Archive archive;
    Nodes unsettled; // what why-not can answer only after optimisation
} Inquiry;

static bool draws_packages(const Options *options) {
    return options->dot && options->dot_scope == SCOPE_PACKAGES;
}

static bool needs_sizes(const Options *options) {
    return options->command == COMMAND_SIZE || options->report || options->max_size || draws_packages(options);
}

static bool needs_code(const Options *options) {
    return options->output || options->map || needs_sizes(options);
}

// No phase may follow. A build that only writes reports leaves the sizes of a real executable in the cache.
static void finish_dossier(Compilation *compilation, Inquiry *inquiry) {
    const Options *options = &compilation->options;
    dossier_gather(&inquiry->dossier, compilation);
    dossier_add_suppositions(&inquiry->dossier, compilation);
    bool has_better = options->command == COMMAND_BUILD && !options->output && archive_has(&inquiry->archive, true);
    if (!has_better && !inputs_have_changed(&compilation->inputs))
        archive_write(&inquiry->archive, &inquiry->dossier);
}

static void report_on_sizes(const Compilation *compilation, const Files *files, const Dossier *dossier) {
    if (compilation->options.command == COMMAND_SIZE)
        answer_size(compilation, dossier);
    check_size(compilation, dossier);
    if (draws_packages(&compilation->options))
        draw_graph(compilation, dossier, files->dot);
    if (files->page)
        write_page(compilation, dossier, files->page);
}

// False unless the cache has what the question needs. Options that show the phases at work need those to run.
static bool answer_from_cache(const Compilation *compilation, const Files *files, Inquiry *inquiry) {
    const Options *options = &compilation->options;
    if ((options->command != COMMAND_WHY && options->command != COMMAND_SIZE) || options->dump_ir ||
        options->dump_llvm || options->verify_ir || options->dumps_profile || options->forecast_truth ||
        !archive_read(&inquiry->archive, needs_sizes(options), &inquiry->dossier))
        return false;
    if (options->command == COMMAND_WHY)
        answer_why(compilation, &inquiry->dossier, files->dot);
    else
        report_on_sizes(compilation, files, &inquiry->dossier);
    return true;
}

// False if the command needs no later phase.
static bool report_on_analysis(Compilation *compilation, const Files *files, Inquiry *inquiry) {
    const Options *options = &compilation->options;
    if (options->output)
        last_build_remember(options);
    if (options->command == COMMAND_WHY) {
        finish_dossier(compilation, inquiry);
        answer_why(compilation, &inquiry->dossier, files->dot);
        return false;
    }
    if (options->command == COMMAND_WHY_NOT) {
        dossier_gather(&inquiry->dossier, compilation);
        inquiry->unsettled = answer_why_not(compilation, &inquiry->dossier);
        return inquiry->unsettled.count > 0;
    }
    if (files->dot && !draws_packages(options)) {
        dossier_gather(&inquiry->dossier, compilation);
        draw_graph(compilation, &inquiry->dossier, files->dot);
    }
    return needs_code(options) || options->forbidden.count || options->dumps_profile || options->forecast_truth;
}

// False if the command needs no later phase.
static bool report_on_optimization(Compilation *compilation, Inquiry *inquiry) {
    const Options *options = &compilation->options;
    if (inquiry->unsettled.count)
        answer_survival(compilation, &inquiry->dossier, &inquiry->unsettled);
    if (options->forbidden.count) {
        dossier_gather(&inquiry->dossier, compilation);
        check_forbidden(compilation, &inquiry->dossier);
    }
    if (options->command == COMMAND_BUILD && options->kind == OUTPUT_STATIC && needs_code(options))
        check_static(compilation);
    return needs_code(options);
}

// The linker writes only one map, and the user's comes first.
static bool stores_sizes(const Options *options, const Archive *archive) {
    vec_each (argument, &options->linker_arguments)
        if (strstr(*argument, "-Map") || strstr(*argument, "-print-map") || same_text(*argument, "-M"))
            return false;
    return options->output && archive->path && !archive_has(archive, true);
}

// Sizes come from the executable and the linker's map, so they need both even if neither is to be kept.
static void add_scratch_files(Compilation *compilation, Files *files, const Inquiry *inquiry) {
    if (!needs_sizes(&compilation->options) && !stores_sizes(&compilation->options, &inquiry->archive))
        return;
    if (!files->executable)
        files->executable = outputs_scratch();
    compilation->link_map = outputs_scratch();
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

static void finish_outputs(Compilation *compilation, const Files *files, Inquiry *inquiry) {
    const Options *options = &compilation->options;
    if (files->map)
        write_map(compilation, files->map);
    if (compilation->link_map) {
        dossier_gather(&inquiry->dossier, compilation);
        if (!dossier_add_parts(&inquiry->dossier, compilation, files->executable) && needs_sizes(options))
            console_fail(EXIT_BAD_INPUT, "%s: cannot read what was linked: %s", options->input, strerror(errno));
        finish_dossier(compilation, inquiry);
    }
    if (needs_sizes(options))
        report_on_sizes(compilation, files, &inquiry->dossier);
    if (options->output)
        copy_beside(compilation);
}

// The phases that follow loading. Every command that reads a program runs them, as far as it needs.
static void run_phases(Compilation *compilation, Files *files, Inquiry *inquiry) {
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
    if (!report_on_analysis(compilation, files, inquiry))
        return;

    optimize_bodies(compilation);
    mark_optimized(compilation);
    if (!report_on_optimization(compilation, inquiry))
        return;

    build_image(compilation);
    add_scratch_files(compilation, files, inquiry);
    generate_code(compilation, files->executable);
    finish_outputs(compilation, files, inquiry);
}

static void compile(Compilation *compilation) {
    if (needs_code(&compilation->options))
        compilation->toolchain = toolchain_find(&compilation->arena, &compilation->options);
    load_program(compilation);
    Files files = begin_outputs(compilation);
    static Inquiry inquiry;
    inquiry.archive = archive_open(compilation);
    if (!answer_from_cache(compilation, &files, &inquiry))
        run_phases(compilation, &files, &inquiry);
    if (compilation->options.command == COMMAND_WHY_NOT && !archive_has(&inquiry.archive, false))
        finish_dossier(compilation, &inquiry);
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
