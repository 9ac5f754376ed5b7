// Reads ILLink descriptors and rd.xml. Their elements differ in case and little else, so one walk serves both.
// A file is walked twice, first only to find what it excludes.
#include <errno.h>

#include "ilc/analysis/reflect/wishes.h"
#include "ilc/front/metadata/tables.h"
#include "support/files.h"

enum { DEEPEST_NESTING = 64 };

typedef struct {
    Reflection *reflection;
    const char *path;
    bool is_embedded;   // so its reader cannot mend it, and is not warned
    bool is_quiet;      // another walk over the same elements warns, or they need not match
    bool is_survey;     // the first walk
    bool is_directives; // within rd.xml's root, where an element that states no wish inherits one
    // For (type, 0), how narrow an element excludes the type. (type, 1) is set if any of its members is excluded, and
    // the member's name, with the type as the seed, tells which.
    Map *excluded;
    Module *module;
    // Of the enclosing element:
    Wish wish;
    const char *prefix; // of the full names of the types in it
    TypeList types;
    bool skips_members, skips_types; // among its children, since the members of an optional type are read later
} Place;

// An optional element, for one of the types that it names.
typedef struct Waiting {
    Place place;
    const xmlNode *node;
    Type *type;
    Origin origin;
} Waiting;

static const uint32_t NARROWEST = UINT32_MAX; // of an element that names one type

static void warn_unmatched(const Place *place, const xmlNode *node, const char *name) {
    if (!place->is_embedded && !place->is_quiet)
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
    facts->origin = reflection->origin;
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

// True if the member is not to be kept.
static bool read_exclusion(const Place *place, const xmlNode *node, const char *name) {
    Wish wish = read_wish(&place->reflection->arena, node, (Wish){.members = !place->wish.is_excluded});
    for (uint32_t i = 0; wish.is_excluded && i < place->types.count; i++) {
        map_at(place->excluded, key_of(place->types.items[i], 1))->number = true;
        map_at(place->excluded, key_of_text(name, (uintptr_t)place->types.items[i]))->number = true;
    }
    return !wish.members;
}

static void read_member(const Place *place, const xmlNode *node, Members kind) {
    const char *name = xml_member_name(&place->reflection->arena, node);
    if (read_exclusion(place, node, name) || place->is_survey)
        return;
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

// An accessor also goes by the name of its property or event.
static bool is_excluded_member(const Place *place, Type *type, const char *name, bool is_method) {
    const char *underscore = is_method ? strchr(name, '_') : NULL;
    bool is_accessor = underscore && (starts_with(name, "get_") || starts_with(name, "set_") ||
                                      starts_with(name, "add_") || starts_with(name, "remove_"));
    return map_get(place->excluded, key_of_text(name, (uintptr_t)type)).number ||
           (is_accessor && map_get(place->excluded, key_of_text(underscore + 1, (uintptr_t)type)).number);
}

// keep_members would take the kinds for complete, and then pass over what code asks for.
static void keep_all_but_excluded(const Place *place, Type *type, Members members) {
    Reflection *reflection = place->reflection;
    keep_members(reflection, type, ALL_INTERFACES);
    Type *base = type_base(type);
    if (base)
        keep_members(reflection, base,
                     members &
                         ~(base->module->is_framework ? ALL_CONSTRUCTORS | NON_PUBLIC_MEMBERS : ALL_CONSTRUCTORS));
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++)
        if (!is_excluded_member(place, type, methods.items[i]->name, true))
            keep_named_members(reflection, type, members, methods.items[i]->name);
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++)
        if (!is_excluded_member(place, type, fields.items[i]->name, false))
            keep_named_members(reflection, type, members, fields.items[i]->name);
}

static void keep_whole(const Place *place, Type *type) {
    Reflection *reflection = place->reflection;
    Members members = place->wish.members & ~(3 * PUBLIC_NESTED_TYPES);
    if (type->module && members & PUBLIC_METHODS && map_get(place->excluded, key_of(type, 1)).number)
        keep_all_but_excluded(place, type, members);
    else
        keep_members(reflection, type, members | ALL_INTERFACES);
    if (type->kind == TYPE_ARRAY)
        keep_array_of(reflection, type->element);
    else if ((type->kind == TYPE_POINTER || type->kind == TYPE_BYREF) && !type->is_open)
        keep_symbol(reflection, symbol_for_type(SYMBOL_TYPE, type), "a keep file names it");
    else if (type->module && !type->is_open && type_is_delegate(type))
        keep_symbol(reflection, symbol_for_type(SYMBOL_CONSTRUCTED, type), "a keep file names it");
}

