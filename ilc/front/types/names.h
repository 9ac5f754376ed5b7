// The ways in which types and members are spelled. Each appends to `text`, and none fails.
#ifndef ILC_FRONT_TYPES_NAMES_H
#define ILC_FRONT_TYPES_NAMES_H

#include "ilc/front/types/symbols.h"

// As C# would: "System.Collections.Generic.List<int>", "Zoo.Sparrow.Call(string)".
void name_type(Text *text, Type *type);
void name_method(Text *text, Method *method);
void name_field(Text *text, Field *field);
void name_symbol(Text *text, const Symbol *symbol);

// As NativeAOT's symbols: "zoo_Zoo_Sparrow__Call", "S_P_CoreLib_System_Collections_Generic_List_1<Int32>__Add", with
// its numbering of overloads. Different things may still get one name.
void mangle_type(Text *text, Type *type);
void mangle_method(Text *text, Method *method);
void mangle_field(Text *text, Field *field);

// As in the JIT's stack traces: "Zoo.Cage`1.Door", "Open[TKey]" and "(Int32 times, T[] items)".
void trace_owner(Text *text, Method *method);
void trace_name(Text *text, Method *method);
void trace_parameters(Text *text, Method *method);

#endif
