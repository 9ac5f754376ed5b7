// A picture of a program of any size: a tree of its largest units, which are its projects, its packages and the
// assemblies of the frameworks. Each hangs on the unit whose code is the first to lead to its own.
#include "depgraph/excerpt.h"
#include "ilc/explain/graph.h"

// So that the picture fits on a screen. The frameworks get the room that the others leave.
enum { MOST_UNITS = 24, MOST_PACKAGES = 16 };

typedef struct {
    Word name;
    AssemblyRole role;
    uint64_t bytes;
    DepNode entry; // the first of its methods that a chain reaches
    DepNode drawn; // in the excerpt
} Unit;

typedef struct {
    const Chains *chains;
    VEC(Unit) units;
    Map indices; // by name, plus one
    DotExcerpt excerpt;
} Picture;

static Unit *unit_named(const Picture *picture, Word name) {
    uint64_t number = map_get(&picture->indices, key_of(NULL, name)).number;
    return number ? &picture->units.items[number - 1] : NULL;
}

static Word unit_name(const Assembly *assembly) {
    return assembly->role == ROLE_FRAMEWORK ? assembly->name : assembly->package;
}

// Everything uses CoreLib, and what is called from there was handed to it by someone else.
static bool is_ubiquitous(const Dossier *dossier, const Assembly *assembly) {
    const char *name = word_text(dossier, assembly->name);
    return !assembly->role || same_text(name, "System.Private.CoreLib") || same_text(name, "Ilc.Support");
}

static int largest_first(const void *left, const void *right) {
    const Unit *first = left, *second = right;
    if (first->bytes != second->bytes)
        return first->bytes < second->bytes ? 1 : -1;
    return (first->name > second->name) - (first->name < second->name);
}

static void index_units(Picture *picture) {
    for (uint32_t i = 0; i < picture->units.count; i++)
        map_at(&picture->indices, key_of(NULL, picture->units.items[i].name))->number = i + 1;
}

static void find_units(Picture *picture) {
    const Chains *chains = picture->chains;
    const Dossier *dossier = chains->dossier;
    for (uint32_t turn = 1; turn < chains->paths.count; turn++) {
        DepNode node = chains->paths.order[turn];
        const Assembly *assembly = node_assembly(dossier, node);
        if (dossier->nodes.items[node].kind != SYMBOL_CODE || !node_is(dossier, node, NODE_IS_PRESENT) ||
            unit_named(picture, unit_name(assembly)) || is_ubiquitous(dossier, assembly))
            continue;
        vec_push(&picture->units, (Unit){unit_name(assembly), assembly->role, .entry = node});
        map_at(&picture->indices, key_of(NULL, unit_name(assembly)))->number = picture->units.count;
    }
    vec_each (part, &dossier->parts) {
        Unit *unit = unit_named(picture, part->package);
        unit = unit && unit->role != ROLE_FRAMEWORK ? unit : unit_named(picture, part->assembly);
        if (unit)
            unit->bytes += part->own;
    }
    vec_sort(&picture->units, largest_first);
    index_units(picture);
}

static void draw_unit(Picture *picture, Unit *unit) {
    const char *label = arena_format(&picture->excerpt.arena, "%s\n%s", word_text(picture->chains->dossier, unit->name),
                                     rounded_bytes(unit->bytes).text);
    unit->drawn = excerpt_node(&picture->excerpt, unit->name,
                               (DotLook){label, "box", unit->role == ROLE_FRAMEWORK ? "rounded" : "solid",
                                         unit->role == ROLE_OWN, .has_lines = true});
}

// Gives the program's own unit, which is always drawn, or NULL if it has no code.
static const Unit *choose_units(Picture *picture) {
    const Dossier *dossier = picture->chains->dossier;
    Unit *program = NULL;
    vec_each (assembly, &dossier->assemblies)
        if (assembly->name == dossier->summary.program)
            program = unit_named(picture, assembly->package);
    uint32_t count = 0, left_out = 0;
    uint64_t left_bytes = 0;
    if (program)
        draw_unit(picture, program);
    vec_each (unit, &picture->units)
        if (unit->role != ROLE_FRAMEWORK && unit != program && count < MOST_PACKAGES)
            draw_unit(picture, unit), count++;
    vec_each (unit, &picture->units) {
        if (!unit->drawn && ++count < MOST_UNITS)
            draw_unit(picture, unit);
        left_out += !unit->drawn;
        left_bytes += unit->drawn ? 0 : unit->bytes;
    }
    if (left_out)
        excerpt_node(
            &picture->excerpt, 0,
            (DotLook){arena_format(&picture->excerpt.arena, "%u more, %s", left_out, rounded_bytes(left_bytes).text),
                      "plaintext", .style = "solid"});
    return program;
}

static void draw_reason(Picture *picture, const Unit *unit, const Unit *program) {
    const Chains *chains = picture->chains;
    const Dossier *dossier = chains->dossier;
    const DepEdge *edge = chains_last_edge(chains, unit->entry);
    const Unit *from = NULL, *between = NULL;
    for (; edge->source; edge = chains_last_edge(chains, edge_main_cause(dossier, edge))) {
        DepNode cause = edge_main_cause(dossier, edge);
        if (dossier->nodes.items[cause].kind == NODE_SETTING)
            break;
        const Unit *user = unit_named(picture, unit_name(node_assembly(dossier, cause)));
        if (dossier->nodes.items[cause].kind != SYMBOL_CODE || !user || user == unit)
            continue;
        if (user->drawn) {
            from = user;
            break;
        }
        between = between ? between : user;
    }
    Text reason = {0};
    json_t *step = edge_main_cause(dossier, edge) == edge->source ? edge_describe(chains, edge) : NULL;
    if (*text_at(step, "source"))
        text_format(&reason, "%s: ", text_at(step, "source"));
    text_format(&reason, "%s ", !edge->source ? "the runtime needs" : step ? edge->reason : "lets reflection reach");
    add_short_node_name(&reason, dossier, edge->target);
    if (between)
        text_format(&reason, ", through %s", word_text(dossier, between->name));
    from = from ? from : program;
    if (from)
        excerpt_edge(&picture->excerpt,
                     (DepEdge){.source = from->drawn, .target = unit->drawn, .reason = reason.items});
    json_decref(step);
    vec_free(&reason);
}

bool graph_write_packages(const Chains *chains, const char *path) {
    Picture picture = {chains, .excerpt.runs_sideways = true};
    find_units(&picture);
    const Unit *program = choose_units(&picture);
    vec_each (unit, &picture.units)
        if (unit->drawn && unit != program)
            draw_reason(&picture, unit, program);
    vec_free(&picture.units);
    map_free(&picture.indices);
    return excerpt_finish(&picture.excerpt, path);
}