// In a descriptor, an element without children keeps all, unless it says otherwise.
static Wish wish_in(const Place *place, const xmlNode *node) {
    Wish by_shape = {.members = xmlFirstElementChild((xmlNode *)node) ? 0 : ALL_MEMBERS};
    return read_wish(&place->reflection->arena, node, place->is_directives ? place->wish : by_shape);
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

static bool is_passed_over(const Place *place, Type *type, uint32_t narrowness) {
    for (; type && narrowness < NARROWEST; type = type_enclosing(type))
        if (map_get(place->excluded, key_of(type, 0)).number > narrowness)
            return true;
    return false;
}

// Applies the wish of an element that names these types, and reads its children.
static void read_types(Place place, const xmlNode *node, Types types, uint32_t narrowness) {
    Reflection *reflection = place.reflection;
    vec_each (type, &types) {
        if (place.is_survey && place.wish.is_excluded) {
            MapValue *entry = map_at(place.excluded, key_of(*type, 0));
            entry->number = entry->number > narrowness ? entry->number : narrowness;
        }
        if (place.is_survey || place.wish.is_excluded || is_passed_over(&place, *type, narrowness))
            continue;
        if (!xml_is(node, "assembly"))
            keep_on_instantiations(reflection, *type, place.wish.members & ~(3 * PUBLIC_NESTED_TYPES));
        if (place.wish.is_optional) {
            Waiting *waiting = arena_new(&reflection->arena, Waiting, 1);
            *waiting = (Waiting){place, node, *type, reflection->origin};
            waiting->place.is_quiet = types.count > 1;
            vec_push(&reflection->waiting, waiting);
        } else {
            keep_whole(&place, *type);
        }
    }
    place.types = (TypeList){types.items, types.count};
    place.skips_members = place.wish.is_optional && !place.wish.is_excluded && !place.is_survey;
    read_children(place, node);
    vec_free(&types);
}

// A type in a namespace or in another type may go by the rest of its name.
static Type *type_in(const Place *place, const char *name, bool keeps) {
    Reflection *reflection = place->reflection;
    if (place->prefix && !try_spelling(place->module, name))
        name = arena_format(&reflection->arena, "%s%s", place->prefix, name);
    return keeps ? keep_type_by_name(reflection, place->module, name) : try_spelling(place->module, name);
}

static void read_type(Place place, const xmlNode *node) {
    Arena *arena = &place.reflection->arena;
    const char *name = xml_type_name(arena, node);
    place.wish = wish_in(&place, node);
    Types types = {0};
    uint32_t narrowness = (uint32_t)strlen(name) + 1;
    // A pattern has neither type arguments nor an assembly. In a name that has either, a star makes a pointer.
    if (strchr(name, '*') && !strpbrk(name, "[,")) {
        types = types_matching(&place, name);
    } else if (xml_is(node, "namespace")) {
        place.prefix = *name ? arena_format(arena, "%s.", name) : "";
        types = declared_types(&place, starts_with, place.prefix);
    } else {
        Type *type = type_in(&place, name, !place.is_survey && !place.wish.is_optional);
        if (type)
            vec_push(&types, type);
        place.prefix = type && type->module ? arena_format(arena, "%s+", full_name(arena, type)) : NULL;
        narrowness = NARROWEST;
    }
    if (types.count)
        read_types(place, node, types, narrowness);
    else
        warn_unmatched(&place, node, xml_name(arena, node));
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
    place.wish = wish_in(&place, node);
    if (!place.is_survey && !place.wish.is_excluded)
        module_facts(reflection, place.module)->uses |= USES_RESOURCES;
    bool names_types = place.wish.members && !place.is_survey;
    read_types(place, node, names_types ? declared_types(&place, starts_with, "") : (Types){0}, 0);
}

static void read_code(const Place *place, const xmlNode *node) {
    if (!place->is_survey && !keep_recorded(place->reflection, node))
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
        if (!place.is_embedded)
            place.reflection->origin = (Origin){NULL, place.path, (uint32_t)xmlGetLineNo(node), .reason = "keeps"};
        size_t index = 0;
        while (index < COUNT_OF(members) && !xml_is(node, members[index].element))
            index++;
        bool is_member = index < COUNT_OF(members) && place.types.count;
        if (is_member ? place.skips_members : place.skips_types)
            continue;
        if (is_member) {
            read_member(&place, node, members[index].kind);
        } else if (xml_is(node, "Code")) {
            read_code(&place, node);
        } else if (xml_is(node, "assembly")) {
            read_assembly(place, node);
        } else if (xml_is(node, "type") || xml_is(node, "namespace")) {
            read_type(place, node);
        } else if (xml_is(node, "linker") || xml_is(node, "Directives") || xml_is(node, "Application") ||
                   xml_is(node, "Library")) {
            Place inner = place;
            inner.is_directives = !xml_is(node, "linker");
            inner.wish = read_wish(&place.reflection->arena, node, place.wish);
            read_children(inner, node);
        } else {
            warn_unmatched(&place, node, xml_name(&place.reflection->arena, node));
        }
    }
}

