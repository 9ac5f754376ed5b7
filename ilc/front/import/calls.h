// Emitting calls. `args` starts with `this` if there is one, and may be overwritten.
#ifndef ILC_FRONT_IMPORT_CALLS_H
#define ILC_FRONT_IMPORT_CALLS_H

#include "ilc/front/import/internal.h"

Type *this_type(Method *method);
Operand call_code(Importer *im, IrValue code, const Signature *signature, Operand *args, uint16_t flags);
Operand call_method(Importer *im, Method *method, Operand *args); // directly, expanding intrinsics
Operand call_virtual(Importer *im, Method *method, Operand *args);
Operand call_constrained(Importer *im, Type *type, Method *method, Operand *args);
IrValue look_up_virtual(Importer *im, IrValue object,
                        Method *selector); // the code in the slot of an object that is not null
IrValue virtual_code(Importer *im, Operand object, Method *method); // as `ldvirtftn` gives it
Operand construct_object(Importer *im, Method *constructor, const Operand *args);
Method *instantiate_with(Method *method, Type *argument);
Operand call_helper(Importer *im, const char *name, Type *argument, Operand *args); // of Ilc.Compiler
bool expand_call(Importer *im, Call *call); // in place, if the compiler knows the method

#endif
