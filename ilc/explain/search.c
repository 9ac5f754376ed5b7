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
    add_module(opening->catalog, universe_module(opening->catalog->universe, opening->name));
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

static void add_further_modules(Catalog *catalog, const char *name) {
    failure_try(add_references, catalog, NULL);
    Text prefix = {0};
    for (const char *next = name; *next; next++) {
        text_add_bytes(&prefix, next, 1);
        if (next[1] == '.' || !next[1])
            failure_try(open_named, &(Opening){catalog, prefix.items}, NULL);
    }
    vec_free(&prefix);
}

Catalog catalog_new(const World *world, const char *name) {
    Catalog catalog = {world->universe, .world = world};
    vec_each (symbol, &world->symbols) {
        Symbol *definition = subject_definition(*symbol);
        if (definition && !catalog_instance(&catalog, definition)) {
            map_at(&catalog.instances, key_of(definition, 0))->pointer = *symbol;
            add_module(&catalog, subject_module(definition));
        }
    }
    add_further_modules(&catalog, name);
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
    const Dossier *dossier;
    Catalog catalog; // of the dossier's assemblies, once it is needed
    Map instances;   // a set of the definitions that the dossier has, likewise
    const char *text;
    SearchMode mode;
    Query *query;
    Text name, spelling;
    MatchRank best;
    bool seeks_nearest;
    Matches matches;
} Search;

static MatchRank rank_name(Search *search, const char *name, const char *assembly) {
    if (search->seeks_nearest) {
        query_consider(search->query, name);
        return MATCH_NONE;
    }
    MatchRank rank = query_match(search->query, name);
    return rank < MATCH_WITHIN && *assembly && strcasecmp(assembly, search->text) == 0 ? MATCH_WITHIN : rank;
}

static MatchRank rank_literal(Search *search, const char *name) {
    return search->mode == SEARCH_MEMBERS && search->text[0] != '"' ? MATCH_NONE
                                                                    : query_match_plain(search->query, name);
}

// The names in map.xml all have an underscore, so other queries are spared the work.
static bool may_be_spelling(const Search *search, uint32_t kind) {
    return strchr(search->text, '_') && (kind != SYMBOL_VIRTUAL_USE || starts_with(search->text, "__"));
}

// Whether something is among the best matches so far.
static bool is_among_best(Search *search, MatchRank rank, uint32_t kind, const char *spelling) {
    MatchRank spelled = *spelling && may_be_spelling(search, kind) ? query_match_plain(search->query, spelling) : 0;
    rank = spelled > rank ? spelled : rank;
    if (search->mode == SEARCH_MEMBERS && rank > MATCH_WITHIN)
        rank = MATCH_WITHIN;
    if (rank > search->best) {
        search->best = rank;
        search->matches.present.count = search->matches.absent.count = 0;
    }
    return rank && rank == search->best;
}

static void try_present(Search *search) {
    const Dossier *dossier = search->dossier;
    for (DepNode number = 1; number < dossier->nodes.count; number++) {
        const Node *node = &dossier->nodes.items[number];
        if ((node->flags & (NODE_IS_PRESENT | NODE_IS_SECOND)) != NODE_IS_PRESENT)
            continue;
        const char *name = node_name(dossier, number);
        MatchRank rank = is_data_kind(node->kind)
                             ? rank_literal(search, name)
                             : rank_name(search, name, word_text(dossier, node_assembly(dossier, number)->name));
        if (is_among_best(search, rank, node->kind, word_text(dossier, node->spelling)))
            vec_push(&search->matches.present, number);
    }
}

static Key instance_key(const Module *module, uint32_t kind, uint32_t row) {
    return key_of(module, (uint64_t)kind << 32 | row);
}

static void open_assemblies(Search *search) {
    const Dossier *dossier = search->dossier;
    Module **modules = (Module **)allocate(dossier->assemblies.count, sizeof(Module *));
    for (uint32_t i = 1; i < dossier->assemblies.count; i++) {
        modules[i] = universe_module(search->catalog.universe, word_text(dossier, dossier->assemblies.items[i].name));
        add_module(&search->catalog, modules[i]);
    }
    vec_each (node, &dossier->nodes)
        if (node->flags & NODE_IS_PRESENT && node->row)
            map_at(&search->instances, instance_key(modules[node->assembly], node->kind, node->row))->number = true;
    free((void *)modules);
    add_further_modules(&search->catalog, search->text);
}

