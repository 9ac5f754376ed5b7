// Reads ILLink descriptors and rd.xml. Their elements differ in case and little else, so one walk serves both.
#include <errno.h>
#include <strings.h>

#include "ilc/analysis/reflect/internal.h"
#include "ilc/analysis/reflect/xml.h"
#include "ilc/front/metadata/tables.h"
#include "support/files.h"

enum { DEEPEST_NESTING = 64 };

typedef struct {
    Reflection *reflection;
    const char *path;
    bool is_embedded; // so its reader cannot mend it, and is not warned
    Module *module;
    TypeList types; // that the enclosing element names
} Place;

static void warn_unmatched(const Place *place, const xmlNode *node, const char *name) {
    if (!place->is_embedded)
        warn(place->reflection, "%s:%ld: <%s> \"%s\" matches nothing", place->path, xmlGetLineNo(node), node->name,
             name);
}

static Type *find_type(const Place *place, const xmlNode *node) {
    return keep_type_by_name(place->reflection, place->module, xml_type_name(&place->reflection->arena, node));
}

static bool keep_instantiations(Reflection *reflection, Type *type, const char *name, TypeList arguments) {
    bool has_matched = false;
    MethodList methods = type->module ? type_methods(type) : (MethodList){0};
    for (uint32_t i = 0; i < methods.count; i++) {
        if (!same_text(methods.items[i]->name, name) || methods.items[i]->parameter_count != arguments.count)
            continue;
        keep_method(reflection, method_instantiate(methods.items[i], arguments));
        has_matched = true;
    }
    return has_matched;
}

// Code belongs to a generic type's instantiations. Each gets every member of the kinds that are named of its
// definition.
static void keep_on_instantiations(Reflection *reflection, Type *type, Members kinds) {
    if (!is_generic_definition(type))
        return;
    TypeFacts *facts = facts_of(reflection, type);
    facts->kept_on_instances |= kinds;
    facts->is_in_keep_file = reflection->has_generics_in_keep_files = true;
}

// Keeps the accessors of the type's own properties or events of this name. They are looked up in the metadata, since
// their names need not follow from it: the getter of an explicit implementation "I.P" is "I.get_P".
static bool keep_accessors(Reflection *reflection, Type *type, Members kind, const char *name) {
    MethodList methods = type->module ? type_methods(type) : (MethodList){0};
    if (!methods.count)
        return false;
    const Metadata *metadata = type->module->metadata;
    bool is_event = kind == ALL_EVENTS, has_matched = false;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_SEMANTICS); row++) {
        uint32_t index = metadata_cell(metadata, COL_SEMANTICS_METHOD, row) - methods.items[0]->row;
        uint32_t member = index < methods.count ? metadata_token(metadata, COL_SEMANTICS_ASSOCIATION, row) : 0;
        if (token_table(member) == (is_event ? TABLE_EVENT : TABLE_PROPERTY) &&
            same_text(metadata_text(metadata, is_event ? COL_EVENT_NAME : COL_PROPERTY_NAME, token_row(member)),
                      name)) {
            keep_method(reflection, methods.items[index]);
            has_matched = true;
        }
    }
    return has_matched;
}

static bool keep_by_name(Reflection *reflection, Type *type, Members kind, const char *name) {
    bool has_matched = keep_named_members(reflection, type, kind, name);
    if (kind == ALL_PROPERTIES || kind == ALL_EVENTS)
        return keep_accessors(reflection, type, kind, name) || has_matched;
    // Stored records may have a property as a <Method>.
    return has_matched || (kind & ALL_METHODS && keep_accessors(reflection, type, ALL_PROPERTIES, name));
}

static void read_member(const Place *place, const xmlNode *node, Members kind) {
    const char *name = xml_member_name(&place->reflection->arena, node);
    Types arguments = {0};
    bool is_whole = true;
    for (const xmlNode *child = node->children; child; child = child->next) {
        if (!xml_is(child, "GenericArgument"))
            continue;
        Type *argument = find_type(place, child);
        is_whole &= argument && !argument->is_open;
        vec_push(&arguments, argument);
    }
    bool has_matched = false;
    for (uint32_t i = 0; is_whole && i < place->types.count; i++) {
        Type *type = place->types.items[i];
        keep_on_instantiations(place->reflection, type, kind);
        has_matched |= arguments.count ? keep_instantiations(place->reflection, type, name,
                                                             (TypeList){arguments.items, arguments.count})
                                       : keep_by_name(place->reflection, type, kind, name);
    }
    if (!has_matched)
        warn_unmatched(place, node, name);
    vec_free(&arguments);
}

