// Methods that each type gets without declaring them, and the selectors that find them by an object's type.
//
// A selector is a virtual method that the compiler makes up. It takes a slot only if the program calls it, so a program
// pays only for the kinds that it uses.
#ifndef ILC_FRONT_TYPES_IMPLICIT_H
#define ILC_FRONT_TYPES_IMPLICIT_H

#include "ilc/front/types/types.h"

// The class library's numbers for Delegate.GetThunk come first.
typedef enum {
    THUNK_MULTICAST,
    THUNK_CLOSED_STATIC,
    THUNK_OPEN_STATIC,
    THUNK_SHARED_GENERIC, // never made, since each instantiation has its own code
    THUNK_OPEN_INSTANCE,
    THUNK_OBJECT_ARRAY,
    THUNK_NATIVE, // calls a native function; it has no selector
    THUNK_KIND_COUNT
} ThunkKind;

Method *delegate_invoke(Type *delegate);
// Delegate types whose signatures differ only in their classes share the thunks that just pass arguments on.
Method *delegate_thunk(Type *delegate, ThunkKind kind);

// Selects that thunk of a delegate.
Method *thunk_selector(Universe *universe, ThunkKind kind);
// A type that is not generic, and that native code could use: a delegate, or one with a sequential or explicit layout.
bool type_may_be_marshalled(Type *type);
// Selects `generic<T>(object)` for an object of such a type T. For any other object T is Object.
Method *marshalling_selector(Method *generic);

// The function that decides whether a clause of the method takes an exception. It gets the frame and the exception.
Method *filter_method(Method *method, uint32_t clause);

// For method_resolve.
Method *selected_method(Method *selector, Type *type);

#endif
