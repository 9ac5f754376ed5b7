#include "ilc/driver/options.h"

#include <errno.h>
#include <getopt.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ilc/driver/arguments.h"
#include "ilc/driver/console.h"
#include "ilc/driver/discovery.h"

static const char HELP[] =
    "Usage: ilc [PROGRAM.dll] [OPTIONS] [@FILE]\n"
    "       ilc COMMAND ...\n"
    "\n"
    "Compiles a .NET 10 program to a native Linux x64 executable that runs without .NET.\n"
    "With no PROGRAM.dll it takes the one program in the current folder.\n"
    "\n"
    "Commands, each with its own --help:\n"
    "  why NAME              the chain of causes that keeps something in the program\n"
    "  why-not NAME          the condition that failed, so that something was pruned\n"
    "  size                  the executable's bytes by assembly, type and node\n"
    "  diff OLD NEW          what changed between two maps\n"
    "  heap SNAPSHOT         what a heap snapshot holds, and what keeps it alive\n"
    "\n"
    "Output:\n"
    "  -o, --output FILE     the executable; by default named after the assembly,\n"
    "                        and not written when only reports are asked for\n"
    "  --map FILE            list what the executable holds, as XML\n"
    "  --dot FILE            draw the dependency graph, for Graphviz\n"
    "  --dot-scope user|all  draw the program's own code (default), or everything\n"
    "  --dot-focus NAME      draw what needs NAME, and what NAME needs\n"
    "  --report FILE         write a page on which to explore the executable's bytes\n"
    "  --forbid NAME         fail, with the chain of causes, if the program needs NAME\n"
    "  --max-size BYTES      fail, with the largest parts, if the executable is larger\n"
    "  --heap-snapshots      let the program write its heap to $ILC_HEAP_SNAPSHOT\n"
    "\n"
    "Linking:\n"
    "  --static              make an executable that needs no shared library\n"
    "  --shared              make a library of the [UnmanagedCallersOnly] entry points\n"
    "  --header FILE         declare those entry points, for C and C++\n"
    "  --direct-pinvoke LIB  let the linker bind the P/Invokes of LIB, or the one of LIB!ENTRY\n"
    "  --link FILE           link a native archive, object or shared library\n"
    "  --linker-arg WORD     pass WORD to ld.lld, as in --linker-arg=-lz\n"
    "  --strip               leave out the symbol table\n"
    "  --split-debug FILE    as -g, but put the debug data in FILE\n"
    "\n"
    "Input:\n"
    "  -r, --reference PATH  an assembly, or a folder of them, besides those beside the program\n"
    "  --framework FOLDER    the NativeAOT runtime pack, in place of the newest patch of it\n"
    "  --feature NAME=BOOL   set a feature switch, over PROGRAM.runtimeconfig.json\n"
    "  --keep FILE           keep for reflection what an ILLink descriptor or an rd.xml names\n"
    "  --reflection MODE     auto (default) keeps what reflection may ask for; annotated trusts annotations\n"
    "  @FILE                 read more arguments from FILE\n"
    "\n"
    "Code:\n"
    "  -O0                   do not optimise\n"
    "  -Os                   optimise for size\n"
    "  -O2                   optimise for speed (default)\n"
    "  -O3                   spend longer, for more speed\n"
    "  --analysis MODE       context (default) infers what can flow where, and keeps less; plain does not;\n"
    "                        check makes a program that tests each inference as it runs\n"
    "  --cpu NAME|native     the oldest processor to run on (default x86-64-v2)\n"
    "  --profile-generate    make a program that counts what it does, and adds that at exit\n"
    "                        to $ILC_PROFILE_FILE (default NAME.profile)\n"
    "  --profile-use FILE    optimise by those counts\n"
    "  -g                    include source lines and, where not optimised, variables for debuggers\n"
    "\n"
    "Other:\n"
    "  -j, --jobs COUNT      threads to compile on (default: every core)\n"
    "  --no-cache            neither read nor write $ILC_CACHE_DIR (default ~/.cache/ilc)\n"
    "  -v, --verbose         print each phase's time and counts\n"
    "  --msbuild             print errors and warnings in MSBuild's format, with codes\n"
    "  -h, --help            print this text\n"
    "  --version             print the versions of ilc, LLVM and the class library\n"
    "\n"
    "For work on ilc itself:\n"
    "  --dump-ir TEXT        after each phase, print the methods whose names contain TEXT\n"
    "  --dump-profile        with --profile-use, print each method's calls and work\n"
    "  --dump-llvm FOLDER    write each module before and after LLVM's passes\n"
    "  --verify-ir           check the IR after each phase\n"
    "\n"
    "Exit status: 0 on success, 1 for input that cannot be compiled, 2 for a wrong command line.\n";

