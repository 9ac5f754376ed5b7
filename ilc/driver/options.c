#include "ilc/driver/options.h"

#include <errno.h>
#include <getopt.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>

#include "codegen/codegen.h"
#include "ilc/driver/arguments.h"
#include "ilc/driver/console.h"
#include "ilc/driver/discovery.h"

static const char HELP[] =
    "Usage: ilc [PROGRAM.dll] [OPTIONS] [@FILE]\n"
    "\n"
    "Compiles a .NET 10 program to a native Linux x64 executable that runs without .NET.\n"
    "With no PROGRAM.dll it takes the one program in the current folder.\n"
    "\n"
    "Output:\n"
    "  -o, --output FILE     the executable; by default named after the assembly,\n"
    "                        and not written when only reports are asked for\n"
    "  --map FILE            list what the executable holds, as XML\n"
    "  --dot FILE            draw the dependency graph, for Graphviz\n"
    "  --dot-scope user|all  draw the program's own code (default), or everything\n"
    "\n"
    "Input:\n"
    "  -r, --reference PATH  an assembly, or a folder of them, besides those beside the program\n"
    "  --framework FOLDER    the NativeAOT runtime pack, in place of the one that NuGet restored\n"
    "  --feature NAME=BOOL   set a feature switch, over PROGRAM.runtimeconfig.json\n"
    "  @FILE                 read more arguments from FILE\n"
    "\n"
    "Code:\n"
    "  -O0                   do not optimise\n"
    "  -Os                   optimise for size\n"
    "  -O2                   optimise for speed (default)\n"
    "  -O3                   spend longer, for more speed\n"
    "  --cpu NAME|native     the oldest processor to run on (default x86-64-v2)\n"
    "  -g                    include source lines for debuggers and profilers\n"
    "\n"
    "Other:\n"
    "  -j, --jobs COUNT      threads to compile on (default: every core)\n"
    "  --no-cache            neither read nor write $ILC_CACHE_DIR (default ~/.cache/ilc)\n"
    "  -v, --verbose         print each phase's time and counts\n"
    "  -h, --help            print this text\n"
    "  --version             print the versions of ilc, LLVM and the class library\n"
    "\n"
    "For work on ilc itself:\n"
    "  --dump-ir TEXT        after each phase, print the methods whose names contain TEXT\n"
    "  --dump-llvm FOLDER    write each module before and after LLVM's passes\n"
    "  --verify-ir           check the IR after each phase\n"
    "\n"
    "Exit status: 0 on success, 1 for input that cannot be compiled, 2 for a wrong command line.\n";

enum { MOST_THREADS = 1024 };

enum {
    OPTION_INPUT = 1, // getopt_long's code for a word that is no option
    OPTION_MAP = 256,
    OPTION_DOT,
    OPTION_DOT_SCOPE,
    OPTION_FRAMEWORK,
    OPTION_FEATURE,
    OPTION_CPU,
    OPTION_NO_CACHE,
    OPTION_VERSION,
    OPTION_DUMP_IR,
    OPTION_DUMP_LLVM,
    OPTION_VERIFY_IR
};

static const char SHORT_OPTIONS[] = "-:o:r:O:j:gvh";
static const struct option LONG_OPTIONS[] = {
    {"output", required_argument, NULL, 'o'},
    {"map", required_argument, NULL, OPTION_MAP},
    {"dot", required_argument, NULL, OPTION_DOT},
    {"dot-scope", required_argument, NULL, OPTION_DOT_SCOPE},
    {"reference", required_argument, NULL, 'r'},
    {"framework", required_argument, NULL, OPTION_FRAMEWORK},
    {"feature", required_argument, NULL, OPTION_FEATURE},
    {"cpu", required_argument, NULL, OPTION_CPU},
    {"jobs", required_argument, NULL, 'j'},
    {"no-cache", no_argument, NULL, OPTION_NO_CACHE},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"dump-ir", required_argument, NULL, OPTION_DUMP_IR},
    {"dump-llvm", required_argument, NULL, OPTION_DUMP_LLVM},
    {"verify-ir", no_argument, NULL, OPTION_VERIFY_IR},
    {0},
};

static _Noreturn void print_and_exit(const char *text) {
    if (fputs(text, stdout) == EOF || fflush(stdout) != 0)
        console_fail(EXIT_BAD_INPUT, "standard output: cannot write: %s", strerror(errno));
    exit(0);
}

static OptimizationLevel parse_level(const char *text) {
    static const char *const names[] = {
        [LEVEL_NONE] = "0", [LEVEL_SIZE] = "s", [LEVEL_SPEED] = "2", [LEVEL_FASTEST] = "3"};
    for (OptimizationLevel level = LEVEL_NONE; level <= LEVEL_FASTEST; level++)
        if (same_text(text, names[level]))
            return level;
    console_fail(EXIT_BAD_USAGE, "-O%s: the levels are -O0, -Os, -O2 and -O3", text);
}

static uint32_t parse_threads(const char *text) {
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > MOST_THREADS)
        console_fail(EXIT_BAD_USAGE, "-j %s: expected a number from 1 to %d", text, MOST_THREADS);
    return (uint32_t)count;
}

static Setting parse_feature(Arena *arena, const char *text) {
    const char *equals = strrchr(text, '=');
    bool is_true = equals && strcasecmp(equals + 1, "true") == 0;
    if (!equals || equals == text || (!is_true && strcasecmp(equals + 1, "false") != 0))
        console_fail(EXIT_BAD_USAGE, "--feature %s: expected NAME=true or NAME=false", text);
    return (Setting){arena_format(arena, "%.*s", (int)(equals - text), text), is_true ? "true" : "false"};
}

