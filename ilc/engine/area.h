// The memory in which the engine's code and data lie. All of it is within 2 GB of the image, so 32-bit distances reach
// both ways, and none is ever writable and executable at once. Only the thread inside the engine may call these.
#ifndef ILC_ENGINE_AREA_H
#define ILC_ENGINE_AREA_H

#include "runtime/format/engine.h"

// Zeroed, and never freed. The collector does not look at the first kind, and scans the second like statics.
void *area_data(size_t size, size_t alignment);
void *area_roots(size_t size, size_t alignment);

// A new stub, whose cell leads to ilc_first_call.
const void *area_stub(IlcStubCell **cell);
// The cell of a stub from area_stub, or NULL for any other address.
IlcStubCell *area_cell_of(const void *address);
// Code that jumps to `target` if the call passes this selector, and else to `otherwise`. It keeps the selector.
const void *area_selector_test(const IlcHandle *selector, const void *target, const void *otherwise);
// Code that counts down and jumps to `target`. Once the counter is negative, it makes a first call with the cell
// instead.
const void *area_countdown(const int64_t *counter, const void *target, const IlcStubCell *cell);

// Any thread may ask.
bool area_holds_code(const void *address);

// Calls `work` on the engine's own stack. It must return, and not leave by a failure.
void area_run_on_stack(void (*work)(void *context), void *context);

#endif
