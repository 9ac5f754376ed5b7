// How many bytes an object takes, with its header: its base size, plus its length times its element size.
#ifndef ILC_FRONT_TYPES_OBJECT_SIZES_H
#define ILC_FRONT_TYPES_OBJECT_SIZES_H

#include "ilc/front/types/types.h"

// The base size of an object whose fields take this many bytes.
uint32_t base_size_for(uint32_t fields_size);
uint32_t type_base_size(Type *type);
uint32_t type_element_size(Type *type); // of an array or a string

#endif
