// Finds a string among the program's literals, which count as interned.
#include <stdlib.h>
#include <string.h>

#include "runtime/format/abi.h"

static int32_t length_of(const char *string) {
    return *(const int32_t *)(string + ILC_LENGTH_OFFSET);
}

static int compare_with_entry(const void *string, const void *entry) {
    const char *left = string, *right = *(const char *const *)entry;
    if (length_of(left) != length_of(right))
        return length_of(left) - length_of(right);
    return memcmp(left + ILC_CHARS_OFFSET, right + ILC_CHARS_OFFSET, (size_t)length_of(left) * sizeof(uint16_t));
}

IlcObject *ilc_find_literal(const IlcObject *string) {
    IlcObject *const *entry = (IlcObject *const *)bsearch(string, (const void *)ilc_literals.strings,
                                                          ilc_literals.count, sizeof(IlcObject *), compare_with_entry);
    return entry ? *entry : NULL;
}
