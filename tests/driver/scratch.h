// Runs each test in an empty folder, with an arena.
#ifndef TESTS_DRIVER_SCRATCH_H
#define TESTS_DRIVER_SCRATCH_H

#include "ilc/driver/options.h"
#include "tests/unit.h"

extern Arena scratch_arena;

int scratch_enter(void **state);
int scratch_leave(void **state);
#define scratch_test(name) cmocka_unit_test_setup_teardown(name, scratch_enter, scratch_leave)

// Makes the folders too.
void scratch_write(const char *path, const char *contents);
const char *scratch_read(const char *path);
// Parses a command line whose words are parted by single spaces. The result lasts until the next call.
const Options *scratch_parse(const char *line);

#endif
