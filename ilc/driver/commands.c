#include "ilc/driver/commands.h"

#include "support/text.h"

#define NAME_HELP                                                                                \
    "NAME is a method, a type or a static field, as in C# or as in the map. It may be partial\n" \
    "and in any letter case.\n"
#define JSON_HELP "  --json        answer in JSON\n"
#define TOP_HELP "  --top COUNT   the most rows in each list (default 15; 0 for all)\n"
#define LAST_HELP "  -h, --help    print this text\n"
#define PROGRAM_HELP "\nThe options for input and code are those of a build: see ilc --help.\n"

static const char WHY_HELP[] =
    "Usage: ilc why [PROGRAM.dll] NAME [OPTIONS]\n"
    "\n"
    "Shows the shortest chain of causes that keeps NAME in the program. It generates no code.\n" NAME_HELP "\n"
    "  --dot FILE    draw the chain, for Graphviz\n" TOP_HELP JSON_HELP LAST_HELP PROGRAM_HELP;

static const char WHY_NOT_HELP[] =
    "Usage: ilc why-not [PROGRAM.dll] NAME [OPTIONS]\n"
    "\n"
    "Shows the condition that failed, so that NAME was pruned. It generates no code.\n" NAME_HELP
    "\n" TOP_HELP JSON_HELP LAST_HELP PROGRAM_HELP;

static const char SIZE_HELP[] =
    "Usage: ilc size [PROGRAM.dll] [NAME] [OPTIONS]\n"
    "\n"
    "Divides the executable's bytes by assembly, namespace, type and generic definition, and lists\n"
    "the nodes that retain most: what would go if they went. With NAME, it lists what matches.\n" NAME_HELP
    "\n" TOP_HELP JSON_HELP LAST_HELP PROGRAM_HELP;

static const char DIFF_HELP[] = "Usage: ilc diff OLD.xml NEW.xml [OPTIONS]\n"
                                "\n"
                                "Shows what grew, shrank, came and went between two maps, of ilc or of NativeAOT.\n"
                                "\n" TOP_HELP JSON_HELP LAST_HELP;

static const char HEAP_HELP[] =
    "Usage: ilc heap [OLD] SNAPSHOT [OPTIONS]\n"
    "\n"
    "Lists the types in a heap snapshot by count, own size and retained size. With two snapshots it\n"
    "shows what grew. A program that was built with --heap-snapshots writes one to $ILC_HEAP_SNAPSHOT\n"
    "at exit, and a numbered one on SIGUSR2.\n"
    "\n"
    "  --why TYPE    show the paths from the roots that keep objects of TYPE alive\n"
    "  --dot FILE    with --why: draw those paths, for Graphviz\n" TOP_HELP JSON_HELP LAST_HELP;

const CommandInfo command_infos[COMMAND_COUNT] = {
    [COMMAND_BUILD] = {"", "[PROGRAM.dll]", true, 0, 0, NULL},
    [COMMAND_WHY] = {"why", "[PROGRAM.dll] NAME", true, 1, 1, WHY_HELP},
    [COMMAND_WHY_NOT] = {"why-not", "[PROGRAM.dll] NAME", true, 1, 1, WHY_NOT_HELP},
    [COMMAND_SIZE] = {"size", "[PROGRAM.dll] [NAME]", true, 0, 1, SIZE_HELP},
    [COMMAND_DIFF] = {"diff", "OLD.xml NEW.xml", false, 2, 2, DIFF_HELP},
    [COMMAND_HEAP] = {"heap", "[OLD] SNAPSHOT", false, 1, 2, HEAP_HELP},
};

Command command_named(const char *word) {
    for (Command command = COMMAND_WHY; command < COMMAND_COUNT; command++)
        if (same_text(word, command_infos[command].name))
            return command;
    return COMMAND_BUILD;
}

enum {
    BUILD = 1 << COMMAND_BUILD,
    WHY = 1 << COMMAND_WHY,
    HEAP = 1 << COMMAND_HEAP,
    EVERY_COMMAND = (1 << COMMAND_COUNT) - 1
};

// An option that is not listed is for the commands that read a program.
static const struct {
    const char *option;
    uint32_t commands;
} takers[] = {
    {"help", EVERY_COMMAND},
    {"json", EVERY_COMMAND & ~BUILD},
    {"top", EVERY_COMMAND & ~BUILD},
    {"output", BUILD},
    {"header", BUILD},
    {"split-debug", BUILD},
    {"map", BUILD},
    {"report", BUILD},
    {"dot", BUILD | WHY | HEAP},
    {"dot-scope", BUILD},
    {"dot-focus", BUILD},
    {"forbid", BUILD},
    {"max-size", BUILD},
    {"why", HEAP},
};

bool command_takes(Command command, const char *option) {
    for (size_t i = 0; i < COUNT_OF(takers); i++)
        if (same_text(takers[i].option, option))
            return takers[i].commands & 1U << command;
    return command_infos[command].reads_program;
}