static bool is_used(Reflection *reflection, Type *type) {
    const TypeFacts *facts = facts_of(reflection, type);
    return facts->is_described || facts->lists || world_has(reflection->world, symbol_for_type(SYMBOL_TYPE, type));
}

void keep_waiting_types(Reflection *reflection) {
    uint32_t left = 0;
    for (uint32_t i = 0; i < reflection->waiting.count; i++) {
        Waiting *waiting = reflection->waiting.items[i];
        if (!is_used(reflection, waiting->type)) {
            reflection->waiting.items[left++] = waiting;
            continue;
        }
        Place place = waiting->place;
        place.types = (TypeList){&waiting->type, 1};
        place.skips_members = false;
        place.skips_types = true;
        reflection->is_reading_keep_file = !place.is_embedded;
        reflection->origin = waiting->origin;
        keep_whole(&place, waiting->type);
        read_children(place, waiting->node);
        reflection->is_reading_keep_file = false;
    }
    reflection->waiting.count = left;
}

// The document and its exclusions stay if some of its elements are waiting.
static void read_document(Place place, xmlDoc *document) {
    Reflection *reflection = place.reflection;
    uint32_t waiting = reflection->waiting.count;
    place.excluded = arena_new(&reflection->arena, Map, 1);
    Place survey = place;
    survey.is_survey = survey.is_quiet = true;
    read_children(survey, (const xmlNode *)document);
    read_children(place, (const xmlNode *)document);
    if (reflection->waiting.count == waiting) {
        map_free(place.excluded);
        xmlFreeDoc(document);
    }
}

// What ILC_RECORD_MISSING writes starts with <?ilc-keep version="1"?>.
static void check_version(const char *path, const xmlNode *parent) {
    for (const xmlNode *node = parent->children; node; node = node->next)
        if (node->type == XML_PI_NODE && same_text((const char *)node->name, "ilc-keep") &&
            (!node->content || !starts_with((const char *)node->content, "version=\"1\"")))
            failure_raise(FAILURE_BAD_FILE, "%s: is not version 1 of the keep file format; record it again", path);
}

// A recorded file, or one of lines from exceptions, is a list of elements with no root. They keep as a descriptor's do.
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
        text = arena_format(&reflection->arena, "<linker>%s</linker>", text);
        size = strlen(text);
    }
    xmlDoc *document = xml_parse(path, text, size);
    check_version(path, xmlDocGetRootElement(document));
    read_document((Place){reflection, path, .module = reflection->setup.entry_point->owner->module}, document);
    vec_free(&contents);
}

void read_embedded_descriptors(Reflection *reflection, Module *module) {
    xmlDoc *document = xml_parse_embedded(module, "ILLink.Descriptors.xml");
    if (!document) // an older name for it
        document = xml_parse_embedded(module, arena_format(&reflection->arena, "%s.xml", module->name));
    if (!document)
        return;
    blame(reflection, reflection->origin, "its assembly's descriptor keeps");
    read_document((Place){reflection, module->path, .is_embedded = true, .module = module}, document);
}
