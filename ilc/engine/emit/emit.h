// What the files of this folder share. They serve runtime/managed/Engine/Emit; see docs/emit.md.
#ifndef ILC_ENGINE_EMIT_EMIT_H
#define ILC_ENGINE_EMIT_EMIT_H

#include "ilc/engine/engine.h"
#include "ilc/front/types/bound.h"

// Runs `work` inside the engine. It gets `subject`, and gives anything but NULL; so does this, unless the work fails.
const void *emit_run(const void *(*work)(void *subject), void *subject);

#endif
