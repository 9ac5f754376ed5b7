// How each method appears in a stack trace.
#ifndef ILC_FRONT_IMPORT_TRACES_H
#define ILC_FRONT_IMPORT_TRACES_H

#include "codegen/ir/frame_source.h"
#include "ilc/front/import/import.h"

typedef struct Frames Frames;

// With an engine, frames also say where their methods are defined.
Frames *frames_new(Imports *imports, bool is_for_debugger, bool has_engine);
void frames_free_all(Frames *frames); // with the names that it gave
// The method that a trace shows for this one's code.
Method *frames_shown_method(Method *method);
// False if the method never has a frame of its own once it is inlined. It loads nothing and takes no lock.
bool frames_may_show_inlined(Method *method);
// As CodegenJob.describe. Any thread may call it.
bool frames_describe(Frames *frames, Method *method, uint32_t il_offset, bool is_inlined, FrameSource *frame);

#endif
