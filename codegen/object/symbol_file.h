// Moves what only debuggers and profilers read out of a linked file, into one that they find beside it.
#ifndef CODEGEN_OBJECT_SYMBOL_FILE_H
#define CODEGEN_OBJECT_SYMBOL_FILE_H

#include "codegen/codegen.h"

// Writes link->debug_file, and shortens `output`. Gives NULL, or a message that the caller frees.
char *split_symbol_file(const LinkSetup *link, const char *output);

#endif
