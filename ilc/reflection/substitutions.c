#include "ilc/reflection/substitutions.h"

#include <strings.h>

#include "ilc/reflection/xml.h"

enum { KEEPS_BODY, GIVES_FALSE, GIVES_TRUE };

struct Substitutions {
    FindKnob *knob;
    void *context;
    pthread_mutex_t lock;
    Arena arena;
    Map read;    // a set of modules
    Map results; // by method definition
};

Substitutions *substitutions_new(FindKnob *knob, void *context) {
    Substitutions *substitutions = allocate(1, sizeof *substitutions);
    substitutions->knob = knob;
    substitutions->context = context;
    pthread_mutex_init(&substitutions->lock, NULL);
    return substitutions;
}

static void read_method(Substitutions *substitutions, Type *type, const xmlNode *node) {
    Arena *arena = &substitutions->arena;
    const char *body = xml_attribute(arena, node, "body"), *value = xml_attribute(arena, node, "value");
    Method *method = type ? type_find_method(type, xml_member_name(arena, node), 0) : NULL;
    if (method && body && same_text(body, "stub"))
        map_at(&substitutions->results, key_of(method, 0))->number =
            value && strcasecmp(value, "true") == 0 ? GIVES_TRUE : GIVES_FALSE;
}

static void read_children(Substitutions *substitutions, Module *module, Type *type, const xmlNode *parent) {
    Arena *arena = &substitutions->arena;
    for (const xmlNode *node = parent->children; node; node = node->next) {
        if (node->type != XML_ELEMENT_NODE || !xml_applies(arena, node, substitutions->knob, substitutions->context))
            continue;
        if (xml_is(node, "method"))
            read_method(substitutions, type, node);
        else
            read_children(substitutions, module,
                          xml_is(node, "type") ? module_find_type(module, xml_type_name(arena, node)) : NULL, node);
    }
}

bool substitutions_find(Substitutions *substitutions, Method *method, bool *result) {
    Module *module = method->owner->module;
    failure_lock(&substitutions->lock);
    bool is_new = !map_at(&substitutions->read, key_of(module, 0))->number++;
    xmlDoc *document = is_new ? xml_parse_embedded(module, "ILLink.Substitutions.xml") : NULL;
    if (document) {
        read_children(substitutions, module, NULL, (const xmlNode *)document);
        xmlFreeDoc(document);
    }
    uint64_t entry = map_get(&substitutions->results, key_of(method->definition, 0)).number;
    failure_unlock(&substitutions->lock);
    *result = entry == GIVES_TRUE;
    return entry != KEEPS_BODY;
}
