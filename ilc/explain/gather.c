// Makes the graph of a dossier. It is that of the inferred world, with two kinds of chains from other worlds:
//
// - What a rule keeps outlives the code that made the rule apply, if inference drops that or the engine is left to
//   compile it. Its chain is then that of the world before.
// - The chain to a door is that of the world without an engine, if it got there. With an engine the class library takes
//   other paths, which would only lead in a circle.
#include "depgraph/links.h"
#include "ilc/driver/console.h"
#include "ilc/explain/retelling.h"
#include "ilc/explain/subjects.h"
#include "ilc/front/types/names.h"

typedef struct {
    Dossier *dossier;
    const Compilation *compilation;
    Map assemblies;  // their indices, by module
    uint32_t *turns; // by node of the inferred world: zero unless a chain of that world's own leads there
} Gatherer;

// ---- Texts

static Word end_word(Dossier *dossier, Word start) {
    vec_push(&dossier->texts, '\0');
    return start;
}

Word dossier_add_text(Dossier *dossier, const char *text) {
    Word start = dossier->texts.count;
    text_add(&dossier->texts, text);
    return end_word(dossier, start);
}

Word dossier_share_text(Dossier *dossier, const char *text) {
    if (!*text)
        return 0;
    MapValue *word = map_at(&dossier->words, key_of_text(text, 0));
    if (!word->number)
        word->number = dossier_add_text(dossier, text);
    return (Word)word->number;
}

Word dossier_package(Dossier *dossier, const Compilation *compilation, const char *assembly) {
    const AssemblyFile *file = inputs_assembly(&compilation->inputs, assembly);
    const char *otherwise = file && file->is_framework ? "(class library)" : assembly;
    return dossier_share_text(dossier, file && file->package ? file->package : otherwise);
}

// ---- Nodes

static uint32_t assembly_of(Gatherer *gatherer, const Module *module) {
    if (!module)
        return 0;
    Dossier *dossier = gatherer->dossier;
    MapValue *index = map_at(&gatherer->assemblies, key_of(module, 0));
    if (!index->number) {
        bool is_own = is_own_module((void *)gatherer->compilation, module);
        index->number = dossier->assemblies.count;
        vec_push(&dossier->assemblies, (Assembly){dossier_share_text(dossier, module->name),
                                                  dossier_package(dossier, gatherer->compilation, module->name),
                                                  module->is_framework ? ROLE_FRAMEWORK
                                                  : is_own             ? ROLE_OWN
                                                                       : ROLE_PACKAGE});
    }
    return (uint32_t)index->number;
}

static bool is_second(const World *world, const Symbol *symbol) {
    if (symbol->kind == SYMBOL_TYPE)
        return world_has(world, symbol_for_type(SYMBOL_CONSTRUCTED, symbol->type));
    return symbol->kind != SYMBOL_CODE && subject_method(symbol) &&
           world_has(world, symbol_for_method(SYMBOL_CODE, symbol->method));
}

static bool is_written(const Symbol *symbol) {
    const Type *type = subject_type(symbol);
    return type && type->module && !starts_with(type->name, "<PrivateImplementationDetails>") &&
           (!subject_method(symbol) || symbol->method->kind == METHOD_DECLARED);
}

static uint16_t flags_of(const Gatherer *gatherer, const Symbol *symbol) {
    uint16_t flags = is_written(symbol) ? NODE_IS_WRITTEN : 0;
    if (symbol->kind != SYMBOL_CODE)
        return flags;
    return flags | (source_method(gatherer->compilation->imports, symbol->method) ? NODE_HAS_LINES : 0) |
           (symbol->method == gatherer->compilation->inferred->root ? NODE_IS_START : 0) |
           (is_door(symbol) ? NODE_IS_DOOR : 0);
}

static Word note_on(const Gatherer *gatherer, const Symbol *symbol) {
    bool is_constructor = symbol->kind == SYMBOL_CODE && same_text(symbol->method->name, ".cctor");
    const char *obstacle =
        is_constructor ? preinit_obstacle(gatherer->compilation->preinit, symbol->method->owner) : NULL;
    Word start = gatherer->dossier->texts.count;
    if (!obstacle)
        return 0;
    text_format(&gatherer->dossier->texts, "It cannot run at compile time, since it %s", obstacle);
    return end_word(gatherer->dossier, start);
}

