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
    const char *help_start, *help_end;       // what --help prints before and after the options
} CommandInfo;

extern const CommandInfo command_infos[COMMAND_COUNT];

// COMMAND_BUILD for a word that names no command.
Command command_named(const char *word);

#endif
