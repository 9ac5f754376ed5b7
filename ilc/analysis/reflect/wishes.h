// What the attributes of an element of a keep file ask for.
#ifndef ILC_ANALYSIS_REFLECT_WISHES_H
#define ILC_ANALYSIS_REFLECT_WISHES_H

#include "ilc/analysis/reflect/internal.h"

typedef struct {
    Members members;
    bool is_optional; // it holds only for a type that the program uses anyway
    bool is_excluded; // and then the wider elements of the same file pass over what this one names
} Wish;

// `unstated` holds if no attribute says what to keep.
Wish read_wish(Arena *arena, const xmlNode *node, Wish unstated);

#endif