static DepNode add_node(Gatherer *gatherer, Origin subject) {
    Dossier *dossier = gatherer->dossier;
    Symbol *symbol = subject.symbol;
    Node node = {.name = dossier->texts.count, .kind = NODE_SETTING};
    if (symbol) {
        name_symbol(&dossier->texts, symbol);
        end_word(dossier, node.name);
        node.note = note_on(gatherer, symbol);
        node.assembly = assembly_of(gatherer, subject_module(symbol));
        node.row = subject_row(symbol);
        node.kind = symbol->kind;
        node.flags = flags_of(gatherer, symbol);
    } else {
        dossier_add_text(dossier, path_name(subject.setting));
    }
    vec_push(&dossier->nodes, node);
    vec_push(&dossier->symbols, symbol);
    return dossier->nodes.count - 1;
}

static DepNode add_present_node(Gatherer *gatherer, Symbol *symbol) {
    Dossier *dossier = gatherer->dossier;
    const World *world = gatherer->compilation->inferred;
    DepNode number = add_node(gatherer, (Origin){.symbol = symbol});
    Node *node = &vec_last(&dossier->nodes);
    node->flags |= NODE_IS_PRESENT | (is_second(world, symbol) ? NODE_IS_SECOND : 0) |
                   (symbol->kind == SYMBOL_CODE && world_is_deferred(world, symbol->method) ? NODE_IS_STUB : 0);
    Word start = dossier->texts.count;
    if (!(node->flags & NODE_IS_SECOND) &&
        spell_symbol(&dossier->texts,
                     symbol->kind == SYMBOL_CONSTRUCTED ? symbol_for_type(SYMBOL_TYPE, symbol->type) : symbol))
        node->spelling = end_word(dossier, start);
    return number;
}

DepNode dossier_node(const Dossier *dossier, const Compilation *compilation, const Symbol *symbol) {
    return dossier->node_of[world_node(compilation->inferred, symbol)];
}

// ---- Chains from other worlds

typedef struct {
    Story story;
    DepLinks links;
    DepPaths paths;
    DepNode *copies; // by node of the story: the dossier's, once a chain leads to that
    bool joins;      // its chains may start from the nodes of the inferred world
} Source;

static Source open_source(const World *world, bool joins) {
    Source source = {story_tell(world, NULL), .joins = joins};
    source.links = dep_links_of(source.story.edges.items, source.story.edges.count, story_node_count(&source.story));
    source.paths = dep_find_paths(&source.links);
    source.copies = allocate(source.links.node_count + 1, sizeof(DepNode));
    return source;
}

static void close_source(Source *source) {
    free(source->copies);
    dep_free_paths(&source->paths);
    dep_free_links(&source->links);
    story_free(&source->story);
}

static bool is_copied(const Gatherer *gatherer, Source *source, DepNode node) {
    if (!node || source->copies[node])
        return true;
    const Symbol *symbol = source->joins ? story_subject(&source->story, node).symbol : NULL;
    DepNode inferred = symbol ? world_node(gatherer->compilation->inferred, symbol) : 0;
    if (gatherer->turns[inferred])
        source->copies[node] = gatherer->dossier->node_of[inferred];
    return source->copies[node] != 0;
}

// Gives the dossier's node `target` the chain that its symbol has in the source. False if there is none.
static bool copy_chain(Gatherer *gatherer, Source *source, DepNode target) {
    Dossier *dossier = gatherer->dossier;
    DepNode last = world_node(source->story.world, dossier->symbols.items[target]);
    if (!source->paths.turn[last])
        return false;
    Nodes waiting = {0};
    if (!is_copied(gatherer, source, last))
        vec_push(&waiting, last);
    while (waiting.count) {
        DepNode node = vec_last(&waiting);
        DepEdge edge = source->story.edges.items[source->links.edges[source->paths.link[node]]];
        DepNode cause = is_copied(gatherer, source, edge.source) ? edge.condition : edge.source;
        if (!is_copied(gatherer, source, cause)) {
            vec_push(&waiting, cause);
            continue;
        }
        Origin subject = story_subject(&source->story, vec_pop(&waiting));
        DepNode copy = node == last ? target : 0;
        if (source->joins && subject.symbol)
            copy = dossier_node(dossier, gatherer->compilation, subject.symbol);
        source->copies[node] = copy ? copy : add_node(gatherer, subject);
        vec_push(&dossier->edges, (DepEdge){source->copies[edge.source], source->copies[edge.condition],
                                            source->copies[node], edge.detail, edge.reason});
    }
    vec_free(&waiting);
    return true;
}

