// Making arrays and reaching their elements.
#ifndef ILC_FRONT_IMPORT_ARRAYS_H
#define ILC_FRONT_IMPORT_ARRAYS_H

#include "ilc/front/import/internal.h"

Operand new_array(Importer *im, Type *element, IrValue length);
Place element_place(Importer *im, IrValue array, IrValue index, Type *element);
void store_element(Importer *im, Operand array, IrValue index, Type *element, Operand value);
IrValue load_element_count(Importer *im, IrValue array); // of an array of any rank, and so unsigned
bool expand_element_count(Importer *im, Call *call);     // Array.Length
bool expand_array_length(Importer *im, Call *call);      // Array.GetLength, if the rank and the dimension are known
bool expand_array_accessor(Importer *im, Call *call);

#endif
