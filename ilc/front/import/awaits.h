// Recognises the IL that the C# compiler writes for async methods and for `await`. Neither function fails.
#ifndef ILC_FRONT_IMPORT_AWAITS_H
#define ILC_FRONT_IMPORT_AWAITS_H

#include "ilc/front/types/types.h"

// Whether the call at this offset is all that an `await` is applied to, with or without ConfigureAwait. If the task
// that it gives has completed, the caller then takes its result and keeps nothing.
bool is_awaited_call(Method *caller, uint32_t offset);

// For an `async Task<T>` method, the field of its state machine that holds its builder. Otherwise NULL. The state
// machine is then a struct, and the builder's task is read only to be returned.
Field *task_builder_of(Method *method);

#endif
