// What the image has, as its directory tells. Only the thread inside the engine may ask.
#ifndef ILC_ENGINE_DIRECTORY_H
#define ILC_ENGINE_DIRECTORY_H

#include "ilc/emit/image/dispatch_forms.h"
#include "ilc/front/import/import.h"
#include "runtime/format/engine.h"

void directory_open(Universe *opened);

// NULL if the image lacks it. Not for a thread static.
void *directory_address(Symbol *symbol);
// False if the image lacks it. Otherwise gives its distance from ilc_allocator, which is the same on every thread.
bool directory_thread_static(Field *field, int32_t *distance);

// The reverse: the Method or Field of a handle's record, the type of one of the image's MethodTables, and the method
// that has this address, or NULL.
void *directory_member(uint32_t record);
Type *directory_type(const IlcMethodTable *table);
Method *directory_method_at(const void *code);

// How many slots the selectors of this type need. For a definition, those of all its instantiations count.
uint32_t directory_slot_count(Type *owner);
uint32_t directory_test_byte_count(void);
TypeTest directory_test(Type *tested);

// How the image's code was imported.
Census directory_census(void);
const char *directory_switch(const char *name); // NULL unless it was folded

#endif
