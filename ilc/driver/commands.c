#include "ilc/driver/commands.h"

#include "support/text.h"

#define NAME_HELP                                                                                \
    "NAME is a method, a type or a static field, as in C# or as in the map. It may be partial\n" \
    "and in any letter case.\n"

static const char BUILD_HELP[] = "Usage: ilc [PROGRAM.dll] [OPTIONS] [@FILE]\n"
                                 "       ilc COMMAND ...\n"
                                 "\n"
                                 "Compiles a .NET 10 program to a native Linux executable that runs without .NET.\n"
                                 "With no PROGRAM.dll it takes the one program in the current folder.\n"
                                 "\n"
                                 "Commands, each with its own --help:\n"
                                 "  why NAME              the chain of causes that keeps something in the program\n"
                                 "  why-not NAME          the condition that failed, so that something was pruned\n"
                                 "  size                  the executable's bytes by package, type and cause\n"
                                 "  diff OLD NEW          what changed between two maps\n"
                                 "  heap SNAPSHOT         what a heap snapshot holds, and what keeps it alive\n";

static const char WHY_HELP[] =
    "Usage: ilc why [PROGRAM.dll] NAME [OPTIONS]\n"
    "\n"
    "Shows the shortest chain of causes that keeps NAME in the program, and what would remove it.\n" NAME_HELP "\n";

static const char WHY_NOT_HELP[] =
    "Usage: ilc why-not [PROGRAM.dll] NAME [OPTIONS]\n"
    "\n"
    "Shows the condition that failed, so that NAME was pruned. It generates no code.\n" NAME_HELP "\n";

static const char SIZE_HELP[] =
    "Usage: ilc size [PROGRAM.dll] [NAME] [OPTIONS]\n"
    "\n"
    "Divides the executable's bytes by package, assembly, namespace, type and generic definition.\n"
    "Then it lists the causes that retain most, and the changes that would save most. With NAME, it\n"
    "lists what matches.\n" NAME_HELP "\n";

static const char DIFF_HELP[] = "Usage: ilc diff OLD.xml NEW.xml [OPTIONS]\n"
                                "\n"
                                "Shows what grew, shrank, came and went between two maps, of ilc or of NativeAOT.\n"
                                "\n";

static const char HEAP_HELP[] =
    "Usage: ilc heap [OLD] SNAPSHOT [OPTIONS]\n"
    "\n"
    "Lists the types in a heap snapshot by count, own size and retained size. With two snapshots it\n"
    "shows what grew. A program that was built with --heap-snapshots writes one to $ILC_HEAP_SNAPSHOT\n"
    "at exit, and a numbered one on SIGUSR2.\n"
    "\n";

static const char EXIT_STATUS[] =
    "\nExit status: 0 on success, 1 for input that cannot be compiled, 2 for a wrong command line.\n";
static const char SEE_BUILD[] =
    "\nThe options for input and code are those of a build: see ilc --help. Without any, the answer\n"
    "is for the last build of the program.\n";

const CommandInfo command_infos[COMMAND_COUNT] = {
    [COMMAND_BUILD] = {"", "[PROGRAM.dll]", true, 0, 0, BUILD_HELP, EXIT_STATUS},
    [COMMAND_WHY] = {"why", "[PROGRAM.dll] NAME", true, 1, 1, WHY_HELP, SEE_BUILD},
    [COMMAND_WHY_NOT] = {"why-not", "[PROGRAM.dll] NAME", true, 1, 1, WHY_NOT_HELP, SEE_BUILD},
    [COMMAND_SIZE] = {"size", "[PROGRAM.dll] [NAME]", true, 0, 1, SIZE_HELP, SEE_BUILD},
    [COMMAND_DIFF] = {"diff", "OLD.xml NEW.xml", false, 2, 2, DIFF_HELP, ""},
    [COMMAND_HEAP] = {"heap", "[OLD] SNAPSHOT", false, 1, 2, HEAP_HELP, ""},
};

Command command_named(const char *word) {
    for (Command command = COMMAND_WHY; command < COMMAND_COUNT; command++)
        if (same_text(word, command_infos[command].name))
            return command;
    return COMMAND_BUILD;
}
