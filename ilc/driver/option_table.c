#include "ilc/driver/option_table.h"

#include <stddef.h>
#include <stdio.h>

#include "ilc/driver/console.h"

// ---- Options that are stored as they are given

static void set_flag(OptionUse use) {
    *(bool *)use.field = true;
}

static void set_text(OptionUse use) {
    *(const char **)use.field = use.value;
}

static void add_to_list(OptionUse use) {
    vec_push((Paths *)use.field, use.value);
}

// The member's type decides how.
#define STORED_IN(member)                                                                               \
    .apply = _Generic((Options){0}.member, bool: set_flag, const char *: set_text, Paths: add_to_list), \
    .offset = offsetof(Options, member)

// ---- Options that are parsed

static void parse_level(OptionUse use) {
    static const char *const names[] = {
        [LEVEL_NONE] = "0", [LEVEL_SIZE] = "s", [LEVEL_SPEED] = "2", [LEVEL_FASTEST] = "3"};
    for (OptimizationLevel level = LEVEL_NONE; level <= LEVEL_FASTEST; level++) {
        if (same_text(use.value, names[level])) {
            use.options->level = level;
            return;
        }
    }
    console_fail(EXIT_BAD_USAGE, "-O%s: the levels are -O0, -Os, -O2 and -O3", use.value);
}

static void parse_threads(OptionUse use) {
    enum { MOST_THREADS = 1024 }; // so that a slip of the finger does not exhaust the system's threads
    char *end;
    long count = strtol(use.value, &end, 10);
    if (*end || count < 1 || count > MOST_THREADS)
        console_fail(EXIT_BAD_USAGE, "-j %s: expected a number from 1 to %d", use.value, MOST_THREADS);
    use.options->threads = (uint32_t)count;
}

static void parse_top(OptionUse use) {
    char *end;
    long long count = strtoll(use.value, &end, 10);
    if (*end || count < 0)
        console_fail(EXIT_BAD_USAGE, "--top %s: expected a number of rows, or 0 for all", use.value);
    use.options->top = count && count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

static void parse_max_size(OptionUse use) {
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"", 1},     {"B", 1},        {"KB", 1e3},     {"MB", 1e6},
                 {"GB", 1e9}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};
    char *unit;
    double number = strtod(use.value, &unit);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double bytes = number * units[i].bytes;
        bool is_in_range = bytes >= 1 && bytes < 0x1p53; // beyond that, a double skips integers
        if (strcasecmp(unit + (*unit == ' '), units[i].name) == 0 && is_in_range) {
            use.options->max_size = (uint64_t)(bytes + 0.5);
            return;
        }
    }
    console_fail(EXIT_BAD_USAGE, "--max-size %s: expected a size such as 1500000, 900KB or 1.5MiB", use.value);
}

static void parse_feature(OptionUse use) {
    const char *equals = strrchr(use.value, '=');
    bool is_true = equals && strcasecmp(equals + 1, "true") == 0;
    if (!equals || equals == use.value || (!is_true && strcasecmp(equals + 1, "false") != 0))
        console_fail(EXIT_BAD_USAGE, "--feature %s: expected NAME=true or NAME=false", use.value);
    const char *name = arena_format(use.arena, "%.*s", (int)(equals - use.value), use.value);
    vec_push(&use.options->features, (Setting){.name = name, .value = is_true ? "true" : "false"});
}

static void parse_dot_scope(OptionUse use) {
    use.options->dot_scope = same_text(use.value, "all")        ? SCOPE_ALL
                             : same_text(use.value, "packages") ? SCOPE_PACKAGES
                                                                : SCOPE_USER;
    if (use.options->dot_scope == SCOPE_USER && !same_text(use.value, "user"))
        console_fail(EXIT_BAD_USAGE, "--dot-scope %s: expected user, packages or all", use.value);
}

static void parse_analysis(OptionUse use) {
    static const char *const names[] = {
        [ANALYSIS_CONTEXT] = "context", [ANALYSIS_PLAIN] = "plain", [ANALYSIS_CHECK] = "check"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (same_text(use.value, names[i])) {
            use.options->analysis = (Analysis)i;
            return;
        }
    }
    console_fail(EXIT_BAD_USAGE, "--analysis %s: expected context, plain or check", use.value);
}

static void parse_reflection(OptionUse use) {
    use.options->trusts_annotations = same_text(use.value, "annotated");
    if (!use.options->trusts_annotations && !same_text(use.value, "auto"))
        console_fail(EXIT_BAD_USAGE, "--reflection %s: expected auto or annotated", use.value);
}

