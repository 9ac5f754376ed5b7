// Every option of the command line. Parsing and --help both follow this one table.
#ifndef ILC_DRIVER_OPTION_TABLE_H
#define ILC_DRIVER_OPTION_TABLE_H

#include "ilc/driver/options.h"

// One use of an option on the command line.
typedef struct {
    Options *options;
    Arena *arena;
    const char *value; // NULL if the option has no argument
    void *field;       // the member of `options` that the row's `offset` names
} OptionUse;

// A row with neither a name nor a letter is only text for --help.
typedef struct {
    const char *name;     // after "--"; may be NULL
    char letter;          // after "-"; may be zero
    const char *argument; // as --help spells it, or NULL if there is none
    uint32_t commands;    // a bit for each Command that takes the option
    const char *help;     // may have several lines
    void (*apply)(OptionUse use);
    size_t offset;
    bool may_be_empty;  // said of the argument
    bool is_incidental; // it changes nothing in the executable
} OptionRow;

// In the order of --help. An option has several rows if its help differs between commands.
extern const OptionRow option_rows[];
extern const size_t option_row_count;

static inline bool option_is_for(const OptionRow *row, Command command) {
    return row->commands & 1U << command;
}

// Whether it is among the options that decide what a program is compiled to.
bool option_shapes_program(const OptionRow *row);

#endif
