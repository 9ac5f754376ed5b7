// A function's parameters, results, arguments and locals.
#ifndef ILC_FRONT_IMPORT_FRAME_H
#define ILC_FRONT_IMPORT_FRAME_H

#include "ilc/front/import/internal.h"

void begin_function(Importer *im); // declares its parameters and results
void declare_variables(Importer *im);
void emit_return(Importer *im, Operand result);

#endif
