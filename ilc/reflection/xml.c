#include "ilc/reflection/xml.h"

#include <libxml/parser.h>
#include <strings.h>

xmlDoc *xml_parse(const char *path, const char *text, size_t size) {
    enum { OPTIONS = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_BIG_LINES };
    xmlDoc *document = xmlReadMemory(text, (int)size, path, NULL, OPTIONS);
    if (document)
        return document;
    const xmlError *error = xmlGetLastError();
    const char *message = error && error->message ? error->message : "empty";
    fail(FAILURE_BAD_FILE, "%s: invalid XML on line %d: %.*s", path, error ? error->line : 0,
         (int)strcspn(message, "\n"), message);
}

xmlDoc *xml_parse_embedded(Module *module, const char *resource) {
    const char *name = NULL;
    Blob bytes;
    for (uint32_t i = 0; metadata_resource(module->metadata, i, &name, &bytes); i++)
        if (same_text(name, resource))
            return xml_parse(module->path, (const char *)bytes.bytes, bytes.size);
    return NULL;
}

bool xml_is(const xmlNode *node, const char *element) {
    return node->type == XML_ELEMENT_NODE && strcasecmp((const char *)node->name, element) == 0;
}

const char *xml_attribute(Arena *arena, const xmlNode *node, const char *name) {
    for (xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        if (strcasecmp((const char *)attribute->name, name) != 0)
            continue;
        xmlChar *value = xmlNodeGetContent((xmlNode *)attribute);
        const char *copy = arena_format(arena, "%s", value ? (const char *)value : "");
        xmlFree(value);
        return copy;
    }
    return NULL;
}

const char *xml_name(Arena *arena, const xmlNode *node) {
    const char *name = xml_attribute(arena, node, "fullname");
    name = name ? name : xml_attribute(arena, node, "name");
    return name ? name : "";
}

const char *xml_type_name(Arena *arena, const xmlNode *node) {
    char *spelling = arena_format(arena, "%s", xml_name(arena, node));
    for (char *slash = spelling; (slash = strchr(slash, '/'));) // a descriptor's way to nest
        *slash = '+';
    return spelling;
}

const char *xml_member_name(Arena *arena, const xmlNode *node) {
    const char *signature = xml_attribute(arena, node, "signature");
    if (!signature)
        return xml_name(arena, node);
    const char *end = signature + strcspn(signature, "(");
    const char *start = end;
    while (start > signature && start[-1] != ' ')
        start--;
    return arena_format(arena, "%.*s", (int)(end - start), start);
}

bool xml_applies(Arena *arena, const xmlNode *node, FindKnob *knob, void *context) {
    const char *feature = xml_attribute(arena, node, "feature");
    if (!feature)
        return true;
    const char *actual = knob(context, feature);
    const char *wanted = xml_attribute(arena, node, actual ? "featurevalue" : "featuredefault");
    return wanted && strcasecmp(wanted, actual ? actual : "true") == 0;
}
