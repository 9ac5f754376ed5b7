// Numbers of seven bits to a byte, as DWARF and the table of frames store them.
#ifndef SUPPORT_LEB128_H
#define SUPPORT_LEB128_H

#include <stdint.h>

static inline uint64_t read_number(const uint8_t **cursor) {
    uint64_t number = 0;
    for (uint32_t shift = 0;; shift += 7) {
        uint8_t byte = *(*cursor)++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
}

#endif
