#include "ilc/explain/ledger.h"

#include <errno.h>

#include "depgraph/retained.h"
#include "ilc/driver/console.h"
#include "ilc/explain/chains.h"
#include "ilc/report/link_map.h"
#include "ilc/types/names.h"

static const char *const TABLES = "(compiler's tables)", *const FORMAT = "(executable format)";

typedef struct {
    const World *world;
    Ledger ledger;
    Map symbols;     // by name
    Map lengths;     // by name: as in the map, and so with what lies before the symbol
    Map placed;      // the addresses that are accounted for
    Map type_names;  // by type
    uint64_t *sizes; // by node
    uint64_t accounted;
} Clerk;

static const char *copy(Clerk *clerk, const char *text) {
    return arena_format(&clerk->ledger.arena, "%s", text);
}

// ---- Dividing the file

static void add_other(Clerk *clerk, const char *heading, const char *group, const char *name, const char *kind,
                      uint64_t size) {
    group = copy(clerk, group);
    if (size)
        vec_push(&clerk->ledger.parts, (Part){heading, "", group, group, .name = copy(clerk, name), .kind = kind,
                                              .own = size, .retained = size});
    clerk->accounted += size;
}

static uint64_t take(uint64_t *left, uint64_t wanted) {
    uint64_t taken = wanted < *left ? wanted : *left;
    *left -= taken;
    return taken;
}

static void divide_managed(Clerk *clerk, const LinkedPiece *piece, uint64_t left) {
    vec_each (linked, &piece->symbols) {
        if (!linked->size || map_at(&clerk->placed, key_of(NULL, linked->address))->number++)
            continue;
        Key key = key_of_text(linked->name, 0);
        uint64_t length = map_get(&clerk->lengths, key).number, size = take(&left, length ? length : linked->size);
        const Symbol *symbol = map_get(&clerk->symbols, key).pointer;
        if (symbol) {
            clerk->sizes[world_node(clerk->world, symbol)] += size;
            clerk->accounted += size;
        } else {
            add_other(clerk, TABLES, piece->name, linked->name, "table", size);
        }
    }
    add_other(clerk, TABLES, piece->name, arena_format(&clerk->ledger.arena, "unnamed bytes of %s", piece->name),
              "table", left);
}

static void add_native(Clerk *clerk, const LinkedPiece *piece, uint64_t size) {
    Arena *arena = &clerk->ledger.arena;
    const char *file = path_name(piece->file), *member = strchr(file, '(');
    const char *library = member ? arena_format(arena, "%.*s", (int)(member - file), file) : "(C start-up)";
    add_other(clerk, starts_with(library, "libilc_runtime") ? "(runtime)" : library,
              member ? arena_format(arena, "%.*s", (int)strcspn(member + 1, ")"), member + 1) : file,
              piece->symbols.count == 1 ? piece->symbols.items[0].name : piece->name, "native", size);
}

// The one that defines the program's symbols.
static const char *managed_object(const Clerk *clerk, const LinkMap *map) {
    vec_each (section, &map->sections)
        vec_each (piece, &section->pieces)
            vec_each (linked, &piece->symbols)
                if (map_get(&clerk->lengths, key_of_text(linked->name, 0)).number)
                    return piece->file;
    return "";
}

static void divide_file(Clerk *clerk, const LinkMap *map) {
    const char *managed = managed_object(clerk, map);
    vec_each (section, &map->sections) {
        uint64_t left = section->size;
        vec_each (piece, &section->pieces) {
            if (same_text(piece->file, managed))
                divide_managed(clerk, piece, take(&left, piece->size));
            else
                add_native(clerk, piece, take(&left, piece->size));
        }
        const char *name = section->pieces.count
                               ? arena_format(&clerk->ledger.arena, "padding and merged constants of %s", section->name)
                               : section->name;
        add_other(clerk, FORMAT, section->name, name, "section", left);
    }
    add_other(clerk, FORMAT, "headers", "headers, and padding between sections", "section",
              map->file_size - clerk->accounted);
}

// ---- Nodes

