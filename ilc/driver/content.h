// Content: the files of the input's folder that the program may read, and that are not compiled into it.
#ifndef ILC_DRIVER_CONTENT_H
#define ILC_DRIVER_CONTENT_H

#include "ilc/driver/beside.h"
#include "ilc/driver/options.h"

// With `-o FOLDER/` copies it there. Otherwise names what the executable's folder lacks, and copies only the folders
// of assemblies that the program may load.
void place_content(Beside *beside, const Options *options);

#endif
