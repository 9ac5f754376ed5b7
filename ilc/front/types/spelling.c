// Finds types by their names in reflection's syntax: "Name.Space.Outer`1+Inner[[Argument, Assembly]][], Assembly".
#include "ilc/front/types/internal.h"

enum { MAX_NAME_LENGTH = 1024 }; // of one type's or assembly's own name; C# allows none longer

typedef struct {
    Module *home;
    const char *at;
    uint32_t nesting;
    char name[MAX_NAME_LENGTH + 1]; // the last one taken
} Parser;

static void skip_spaces(Parser *parser) {
    parser->at += strspn(parser->at, " ");
}

static bool accept(Parser *parser, char symbol) {
    skip_spaces(parser);
    bool is_there = *parser->at == symbol;
    parser->at += is_there;
    return is_there;
}

// Reads up to one of `stops`. A name that is too long reads as empty.
static void take_name(Parser *parser, const char *stops) {
    size_t length = 0;
    for (; !strchr(stops, *parser->at); parser->at++, length++) {
        parser->at += parser->at[0] == '\\' && parser->at[1];
        if (length < MAX_NAME_LENGTH)
            parser->name[length] = *parser->at;
    }
    parser->name[length <= MAX_NAME_LENGTH ? length : 0] = '\0';
}

static Type *find_part(Module *module, Type *enclosing, TypeName name) {
    return enclosing ? type_find_nested(enclosing, name) : module_find_top_level(module, name);
}

static Type *take_part(Parser *parser, Module *module, Type *enclosing, const char *stops) {
    take_name(parser, stops);
    Type *type = find_part(module, enclosing, (TypeName){"", parser->name});
    char *dot = strrchr(parser->name, '.');
    if (type || !dot)
        return type;
    *dot = '\0';
    return find_part(module, enclosing, (TypeName){parser->name, dot + 1});
}

// UnsafeAccessorType writes generic parameters as IL does: !0 for the type's, and !!0 for the method's.
static Type *take_parameter(Parser *parser, Universe *universe) {
    TypeKind kind = accept(parser, '!') ? TYPE_METHOD_PARAMETER : TYPE_PARAMETER;
    char *end = NULL;
    unsigned long index = strtoul(parser->at, &end, 10);
    if (end == parser->at || index > UINT16_MAX)
        return NULL;
    parser->at = end;
    return type_parameter(universe, kind, (uint32_t)index);
}

static Type *take_definition(Parser *parser, Module *module, const char *stops) {
    Type *type = take_part(parser, module, NULL, stops);
    while (type && accept(parser, '+'))
        type = take_part(parser, module, type, stops);
    return type;
}

Type *module_find_type(Module *module, const char *full_name) {
    Parser parser = {.at = full_name};
    return take_definition(&parser, module, "+");
}

// The first comma or closing bracket that is outside all brackets, or the end.
static const char *end_of_type(const char *at) {
    for (uint32_t open = 0; *at && (open || !strchr(",]", *at)); at++) {
        if (*at == '\\' && at[1])
            at++;
        else
            open += (uint32_t)(*at == '[') - (*at == ']');
    }
    return at;
}

static Type *take_type(Parser *parser, bool may_name_assembly);

static Type *take_arguments(Parser *parser, Type *definition) {
    ListBuffer buffer;
    uint32_t count = definition->parameter_count;
    Type **arguments = type_list_room(definition->universe, &buffer, count);
    for (uint32_t i = 0; i < count; i++) {
        if (!accept(parser, i ? ',' : '['))
            return NULL;
        bool is_bracketed = accept(parser, '[');
        arguments[i] = take_type(parser, is_bracketed);
        if (!arguments[i] || (is_bracketed && !accept(parser, ']')))
            return NULL;
    }
    return accept(parser, ']') ? type_instantiate(definition, (TypeList){arguments, count}) : NULL;
}

static Type *take_array(Parser *parser, Type *element) {
    if (accept(parser, ']'))
        return type_array(element);
    uint32_t rank = 1;
    for (accept(parser, '*'); accept(parser, ','); accept(parser, '*'))
        rank++;
    return accept(parser, ']') ? type_rectangular_array(element, rank) : NULL;
}

static Type *take_suffixes(Parser *parser, Type *type) {
    if (type && type->parameter_count && parser->at[0] == '[' && !strchr(",*]", parser->at[1]))
        type = take_arguments(parser, type);
    while (type) {
        if (accept(parser, '*'))
            type = type_pointer(type);
        else if (accept(parser, '&'))
            type = type_byref(type);
        else if (accept(parser, '['))
            type = take_array(parser, type);
        else
            break;
    }
    return type;
}

// The assembly that is named after the comma at `comma`, or NULL.
static Module *named_assembly(Parser *parser, const char *comma) {
    parser->at = comma + 1;
    skip_spaces(parser);
    take_name(parser, ",]");
    for (size_t length = strlen(parser->name); length && parser->name[length - 1] == ' ';)
        parser->name[--length] = '\0';
    return module_named(parser->home, parser->name);
}

static Type *take_type(Parser *parser, bool may_name_assembly) {
    static const char stops[] = "+,[]*&";
    if (++parser->nesting > MAX_TYPE_DEPTH)
        failure_raise(FAILURE_TOO_DEEP, "%s: a type's name nests more than %d deep", parser->home->path,
                      MAX_TYPE_DEPTH);
    skip_spaces(parser);
    const char *start = parser->at;
    const char *end = end_of_type(start);
    bool names_assembly = may_name_assembly && *end == ',';
    Module *module = names_assembly ? named_assembly(parser, end) : parser->home;
    if (!module)
        return NULL;
    parser->at = start;
    Type *type =
        accept(parser, '!') ? take_parameter(parser, module->universe) : take_definition(parser, module, stops);
    if (!type && !names_assembly) {
        parser->at = start;
        type = take_definition(parser, module->universe->corelib, stops);
    }
    type = take_suffixes(parser, type);
    if (parser->at != end)
        return NULL;
    if (names_assembly)
        parser->at += strcspn(end, "]");
    parser->nesting--;
    return type;
}

Type *module_find_type_by_spelling(Module *home, const char *spelling) {
    Parser parser = {.home = home, .at = spelling};
    Type *type = take_type(&parser, true);
    return *parser.at ? NULL : type;
}
