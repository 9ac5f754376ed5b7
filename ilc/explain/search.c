#include "ilc/explain/search.h"

#include "ilc/front/metadata/tables.h"
#include "ilc/front/types/names.h"

// ---- The catalog

static void add_module(Catalog *catalog, Module *module) {
    vec_each (known, &catalog->modules)
        if (*known == module)
            return;
    if (module)
        vec_push(&catalog->modules, module);
}

typedef struct {
    Catalog *catalog;
    const char *name;
} Opening;

static void open_named(void *context) {
    const Opening *opening = context;
    add_module(opening->catalog, universe_module(opening->catalog->world->universe, opening->name));
}

static void add_references(void *context) {
    Catalog *catalog = context;
    for (uint32_t i = 0; i < catalog->modules.count; i++) {
        const Module *module = catalog->modules.items[i];
        uint32_t count = module->is_framework ? 0 : metadata_row_count(module->metadata, TABLE_ASSEMBLY_REF);
        for (uint32_t row = 1; row <= count; row++)
            failure_try(open_named, &(Opening){catalog, metadata_text(module->metadata, COL_ASSEMBLY_REF_NAME, row)},
                        NULL);
    }
}

static void add_named_modules(Catalog *catalog, const char *name) {
    Text prefix = {0};
    for (const char *next = name; *next; next++) {
        text_add_bytes(&prefix, next, 1);
        if (next[1] == '.' || !next[1])
            failure_try(open_named, &(Opening){catalog, prefix.items}, NULL);
    }
    vec_free(&prefix);
}

Catalog catalog_new(const World *world, const char *name) {
    Catalog catalog = {.world = world};
    vec_each (symbol, &world->symbols) {
        Symbol *definition = subject_definition(*symbol);
        if (definition && !catalog_instance(&catalog, definition)) {
            map_at(&catalog.instances, key_of(definition, 0))->pointer = *symbol;
            add_module(&catalog, subject_module(definition));
        }
    }
    failure_try(add_references, &catalog, NULL);
    add_named_modules(&catalog, name);
    return catalog;
}

void catalog_free(Catalog *catalog) {
    vec_free(&catalog->modules);
    map_free(&catalog->instances);
}

Symbol *catalog_instance(const Catalog *catalog, const Symbol *definition) {
    return map_get(&catalog->instances, key_of(definition, 0)).pointer;
}

typedef struct {
    Module *module;
    uint32_t row;
    void (*visit)(void *context, Type *type);
    void *context;
} TypeVisit;

static void visit_type(void *context) {
    const TypeVisit *visit = context;
    visit->visit(visit->context,
                 module_type(visit->module, make_token(TOKEN_TYPE_DEF, visit->row), (GenericContext){0}));
}

void each_declared_type(Module *module, void (*visit)(void *context, Type *type), void *context) {
    for (uint32_t row = 1; row <= metadata_row_count(module->metadata, TABLE_TYPE_DEF); row++)
        failure_try(visit_type, &(TypeVisit){module, row, visit, context}, NULL);
}

// ---- Searching

typedef struct {
    const Catalog *catalog;
    const char *text;
    SearchMode mode;
    Query *query;
    Text name;
    MatchRank best;
    bool seeks_nearest;
    Matches matches;
} Search;

// A type or a method may have several nodes. Only its constructed type or its code is then offered as a match.
static bool is_represented(const World *world, const Symbol *symbol) {
    if (symbol->kind == SYMBOL_TYPE)
        return world_has(world, symbol_for_type(SYMBOL_CONSTRUCTED, symbol->type));
    return symbol->kind != SYMBOL_CODE && subject_method(symbol) &&
           world_has(world, symbol_for_method(SYMBOL_CODE, symbol->method));
}

static MatchRank rank_literal(Search *search) {
    if (search->mode == SEARCH_MEMBERS && search->text[0] != '"')
        return MATCH_NONE;
    return query_match_plain(search->query, search->name.items);
}

static MatchRank rank_name(Search *search, const Symbol *symbol) {
    search->name.count = 0;
    name_symbol(&search->name, symbol);
    if (!subject_type(symbol))
        return rank_literal(search);
    if (search->seeks_nearest)
        query_consider(search->query, search->name.items);
    const Module *module = subject_module(symbol);
    MatchRank rank = query_match(search->query, search->name.items);
    return rank < MATCH_WITHIN && module && strcasecmp(module->name, search->text) == 0 ? MATCH_WITHIN : rank;
}