static void keep_whole(Reflection *reflection, Type *type, Members members) {
    keep_members(reflection, type, members);
    if (type->kind == TYPE_ARRAY)
        keep_array_of(reflection, type->element);
    else if ((type->kind == TYPE_POINTER || type->kind == TYPE_BYREF) && !type->is_open)
        keep_symbol(reflection, symbol_for_type(SYMBOL_TYPE, type), "a keep file names it");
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
    const char *word = xml_attribute(&place->reflection->arena, node, "preserve");
    word = word ? word : xml_attribute(&place->reflection->arena, node, "Dynamic");
    for (size_t i = 0; word && i < COUNT_OF(words); i++)
        if (strcasecmp(word, words[i].word) == 0)
            return words[i].members;
    return word || !xmlFirstElementChild((xmlNode *)node) ? ALL_MEMBERS : 0;
}

// "Name.Space.Outer+Inner"
static const char *full_name(Arena *arena, Type *type) {
    Type *outer = type_enclosing(type);
    if (outer)
        return arena_format(arena, "%s+%s", full_name(arena, outer), type->name);
    return arena_format(arena, "%s%s%s", type->namespace_name, *type->namespace_name ? "." : "", type->name);
}

// A star stands for any text. As in ILLink, the pattern may match any part of the name.
static bool matches_pattern(const char *name, const char *pattern) {
    while (name && *pattern) {
        size_t length = strcspn(pattern, "*");
        name = memmem(name, strlen(name), pattern, length);
        name = name ? name + length : NULL;
        pattern += length + (pattern[length] == '*');
    }
    return name != NULL;
}

static Types declared_types(const Place *place, bool (*matches)(const char *name, const char *text), const char *text) {
    Types types = {0};
    for (uint32_t row = 2; row <= metadata_row_count(place->module->metadata, TABLE_TYPE_DEF); row++) {
        Type *type = try_type(place->module, make_token(TABLE_TYPE_DEF, row));
        if (type && !is_generated(type) && matches(full_name(&place->reflection->arena, type), text))
            vec_push(&types, type);
    }
    return types;
}

// An exported type that is nested names the one around it as its implementation.
static const char *exported_name(Arena *arena, const Metadata *metadata, uint32_t row) {
    const char *name = metadata_text(metadata, COL_EXPORTED_TYPE_NAME, row);
    uint32_t outer = metadata_token(metadata, COL_EXPORTED_TYPE_IMPLEMENTATION, row);
    for (uint32_t depth = 0; token_table(outer) == TABLE_EXPORTED_TYPE && depth < DEEPEST_NESTING; depth++) {
        row = token_row(outer);
        name = arena_format(arena, "%s+%s", metadata_text(metadata, COL_EXPORTED_TYPE_NAME, row), name);
        outer = metadata_token(metadata, COL_EXPORTED_TYPE_IMPLEMENTATION, row);
    }
    const char *space = metadata_text(metadata, COL_EXPORTED_TYPE_NAMESPACE, row);
    return arena_format(arena, "%s%s%s", space, *space ? "." : "", name);
}

// Those that the assembly declares, and those that it forwards.
static Types types_matching(const Place *place, const char *pattern) {
    Types types = declared_types(place, matches_pattern, pattern);
    const Metadata *metadata = place->module->metadata;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_EXPORTED_TYPE); row++) {
        const char *name = exported_name(&place->reflection->arena, metadata, row);
        Type *type = matches_pattern(name, pattern) ? try_spelling(place->module, name) : NULL;
        if (type)
            vec_push(&types, type);
    }
    return types;
}

static void read_children(Place place, const xmlNode *parent);

static void read_type(Place place, const xmlNode *node) {
    Arena *arena = &place.reflection->arena;
    const char *name = xml_type_name(arena, node);
    Members members = members_asked(&place, node) & ~(3 * PUBLIC_NESTED_TYPES);
    Types types = {0};
    // A pattern has neither type arguments nor an assembly. In a name that has either, a star makes a pointer.
    if (strchr(name, '*') && !strpbrk(name, "[,")) {
        types = types_matching(&place, name);
    } else if (xml_is(node, "namespace")) {
        types = declared_types(&place, starts_with, *name ? arena_format(arena, "%s.", name) : "");
    } else {
        Type *type = find_type(&place, node);
        if (type)
            vec_push(&types, type);
    }
    vec_each (type, &types) {
        keep_whole(place.reflection, *type, members | ALL_INTERFACES);
        keep_on_instantiations(place.reflection, *type, members);
    }
    place.types = (TypeList){types.items, types.count};
    if (types.count)
        read_children(place, node);
    else
        warn_unmatched(&place, node, xml_name(arena, node));
    vec_free(&types);
}