static void try_definition(Search *search, Symbol *definition) {
    const Module *module = subject_module(definition);
    if (map_get(&search->instances, instance_key(module, definition->kind, subject_row(definition))).number)
        return;
    search->name.count = search->spelling.count = 0;
    name_symbol(&search->name, definition);
    text_add(&search->spelling, "");
    if (may_be_spelling(search, definition->kind) && !search->seeks_nearest)
        spell_symbol(&search->spelling, definition->kind == SYMBOL_CONSTRUCTED
                                            ? symbol_for_type(SYMBOL_TYPE, definition->type)
                                            : definition);
    if (is_among_best(search, rank_name(search, search->name.items, module->name), definition->kind,
                      search->spelling.items))
        vec_push(&search->matches.absent, definition);
}

// Naming a member takes time, so that is spared if neither its own name nor its type's has what the query needs.
static void try_members(void *context, Type *type) {
    Search *search = context;
    search->name.count = 0;
    name_type(&search->name, type);
    bool tries_all = search->seeks_nearest || query_may_match(search->query, search->name.items) ||
                     query_may_match(search->query, type->module->name);
    bool is_static = type->attributes & TYPE_ABSTRACT && type->attributes & TYPE_SEALED; // only its members are used
    if (tries_all && !is_static)
        try_definition(search,
                       symbol_for_type(type->attributes & TYPE_ABSTRACT ? SYMBOL_TYPE : SYMBOL_CONSTRUCTED, type));
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *method = methods.items[i];
        if (tries_all || query_may_match(search->query, method->name))
            try_definition(
                search,
                symbol_for_method(method->attributes & METHOD_ABSTRACT ? SYMBOL_VIRTUAL_USE : SYMBOL_CODE, method));
    }
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++)
        if ((fields.items[i]->attributes & (FIELD_STATIC | FIELD_LITERAL)) == FIELD_STATIC &&
            (tries_all || query_may_match(search->query, fields.items[i]->name)))
            try_definition(search, symbol_for_field(fields.items[i]));
}

static void try_absent(Search *search) {
    if (!search->catalog.modules.count)
        open_assemblies(search);
    vec_each (module, &search->catalog.modules)
        each_declared_type(*module, try_members, search);
}

typedef struct {
    bool is_users;
    const char *name;
    DepNode node;
    Symbol *definition;
} Named;
typedef VEC(Named) NamedList;

static int by_name(const void *left, const void *right) {
    const Named *first = left, *second = right;
    int order = second->is_users - first->is_users;
    order = order ? order : strcmp(first->name, second->name);
    return order ? order : (first->node > second->node) - (first->node < second->node);
}

static void sort_matches(const Dossier *dossier, Matches *matches) {
    Arena arena = {0};
    NamedList named = {0};
    vec_each (node, &matches->present)
        vec_push(&named, (Named){node_is_users(dossier, *node), node_name(dossier, *node), .node = *node});
    vec_sort(&named, by_name);
    for (uint32_t i = 0; i < named.count; i++)
        matches->present.items[i] = named.items[i].node;
    named.count = 0;
    vec_each (symbol, &matches->absent) {
        Text name = {0};
        name_symbol(&name, *symbol);
        vec_push(&named, (Named){subject_is_users(*symbol), text_finish(&name, &arena), .definition = *symbol});
    }
    vec_sort(&named, by_name);
    for (uint32_t i = 0; i < named.count; i++)
        matches->absent.items[i] = named.items[i].definition;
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

Matches search_names(const Dossier *dossier, Universe *universe, const char *name, SearchMode mode) {
    Search search = {dossier, {.universe = universe}, .text = name, .mode = mode, .query = query_new(name)};
    try_present(&search);
    if (mode == SEARCH_ABSENT || search.best < MATCH_WITHIN)
        try_absent(&search);
    if (!search.best)
        search.matches.unknown = describe_unknown(&search);
    sort_matches(dossier, &search.matches);
    query_free(search.query);
    catalog_free(&search.catalog);
    map_free(&search.instances);
    vec_free(&search.name);
    vec_free(&search.spelling);
    return search.matches;
}

void matches_free(Matches *matches) {
    vec_free(&matches->present);
    vec_free(&matches->absent);
    free(matches->unknown);
}
