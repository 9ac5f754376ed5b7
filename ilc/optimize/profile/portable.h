// How the built-in profile names methods, instantiations and blocks, so that the names hold in other programs, for
// other processors, and after most patches of .NET.
#ifndef ILC_OPTIMIZE_PROFILE_PORTABLE_H
#define ILC_OPTIMIZE_PROFILE_PORTABLE_H

#include "codegen/ir/ir.h"
#include "ilc/front/types/symbols.h"
#include "support/text.h"

// The method whose IL this one has, or replaces. NULL if the compiler made it.
static inline Method *declared_method(Method *method) {
    method = method->kind == METHOD_ORIGINAL ? method->target : method;
    return method->kind == METHOD_DECLARED ? method : NULL;
}

// These append to `text`, and take declared methods.
void name_definition(Text *text, const Type *type);   // as reflection spells it, without its assembly
void name_overload(Text *text, const Method *method); // "NAME/PARAMETERS", which several overloads may share
// That, and "/SIZE" of its IL. The size tells overloads apart, and keeps old counts from a method that has changed.
void name_row(Text *text, const Method *method);

// A *pattern* is an instantiation in which each type from outside the framework stands for any such type: a class for a
// class, a struct for a struct and an enum for an enum. These give its hash.
uint32_t
arguments_pattern(const Method *method);       // among the instantiations of its definition; zero if it is not generic
uint32_t target_pattern(const Symbol *symbol); // of a receiver's type or a delegate's code; zero if not the framework's

// A block is known by the IL offset of its end.
uint32_t il_offset_of(const IrFunction *body, const IrInstr *instr);
// The side of a BRANCH that follows it sooner in the IL, however the condition is turned. Negative if neither does, or
// if `end` is another terminator.
int nearer_side(const IrFunction *body, const IrInstr *end);

#endif