static const char *type_name(Clerk *clerk, Type *type) {
    MapValue *known = map_at(&clerk->type_names, key_of(type, 0));
    if (!known->pointer) {
        Text name = {0};
        name_type(&name, type);
        known->pointer = text_finish(&name, &clerk->ledger.arena);
    }
    return known->pointer;
}

static const char *symbol_name(Clerk *clerk, const Symbol *symbol) {
    Text name = {0};
    name_symbol(&name, symbol);
    return text_finish(&name, &clerk->ledger.arena);
}

static void file_under(Clerk *clerk, Part *part, const Symbol *owner) {
    Type *type = subject_type(owner), *declared = type;
    while (declared->element)
        declared = declared->element;
    part->type = type_name(clerk, type);
    if (!declared->definition) // a function pointer or a generic parameter
        declared = universe_known(type->universe, KNOWN_OBJECT);
    part->definition = type_name(clerk, declared->definition);
    part->assembly = declared->module->name;
    Type *outermost = declared->definition;
    while (type_enclosing(outermost))
        outermost = type_enclosing(outermost);
    part->namespace_name = outermost->namespace_name;
    Method *method = subject_method(owner);
    if (declared->arguments.count)
        part->generic = part->definition;
    else if (method && method->arguments.count)
        part->generic = symbol_name(clerk, symbol_for_method(SYMBOL_CODE, method->definition));
}

static void add_nodes(Clerk *clerk, const Imports *imports) {
    Chains chains = chains_find(clerk->world, imports);
    uint64_t *retained = dep_retained(&chains.links, &chains.paths, clerk->sizes);
    Symbol **owners = (Symbol **)allocate(chains.links.node_count + 1, sizeof(Symbol *));
    for (uint32_t turn = 1; turn < chains.paths.count; turn++) {
        DepNode node = chains.paths.order[turn];
        Symbol *symbol = chains_symbol(&chains, node);
        owners[node] = subject_type(symbol) ? symbol : owners[chains.paths.parent[node]];
        if (!retained[node])
            continue;
        Part part = {TABLES,
                     "",
                     "data",
                     "data",
                     .name = symbol_name(clerk, symbol),
                     .kind = subject_kind(symbol),
                     .symbol = symbol,
                     .own = clerk->sizes[node],
                     .retained = retained[node]};
        if (owners[node])
            file_under(clerk, &part, owners[node]);
        vec_push(&clerk->ledger.parts, part);
    }
    free((void *)owners);
    free(retained);
    chains_free(&chains);
}

static void index_symbols(Clerk *clerk, const Compilation *compilation) {
    vec_each (symbol, &clerk->world->symbols)
        if ((*symbol)->ir.name)
            map_at(&clerk->symbols, key_of_text((*symbol)->ir.name, 0))->pointer = *symbol;
    vec_each (item, &compilation->image.items)
        map_at(&clerk->lengths, key_of_text(item->symbol->name, 0))->number = item->emitted.size;
}

Ledger ledger_make(const Compilation *compilation, const char *executable) {
    console_begin_phase("account");
    LinkMap map;
    if (!link_map_read(&map, executable, compilation->link_map))
        console_fail(EXIT_BAD_INPUT, "%s: cannot read what was linked: %s", compilation->options.input,
                     strerror(errno));
    Clerk clerk = {.world = compilation->world, .ledger.file_size = map.file_size};
    clerk.sizes = allocate(dep_node_count(clerk.world->graph) + 1, sizeof(uint64_t));
    index_symbols(&clerk, compilation);
    divide_file(&clerk, &map);
    add_nodes(&clerk, compilation->imports);
    link_map_free(&map);
    map_free(&clerk.symbols);
    map_free(&clerk.lengths);
    map_free(&clerk.placed);
    map_free(&clerk.type_names);
    free(clerk.sizes);
    console_end_phase("%u parts", clerk.ledger.parts.count);
    return clerk.ledger;
}

void ledger_free(Ledger *ledger) {
    vec_free(&ledger->parts);
    arena_free(&ledger->arena);
}
