// Accounts for every byte of the executable.
#include <errno.h>

#include "ilc/driver/console.h"
#include "ilc/emit/image/assemblies.h"
#include "ilc/explain/dossier.h"
#include "ilc/explain/link_map.h"
#include "ilc/explain/subjects.h"
#include "ilc/front/types/names.h"
#include "runtime/format/frame_table.h"

typedef struct {
    Dossier *dossier;
    const Compilation *compilation;
    Arena arena;
    Map shelves;     // by type: a Part with the groups of what belongs to that type
    uint64_t *sizes; // by node
    uint64_t accounted;
} Clerk;

static Word share(Clerk *clerk, const char *text) {
    return dossier_share_text(clerk->dossier, text);
}

// ---- Dividing the file

static void add_other(Clerk *clerk, const char *heading, const char *group, const char *name, const char *kind,
                      uint64_t size) {
    if (!size)
        return;
    Part part = {size, .name = dossier_add_text(clerk->dossier, name)};
    part.kind = share(clerk, kind);
    part.package = part.assembly = share(clerk, heading);
    part.type = part.definition = share(clerk, group);
    vec_push(&clerk->dossier->parts, part);
    clerk->accounted += size;
}

// Takes bytes from those that are left, but never more than there are, so that the parts add up to the file's size.
static uint64_t take(uint64_t *left, uint64_t wanted) {
    uint64_t taken = wanted < *left ? wanted : *left;
    *left -= taken;
    return taken;
}

static void add_table(Clerk *clerk, const char *name, uint64_t size) {
    add_other(clerk, HEADING_TABLES, name, name, "table", size);
}

// A translation counts for the package of the assembly that it translates.
static void add_embedded(Clerk *clerk, const char *path, uint64_t size) {
    if (!size)
        return;
    add_other(clerk, HEADING_EMBEDDED, path, path, "assembly", size);
    const char *name = path_without_extension(&clerk->arena, path_name(path));
    if (ends_with(name, ".resources"))
        name = path_without_extension(&clerk->arena, name);
    vec_last(&clerk->dossier->parts).package = dossier_package(clerk->dossier, clerk->compilation, name);
}

// Not every item stands for a node of the graph.
static void add_item(Clerk *clerk, IrSymbol *symbol, uint64_t size) {
    DepNode node = dossier_node(clerk->dossier, clerk->compilation, symbol_from_ir(symbol));
    if (node) {
        clerk->sizes[node] += size;
        clerk->accounted += size;
    } else if (starts_with(symbol->name, ASSEMBLY_SYMBOL_PREFIX)) {
        add_embedded(clerk, symbol->name + strlen(ASSEMBLY_SYMBOL_PREFIX), size);
    } else {
        add_table(clerk, symbol->name, size);
    }
}

// The one object file that holds all compiled code and data.
typedef struct {
    const char *file;
    uint64_t size, frames_size, unwind_size;
} ManagedObject;

static void divide_managed(Clerk *clerk, ManagedObject object) {
    const Compilation *compilation = clerk->compilation;
    uint64_t left = object.size;
    vec_each (item, &compilation->code) {
        add_item(clerk, item->symbol, take(&left, item->emitted.stored));
        clerk->dossier->summary.fast_size += item->tier == 2 || item->is_warm ? item->emitted.stored : 0;
    }
    vec_each (item, &compilation->image.items)
        add_item(clerk, item->symbol, take(&left, item->emitted.stored));
    add_table(clerk, "names and lines for stack traces", take(&left, object.frames_size));
    add_table(clerk, "unwind rules", take(&left, object.unwind_size));
    add_table(clerk, "padding and other tables", left);
}

static void add_native(Clerk *clerk, const LinkedPiece *piece, uint64_t size) {
    Arena *arena = &clerk->arena;
    const char *file = path_name(piece->file), *member = strchr(file, '(');
    const char *library = member ? arena_format(arena, "%.*s", (int)(member - file), file) : "(C start-up)";
    const char *heading = starts_with(library, "libilc_engine") ? HEADING_ENGINE : library;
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
    return (ManagedObject){0};
}

static void divide_file(Clerk *clerk, const LinkMap *map, ManagedObject managed) {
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
                               ? arena_format(&clerk->arena, "padding and merged constants of %s", section->name)
                               : section->name;
        add_other(clerk, HEADING_FORMAT, section->name, name, "section", left);
    }
    divide_managed(clerk, managed);
    add_other(clerk, HEADING_FORMAT, "headers", "headers, and padding between sections", "section",
              map->file_size - clerk->accounted);
}

