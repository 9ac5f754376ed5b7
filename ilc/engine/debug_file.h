// Describes one installed function to a debugger: an ELF file with its name, its lines and its frame, in DWARF 4.
#ifndef ILC_ENGINE_DEBUG_FILE_H
#define ILC_ENGINE_DEBUG_FILE_H

#include "ilc/engine/installed.h"

Text debug_file_of(Installed *function);

#endif
