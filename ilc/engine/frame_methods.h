// From a frame of a stack trace (format/abi.h), in the image or in installed code, to its method.
#ifndef ILC_ENGINE_FRAME_METHODS_H
#define ILC_ENGINE_FRAME_METHODS_H

#include "ilc/front/types/types.h"

// The definition, as on the JIT. NULL for a frame that the JIT would not have, such as a stub's. From inside the
// engine.
Method *frame_method(uintptr_t frame);

#endif