// ---- Nodes

static Word type_word(Clerk *clerk, Type *type) {
    Text name = {0};
    name_type(&name, type);
    Word word = share(clerk, name.items);
    vec_free(&name);
    return word;
}

static const Part *shelf_of(Clerk *clerk, Type *type) {
    Part *shelf = map_get(&clerk->shelves, key_of(type, 0)).pointer;
    if (shelf)
        return shelf;
    Type *declared = type;
    while (declared->element)
        declared = declared->element;
    if (!declared->definition) // a function pointer or a generic parameter
        declared = universe_known(type->universe, KNOWN_OBJECT);
    shelf = arena_new(&clerk->arena, Part, 1);
    if (type == declared->definition) {
        Type *outermost = type;
        while (type_enclosing(outermost))
            outermost = type_enclosing(outermost);
        shelf->package = dossier_package(clerk->dossier, clerk->compilation, type->module->name);
        shelf->assembly = share(clerk, type->module->name);
        shelf->namespace_name = share(clerk, outermost->namespace_name);
        shelf->type = shelf->definition = type_word(clerk, type);
    } else {
        *shelf = *shelf_of(clerk, declared->definition);
        shelf->type = type_word(clerk, type);
        shelf->generic = declared->arguments.count ? shelf->definition : 0;
    }
    return map_at(&clerk->shelves, key_of(type, 0))->pointer = shelf;
}

static Word generic_method_word(Clerk *clerk, Method *definition) {
    MapValue *word = map_at(&clerk->shelves, key_of(definition, 0));
    if (!word->number) {
        Text name = {0};
        name_method(&name, definition);
        word->number = share(clerk, name.items);
        vec_free(&name);
    }
    return (Word)word->number;
}

// The C# compiler keeps an array's initial contents in a type of its own, under a name that says nothing.
static bool has_owner(const Symbol *symbol) {
    const Field *field = subject_field(symbol);
    return subject_type(symbol) && !(field && field->attributes & FIELD_HAS_RVA);
}

static Part groups_of(Clerk *clerk, const Symbol *symbol) {
    const World *world = clerk->compilation->inferred;
    while (symbol && !has_owner(symbol))
        symbol = world_cause(world, symbol);
    if (!symbol) {
        Word tables = share(clerk, HEADING_TABLES), data = share(clerk, "data");
        return (Part){.package = tables, .assembly = tables, .type = data, .definition = data};
    }
    Part part = *shelf_of(clerk, subject_type(symbol));
    Method *method = subject_method(symbol);
    if (!part.generic && method && method->arguments.count)
        part.generic = generic_method_word(clerk, method->definition);
    return part;
}

static void add_nodes(Clerk *clerk) {
    Dossier *dossier = clerk->dossier;
    Word kinds[SYMBOL_KIND_COUNT];
    for (uint32_t kind = 0; kind < SYMBOL_KIND_COUNT; kind++)
        kinds[kind] = share(clerk, kind_name(kind));
    for (DepNode number = 1; number < dossier->nodes.count; number++) {
        const Node *node = &dossier->nodes.items[number];
        const Symbol *symbol = dossier->symbols.items[number];
        if (!(node->flags & NODE_IS_PRESENT))
            continue;
        Part part = groups_of(clerk, symbol);
        part.own = clerk->sizes[number];
        part.node = number;
        part.name = node->name;
        part.kind = kinds[node->kind];
        if (symbol->ir.name)
            part.symbol = same_text(symbol->ir.name, word_text(dossier, node->spelling))
                              ? node->spelling
                              : dossier_add_text(dossier, symbol->ir.name);
        vec_push(&dossier->parts, part);
    }
}

bool dossier_add_parts(Dossier *dossier, const Compilation *compilation, const char *executable) {
    console_begin_phase("account");
    LinkMap map;
    bool is_read = link_map_read(&map, executable, compilation->link_map);
    int error = is_read ? ENODATA : errno;
    ManagedObject managed = find_managed_object(&map);
    if (managed.file) {
        Clerk clerk = {dossier, compilation, .sizes = allocate(dossier->nodes.count, sizeof(uint64_t))};
        dossier->summary.file_size = map.file_size;
        divide_file(&clerk, &map, managed);
        add_nodes(&clerk);
        map_free(&clerk.shelves);
        arena_free(&clerk.arena);
        free(clerk.sizes);
    }
    link_map_free(&map);
    console_end_phase("%u parts", dossier->parts.count);
    errno = error;
    return dossier->parts.count > 0;
}
