// The collector reads stacks conservatively, so a slot that a frame never writes keeps alive whatever an earlier call
// left there. A program that drops an object and then asks for a collection expects it to die. So the dead part of the
// stack is cleared before each call that leads to such a request.
#ifndef ILC_EMIT_LOWER_STALE_FRAMES_H
#define ILC_EMIT_LOWER_STALE_FRAMES_H

#include "ilc/analysis/mark/world.h"

// The set of IrSymbols that ask for a collection, themselves or through a few direct calls. The caller frees it.
Map find_collecting_code(const World *world);

#endif
