// The cache remembers what was last built and how, for the questions that follow.
#ifndef ILC_DRIVER_LAST_BUILD_H
#define ILC_DRIVER_LAST_BUILD_H

#include "ilc/driver/options.h"

void last_build_remember(const Options *options);
// The program that the last build in this folder compiled, or NULL.
const char *last_build_program(Arena *arena, const Options *options);
// The name of the output, and then the shaping words, of the program's last build that was started in this folder, or
// else in the nearest folder above the program. A build from anywhere else may well be someone else's. Empty if there
// was none.
Paths last_build_words(Arena *arena, const Options *options);

#endif
