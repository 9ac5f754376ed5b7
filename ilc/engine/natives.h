// The native functions and data that were linked for the engine's code: the runtime's, libm's and the shims'.
#ifndef ILC_ENGINE_NATIVES_H
#define ILC_ENGINE_NATIVES_H

#include "ilc/front/metadata/metadata.h"

// NULL if the executable lacks it. For a thread-local, it is the address on the calling thread.
void *native_address(const char *name);
// As ImportSetup.is_direct answered while the image was compiled.
bool native_is_direct(NativeImport import);

#endif
