#include "ilc/front/types/object_sizes.h"

#include "runtime/format/abi.h"

uint32_t base_size_for(uint32_t fields_size) {
    uint32_t size = ILC_HEADER_SIZE + ILC_FIELDS_OFFSET + (uint32_t)align_up(fields_size, WORD);
    return size < ILC_MIN_OBJECT_SIZE ? ILC_MIN_OBJECT_SIZE : size;
}

uint32_t type_base_size(Type *type) {
    if (type_is(type, KNOWN_STRING))
        return ILC_HEADER_SIZE + ILC_CHARS_OFFSET + sizeof(uint16_t);
    if (!type_is_array(type))
        return base_size_for(type_layout(type)->fields_size);
    uint32_t bounds = type->kind == TYPE_RECTANGULAR_ARRAY ? type->rank * 2 * (uint32_t)sizeof(int32_t) : 0;
    return ILC_HEADER_SIZE + ILC_ELEMENTS_OFFSET + bounds;
}

uint32_t type_element_size(Type *type) {
    if (!type_is_array(type))
        return sizeof(uint16_t);
    return type_is_value(type->element) && !type->is_open ? type_layout(type->element)->size : WORD;
}