enum { MOST_THREADS = 1024, DEFAULT_TOP = 15 };

enum {
    OPTION_INPUT = 1, // getopt_long's code for a word that is no option
    OPTION_MAP = 256,
    OPTION_DOT,
    OPTION_DOT_SCOPE,
    OPTION_DOT_FOCUS,
    OPTION_REPORT,
    OPTION_FORBID,
    OPTION_MAX_SIZE,
    OPTION_HEAP_SNAPSHOTS,
    OPTION_STATIC,
    OPTION_SHARED,
    OPTION_HEADER,
    OPTION_DIRECT_PINVOKE,
    OPTION_LINK,
    OPTION_LINKER_ARG,
    OPTION_STRIP,
    OPTION_SPLIT_DEBUG,
    OPTION_MSBUILD,
    OPTION_WHY,
    OPTION_JSON,
    OPTION_TOP,
    OPTION_FRAMEWORK,
    OPTION_FEATURE,
    OPTION_KEEP,
    OPTION_REFLECTION,
    OPTION_ANALYSIS,
    OPTION_CPU,
    OPTION_PROFILE_GENERATE,
    OPTION_PROFILE_USE,
    OPTION_NO_CACHE,
    OPTION_VERSION,
    OPTION_DUMP_IR,
    OPTION_DUMP_LLVM,
    OPTION_DUMP_PROFILE,
    OPTION_VERIFY_IR
};

static const char SHORT_OPTIONS[] = "-:o:r:O:j:gvh";
static const struct option LONG_OPTIONS[] = {
    {"output", required_argument, NULL, 'o'},
    {"map", required_argument, NULL, OPTION_MAP},
    {"dot", required_argument, NULL, OPTION_DOT},
    {"dot-scope", required_argument, NULL, OPTION_DOT_SCOPE},
    {"dot-focus", required_argument, NULL, OPTION_DOT_FOCUS},
    {"report", required_argument, NULL, OPTION_REPORT},
    {"forbid", required_argument, NULL, OPTION_FORBID},
    {"max-size", required_argument, NULL, OPTION_MAX_SIZE},
    {"heap-snapshots", no_argument, NULL, OPTION_HEAP_SNAPSHOTS},
    {"static", no_argument, NULL, OPTION_STATIC},
    {"shared", no_argument, NULL, OPTION_SHARED},
    {"header", required_argument, NULL, OPTION_HEADER},
    {"direct-pinvoke", required_argument, NULL, OPTION_DIRECT_PINVOKE},
    {"link", required_argument, NULL, OPTION_LINK},
    {"linker-arg", required_argument, NULL, OPTION_LINKER_ARG},
    {"strip", no_argument, NULL, OPTION_STRIP},
    {"split-debug", required_argument, NULL, OPTION_SPLIT_DEBUG},
    {"msbuild", no_argument, NULL, OPTION_MSBUILD},
    {"why", required_argument, NULL, OPTION_WHY},
    {"json", no_argument, NULL, OPTION_JSON},
    {"top", required_argument, NULL, OPTION_TOP},
    {"reference", required_argument, NULL, 'r'},
    {"framework", required_argument, NULL, OPTION_FRAMEWORK},
    {"feature", required_argument, NULL, OPTION_FEATURE},
    {"keep", required_argument, NULL, OPTION_KEEP},
    {"analysis", required_argument, NULL, OPTION_ANALYSIS},
    {"reflection", required_argument, NULL, OPTION_REFLECTION},
    {"cpu", required_argument, NULL, OPTION_CPU},
    {"profile-generate", no_argument, NULL, OPTION_PROFILE_GENERATE},
    {"profile-use", required_argument, NULL, OPTION_PROFILE_USE},
    {"jobs", required_argument, NULL, 'j'},
    {"no-cache", no_argument, NULL, OPTION_NO_CACHE},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"dump-ir", required_argument, NULL, OPTION_DUMP_IR},
    {"dump-profile", no_argument, NULL, OPTION_DUMP_PROFILE},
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

