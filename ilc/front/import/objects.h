// Objects and their types: checks, allocation, boxing and casts.
#ifndef ILC_FRONT_IMPORT_OBJECTS_H
#define ILC_FRONT_IMPORT_OBJECTS_H

#include "ilc/front/import/internal.h"

// Throws unless the condition holds. `exception` is the name without "Exception", such as "Overflow".
void emit_check(Importer *im, IrValue condition, const char *exception);
void check_not_null(Importer *im, IrValue object);
void check_address(Importer *im, IrValue address); // the same for a pointer that is no object
void check_fault(Importer *im, Place place);       // a null check, where no access is sure to make it
// An IR_COPY or an IR_FILL through pointers that may be null.
void emit_block_operation(Importer *im, IrOp op, IrValue target, IrValue source, IrValue size);
IrValue method_table_address(Importer *im, Type *type);
IrValue load_method_table(Importer *im, IrValue object);
IrValue load_length(Importer *im, IrValue array); // of a string or a T[]
Operand type_object(Importer *im, Type *type);
Operand allocate_object(Importer *im, Type *type);
Operand box_later(Operand operand, Type *type);
Operand settle_box(Importer *im, Operand operand); // makes the box that was put off
IrValue is_not_null(Importer *im, Operand operand);
IrValue is_instance(Importer *im, IrValue object, Type *type); // by its type alone
IrValue unbox_address(Importer *im, Operand object, Type *type);
Operand unbox_any(Importer *im, Operand object, Type *type);
// Forgets the class that a `new` in the user's code gave an object. The graph then shows virtual calls and type tests
// as the source has them, whether or not the C# compiler kept a local. The optimiser folds them.
Operand forget_exact_class(const Importer *im, Operand object);
Type *nullable_argument(Type *type); // or NULL
Type *type_when_boxed(Type *type);   // T for a Nullable<T>, and otherwise the type itself
Operand handle_holding(Importer *im, KnownType handle, IrValue pointer); // a RuntimeTypeHandle or its like

#endif
