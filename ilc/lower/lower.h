// Replaces managed operations by loads, stores and calls, as the runtime's ABI and the image lay things out.
#ifndef ILC_LOWER_LOWER_H
#define ILC_LOWER_LOWER_H

#include "ilc/image/dispatch.h"

// Gives a new function for code generation. Any thread may call it. `collecting` comes from stale_frames.h.
IrFunction *lower_function(const World *world, const Dispatch *dispatch, const Map *collecting,
                           const IrFunction *function, uint8_t tier);

#endif
