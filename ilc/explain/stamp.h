// Hashes that tell whether two runs of ilc compile the same program in the same way.
#ifndef ILC_EXPLAIN_STAMP_H
#define ILC_EXPLAIN_STAMP_H

#include "ilc/driver/inputs.h"

// Of the program's path, and the options that shape it.
Key stamp_command(const Options *options);
// Of those, of the compiler, and of every file that the compilation may read.
Key stamp_inputs(const Options *options, const Inputs *inputs);

#endif
