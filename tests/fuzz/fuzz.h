// What the fuzz targets share. Each target feeds one parser, which may refuse its input but never crash or hang.
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "ilc/front/import/import.h"

// A target defines this. It answers whether the parser took the input without any failure.
bool fuzz_one(const uint8_t *bytes, size_t size);

// Writes a file in a folder that is removed at exit, and gives its path. The next call removes the file.
const char *fuzz_file(const char *name, const uint8_t *bytes, size_t size);
// Opens the bytes as one more assembly of the universe, or gives NULL.
Module *fuzz_module(Universe *universe, const uint8_t *bytes, size_t size);
// An importer for the sample program, in a new universe.
ImportSetup fuzz_sample(void);

// Loading the class library costs far more than one input, so a universe serves this many.
enum { INPUTS_PER_UNIVERSE = 500 };

#endif