// Compares with the symbol's name in map.xml. Those all have an underscore, so other queries are spared the work.
static MatchRank rank_spelling(Search *search, const Symbol *symbol) {
    if (!strchr(search->text, '_') || (symbol->kind == SYMBOL_VIRTUAL_USE && !starts_with(search->text, "__")))
        return MATCH_NONE;
    search->name.count = 0;
    if (symbol->kind == SYMBOL_CONSTRUCTED)
        symbol = symbol_for_type(SYMBOL_TYPE, symbol->type);
    if (symbol->ir.name)
        text_add(&search->name, symbol->ir.name);
    else if (!spell_symbol(&search->name, symbol))
        return MATCH_NONE;
    return query_match_plain(search->query, search->name.items);
}

static void try_symbol(Search *search, Symbol *symbol, Symbols *list) {
    MatchRank rank = rank_name(search, symbol), spelled = rank_spelling(search, symbol);
    rank = spelled > rank ? spelled : rank;
    if (search->mode == SEARCH_MEMBERS && rank > MATCH_WITHIN)
        rank = MATCH_WITHIN;
    if (rank > search->best) {
        search->best = rank;
        search->matches.present.count = search->matches.absent.count = 0;
    }
    if (rank && rank == search->best)
        vec_push(list, symbol);
}

static void try_present(Search *search) {
    const World *world = search->catalog->world;
    vec_each (symbol, &world->symbols)
        if (!is_represented(world, *symbol))
            try_symbol(search, *symbol, &search->matches.present);
}

static void try_definition(Search *search, Symbol *definition) {
    if (!catalog_instance(search->catalog, definition))
        try_symbol(search, definition, &search->matches.absent);
}

static void try_members(void *context, Type *type) {
    Search *search = context;
    try_definition(search, symbol_for_type(type->attributes & TYPE_ABSTRACT ? SYMBOL_TYPE : SYMBOL_CONSTRUCTED, type));
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *method = methods.items[i];
        try_definition(
            search, symbol_for_method(method->attributes & METHOD_ABSTRACT ? SYMBOL_VIRTUAL_USE : SYMBOL_CODE, method));
    }
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++)
        if ((fields.items[i]->attributes & (FIELD_STATIC | FIELD_LITERAL)) == FIELD_STATIC)
            try_definition(search, symbol_for_field(fields.items[i]));
}

static void try_absent(Search *search) {
    vec_each (module, &search->catalog->modules)
        each_declared_type(*module, try_members, search);
}

typedef struct {
    Symbol *symbol;
    const char *name;
} Named;

static int by_name(const void *left, const void *right) {
    const Named *first = left, *second = right;
    int order = subject_is_users(second->symbol) - subject_is_users(first->symbol);
    return order ? order : strcmp(first->name, second->name);
}

static void sort_symbols(Symbols *symbols) {
    Arena arena = {0};
    VEC(Named) named = {0};
    vec_each (symbol, symbols) {
        Text name = {0};
        name_symbol(&name, *symbol);
        vec_push(&named, (Named){*symbol, text_finish(&name, &arena)});
    }
    vec_sort(&named, by_name);
    for (uint32_t i = 0; i < named.count; i++)
        symbols->items[i] = named.items[i].symbol;
    vec_free(&named);
    arena_free(&arena);
}

static char *describe_unknown(Search *search) {
    search->seeks_nearest = true;
    try_present(search);
    try_absent(search);
    Text message = {0};
    text_format(&message, "%s: nothing has this name", search->text);
    query_add_nearest(search->query, &message);
    return message.items;
}

Matches search_names(const Catalog *catalog, const char *name, SearchMode mode) {
    Search search = {.catalog = catalog, .text = name, .mode = mode, .query = query_new(name)};
    try_present(&search);
    if (mode == SEARCH_ABSENT || search.best < (mode == SEARCH_MEMBERS ? MATCH_WITHIN : MATCH_END))
        try_absent(&search);
    if (!search.best)
        search.matches.unknown = describe_unknown(&search);
    sort_symbols(&search.matches.present);
    sort_symbols(&search.matches.absent);
    query_free(search.query);
    vec_free(&search.name);
    return search.matches;
}

void matches_free(Matches *matches) {
    vec_free(&matches->present);
    vec_free(&matches->absent);
    free(matches->unknown);
}