static void explain_kept(Gatherer *gatherer) {
    const Compilation *compilation = gatherer->compilation;
    Dossier *dossier = gatherer->dossier;
    const World *before = compilation->undeferred ? compilation->undeferred : compilation->marked;
    Source source = {0};
    vec_each (excuse, &compilation->inferred->excuses) {
        DepNode target = dossier->node_of[excuse->target];
        dossier->nodes.items[target].flags |= NODE_IS_KEPT;
        if (!target || gatherer->turns[excuse->target])
            continue;
        if (!source.copies)
            source = open_source(before, true);
        if (!copy_chain(gatherer, &source, target))
            vec_push(&dossier->edges, (DepEdge){.target = target, .reason = excuse->origin.reason});
    }
    close_source(&source);
}

// The world that tells why the program has this door, or NULL if that is the inferred one.
static const World *world_of_door(const Compilation *compilation, const Symbol *door) {
    const World *abandoned = compilation->abandoned;
    return abandoned && world_has(abandoned, door) ? abandoned : NULL;
}

static void explain_door(Gatherer *gatherer, Door door) {
    Dossier *dossier = gatherer->dossier;
    const Symbol *symbol = door_symbol(gatherer->compilation->universe, door);
    const World *world = world_of_door(gatherer->compilation, symbol);
    DepNode node = dossier_node(dossier, gatherer->compilation, symbol);
    if (!node || !world)
        return;
    Source source = open_source(world, false);
    uint32_t count = 0, old_count = dossier->edges.count;
    if (copy_chain(gatherer, &source, node)) {
        for (uint32_t i = 0; i < dossier->edges.count; i++)
            if (i >= old_count || dossier->edges.items[i].target != node)
                dossier->edges.items[count++] = dossier->edges.items[i];
        dossier->edges.count = count;
    }
    close_source(&source);
}

// ---- The inferred world

static void take_story(Gatherer *gatherer, Story *story) {
    Dossier *dossier = gatherer->dossier;
    const DepGraph *graph = story->world->graph;
    uint32_t count = story_node_count(story);
    DepLinks links = dep_links_of(story->edges.items, story->edges.count, count);
    DepPaths paths = dep_find_paths(&links);
    gatherer->turns = memcpy(allocate(count + 1, sizeof(uint32_t)), paths.turn, (count + 1) * sizeof(uint32_t));
    dep_free_paths(&paths);
    dep_free_links(&links);

    DepNode *node_of = dossier->node_of = allocate(count + 1, sizeof(DepNode));
    for (DepNode node = 1; node <= count; node++) {
        if (node > dep_node_count(graph))
            node_of[node] = add_node(gatherer, story_subject(story, node));
        else if (dep_is_marked(graph, node))
            node_of[node] = add_present_node(gatherer, dep_subject(graph, node));
    }
    vec_each (edge, &story->edges)
        *edge = (DepEdge){node_of[edge->source], node_of[edge->condition], node_of[edge->target], edge->detail,
                          edge->reason};
    dossier->edges = story->edges;
    story->edges = (Edges){0};
}

void dossier_gather(Dossier *dossier, const Compilation *compilation) {
    if (dossier->nodes.count)
        return;
    console_begin_phase("gather");
    Gatherer gatherer = {dossier, .compilation = compilation};
    end_word(dossier, 0);
    vec_push(&dossier->nodes, (Node){0});
    vec_push(&dossier->symbols, NULL);
    vec_push(&dossier->assemblies, (Assembly){0});
    dossier->summary =
        (Summary){.program = dossier_share_text(dossier, compilation->program->name), compilation->options.level};
    Story story = story_tell(compilation->inferred, compilation->inference ? compilation->marked : NULL);
    take_story(&gatherer, &story);
    story_free(&story);
    explain_kept(&gatherer);
    explain_door(&gatherer, DOOR_CODE);
    explain_door(&gatherer, DOOR_LOAD);
    map_free(&gatherer.assemblies);
    free(gatherer.turns);
    console_end_phase("%u nodes and %u edges, with %u bytes of names", dossier->nodes.count - 1, dossier->edges.count,
                      dossier->texts.count);
}
