// The command: reads a .NET program, and writes a native executable and reports on it.
#include "ilc/driver/console.h"
#include "ilc/driver/outputs.h"
#include "ilc/driver/phases/linking.h"
#include "ilc/explain/explain.h"
#include "ilc/explain/heap/heap.h"

// The path to write in place of a report's, or NULL if it is not asked for.
static const char *begin_report(const char *path) {
    return path ? outputs_begin(path, false) : NULL;
}

static void lay_out(Compilation *compilation) {
    build_image(compilation);
    if (compilation->options.heap_snapshots)
        image_add_snapshot_names(&compilation->image, compilation->world);
}

// Accounting for the executable's bytes needs one, even if nobody wants to keep it.
static Ledger generate_and_account(Compilation *compilation, const char *output) {
    output = output ? output : outputs_scratch();
    compilation->link_map = outputs_scratch();
    generate_code(compilation, output);
    return ledger_make(compilation, output);
}

static void build(Compilation *compilation) {
    const Options *options = &compilation->options;
    load_program(compilation);
    const char *output = options->output ? outputs_begin(options->output, true) : NULL;
    const char *map = begin_report(options->map), *dot = begin_report(options->dot);
    const char *page = begin_report(options->report);
    bool needs_ledger = page || options->max_size, needs_code = output || map || needs_ledger;

    if (options->kind == OUTPUT_SHARED)
        check_entry_points(compilation);
    if (options->header)
        write_header(compilation, begin_report(options->header));
    analyze_program(compilation);
    if (dot)
        draw_graph(compilation, dot);
    if (needs_code || options->forbidden.count || options->dumps_profile)
        optimize_world(compilation);
    if (options->forbidden.count)
        check_forbidden(compilation);
    if (!needs_code)
        return;
    if (options->kind == OUTPUT_STATIC)
        check_static(compilation);
    lay_out(compilation);
    if (needs_ledger) {
        Ledger ledger = generate_and_account(compilation, output);
        check_size(options, &ledger);
        if (page)
            write_page(compilation, &ledger, page);
        ledger_free(&ledger);
    } else {
        generate_code(compilation, output);
    }
    if (map)
        write_map(compilation, map);
    for (uint32_t i = 0; output && i < compilation->inputs.native_libraries.count; i++)
        outputs_copy_beside(options->output, compilation->inputs.native_libraries.items[i]);
}

static void why(Compilation *compilation) {
    load_program(compilation);
    const char *dot = begin_report(compilation->options.dot);
    analyze_program(compilation);
    answer_why(compilation, dot);
}

static void why_not(Compilation *compilation) {
    load_program(compilation);
    analyze_program(compilation);
    answer_why_not(compilation);
}

static void size(Compilation *compilation) {
    load_program(compilation);
    analyze_program(compilation);
    optimize_world(compilation);
    lay_out(compilation);
    Ledger ledger = generate_and_account(compilation, NULL);
    answer_size(&compilation->options, &ledger);
    ledger_free(&ledger);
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
    case COMMAND_WHY: why(compilation); break;
    case COMMAND_WHY_NOT: why_not(compilation); break;
    case COMMAND_SIZE: size(compilation); break;
    case COMMAND_DIFF: answer_diff(&compilation->options); break;
    case COMMAND_HEAP: heap(&compilation->options); break;
    default: build(compilation); break;
    }
}

static void refuse_input(const Failure *failure) {
    console_fail(EXIT_BAD_INPUT, "%s", failure->message);
}

int main(int argc, char **argv) {
    static Compilation compilation;
    options_parse(&compilation.options, &compilation.arena, argc, argv);
    console_start(compilation.options.verbose);
    failure_set_last_resort(refuse_input);
    run_command(&compilation);
    console_flush_output();
    outputs_commit();
    return EXIT_SUCCESS;
}
