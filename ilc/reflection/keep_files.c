// Reads ILLink descriptors and rd.xml. Their elements differ in case and little else, so one walk serves both.
#include <errno.h>
#include <libxml/parser.h>
#include <strings.h>

#include "ilc/driver/files.h"
#include "ilc/metadata/tables.h"
#include "ilc/reflection/state.h"

typedef struct {
    Reflection *reflection;
    const char *path;
    bool is_embedded; // so its reader cannot mend it, and is not warned
    Module *module;
    Type *type;
} Place;

static bool is_element(const xmlNode *node, const char *name) {
    return node->type == XML_ELEMENT_NODE && strcasecmp((const char *)node->name, name) == 0;
}

static const char *attribute_of(const Place *place, const xmlNode *node, const char *name) {
    for (xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        if (strcasecmp((const char *)attribute->name, name) != 0)
            continue;
        xmlChar *value = xmlNodeGetContent((xmlNode *)attribute);
        const char *copy = arena_format(&place->reflection->arena, "%s", value ? (const char *)value : "");
        xmlFree(value);
        return copy;
    }
    return NULL;
}

static const char *name_of(const Place *place, const xmlNode *node) {
    const char *name = attribute_of(place, node, "fullname");
    name = name ? name : attribute_of(place, node, "name");
    return name ? name : "";
}

static void warn_unmatched(const Place *place, const xmlNode *node, const char *name) {
    if (!place->is_embedded)
        warn(place->reflection, "%s:%ld: <%s> \"%s\" matches nothing", place->path, xmlGetLineNo(node), node->name,
             name);
}

// An element may apply only when a feature switch has some value.
static bool applies(const Place *place, const xmlNode *node) {
    const ReflectionSetup *setup = &place->reflection->setup;
    const char *feature = attribute_of(place, node, "feature");
    if (!feature)
        return true;
    const char *actual = setup->knob(setup->context, feature);
    const char *wanted = attribute_of(place, node, actual ? "featurevalue" : "featuredefault");
    return wanted && strcasecmp(wanted, actual ? actual : "true") == 0;
}

static Type *find_type(const Place *place, const char *name) {
    Reflection *reflection = place->reflection;
    char *spelling = arena_format(&reflection->arena, "%s", name);
    for (char *slash = spelling; (slash = strchr(slash, '/'));) // a descriptor's way to nest
        *slash = '+';
    return keep_type_by_name(reflection, place->module, spelling);
}

// A descriptor may give "Void Run(Int32)" in place of a name. Every overload is kept.
static const char *member_name(const Place *place, const xmlNode *node) {
    const char *signature = attribute_of(place, node, "signature");
    if (!signature)
        return name_of(place, node);
    const char *end = signature + strcspn(signature, "(");
    const char *start = end;
    while (start > signature && start[-1] != ' ')
        start--;
    return arena_format(&place->reflection->arena, "%.*s", (int)(end - start), start);
}

static bool keep_instantiations(const Place *place, const char *name, TypeList arguments) {
    bool has_matched = false;
    MethodList methods = place->type->module ? type_methods(place->type) : (MethodList){0};
    for (uint32_t i = 0; i < methods.count; i++) {
        if (!same_text(methods.items[i]->name, name) || methods.items[i]->parameter_count != arguments.count)
            continue;
        keep_method(place->reflection, method_instantiate(methods.items[i], arguments));
        has_matched = true;
    }
    return has_matched;
}

static void read_member(const Place *place, const xmlNode *node, Members kind) {
    const char *name = member_name(place, node);
    Types arguments = {0};
    bool is_whole = true;
    for (const xmlNode *child = node->children; child; child = child->next) {
        if (!is_element(child, "GenericArgument"))
            continue;
        Type *argument = find_type(place, name_of(place, child));
        is_whole &= argument && !argument->is_open;
        vec_push(&arguments, argument);
    }
    if (!is_whole || !(arguments.count ? keep_instantiations(place, name, (TypeList){arguments.items, arguments.count})
                                       : keep_named_members(place->reflection, place->type, kind, name)))
        warn_unmatched(place, node, name);
    vec_free(&arguments);
}

static void keep_whole(Reflection *reflection, Type *type, Members members) {
    keep_members(reflection, type, members);
    if (type->kind == TYPE_ARRAY)
        keep_array_of(reflection, type->element);
    else if (type->module && !type->is_open && type_is_delegate(type))
        keep_symbol(reflection, symbol_for_type(SYMBOL_CONSTRUCTED, type), "a keep file names it");
}

// A type without children keeps all its members, unless it says otherwise.
static Members members_asked(const Place *place, const xmlNode *node) {
    static const struct {
        const char *word;
        Members members;
    } words[] = {
        {"all", ALL_MEMBERS}, {"fields", ALL_FIELDS},        {"methods", ALL_CONSTRUCTORS | ALL_METHODS},
        {"nothing", 0},       {"Required All", ALL_MEMBERS}, {"Required Public", ALL_MEMBERS & ~NON_PUBLIC_MEMBERS}};
    const char *word = attribute_of(place, node, "preserve");
    word = word ? word : attribute_of(place, node, "Dynamic");
    for (size_t i = 0; word && i < COUNT_OF(words); i++)
        if (strcasecmp(word, words[i].word) == 0)
            return words[i].members;
    return word || !xmlFirstElementChild((xmlNode *)node) ? ALL_MEMBERS : 0;
}