static void read_assembly(Place place, const xmlNode *node) {
    const char *name = xml_name(&place.reflection->arena, node);
    Reflection *reflection = place.reflection;
    if (!same_text(name, "*Application*"))
        place.module = find_assembly(reflection, name);
    if (!place.module) {
        warn_unmatched(&place, node, name);
        return;
    }
    module_facts(reflection, place.module)->uses |= USES_RESOURCES;
    Members members = members_asked(&place, node);
    Types types = members ? declared_types(&place, starts_with, "") : (Types){0};
    vec_each (type, &types)
        keep_whole(reflection, *type, members | ALL_INTERFACES);
    vec_free(&types);
    read_children(place, node);
}

static void read_code(const Place *place, const xmlNode *node) {
    if (!keep_recorded(place->reflection, node))
        warn_unmatched(place, node, xml_name(&place->reflection->arena, node));
}

static void read_children(Place place, const xmlNode *parent) {
    static const struct {
        const char *element;
        Members kind;
    } members[] = {{"method", ALL_METHODS | ALL_CONSTRUCTORS},
                   {"field", ALL_FIELDS},
                   {"property", ALL_PROPERTIES},
                   {"event", ALL_EVENTS}};
    const ReflectionSetup *setup = &place.reflection->setup;
    for (const xmlNode *node = parent->children; node; node = node->next) {
        if (node->type != XML_ELEMENT_NODE || !xml_applies(&place.reflection->arena, node, setup->knob, setup->context))
            continue;
        size_t index = 0;
        while (index < COUNT_OF(members) && !xml_is(node, members[index].element))
            index++;
        if (index < COUNT_OF(members) && place.types.count)
            read_member(&place, node, members[index].kind);
        else if (xml_is(node, "Code"))
            read_code(&place, node);
        else if (xml_is(node, "assembly"))
            read_assembly(place, node);
        else if (xml_is(node, "type") || xml_is(node, "namespace"))
            read_type(place, node);
        else if (xml_is(node, "linker") || xml_is(node, "Directives") || xml_is(node, "Application") ||
                 xml_is(node, "Library"))
            read_children(place, node);
        else
            warn_unmatched(&place, node, xml_name(&place.reflection->arena, node));
    }
}

// What ILC_RECORD_MISSING writes starts with <?ilc-keep version="1"?>.
static void check_version(const char *path, const xmlNode *parent) {
    for (const xmlNode *node = parent->children; node; node = node->next)
        if (node->type == XML_PI_NODE && same_text((const char *)node->name, "ilc-keep") &&
            (!node->content || !starts_with((const char *)node->content, "version=\"1\"")))
            failure_raise(FAILURE_BAD_FILE, "%s: is not version 1 of the keep file format; record it again", path);
}

// A recorded file, or one of lines from exceptions, is a list of elements with no root.
static bool may_lack_root(const char *text) {
    text += strspn(text, " \t\r\n");
    return !*text || (text[0] == '<' && text[1] && !starts_with(text, "<?xml") && !starts_with(text, "<!DOCTYPE"));
}

void read_keep_file(Reflection *reflection, const char *path) {
    Text contents = {0};
    if (!file_read(path, &contents))
        failure_raise(FAILURE_BAD_FILE, "%s: cannot read: %s", path, strerror(errno));
    const char *text = skip_byte_order_mark(contents.items);
    size_t size = contents.count - (size_t)(text - contents.items);
    if (strlen(text) == size && may_lack_root(text)) {
        text = arena_format(&reflection->arena, "<Directives>%s</Directives>", text);
        size = strlen(text);
    }
    xmlDoc *document = xml_parse(path, text, size);
    check_version(path, xmlDocGetRootElement(document));
    read_children((Place){reflection, path, .module = reflection->setup.entry_point->owner->module},
                  (const xmlNode *)document);
    xmlFreeDoc(document);
    vec_free(&contents);
}

void read_embedded_descriptors(Reflection *reflection, Module *module) {
    xmlDoc *document = xml_parse_embedded(module, "ILLink.Descriptors.xml");
    if (!document) // an older name for it
        document = xml_parse_embedded(module, arena_format(&reflection->arena, "%s.xml", module->name));
    if (!document)
        return;
    read_children((Place){reflection, module->path, .is_embedded = true, .module = module}, (const xmlNode *)document);
    xmlFreeDoc(document);
}