static uint32_t parse_top(const char *text) {
    char *end;
    long long count = strtoll(text, &end, 10);
    if (*end || count < 0)
        console_fail(EXIT_BAD_USAGE, "--top %s: expected a number of rows, or 0 for all", text);
    return count && count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

static uint64_t parse_size(const char *text) {
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"", 1},     {"B", 1},        {"KB", 1e3},     {"MB", 1e6},
                 {"GB", 1e9}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};
    char *unit;
    double number = strtod(text, &unit);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double bytes = number * units[i].bytes;
        if (strcasecmp(unit + (*unit == ' '), units[i].name) == 0 && bytes >= 1 && bytes < 0x1p53)
            return (uint64_t)(bytes + 0.5);
    }
    console_fail(EXIT_BAD_USAGE, "--max-size %s: expected a size such as 1500000, 900KB or 1.5MiB", text);
}

static Setting parse_feature(Arena *arena, const char *text) {
    const char *equals = strrchr(text, '=');
    bool is_true = equals && strcasecmp(equals + 1, "true") == 0;
    if (!equals || equals == text || (!is_true && strcasecmp(equals + 1, "false") != 0))
        console_fail(EXIT_BAD_USAGE, "--feature %s: expected NAME=true or NAME=false", text);
    return (Setting){.name = arena_format(arena, "%.*s", (int)(equals - text), text),
                     .value = is_true ? "true" : "false"};
}

static bool parse_dot_scope(const char *text) {
    if (!same_text(text, "user") && !same_text(text, "all"))
        console_fail(EXIT_BAD_USAGE, "--dot-scope %s: expected user or all", text);
    return same_text(text, "all");
}

