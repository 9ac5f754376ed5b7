// How the names of a heap snapshot describe types and fields. See docs/formats.md.
#ifndef ILC_EMIT_LEGEND_H
#define ILC_EMIT_LEGEND_H

#include <jansson.h>

#include "ilc/front/types/types.h"

json_t *legend_type(Type *type);
json_t *legend_type_name(Type *type);
// Appends an object for each reference in the field, however deep in structs. `path` is scratch, and starts empty.
void legend_add_field(json_t *list, Field *field, Type *owner, uint32_t offset, Text *path);

#endif