static bool parse_dot_scope(const char *text) {
    if (!same_text(text, "user") && !same_text(text, "all"))
        console_fail(EXIT_BAD_USAGE, "--dot-scope %s: expected user or all", text);
    return same_text(text, "all");
}

static const char *parse_cpu(const char *text) {
    if (!same_text(text, "native") && !codegen_knows_cpu(text))
        console_fail(EXIT_BAD_USAGE, "--cpu %s: unknown processor; try native, x86-64-v2 or x86-64-v3", text);
    return text;
}

static void set_input(Options *options, const char *path) {
    if (options->input)
        console_fail(EXIT_BAD_USAGE, "%s: only one input is allowed, and %s came first; add libraries with -r", path,
                     options->input);
    options->input = path;
}

static void apply_flag(Options *options, Arena *arena, int option) {
    switch (option) {
    case 'g': options->debug_lines = true; break;
    case OPTION_NO_CACHE: options->cache_folder = NULL; break;
    case 'v': options->verbose = true; break;
    case OPTION_VERIFY_IR: options->verify_ir = true; break;
    case 'h': print_and_exit(HELP);
    case OPTION_VERSION:
        print_and_exit(arena_format(arena, "ilc %s (LLVM %s, .NET class library %s)\n", ILC_VERSION,
                                    codegen_llvm_version(), ILC_PACK_VERSION));
    }
}

static void apply_value(Options *options, Arena *arena, int option, const char *value) {
    switch (option) {
    case OPTION_INPUT: set_input(options, value); break;
    case 'o': options->output = value; break;
    case OPTION_MAP: options->map = value; break;
    case OPTION_DOT: options->dot = value; break;
    case OPTION_DOT_SCOPE: options->dot_everything = parse_dot_scope(value); break;
    case 'r': vec_push(&options->references, value); break;
    case OPTION_FRAMEWORK: options->framework = value; break;
    case OPTION_FEATURE: vec_push(&options->features, parse_feature(arena, value)); break;
    case 'O': options->level = parse_level(value); break;
    case OPTION_CPU: options->cpu = parse_cpu(value); break;
    case 'j': options->threads = parse_threads(value); break;
    case OPTION_DUMP_IR: options->dump_ir = value; break;
    case OPTION_DUMP_LLVM: options->dump_llvm = value; break;
    }
}

static void parse_words(Options *options, Arena *arena, int count, char **words) {
    optind = 0; // makes getopt_long start afresh
    for (int index = 1;; index = optind) {
        int option = getopt_long(count, words, SHORT_OPTIONS, LONG_OPTIONS, NULL);
        if (option == -1)
            break;
        if (option == '?')
            console_fail(EXIT_BAD_USAGE, "%s: unknown option; see ilc --help", words[index]);
        if (option == OPTION_INPUT && !*words[index])
            console_fail(EXIT_BAD_USAGE, "the name of the input is empty");
        if (option == ':' || (optarg && !*optarg && option != OPTION_DUMP_IR))
            console_fail(EXIT_BAD_USAGE, "%s: needs a value; see ilc --help", words[index]);
        if (optarg)
            apply_value(options, arena, option, optarg);
        else
            apply_flag(options, arena, option);
    }
    for (int index = optind; index < count; index++) // after "--"
        set_input(options, words[index]);
}

static uint32_t core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

static const char *default_cache_folder(Arena *arena) {
    static const struct {
        const char *variable, *rest;
    } places[] = {{"ILC_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/ilc"}, {"HOME", "/.cache/ilc"}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *start = getenv(places[i].variable);
        if (start && *start)
            return arena_format(arena, "%s%s", start, places[i].rest);
    }
    return NULL;
}

static const char *default_output(Arena *arena, const char *input) {
    const char *name = path_name(input), *stem = path_without_extension(arena, name);
    return same_text(stem, name) ? arena_format(arena, "%s.out", name) : stem;
}

// Devices are never the same: any number of outputs may go to /dev/null.
static bool is_same_file(const char *first, const char *second) {
    struct stat one, other;
    return first && second && stat(first, &one) == 0 && stat(second, &other) == 0 && S_ISREG(one.st_mode) &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

void options_protect_input(const Options *options, const char *path) {
    const char *outputs[] = {options->output, options->map, options->dot};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (is_same_file(outputs[i], path))
            console_fail(EXIT_BAD_USAGE, "%s: this output would overwrite the input %s", outputs[i], path);
}

static void keep_apart(Arena *arena, const char *first, const char *second) {
    if (!first || !second)
        return;
    struct stat status;
    bool exists = stat(first, &status) == 0;
    if (exists ? is_same_file(first, second) : same_text(path_resolve(arena, first), path_resolve(arena, second)))
        console_fail(EXIT_BAD_USAGE, "%s: two outputs would be written to this file", second);
}

void options_parse(Options *options, Arena *arena, int argc, char **argv) {
    *options = (Options){.cpu = "x86-64-v2", .cache_folder = default_cache_folder(arena), .threads = core_count()};
    Arguments arguments = arguments_expand(arena, argc, argv);
    parse_words(options, arena, (int)arguments.words.count, arguments.words.items);
    if (!options->input)
        options->input = discover_program(arena);
    if (!options->output && !options->map && !options->dot)
        options->output = default_output(arena, options->input);

    keep_apart(arena, options->output, options->map);
    keep_apart(arena, options->output, options->dot);
    keep_apart(arena, options->map, options->dot);
    options_protect_input(options, options->input);
    vec_each (path, &arguments.files)
        options_protect_input(options, *path);
    vec_free(&arguments.words);
    vec_free(&arguments.files);
}
