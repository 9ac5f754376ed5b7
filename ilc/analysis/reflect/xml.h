// What the readers of ILLink's and rd.xml's formats share. Names of elements and attributes match in any case.
#ifndef ILC_ANALYSIS_REFLECT_XML_H
#define ILC_ANALYSIS_REFLECT_XML_H

#include <libxml/tree.h>

#include "ilc/front/types/types.h"

// Values for a switch that has no single one, as the `feature` conditions of ILLink's files see it.
#define KNOB_MATCHES_ANYTHING "(any)"
#define KNOB_MATCHES_NOTHING "(none)"

typedef const char *FindKnob(void *context, const char *name);

// Fails with the name of the file. The caller frees the document.
xmlDoc *xml_parse(const char *path, const char *text, size_t size);
// NULL unless the resource is there and in ILLink's format. The JIT never reads it, so a broken one stops nothing.
xmlDoc *xml_parse_embedded(Module *module, const char *resource);

bool xml_is(const xmlNode *node, const char *element);
const char *xml_attribute(Arena *arena, const xmlNode *node, const char *name); // or NULL
const char *xml_name(Arena *arena, const xmlNode *node);                        // may be empty
const char *xml_assembly_name(Arena *arena, const xmlNode *node);               // without its version and key
const char *xml_type_name(Arena *arena, const xmlNode *node);                   // as reflection spells it
// Also from a signature such as "Void Run(Int32)", which then stands for every overload.
const char *xml_member_name(Arena *arena, const xmlNode *node);
// As bool.TryParse does. `text` may be NULL.
bool xml_read_boolean(const char *text, bool *value);
// An element may apply only when a feature switch has some value.
bool xml_applies(Arena *arena, const xmlNode *node, FindKnob *knob, void *context);

#endif
