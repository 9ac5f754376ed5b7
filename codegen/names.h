// LLVM and the linker give a meaning to some names, such as "llvm.trap", ".Lname" and "name@version". A generated
// symbol with such a name is linked under an escaped one, which is then changed back in the executable.
#ifndef CODEGEN_NAMES_H
#define CODEGEN_NAMES_H

#include "codegen/ir/ir.h"

bool name_is_escaped(const IrSymbol *symbol);
// The symbol's name in object files. An escaped one is made in the arena.
const char *name_in_objects(const IrSymbol *symbol, Arena *arena);
// Returns an error as text to free, or NULL.
char *names_restore(const char *executable);

#endif