static void parse_quick(OptionUse use) {
    use.options->quick = same_text(use.value, "all")    ? QUICK_FOR_ALL
                         : same_text(use.value, "half") ? QUICK_FOR_HALF
                                                        : QUICK_FOR_NONE;
    use.options->has_chosen_quick = true;
    if (use.options->quick == QUICK_FOR_NONE && !same_text(use.value, "none"))
        console_fail(EXIT_BAD_USAGE, "--quick %s: expected all, half or none", use.value);
}

static void parse_dynamic(OptionUse use) {
    static const char *const names[] = {
        [DYNAMIC_AUTO] = "auto", [DYNAMIC_NONE] = "none", [DYNAMIC_CODE] = "code", [DYNAMIC_LOAD] = "load"};
    for (DynamicLevel level = DYNAMIC_AUTO; level <= DYNAMIC_LOAD; level++) {
        if (same_text(use.value, names[level])) {
            use.options->dynamic = level;
            return;
        }
    }
    console_fail(EXIT_BAD_USAGE, "--dynamic %s: expected auto, none, code or load", use.value);
}

static void parse_defer(OptionUse use) {
    use.options->defer = same_text(use.value, "all") ? DEFER_ALL : DEFER_HALF;
    if (use.options->defer == DEFER_HALF && !same_text(use.value, "half"))
        console_fail(EXIT_BAD_USAGE, "--defer %s: expected all or half", use.value);
}

static void parse_target(OptionUse use) {
    use.options->target = target_named(use.value);
    if (!use.options->target)
        console_fail(EXIT_BAD_USAGE, "--target %s: expected linux-x64 or linux-arm64", use.value);
}

// ---- Options that do more than set a flag

static void set_kind(Options *options, OutputKind kind) {
    if (options->kind && options->kind != kind)
        console_fail(EXIT_BAD_USAGE, "--static: cannot be combined with --shared");
    options->kind = kind;
}

static void choose_static(OptionUse use) {
    set_kind(use.options, OUTPUT_STATIC);
}

static void choose_shared(OptionUse use) {
    set_kind(use.options, OUTPUT_SHARED);
}

static void forget_cache(OptionUse use) {
    use.options->cache_folder = NULL;
}

// It acts at once, so that a fault in a later option is in that format too.
static void use_msbuild_format(OptionUse use) {
    (void)use;
    console_use_msbuild_format();
}

static void print_version(OptionUse use) {
    (void)use;
    printf("ilc %s (LLVM %s, .NET class library %s)\n", ILC_VERSION, codegen_llvm_version(), ILC_PACK_VERSION);
    console_flush_output();
    exit(EXIT_SUCCESS);
}

static void print_help(OptionUse use);

// ---- The table

enum {
    BUILD = 1 << COMMAND_BUILD,
    WHY = 1 << COMMAND_WHY,
    SIZE = 1 << COMMAND_SIZE,
    HEAP = 1 << COMMAND_HEAP,
    PROGRAM = BUILD | WHY | 1 << COMMAND_WHY_NOT | SIZE, // the commands that read a program
    EVERY = (1 << COMMAND_COUNT) - 1
};

#define HEADING(text) {.commands = BUILD, .help = (text)}

