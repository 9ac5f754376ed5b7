// A descriptor has `preserve` and `required`. In rd.xml, NativeAOT takes only Dynamic="Required All"; the other
// policies and values mean what they did in .NET Native, whose format it is.
#include "ilc/analysis/reflect/wishes.h"

#include <strings.h>

static Wish wish_of(const char *word) {
    enum { PUBLIC_MEMBERS = ALL_MEMBERS & ~NON_PUBLIC_MEMBERS };
    static const struct {
        const char *attribute_value;
        Wish wish;
    } words[] = {{"fields", {.members = ALL_FIELDS}},
                 {"methods", {.members = ALL_CONSTRUCTORS | ALL_METHODS}},
                 {"nothing", {0}},
                 {"Required Public", {.members = PUBLIC_MEMBERS}},
                 {"Public", {.members = PUBLIC_MEMBERS, .is_optional = true}},
                 {"PublicAndInternal", {.members = ALL_MEMBERS, .is_optional = true}},
                 {"All", {.members = ALL_MEMBERS, .is_optional = true}},
                 {"Auto", {.is_optional = true}},
                 {"Excluded", {.is_optional = true, .is_excluded = true}}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(word, words[i].attribute_value) == 0)
            return words[i].wish;
    return (Wish){.members = ALL_MEMBERS};
}

// Several policies add up. False if the element has none.
static bool read_policies(Arena *arena, const xmlNode *node, Wish *sum) {
    enum { DATA = ALL_CONSTRUCTORS | ALL_FIELDS | ALL_PROPERTIES };
    static const struct {
        const char *attribute;
        Members members;
    } policies[] = {{"Dynamic", ALL_MEMBERS},         {"Browse", ALL_MEMBERS},
                    {"Activate", ALL_CONSTRUCTORS},   {"Serialize", DATA},
                    {"XmlSerializer", ALL_MEMBERS},   {"DataContractSerializer", ALL_MEMBERS},
                    {"MarshalStructure", DATA},       {"DataContractJsonSerializer", ALL_MEMBERS},
                    {"MarshalDelegate", ALL_MEMBERS}, {"MarshalObject", ALL_MEMBERS}};
    bool has_any = false;
    *sum = (Wish){.is_optional = true, .is_excluded = true};
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        const char *word = xml_attribute(arena, node, policies[i].attribute);
        if (!word)
            continue;
        Wish wish = wish_of(word);
        sum->members |= wish.members & policies[i].members;
        sum->is_optional &= wish.is_optional;
        sum->is_excluded &= wish.is_excluded;
        has_any = true;
    }
    // To exclude one policy leaves the others as they were.
    if (sum->is_excluded && !xml_attribute(arena, node, "Dynamic"))
        return false;
    return has_any;
}

Wish read_wish(Arena *arena, const xmlNode *node, Wish unstated) {
    const char *preserve = xml_attribute(arena, node, "preserve");
    Wish wish = {0};
    if (preserve)
        wish.members = wish_of(preserve).members;
    else if (!read_policies(arena, node, &wish))
        wish = unstated;
    bool is_required = true;
    if (xml_is(node, "type") && xml_read_boolean(xml_attribute(arena, node, "required"), &is_required))
        wish.is_optional = !is_required;
    return wish;
}
