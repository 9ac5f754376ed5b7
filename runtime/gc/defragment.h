// Moves small objects out of sparse spans, so that those become free pages.
#ifndef RUNTIME_GC_DEFRAGMENT_H
#define RUNTIME_GC_DEFRAGMENT_H

#include <stddef.h>

// Comes after a full collection has swept, in its pause and on an attached thread. It leaves the heap swept.
void gc_defragment(size_t live_bytes);

#endif