const OptionRow option_rows[] = {
    // These are shown in the help of their commands.
    {"why", 0, "TYPE", HEAP, "show the paths from the roots that keep objects of TYPE alive", STORED_IN(heap_why)},
    {"dot", 0, "FILE", HEAP, "with --why: draw those paths, for Graphviz", STORED_IN(dot)},
    {"dot", 0, "FILE", WHY, "draw the chain, for Graphviz", STORED_IN(dot)},
    {"dot", 0, "FILE", SIZE, "draw the packages and their reasons, for Graphviz", STORED_IN(dot)},
    {"top", 0, "COUNT", EVERY & ~BUILD, "the most rows in each list (default 15; 0 for all)", .apply = parse_top},
    {"json", 0, NULL, EVERY & ~BUILD, "answer in JSON", STORED_IN(json)},

    HEADING("Output"),
    {"output", 'o', "FILE", BUILD,
     "the executable; by default named after the assembly,\nand not written when only reports are asked for;\n"
     "FOLDER/ makes a folder with it and the program's content",
     STORED_IN(output)},
    {"map", 0, "FILE", BUILD, "list what the executable holds, as XML", STORED_IN(map)},
    {"dot", 0, "FILE", BUILD, "draw the dependency graph, for Graphviz", STORED_IN(dot)},
    {"dot-scope", 0, "user|all|packages", BUILD,
     "user (default) draws the program's own code;\npackages, each package and its reason; all, everything",
     .apply = parse_dot_scope},
    {"dot-focus", 0, "NAME", BUILD, "draw what needs NAME, and what NAME needs", STORED_IN(dot_focus)},
    {"report", 0, "FILE", BUILD | SIZE, "write a page on which to explore the executable's bytes", STORED_IN(report)},
    {"forbid", 0, "NAME", BUILD, "fail, with the chain of causes, if the program needs NAME", STORED_IN(forbidden)},
    {"max-size", 0, "BYTES", BUILD, "fail, with the largest parts, if the executable is larger",
     .apply = parse_max_size},
    {"heap-snapshots", 0, NULL, PROGRAM, "let the program write its heap to $ILC_HEAP_SNAPSHOT",
     STORED_IN(heap_snapshots)},

    HEADING("Linking"),
    {"static", 0, NULL, PROGRAM, "make an executable that needs no shared library", .apply = choose_static},
    {"shared", 0, NULL, PROGRAM, "make a library of the [UnmanagedCallersOnly] entry points", .apply = choose_shared},
    {"header", 0, "FILE", BUILD, "declare those entry points, for C and C++", STORED_IN(header)},
    {"direct-pinvoke", 0, "LIB", PROGRAM, "let the linker bind the P/Invokes of LIB, or the one of LIB!ENTRY",
     STORED_IN(direct_pinvokes)},
    {"link", 0, "FILE", PROGRAM, "link a native archive, object or shared library", STORED_IN(native_files)},
    {"linker-arg", 0, "WORD", PROGRAM, "pass WORD to ld.lld, as in --linker-arg=-lz", STORED_IN(linker_arguments)},
    {"sysroot", 0, "FOLDER", PROGRAM, "link against the C library under this root folder", STORED_IN(sysroot)},
    {"old-glibc", 0, NULL, PROGRAM, "make the output start on glibc 2.27, without a sysroot",
     STORED_IN(wants_old_glibc)},
    {"keep-symbols", 0, NULL, PROGRAM, "keep the symbols inside, as -O0 and -g do, and not in NAME.dbg",
     STORED_IN(keeps_symbols)},
    {"strip", 0, NULL, PROGRAM, "leave out the symbols, and write no NAME.dbg", STORED_IN(strip)},
    {"split-debug", 0, "FILE", PROGRAM, "as -g, but put the debug data in FILE", STORED_IN(split_debug)},

    HEADING("Input"),
    {"reference", 'r', "PATH", PROGRAM, "an assembly, or a folder of them, besides those beside the program",
     STORED_IN(references)},
    {"framework", 0, "FOLDER", PROGRAM, "the NativeAOT runtime pack, in place of the newest patch of it",
     STORED_IN(framework)},
    {"feature", 0, "NAME=BOOL", PROGRAM, "set a feature switch, over PROGRAM.runtimeconfig.json",
     .apply = parse_feature},
    {"keep", 0, "FILE", PROGRAM, "keep for reflection what an ILLink descriptor or an rd.xml names",
     STORED_IN(keep_files)},
    {"reflection", 0, "MODE", PROGRAM, "auto (default) keeps what reflection may ask for; annotated trusts annotations",
     .apply = parse_reflection},
    {"dynamic", 0, "LEVEL", PROGRAM,
     "auto (default) adds the engine if code may first appear at run time;\n"
     "code always adds it; load also lets it load assemblies; none leaves it out",
     .apply = parse_dynamic},
    {NULL, 0, "@FILE", PROGRAM, "read more arguments from FILE", .apply = NULL}, // see arguments.h

    HEADING("Code"),
    {NULL, 'O', "0", PROGRAM, "do not optimise", .apply = parse_level},
    {NULL, 'O', "s", PROGRAM, "optimise for size", .apply = parse_level},
    {NULL, 'O', "2", PROGRAM, "optimise for speed (default)", .apply = parse_level},
    {NULL, 'O', "3", PROGRAM, "spend longer, for more speed", .apply = parse_level},
    {"analysis", 0, "MODE", PROGRAM,
     "context (default) infers what can flow where, and keeps less; plain does not;\n"
     "check makes a program that tests each inference as it runs",
     .apply = parse_analysis},
    {"target", 0, "linux-x64|linux-arm64", PROGRAM, "the system to compile for (default: this machine's)",
     .apply = parse_target},
    {"cpu", 0, "NAME|native", PROGRAM,
     "the one processor to compile for (default: both x86-64-v2\nand x86-64-v3, chosen at start-up; or armv8-a)",
     STORED_IN(cpu)},
    {"profile-generate", 0, NULL, PROGRAM,
     "make a program that counts what it does, and adds that at exit\nto $ILC_PROFILE_FILE (default NAME.profile)",
     STORED_IN(generates_profile)},
    {"profile-use", 0, "FILE", PROGRAM, "optimise by those counts", STORED_IN(profile)},
    {NULL, 'g', NULL, PROGRAM, "include source lines and, where not optimised, variables for debuggers",
     STORED_IN(debug_lines)},

    HEADING("Other"),
    {"jobs", 'j', "COUNT", PROGRAM, "threads to compile on (default: every core)", .apply = parse_threads,
     .is_incidental = true},
    {"no-cache", 0, NULL, PROGRAM, "neither read nor write $ILC_CACHE_DIR (default ~/.cache/ilc)",
     .apply = forget_cache, .is_incidental = true},
    {"verbose", 'v', NULL, PROGRAM, "print each phase's time and counts", STORED_IN(verbose), .is_incidental = true},
    {"all-warnings", 0, NULL, PROGRAM, "warn of each method and file by itself, and also of what needs no action",
     STORED_IN(all_warnings), .is_incidental = true},
    {"msbuild", 0, NULL, PROGRAM, "print errors and warnings in MSBuild's format, with codes",
     .apply = use_msbuild_format, .is_incidental = true},
    {"help", 'h', NULL, EVERY, "print this text", .apply = print_help},
    {"version", 0, NULL, PROGRAM, "print the versions of ilc, LLVM and the class library", .apply = print_version},

    HEADING("For work on ilc itself"),
    {"dump-ir", 0, "TEXT", PROGRAM, "after each phase, print the methods whose names contain TEXT", STORED_IN(dump_ir),
     .may_be_empty = true, .is_incidental = true},
    {"dump-profile", 0, NULL, PROGRAM, "with --profile-use, print each method's calls and work",
     STORED_IN(dumps_profile), .is_incidental = true},
    {"dump-forecast", 0, "PROFILE", PROGRAM, "print the forecast's graph, with the work that the profile counted",
     STORED_IN(forecast_truth), .is_incidental = true},
    {"dump-llvm", 0, "FOLDER", PROGRAM, "write each module before and after LLVM's passes", STORED_IN(dump_llvm),
     .is_incidental = true},
    {"verify-ir", 0, NULL, PROGRAM, "check the IR after each phase", STORED_IN(verify_ir), .is_incidental = true},
    {"quick", 0, "SHARE", PROGRAM, "compile all, half or none of the methods with ilc's own generator",
     .apply = parse_quick},
    {"defer", 0, "SHARE", PROGRAM, "leave all or half of the methods to the engine", .apply = parse_defer},
};

