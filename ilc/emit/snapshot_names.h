// Gives a program what it needs to write heap snapshots: the names of its types, fields, statics and handlers.
#ifndef ILC_EMIT_SNAPSHOT_NAMES_H
#define ILC_EMIT_SNAPSHOT_NAMES_H

#include "ilc/emit/image/image.h"

// Adds an IlcHeapLegend to the image, which brings in the runtime's part.
void heap_legend_write(const World *world, Image *image);

#endif
