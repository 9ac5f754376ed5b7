#include "ilc/driver/options.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ilc/driver/arguments.h"
#include "ilc/driver/console.h"
#include "ilc/driver/discovery.h"
#include "ilc/driver/last_build.h"
#include "ilc/driver/option_table.h"

// ---- Reading the words, with getopt_long

// What getopt_long returns for a word that is no option, and for the long name in the first row of the table. Later
// rows follow that one, above every letter.
enum { CODE_OPERAND = 1, CODE_FIRST_ROW = 256 };

static const char *list_letters(Arena *arena) {
    Text letters = {0};
    text_add(&letters, "-:"); // operands come in their order, and a missing argument gives ':'
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++)
        if (row->letter)
            text_format(&letters, "%c%s", row->letter, row->argument ? ":" : "");
    return text_finish(&letters, arena);
}

static const struct option *list_names(Arena *arena) {
    struct option *names = arena_new(arena, struct option, option_row_count + 1), *next = names;
    for (size_t i = 0; i < option_row_count; i++)
        if (option_rows[i].name)
            *next++ = (struct option){option_rows[i].name, option_rows[i].argument ? required_argument : no_argument,
                                      NULL, CODE_FIRST_ROW + (int)i};
    return names;
}

// NULL if the command has no option with this code of getopt_long's.
static const OptionRow *find_row(Command command, int code) {
    const char *name = code >= CODE_FIRST_ROW ? option_rows[code - CODE_FIRST_ROW].name : NULL;
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++)
        if (option_is_for(row, command) && (name ? row->name && same_text(row->name, name) : row->letter == code))
            return row;
    return NULL;
}

typedef struct {
    const OptionRow *row;
    const char *value;
} Use;
typedef VEC(Use) Uses;

static const char *spell_use(Arena *arena, Use use) {
    const OptionRow *row = use.row;
    if (!row->name)
        return arena_format(arena, "-%c%s", row->letter, row->argument ? use.value : "");
    if (!row->argument)
        return arena_format(arena, "--%s", row->name);
    bool is_path = strstr("FILE FOLDER PATH", row->argument);
    return arena_format(arena, "--%s=%s", row->name, is_path ? path_absolute(arena, use.value) : use.value);
}

static void list_shaping_words(Options *options, Arena *arena, Uses *uses) {
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++)
        vec_each (use, uses)
            if (use->row == row && option_shapes_program(row))
                vec_push(&options->shaping_words, spell_use(arena, *use));
    vec_free(uses);
}

static void parse_words(Options *options, Arena *arena, int count, char **words) {
    options->command = count > 1 ? command_named(words[1]) : COMMAND_BUILD;
    const char *command = options->command ? arena_format(arena, "ilc %s", words[1]) : "ilc";
    if (options->command) {
        words++;
        count--;
    }
    const char *letters = list_letters(arena);
    const struct option *names = list_names(arena);
    Uses uses = {0};
    optind = 0; // makes getopt_long start afresh
    for (int index = 1;; index = optind) {
        int code = getopt_long(count, words, letters, names, NULL);
        if (code == -1)
            break;
        if (code == CODE_OPERAND) {
            if (!*words[index])
                console_fail(EXIT_BAD_USAGE, "the name of the input is empty");
            vec_push(&options->operands, words[index]);
            continue;
        }
        const OptionRow *row = find_row(options->command, code);
        if (!row && code != ':')
            console_fail(EXIT_BAD_USAGE, "%s: unknown option; see %s --help", words[index], command);
        if (!row || (optarg && !*optarg && !row->may_be_empty))
            console_fail(EXIT_BAD_USAGE, "%s: needs a value; see %s --help", words[index], command);
        row->apply((OptionUse){options, arena, optarg, (char *)options + row->offset});
        vec_push(&uses, (Use){row, optarg});
    }
    list_shaping_words(options, arena, &uses);
    for (int index = optind; index < count; index++) // after "--"
        vec_push(&options->operands, words[index]);
}

// In `ilc size WORD`, the word may be the program or a name to look up. It is the program if it looks like a path.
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

