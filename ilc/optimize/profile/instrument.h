// Makes a program count its blocks, branches and indirect calls.
#ifndef ILC_OPTIMIZE_PROFILE_INSTRUMENT_H
#define ILC_OPTIMIZE_PROFILE_INSTRUMENT_H

#include "ilc/emit/image/image.h"

typedef struct Counters Counters;

// Gives each method of the imported world a record.
Counters *counters_new(const World *imported);
// Gives a counting copy of a method's imported body. Any thread may call it.
IrFunction *counters_instrument(const Counters *counters, Method *method);
// Adds the records to the image of the final world.
void counters_write(const Counters *counters, const World *world, const char *default_path, Image *image);

#endif
