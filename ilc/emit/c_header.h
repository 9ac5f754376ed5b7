// Declares a shared library's entry points for C and C++, with the structs and function pointers that they take.
#ifndef ILC_EMIT_C_HEADER_H
#define ILC_EMIT_C_HEADER_H

#include "ilc/front/import/import.h"

void c_header_write(Text *out, const Module *library, ExportList exports);

#endif
