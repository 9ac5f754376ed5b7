// A universe over the class library that the build restored.
#ifndef TESTS_TYPES_PACK_H
#define TESTS_TYPES_PACK_H

#include "ilc/front/types/types.h"

#define PACK_CORELIB_FOLDER PACK_FOLDER "/native"
#define PACK_FRAMEWORK_FOLDER PACK_FOLDER "/lib/net10.0"

Universe *pack_universe(void);

#endif
