// The commands that ilc has besides compiling: `ilc why`, `ilc size` and their like.
#ifndef ILC_DRIVER_COMMANDS_H
#define ILC_DRIVER_COMMANDS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    COMMAND_BUILD, // has no word of its own
    COMMAND_WHY,
    COMMAND_WHY_NOT,
    COMMAND_SIZE,
    COMMAND_DIFF,
    COMMAND_HEAP,
    COMMAND_COUNT
} Command;

typedef struct {
    const char *name;
    const char *operands;                    // as the usage line spells them
    bool reads_program;                      // and so takes the options that decide what a program holds
    uint32_t fewest_operands, most_operands; // besides the program
    const char *help;
} CommandInfo;

extern const CommandInfo command_infos[COMMAND_COUNT];

// COMMAND_BUILD for a word that names no command.
Command command_named(const char *word);
// Whether a command takes the option that has this long name; "" stands for one that has only a letter.
bool command_takes(Command command, const char *option);

#endif
