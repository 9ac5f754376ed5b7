// How each method appears in a stack trace.
#ifndef ILC_DRIVER_PHASES_FRAMES_H
#define ILC_DRIVER_PHASES_FRAMES_H

#include "codegen/codegen.h"
#include "ilc/front/import/import.h"

typedef struct Frames Frames;

Frames *frames_new(Imports *imports, bool is_for_debugger);
// As CodegenJob.describe. Any thread may call it.
bool frames_describe(Frames *frames, Method *method, uint32_t il_offset, bool is_inlined, FrameSource *frame);

#endif
