// The command: reads a .NET program, and writes a native executable and reports on it.
#include <errno.h>

#include "ilc/driver/console.h"
#include "ilc/driver/outputs.h"
#include "ilc/phases/compilation.h"
#include "ilc/report/graph.h"

static void compile(void *context) {
    Compilation *compilation = context;
    const Options *options = &compilation->options;
    load_program(compilation);
    const char *output = options->output ? outputs_begin(options->output, true) : NULL;
    const char *map = options->map ? outputs_begin(options->map, false) : NULL;
    const char *dot = options->dot ? outputs_begin(options->dot, false) : NULL;

    analyze_program(compilation);
    if (dot && !graph_write(compilation->imported, dot, options->dot_everything))
        console_fail(EXIT_BAD_INPUT, "%s: %s", options->dot, strerror(errno));
    if (output || map) {
        optimize_world(compilation);
        build_image(compilation);
        generate_code(compilation, output);
    }
    if (map)
        write_map(compilation, map);
    outputs_commit();
}

int main(int argc, char **argv) {
    static Compilation compilation;
    Failure failure;
    options_parse(&compilation.options, &compilation.arena, argc, argv);
    console_start(compilation.options.verbose);
    const Options *options = &compilation.options;
    if (options->command || options->dot_focus || options->report || options->forbidden.count || options->max_size ||
        options->heap_snapshots)
        console_fail(EXIT_BAD_USAGE, "this command or option is not implemented yet");
    if (!attempt(compile, &compilation, &failure))
        console_fail(EXIT_BAD_INPUT, "%s", failure.message);
    return EXIT_SUCCESS;
}
