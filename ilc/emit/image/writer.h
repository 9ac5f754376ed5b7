// What the files of this folder share while they write the image.
#ifndef ILC_EMIT_IMAGE_WRITER_H
#define ILC_EMIT_IMAGE_WRITER_H

#include "ilc/emit/image/drafts.h"
#include "ilc/emit/image/image.h"

// For data that has no symbol in the world, since only the runtime or the linker knows its name.
Draft draft_named(Image *image, const char *name, DataSection section);
// Moves the draft into the image.
void draft_finish(Draft *draft, Image *image, const char *kind);

#endif