static Analysis parse_analysis(const char *text) {
    static const char *const names[] = {
        [ANALYSIS_CONTEXT] = "context", [ANALYSIS_PLAIN] = "plain", [ANALYSIS_CHECK] = "check"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (same_text(text, names[i]))
            return (Analysis)i;
    console_fail(EXIT_BAD_USAGE, "--analysis %s: expected context, plain or check", text);
}

static bool parse_reflection(const char *text) {
    if (!same_text(text, "auto") && !same_text(text, "annotated"))
        console_fail(EXIT_BAD_USAGE, "--reflection %s: expected auto or annotated", text);
    return same_text(text, "annotated");
}

static const char *parse_cpu(const char *text) {
    if (!same_text(text, "native") && !codegen_knows_cpu(text))
        console_fail(EXIT_BAD_USAGE, "--cpu %s: unknown processor; try native, x86-64-v2 or x86-64-v3", text);
    return text;
}

static void set_kind(Options *options, OutputKind kind) {
    if (options->kind && options->kind != kind)
        console_fail(EXIT_BAD_USAGE, "--static: cannot be combined with --shared");
    options->kind = kind;
}

static void apply_flag(Options *options, Arena *arena, int option) {
    switch (option) {
    case 'g': options->debug_lines = true; break;
    case OPTION_NO_CACHE: options->cache_folder = NULL; break;
    case OPTION_DUMP_PROFILE: options->dumps_profile = true; break;
    case OPTION_PROFILE_GENERATE: options->generates_profile = true; break;
    case 'v': options->verbose = true; break;
    case OPTION_VERIFY_IR: options->verify_ir = true; break;
    case OPTION_STATIC: set_kind(options, OUTPUT_STATIC); break;
    case OPTION_SHARED: set_kind(options, OUTPUT_SHARED); break;
    case OPTION_STRIP: options->strip = true; break;
    case OPTION_MSBUILD: console_use_msbuild_format(); break;
    case OPTION_HEAP_SNAPSHOTS: options->heap_snapshots = true; break;
    case OPTION_JSON: options->json = true; break;
    case 'h': print_and_exit(options->command ? command_infos[options->command].help : HELP);
    case OPTION_VERSION:
        print_and_exit(arena_format(arena, "ilc %s (LLVM %s, .NET class library %s)\n", ILC_VERSION,
                                    codegen_llvm_version(), ILC_PACK_VERSION));
    }
}

static void apply_value(Options *options, Arena *arena, int option, const char *value) {
    switch (option) {
    case OPTION_INPUT: vec_push(&options->operands, value); break;
    case 'o': options->output = value; break;
    case OPTION_MAP: options->map = value; break;
    case OPTION_DOT: options->dot = value; break;
    case OPTION_DOT_SCOPE: options->dot_everything = parse_dot_scope(value); break;
    case OPTION_DOT_FOCUS: options->dot_focus = value; break;
    case OPTION_REPORT: options->report = value; break;
    case OPTION_FORBID: vec_push(&options->forbidden, value); break;
    case OPTION_MAX_SIZE: options->max_size = parse_size(value); break;
    case OPTION_WHY: options->heap_why = value; break;
    case OPTION_TOP: options->top = parse_top(value); break;
    case 'r': vec_push(&options->references, value); break;
    case OPTION_HEADER: options->header = value; break;
    case OPTION_DIRECT_PINVOKE: vec_push(&options->direct_pinvokes, value); break;
    case OPTION_LINK: vec_push(&options->native_files, value); break;
    case OPTION_LINKER_ARG: vec_push(&options->linker_arguments, value); break;
    case OPTION_SPLIT_DEBUG: options->split_debug = value; break;
    case OPTION_FRAMEWORK: options->framework = value; break;
    case OPTION_FEATURE: vec_push(&options->features, parse_feature(arena, value)); break;
    case OPTION_KEEP: vec_push(&options->keep_files, value); break;
    case OPTION_ANALYSIS: options->analysis = parse_analysis(value); break;
    case OPTION_REFLECTION: options->trusts_annotations = parse_reflection(value); break;
    case 'O': options->level = parse_level(value); break;
    case OPTION_CPU: options->cpu = parse_cpu(value); break;
    case OPTION_PROFILE_USE: options->profile = value; break;
    case 'j': options->threads = parse_threads(value); break;
    case OPTION_DUMP_IR: options->dump_ir = value; break;
    case OPTION_DUMP_LLVM: options->dump_llvm = value; break;
    }
}

static const char *long_name(int option) {
    const struct option *entry = LONG_OPTIONS;
    while (entry->name && entry->val != option)
        entry++;
    return entry->name ? entry->name : "";
}

static void parse_words(Options *options, Arena *arena, int count, char **words) {
    options->command = count > 1 ? command_named(words[1]) : COMMAND_BUILD;
    const char *command = options->command ? arena_format(arena, "ilc %s", words[1]) : "ilc";
    if (options->command) {
        words++;
        count--;
    }
    optind = 0; // makes getopt_long start afresh
    for (int index = 1;; index = optind) {
        int option = getopt_long(count, words, SHORT_OPTIONS, LONG_OPTIONS, NULL);
        if (option == -1)
            break;
        if (option == '?' ||
            (option != OPTION_INPUT && option != ':' && !command_takes(options->command, long_name(option))))
            console_fail(EXIT_BAD_USAGE, "%s: unknown option; see %s --help", words[index], command);
        if (option == OPTION_INPUT && !*words[index])
            console_fail(EXIT_BAD_USAGE, "the name of the input is empty");
        if (option == ':' || (optarg && !*optarg && option != OPTION_DUMP_IR))
            console_fail(EXIT_BAD_USAGE, "%s: needs a value; see %s --help", words[index], command);
        if (optarg)
            apply_value(options, arena, option, optarg);
        else
            apply_flag(options, arena, option);
    }
    for (int index = optind; index < count; index++) // after "--"
        vec_push(&options->operands, words[index]);
}

// A lone operand that might be either is the program if it is named like one.
static bool starts_with_program(const CommandInfo *command, Paths operands) {
    if (!command->reads_program || !operands.count)
        return false;
    return operands.count > command->most_operands || ends_with(operands.items[0], ".dll") ||
           strchr(operands.items[0], '/');
}

static void sort_operands(Options *options) {
    const CommandInfo *command = &command_infos[options->command];
    Paths *operands = &options->operands;
    if (starts_with_program(command, *operands)) {
        options->input = operands->items[0];
        operands->count--;
        memmove((void *)operands->items, (void *)(operands->items + 1), operands->count * sizeof(const char *));
    }
    if (!options->command && operands->count)
        console_fail(EXIT_BAD_USAGE, "%s: only one input is allowed, and %s came first; add libraries with -r",
                     operands->items[0], options->input);
    if (operands->count < command->fewest_operands || operands->count > command->most_operands)
        console_fail(EXIT_BAD_USAGE, "expected ilc %s %s; see ilc %s --help", command->name, command->operands,
                     command->name);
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

static const char *default_output(Arena *arena, const Options *options) {
    const char *name = path_name(options->input), *stem = path_without_extension(arena, name);
    if (options->kind == OUTPUT_SHARED)
        return arena_format(arena, "lib%s.so", stem);
    return same_text(stem, name) ? arena_format(arena, "%s.out", name) : stem;
}

// Devices are never the same: any number of outputs may go to /dev/null.
static bool is_same_file(const char *first, const char *second) {
    struct stat one, other;
    return first && second && stat(first, &one) == 0 && stat(second, &other) == 0 && S_ISREG(one.st_mode) &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

#define OUTPUTS_OF(options) \
    {(options)->output, (options)->header, (options)->split_debug, (options)->map, (options)->dot, (options)->report}

void options_protect_input(const Options *options, const char *path) {
    const char *outputs[] = OUTPUTS_OF(options);
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (is_same_file(outputs[i], path))
            console_fail(EXIT_BAD_USAGE, "%s: this output would overwrite the input %s", outputs[i], path);
}

void options_require_input(const Options *options, const char *path) {
    if (access(path, R_OK) != 0)
        console_fail(EXIT_BAD_INPUT, "%s: cannot read: %s", path, strerror(errno));
    if (!is_file(path))
        console_fail(EXIT_BAD_INPUT, "%s: cannot read: %s", path,
                     is_folder(path) ? strerror(EISDIR) : "Not a regular file");
    options_protect_input(options, path);
}

static void keep_apart(Arena *arena, const char *first, const char *second) {
    if (!first || !second)
        return;
    struct stat status;
    bool exists = stat(first, &status) == 0;
    if (exists ? is_same_file(first, second) : same_text(path_resolve(arena, first), path_resolve(arena, second)))
        console_fail(EXIT_BAD_USAGE, "%s: two outputs would be written to this file", second);
}

static void check_outputs(Options *options, Arena *arena) {
    if (options->header && options->kind != OUTPUT_SHARED)
        console_fail(EXIT_BAD_USAGE, "--header: needs --shared");
    if (options->split_debug && !options->output)
        console_fail(EXIT_BAD_USAGE, "--split-debug: needs -o FILE when there are reports");
    if (options->strip && options->debug_lines && !options->split_debug)
        console_fail(EXIT_BAD_USAGE, "--strip: would remove what -g adds; keep that with --split-debug FILE");
    options->debug_lines |= options->split_debug != NULL;
    const char *outputs[] = OUTPUTS_OF(options);
    for (size_t second = 1; second < COUNT_OF(outputs); second++)
        for (size_t first = 0; first < second; first++)
            keep_apart(arena, outputs[first], outputs[second]);
}

void options_parse(Options *options, Arena *arena, int argc, char **argv) {
    *options = (Options){
        .cpu = "x86-64-v2", .cache_folder = default_cache_folder(arena), .threads = core_count(), .top = DEFAULT_TOP};
    Arguments arguments = arguments_expand(arena, argc, argv);
    parse_words(options, arena, (int)arguments.words.count, arguments.words.items);
    sort_operands(options);
    if (options->dot_focus && !options->dot)
        console_fail(EXIT_BAD_USAGE, "--dot-focus: needs --dot FILE");
    if (!options->input && options->kind == OUTPUT_SHARED)
        console_fail(EXIT_BAD_USAGE, "--shared: needs the library's assembly, as in ilc LIBRARY.dll --shared");
    if (!options->input && command_infos[options->command].reads_program)
        options->input = discover_program(arena);
    if (!options->command && !options->output && !options->map && !options->dot && !options->report &&
        !options->dumps_profile)
        options->output = default_output(arena, options);

    check_outputs(options, arena);
    options_protect_input(options, options->input);
    options_protect_input(options, options->profile);
    if (options->dumps_profile && !options->profile)
        console_fail(EXIT_BAD_USAGE, "--dump-profile: needs --profile-use");
    if (options->profile && options->generates_profile)
        console_fail(EXIT_BAD_USAGE, "--profile-use: cannot be combined with --profile-generate");
    vec_each (path, &arguments.files)
        options_protect_input(options, *path);
    vec_free(&arguments.words);
    vec_free(&arguments.files);
}
