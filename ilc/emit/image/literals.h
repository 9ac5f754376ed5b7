#ifndef ILC_EMIT_IMAGE_LITERALS_H
#define ILC_EMIT_IMAGE_LITERALS_H

#include "ilc/emit/image/image.h"

// Adds `ilc_literals`, in which String.Intern looks first, if the program interns strings.
void image_add_literals(Image *image, const World *world);

#endif
