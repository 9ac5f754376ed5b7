// Warnings about methods. They are gathered while a world is marked, and told once it is known which of those methods
// can run. Each method of the program's own gets one, with its line, and each package gets one for all of its methods.
#ifndef ILC_DRIVER_PHASES_CONCERNS_H
#define ILC_DRIVER_PHASES_CONCERNS_H

#include "ilc/driver/console.h"
#include "ilc/driver/phases/compilation.h"

// `deed` continues a sentence that starts with the method's name, and is copied. `position` may be NULL.
void note_concern(Compilation *compilation, Diagnostic code, Method *method, const IrPosition *position,
                  const char *deed);
// For a method that cannot be compiled, and so throws if it is called.
void note_failure(Compilation *compilation, Method *method, const Failure *failure);
// Prints those of the methods that this world holds, and forgets all.
void tell_concerns(Compilation *compilation, const World *world);

#endif