const size_t option_row_count = COUNT_OF(option_rows);

bool option_shapes_program(const OptionRow *row) {
    return row->commands == PROGRAM && !row->is_incidental;
}

// ---- Help

// As in "-o, --output FILE" and "-O2".
static void spell_option(Text *text, const OptionRow *row) {
    if (row->letter)
        text_format(text, "-%c%s", row->letter, row->name ? ", " : "");
    if (row->name)
        text_format(text, "--%s%s", row->name, row->argument ? " " : "");
    if (row->argument)
        text_add(text, row->argument);
}

static void print_row(const OptionRow *row, int name_width) {
    Text spelling = {0};
    spell_option(&spelling, row);
    if (!spelling.count) {
        printf("\n%s:\n", row->help);
        return;
    }
    bool stands_alone = (int)spelling.count > name_width;
    if (stands_alone)
        printf("  %s\n", spelling.items);
    for (const char *line = row->help; *line;) {
        int length = (int)strcspn(line, "\n");
        printf("  %-*s  %.*s\n", name_width, line == row->help && !stands_alone ? spelling.items : "", length, line);
        line += length + (line[length] == '\n');
    }
    vec_free(&spelling);
}

// The help of a command such as `why` refers to that of a build for the options that they share.
static void print_help(OptionUse use) {
    enum { BUILD_NAME_WIDTH = 20, COMMAND_NAME_WIDTH = 12 };
    Command command = use.options->command;
    bool is_build = command == COMMAND_BUILD;
    printf("%s", command_infos[command].help_start);
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++)
        if (option_is_for(row, command) && (is_build || row->commands != PROGRAM))
            print_row(row, is_build ? BUILD_NAME_WIDTH : COMMAND_NAME_WIDTH);
    printf("%s", command_infos[command].help_end);
    console_flush_output();
    exit(EXIT_SUCCESS);
}
