#include "ilc/analysis/reflect/substitutions.h"

#include "ilc/analysis/reflect/xml.h"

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

// A stub without a value gives false. A number gives what it would in IL. ILLink ignores a stub with any other value.
static bool read_value(const char *text, bool *value) {
    *value = false;
    if (!text || !*text || xml_read_boolean(text, value))
        return true;
    char *end = NULL;
    long number = strtol(text, &end, 10);
    *value = number != 0;
    return end != text && !end[strspn(end, " \t\r\n")] && number == (int32_t)number;
}

// ILLink compares whole signatures. Only those without parameters matter here, and they have this one form.
static Method *find_method(Arena *arena, Type *type, const char *signature) {
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *method = methods.items[i];
        const char *arity = method->parameter_count ? arena_format(arena, "`%u", method->parameter_count) : "";
        if (strstr(signature, method->name) &&
            same_text(signature, arena_format(arena, "System.Boolean %s%s()", method->name, arity)) &&
            method_signature(method)->params.count == 0 && method_signature(method)->result->kind == TYPE_BOOL)
            return method;
    }
    return NULL;
}

typedef struct {
    Substitutions *substitutions;
    Module *module;
    const xmlNode *node;
} Element;

static bool applies(Substitutions *substitutions, const xmlNode *node, const char *element) {
    return xml_is(node, element) &&
           xml_applies(&substitutions->arena, node, substitutions->knob, substitutions->context);
}

static void read_type(void *context) {
    const Element *element = context;
    Substitutions *substitutions = element->substitutions;
    Arena *arena = &substitutions->arena;
    Type *type = module_find_type(element->module, xml_type_name(arena, element->node));
    for (const xmlNode *node = element->node->children; type && type->module == element->module && node;
         node = node->next) {
        if (!applies(substitutions, node, "method"))
            continue;
        const char *signature = xml_attribute(arena, node, "signature"), *body = xml_attribute(arena, node, "body");
        Method *method = signature ? find_method(arena, type, signature) : NULL;
        bool value = false;
        if (method && body && same_text(body, "stub") && read_value(xml_attribute(arena, node, "value"), &value))
            map_at(&substitutions->results, key_of(method, 0))->number = value ? GIVES_TRUE : GIVES_FALSE;
    }
}

// An embedded file speaks only for its own assembly, and need not name it.
static void read_children(Substitutions *substitutions, Module *module, const xmlNode *parent) {
    for (const xmlNode *node = parent->children; node; node = node->next) {
        if (applies(substitutions, node, "type"))
            failure_try(read_type, &(Element){substitutions, module, node}, NULL);
        else if (applies(substitutions, node, "linker") ||
                 (applies(substitutions, node, "assembly") &&
                  same_text(xml_assembly_name(&substitutions->arena, node), module->name)))
            read_children(substitutions, module, node);
    }
}

bool substitutions_find(Substitutions *substitutions, Method *method, bool *result) {
    Module *module = method->owner->module;
    failure_lock(&substitutions->lock);
    bool is_new = !map_at(&substitutions->read, key_of(module, 0))->number++;
    xmlDoc *document = is_new ? xml_parse_embedded(module, "ILLink.Substitutions.xml") : NULL;
    if (document) {
        read_children(substitutions, module, (const xmlNode *)document);
        xmlFreeDoc(document);
    }
    uint64_t entry = map_get(&substitutions->results, key_of(method->definition, 0)).number;
    failure_unlock(&substitutions->lock);
    *result = entry == GIVES_TRUE;
    return entry != KEEPS_BODY;
}