// A project's folder has no assembly of its own, since its build compiles one that lies deep in obj/.
static const char *program_in_question(const Options *options, Arena *arena) {
    Paths assemblies = folder_list(arena, ".", ".dll");
    const char *program = assemblies.count ? NULL : last_build_program(arena, options);
    vec_free(&assemblies);
    if (program)
        console_say("answering for %s, which was last built from here", program);
    return program ? program : discover_program(arena);
}

// Someone who asks about a program means the one that they built.
static void adopt_last_build(Options *options, Arena *arena) {
    enum { LONGEST_SHOWN = 200 }; // characters, since a project's build names each of its references
    if (!options->command || !command_infos[options->command].reads_program)
        return;
    if (!options->input && options->kind != OUTPUT_SHARED)
        options->input = program_in_question(options, arena);
    Paths last = options->input ? last_build_words(arena, options) : (Paths){0}, words = {0};
    options->built_name = last.count ? last.items[0] : NULL;
    Text shown = {0};
    vec_push(&words, "ilc");
    vec_push(&words, command_infos[options->command].name);
    for (uint32_t i = 1; i < last.count && !options->shaping_words.count; i++) {
        vec_push(&words, last.items[i]);
        text_format(&shown, " %s", last.items[i]);
    }
    if (shown.count) {
        console_say("answering for the last build, which had%.*s%s", LONGEST_SHOWN, shown.items,
                    shown.count > LONGEST_SHOWN ? "..." : "");
        parse_words(options, arena, (int)words.count, (char **)words.items);
    }
    vec_free(&shown);
    vec_free(&words);
    vec_free(&last);
}

// ---- Defaults

enum { DEFAULT_TOP = 15 }; // rows, so that a list and its heading fit on one screen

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

// ---- Checks

