// The words of the command line, with each @FILE replaced by the words in that file.
#ifndef ILC_DRIVER_ARGUMENTS_H
#define ILC_DRIVER_ARGUMENTS_H

#include "support/files.h"

typedef struct {
    VEC(char *) words;
    Paths files; // those that were read
} Arguments;

// In a file, white space parts words, single or double quotes keep it, and a word that starts with # begins a comment.
// Backslashes are plain. Exits with a message on any fault.
Arguments arguments_expand(Arena *arena, int argc, char **argv);

#endif
