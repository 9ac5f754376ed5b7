#include "ilc/explain/ledger.h"

#include <errno.h>

#include "depgraph/retained.h"
#include "ilc/driver/console.h"
#include "ilc/emit/image/assemblies.h"
#include "ilc/explain/chains.h"
#include "ilc/explain/link_map.h"
#include "ilc/front/types/names.h"
#include "runtime/format/frame_table.h"

static const char *const TABLES = "(compiler's tables)", *const FORMAT = "(executable format)";

typedef struct {
    const World *world;
    Ledger ledger;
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

// Takes bytes from those that are left, but never more than there are, so that the parts add up to the file's size.
static uint64_t take(uint64_t *left, uint64_t wanted) {
    uint64_t taken = wanted < *left ? wanted : *left;
    *left -= taken;
    return taken;
}

static void add_table(Clerk *clerk, const char *name, uint64_t size) {
    add_other(clerk, TABLES, name, name, "table", size);
}

// Not every item stands for a node of the graph.
static void add_item(Clerk *clerk, IrSymbol *symbol, uint64_t size) {
    DepNode node = world_node(clerk->world, symbol_from_ir(symbol));
    if (dep_is_marked(clerk->world->graph, node)) {
        clerk->sizes[node] += size;
        clerk->accounted += size;
    } else if (starts_with(symbol->name, ASSEMBLY_SYMBOL_PREFIX)) {
        const char *path = symbol->name + strlen(ASSEMBLY_SYMBOL_PREFIX);
        add_other(clerk, "(embedded assemblies)", path, path, "assembly", size);
    } else {
        add_table(clerk, symbol->name, size);
    }
}

// The one object file that holds all compiled code and data.
typedef struct {
    const char *file;
    uint64_t size, frames_size, unwind_size;
} ManagedObject;

static void divide_managed(Clerk *clerk, const Compilation *compilation, ManagedObject object) {
    uint64_t left = object.size;
    vec_each (item, &compilation->code)
        add_item(clerk, item->symbol, take(&left, item->emitted.stored));
    vec_each (item, &compilation->image.items)
        add_item(clerk, item->symbol, take(&left, item->emitted.stored));
    add_table(clerk, "names and lines for stack traces", take(&left, object.frames_size));
    add_table(clerk, "unwind rules", take(&left, object.unwind_size));
    add_table(clerk, "padding and other tables", left);
}

static void add_native(Clerk *clerk, const LinkedPiece *piece, uint64_t size) {
    Arena *arena = &clerk->ledger.arena;
    const char *file = path_name(piece->file), *member = strchr(file, '(');
    const char *library = member ? arena_format(arena, "%.*s", (int)(member - file), file) : "(C start-up)";
    const char *heading = starts_with(library, "libilc_engine") ? "(engine)" : library;
    add_other(clerk, starts_with(library, "libilc_runtime") ? "(runtime)" : heading,
              member ? arena_format(arena, "%.*s", (int)strcspn(member + 1, ")"), member + 1) : file,
              piece->symbols.count == 1 ? piece->symbols.items[0].name : piece->name, "native", size);
}

static ManagedObject find_managed_object(const LinkMap *map) {
    vec_each (section, &map->sections)
        vec_each (piece, &section->pieces)
            vec_each (linked, &piece->symbols)
                if (same_text(linked->name, ILC_FRAME_TABLE))
                    return (ManagedObject){.file = piece->file, .frames_size = linked->size};
    internal_error("the linker's map lacks %s", ILC_FRAME_TABLE);
}

static void divide_file(Clerk *clerk, const Compilation *compilation, const LinkMap *map) {
    ManagedObject managed = find_managed_object(map);
    vec_each (section, &map->sections) {
        uint64_t left = section->size;
        bool is_for_debuggers = starts_with(section->name, ".debug");
        vec_each (piece, &section->pieces) {
            uint64_t size = is_for_debuggers ? 0 : take(&left, piece->size);
            if (!same_text(piece->file, managed.file)) {
                add_native(clerk, piece, size);
                continue;
            }
            managed.size += size;
            managed.unwind_size += same_text(section->name, ".eh_frame") ? size : 0;
        }
        const char *name = left < section->size
                               ? arena_format(&clerk->ledger.arena, "padding and merged constants of %s", section->name)
                               : section->name;
        add_other(clerk, FORMAT, section->name, name, "section", left);
    }
    divide_managed(clerk, compilation, managed);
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

// The C# compiler keeps an array's initial contents in a type of its own, under a name that says nothing.
static bool has_owner(const Symbol *symbol) {
    const Field *field = subject_field(symbol);
    return subject_type(symbol) && !(field && field->attributes & FIELD_HAS_RVA);
}

static void add_nodes(Clerk *clerk, const Compilation *compilation) {
    Chains chains = chains_find(compilation, clerk->world);
    uint64_t *retained = dep_retained(&chains.links, &chains.paths, clerk->sizes);
    Symbol **owners = (Symbol **)allocate(chains.links.node_count + 1, sizeof(Symbol *));
    for (uint32_t turn = 1; turn < chains.paths.count; turn++) {
        DepNode node = chains.paths.order[turn];
        Symbol *symbol = chains_symbol(&chains, node);
        owners[node] = has_owner(symbol) ? symbol : owners[chains.paths.parent[node]];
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

Ledger ledger_make(const Compilation *compilation, const char *executable) {
    console_begin_phase("account");
    LinkMap map;
    if (!link_map_read(&map, executable, compilation->link_map))
        console_fail(EXIT_BAD_INPUT, "%s: cannot read what was linked: %s", compilation->options.input,
                     strerror(errno));
    Clerk clerk = {.world = compilation->optimized, .ledger.file_size = map.file_size};
    clerk.sizes = allocate(dep_node_count(clerk.world->graph) + 1, sizeof(uint64_t));
    divide_file(&clerk, compilation, &map);
    add_nodes(&clerk, compilation);
    link_map_free(&map);
    map_free(&clerk.type_names);
    free(clerk.sizes);
    console_end_phase("%u parts", clerk.ledger.parts.count);
    return clerk.ledger;
}

void ledger_free(Ledger *ledger) {
    vec_free(&ledger->parts);
    arena_free(&ledger->arena);
}