// Devices are never the same: any number of outputs may go to /dev/null.
static bool is_same_file(const char *first, const char *second) {
    struct stat one, other;
    return first && second && stat(first, &one) == 0 && stat(second, &other) == 0 && S_ISREG(one.st_mode) &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

#define OUTPUTS_OF(options)                                                                   \
    {(options)->output, (options)->header, (options)->output ? (options)->split_debug : NULL, \
     (options)->map,    (options)->dot,    (options)->report}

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

// Debuggers look beside the file that links lead to. A device or a pipe has no such place, and nor has a name that is
// as long as names can be. Without an output, the file only gives a measured executable its real size.
static void choose_symbol_file(Options *options, Arena *arena) {
    if (!options->input || options->keeps_symbols || options->strip || options->debug_lines ||
        options->level == LEVEL_NONE)
        return;
    const char *output = options->output ? options->output : options->built_name;
    output = output ? output : default_output(arena, options);
    struct stat status;
    if (options->output && stat(output, &status) == 0 && !S_ISREG(status.st_mode))
        return;
    bool is_link = options->output && lstat(output, &status) == 0 && S_ISLNK(status.st_mode);
    const char *path = arena_format(arena, "%s.dbg", is_link ? path_resolve(arena, output) : output);
    if (strlen(path_name(path)) > NAME_MAX)
        return;
    options->split_debug = path;
    options->strip = true;
}

static void check_outputs(Options *options, Arena *arena) {
    if (options->sysroot && options->wants_old_glibc)
        console_fail(EXIT_BAD_USAGE, "--old-glibc: cannot be combined with --sysroot");
    if (options->header && options->kind != OUTPUT_SHARED)
        console_fail(EXIT_BAD_USAGE, "--header: needs --shared");
    if (options->split_debug && !options->output && !options->command)
        console_fail(EXIT_BAD_USAGE, "--split-debug: needs -o FILE when there are reports");
    if (options->strip && options->debug_lines && !options->split_debug)
        console_fail(EXIT_BAD_USAGE, "--strip: would remove what -g adds; keep that with --split-debug FILE");
    if (options->strip && options->keeps_symbols)
        console_fail(EXIT_BAD_USAGE, "--strip: cannot be combined with --keep-symbols");
    options->debug_lines |= options->split_debug != NULL;
    choose_symbol_file(options, arena);
    const char *outputs[] = OUTPUTS_OF(options);
    for (size_t second = 1; second < COUNT_OF(outputs); second++)
        for (size_t first = 0; first < second; first++)
            keep_apart(arena, outputs[first], outputs[second]);
}

static void settle_dynamic_level(Options *options) {
    if (options->defer && options->dynamic == DYNAMIC_NONE)
        console_fail(EXIT_BAD_USAGE, "--defer: cannot be combined with --dynamic none");
    options->may_need_loading = options->dynamic == DYNAMIC_AUTO;
    if (options->defer && options->dynamic == DYNAMIC_AUTO)
        options->dynamic = DYNAMIC_CODE;
    if (options->trusts_annotations && options->dynamic >= DYNAMIC_CODE)
        console_fail(EXIT_BAD_USAGE, "--reflection annotated: cannot be combined with %s",
                     options->defer ? "--defer" : "--dynamic code or load");
    if (options->trusts_annotations)
        options->dynamic = DYNAMIC_NONE;
}

static void settle_processor(Options *options) {
    const Target *target = options->target;
    codegen_choose_processor(target->processor);
    if (!options->cpu) {
        options->cpu = target->cpu;
        options->upper_cpu = target->upper_cpu;
    }
    bool is_host = target == target_of_host();
    if (same_text(options->cpu, "native") && !is_host)
        console_fail(EXIT_BAD_USAGE, "--cpu native: this machine is not %s; try %s", target->name, target->some_cpus);
    if (!codegen_knows_cpu(options->cpu))
        console_fail(EXIT_BAD_USAGE, "--cpu %s: unknown processor; try %s%s", options->cpu, is_host ? "native, " : "",
                     target->some_cpus);
}

void options_parse(Options *options, Arena *arena, int argc, char **argv) {
    *options = (Options){.target = target_of_host(),
                         .cache_folder = default_cache_folder(arena),
                         .threads = core_count(),
                         .top = DEFAULT_TOP};
    Arguments arguments = arguments_expand(arena, argc, argv);
    parse_words(options, arena, (int)arguments.words.count, arguments.words.items);
    sort_operands(options);
    adopt_last_build(options, arena);
    settle_processor(options);
    settle_dynamic_level(options);
    if (options->dot_focus && !options->dot)
        console_fail(EXIT_BAD_USAGE, "--dot-focus: needs --dot FILE");
    if (options->dot_focus && options->dot_scope == SCOPE_PACKAGES)
        console_fail(EXIT_BAD_USAGE, "--dot-focus: cannot be combined with --dot-scope packages");
    if (options->command == COMMAND_SIZE)
        options->dot_scope = SCOPE_PACKAGES;
    if (!options->input && options->kind == OUTPUT_SHARED)
        console_fail(EXIT_BAD_USAGE, "--shared: needs the library's assembly, as in ilc LIBRARY.dll --shared");
    if (!options->input && command_infos[options->command].reads_program)
        options->input = discover_program(arena);
    if (!options->command && !options->output && !options->map && !options->dot && !options->report &&
        !options->dumps_profile && !options->forecast_truth)
        options->output = default_output(arena, options);
    options->makes_folder = options->output && ends_with(options->output, "/");
    if (options->makes_folder)
        options->output = arena_format(arena, "%s%s", options->output, default_output(arena, options));

    check_outputs(options, arena);
    options_protect_input(options, options->input);
    options_protect_input(options, options->profile);
    if (options->dumps_profile && !options->profile)
        console_fail(EXIT_BAD_USAGE, "--dump-profile: needs --profile-use");
    if (options->profile && options->generates_profile)
        console_fail(EXIT_BAD_USAGE, "--profile-use: cannot be combined with --profile-generate");
    if (options->generates_profile && !options->has_chosen_quick)
        options->quick = QUICK_FOR_ALL;
    vec_each (path, &arguments.files)
        options_protect_input(options, *path);
    vec_free(&arguments.words);
    vec_free(&arguments.files);
}