// Keeps the types whose full names start with `prefix`, and tells whether there are any.
static bool keep_matching(const Place *place, const char *prefix, size_t length, Members members) {
    bool has_matched = false;
    for (uint32_t row = 2; row <= metadata_row_count(place->module->metadata, TABLE_TYPE_DEF); row++) {
        Type *type = try_type(place->module, make_token(TABLE_TYPE_DEF, row));
        if (!type || is_generated(type))
            continue;
        Type *outermost = outermost_type(type);
        const char *space = outermost->namespace_name;
        const char *name = arena_format(&place->reflection->arena, "%s%s%s", space, *space ? "." : "", outermost->name);
        if (strncmp(name, prefix, length) == 0) {
            keep_whole(place->reflection, type, members | ALL_INTERFACES);
            has_matched = true;
        }
    }
    return has_matched;
}

static void read_children(Place place, const xmlNode *parent);

static void read_type(Place place, const xmlNode *node) {
    const char *name = name_of(&place, node);
    size_t length = strlen(name);
    bool is_namespace = is_element(node, "namespace");
    if (is_namespace || (length && name[length - 1] == '*')) {
        const char *prefix = is_namespace ? arena_format(&place.reflection->arena, "%s.", name) : name;
        if (!keep_matching(&place, prefix, is_namespace ? length + 1 : length - 1, members_asked(&place, node)))
            warn_unmatched(&place, node, name);
        return;
    }
    place.type = find_type(&place, name);
    if (!place.type) {
        warn_unmatched(&place, node, name);
        return;
    }
    keep_whole(place.reflection, place.type, members_asked(&place, node) & ~(3 * PUBLIC_NESTED_TYPES));
    read_children(place, node);
}

static void read_assembly(Place place, const xmlNode *node) {
    const char *name = name_of(&place, node);
    Reflection *reflection = place.reflection;
    if (!same_text(name, "*Application*"))
        place.module = find_assembly(reflection, name);
    if (!place.module) {
        warn_unmatched(&place, node, name);
        return;
    }
    module_facts(reflection, place.module)->uses |= USES_RESOURCES;
    Members members = members_asked(&place, node);
    if (members)
        keep_matching(&place, "", 0, members);
    read_children(place, node);
}

static void read_children(Place place, const xmlNode *parent) {
    static const struct {
        const char *element;
        Members kind;
    } members[] = {{"method", ALL_METHODS | ALL_CONSTRUCTORS},
                   {"field", ALL_FIELDS},
                   {"property", ALL_PROPERTIES},
                   {"event", ALL_EVENTS}};
    for (const xmlNode *node = parent->children; node; node = node->next) {
        if (node->type != XML_ELEMENT_NODE || !applies(&place, node))
            continue;
        size_t index = 0;
        while (index < COUNT_OF(members) && !is_element(node, members[index].element))
            index++;
        if (index < COUNT_OF(members) && place.type)
            read_member(&place, node, members[index].kind);
        else if (is_element(node, "assembly"))
            read_assembly(place, node);
        else if (is_element(node, "type") || is_element(node, "namespace"))
            read_type(place, node);
        else if (is_element(node, "linker") || is_element(node, "Directives") || is_element(node, "Application") ||
                 is_element(node, "Library"))
            read_children(place, node);
        else
            warn_unmatched(&place, node, name_of(&place, node));
    }
}

static void read_document(Place place, const char *text, size_t size) {
    enum { OPTIONS = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_BIG_LINES };
    xmlDoc *document = xmlReadMemory(text, (int)size, place.path, NULL, OPTIONS);
    if (!document) {
        const xmlError *error = xmlGetLastError();
        const char *message = error && error->message ? error->message : "empty";
        fail(FAILURE_BAD_FILE, "%s: invalid XML on line %d: %.*s", place.path, error ? error->line : 0,
             (int)strcspn(message, "\n"), message);
    }
    read_children(place, (const xmlNode *)document);
    xmlFreeDoc(document);
}

void read_keep_file(Reflection *reflection, const char *path) {
    Text contents = {0};
    if (!file_read(path, &contents))
        fail(FAILURE_BAD_FILE, "%s: cannot read: %s", path, strerror(errno));
    // What ILC_RECORD_MISSING writes is a list of elements with no root.
    const char *text = skip_byte_order_mark(contents.items);
    Text whole = {0};
    text_format(&whole, starts_with(text, "<?xml") ? "%s" : "<Directives>%s</Directives>", text);
    read_document((Place){reflection, path, .module = reflection->setup.entry_point->owner->module}, whole.items,
                  whole.count);
    vec_free(&whole);
    vec_free(&contents);
}

void read_embedded_descriptors(Reflection *reflection, Module *module) {
    const char *name = NULL;
    Blob bytes;
    for (uint32_t i = 0; metadata_resource(module->metadata, i, &name, &bytes); i++)
        if (same_text(name, "ILLink.Descriptors.xml"))
            read_document((Place){reflection, module->path, .is_embedded = true, .module = module},
                          (const char *)bytes.bytes, bytes.size);
}
