// The lines that a program with an engine records, and that --keep reads back. Each names one piece of compiled code:
//
//     <Code Type="Shop.Cart, Shop" Name="Find" Parameters="(T key)"><GenericArgument Name="System.Guid, …"/></Code>
//
// Code that the compiler makes has a Kind, and the method that it serves inside it, or else the types of its signature,
// of which the result is the first:
//
//     <Code Kind="invoker" Type="System.Object, …" Name="InvokeThunk" Number="1"><Type Name="System.Void, …"/></Code>
#ifndef ILC_ANALYSIS_REFLECT_RECORDED_H
#define ILC_ANALYSIS_REFLECT_RECORDED_H

#include "ilc/front/types/types.h"

// Code of another kind is reached only from the method that it is a part of, so it needs no line.
static const char *const recorded_kinds[METHOD_KIND_COUNT] = {
    [METHOD_DECLARED] = "method",
    [METHOD_UNBOXING_STUB] = "unboxer",
    [METHOD_DELEGATE_THUNK] = "delegate thunk",
    [METHOD_FIELD_HELPER] = "field helper",
    [METHOD_INVOKE_THUNK] = "invoker", // its number is 1 if the code that it calls takes `this`
    [METHOD_STATIC_LOCATOR] = "locator",
    [METHOD_DISPATCHER] = "dispatcher",
};

#endif
