#include "ilc/analysis/reflect/xml.h"

#include <libxml/parser.h>
#include <strings.h>

enum { OPTIONS = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_BIG_LINES };

xmlDoc *xml_parse(const char *path, const char *text, size_t size) {
    xmlDoc *document = xmlReadMemory(text, (int)size, path, NULL, OPTIONS);
    if (document)
        return document;
    const xmlError *error = xmlGetLastError();
    const char *message = error && error->message ? error->message : "empty";
    failure_raise(FAILURE_BAD_FILE, "%s: invalid XML on line %d: %.*s", path, error ? error->line : 0,
                  (int)strcspn(message, "\n"), message);
}

xmlDoc *xml_parse_embedded(Module *module, const char *resource) {
    const char *name = NULL;
    Blob bytes;
    for (uint32_t i = 0; metadata_resource(module->metadata, i, &name, &bytes); i++) {
        if (strcasecmp(name, resource) != 0)
            continue;
        xmlDoc *document = xmlReadMemory((const char *)bytes.bytes, (int)bytes.size, module->path, NULL, OPTIONS);
        if (document && xml_is(xmlDocGetRootElement(document), "linker"))
            return document;
        xmlFreeDoc(document);
    }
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

const char *xml_assembly_name(Arena *arena, const xmlNode *node) {
    const char *name = xml_name(arena, node);
    return arena_format(arena, "%.*s", (int)strcspn(name, ","), name);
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

bool xml_read_boolean(const char *text, bool *value) {
    char word[sizeof "false"], rest = 0;
    if (!text || sscanf(text, " %5s %c", word, &rest) != 1)
        return false;
    *value = strcasecmp(word, "true") == 0;
    return *value || strcasecmp(word, "false") == 0;
}

bool xml_applies(Arena *arena, const xmlNode *node, FindKnob *knob, void *context) {
    const char *feature = xml_attribute(arena, node, "feature");
    if (!feature || !*feature)
        return true;
    const char *setting = knob(context, feature);
    bool wanted = false, actual = false;
    if (setting && same_text(setting, KNOB_MATCHES_ANYTHING))
        return true;
    if (!setting)
        return xml_read_boolean(xml_attribute(arena, node, "featuredefault"), &wanted) && wanted;
    return xml_read_boolean(xml_attribute(arena, node, "featurevalue"), &wanted) &&
           xml_read_boolean(setting, &actual) && wanted == actual;
}
