// Imports each batch of newly marked methods on all threads, and cuts runaway generic recursion.
#include "ilc/analysis/mark/essential.h"
#include "ilc/analysis/mark/internal.h"
#include "ilc/front/types/names.h"
#include "support/parallel.h"

// A definition may always recur on a growing argument a few times. It may then go on, down to MAX_RECURSION_DEPTH,
// while it has few such instantiations in all: recursion that branches would otherwise take exponential time.
// MAX_DEPTH stops nesting that grows in any other way. An open world leaves all but the first few to the engine.
enum { FREE_RECURRENCES = 4, MAX_RECURRING = 200, MAX_RECURSION_DEPTH = 40, MAX_DEPTH = 100 };

static Method *method_at(const World *world, DepNode node) {
    const Symbol *symbol = dep_subject(world->graph, node);
    return symbol->kind == SYMBOL_CODE ? symbol->method : NULL;
}

// How many ever shallower instantiations of the same definition led to this one.
static uint32_t count_recurrences(const World *world, DepNode node) {
    const Method *definition = method_at(world, node)->definition;
    uint32_t count = 0, depth = facts_of(world, node)->depth;
    for (DepNode cause = facts_of(world, node)->cause; facts_of(world, cause)->depth && count <= FREE_RECURRENCES;
         cause = facts_of(world, cause)->cause) {
        const Method *method = method_at(world, cause);
        if (method && method->definition == definition && facts_of(world, cause)->depth < depth) {
            depth = facts_of(world, cause)->depth;
            count++;
        }
    }
    return count;
}

static bool is_runaway(World *world, DepNode node) {
    uint32_t depth = facts_of(world, node)->depth;
    if (depth <= FREE_RECURRENCES || count_recurrences(world, node) <= FREE_RECURRENCES)
        return depth > MAX_DEPTH;
    if (world->is_open)
        return true;
    MapValue *recurring = map_at(&world->state->recurrences, key_of(method_at(world, node)->definition, 0));
    return depth > MAX_RECURSION_DEPTH || ++recurring->number > MAX_RECURRING;
}

static Failure *recursion_failure(Method *method, uint32_t depth) {
    Failure *failure = allocate(1, sizeof *failure);
    Text name = {0};
    name_method(&name, method->definition ? method->definition : method);
    failure->kind = FAILURE_TOO_DEEP;
    (void)snprintf(failure->message, sizeof failure->message, "generic recursion in %s is cut at depth %u", name.items,
                   depth);
    vec_free(&name);
    return failure;
}

static bool can_defer(const World *world, Method *method) {
    return world->is_open && !is_entry_from_native(method);
}

static void cut_recursion(World *world, DepNode node) {
    NodeFacts *facts = facts_of(world, node);
    facts->is_deferred = can_defer(world, method_at(world, node));
    if (!facts->is_deferred)
        facts->failure = recursion_failure(method_at(world, node), facts->depth);
}

typedef struct {
    World *world;
    const DepNode *nodes;
} Batch;

static void import_one(void *context, uint32_t index) {
    const Batch *batch = context;
    const WorldSetup *setup = &batch->world->state->setup;
    Imports *imports = setup->imports;
    NodeFacts *facts = facts_of(batch->world, batch->nodes[index]);
    Method *method = method_at(batch->world, batch->nodes[index]);
    Failure failure;
    if (facts->is_deferred)
        return;
    if (!facts->failure)
        facts->body =
            setup->import ? setup->import(setup->context, method, &failure) : import_method(imports, method, &failure);
    if (facts->body)
        return;
    if (!facts->failure) {
        facts->failure = allocate(1, sizeof failure);
        *facts->failure = failure;
    }
    // The program may still supply the assembly while it runs.
    facts->is_deferred = facts->failure->kind == FAILURE_MISSING_ASSEMBLY && can_defer(batch->world, method);
    if (!facts->is_deferred)
        facts->body = import_failure(imports, method, facts->failure);
}

static void substitute_one(void *context, uint32_t index) {
    const Batch *batch = context;
    NodeFacts *facts = facts_of(batch->world, batch->nodes[index]);
    if (facts->body)
        facts->body = preinit_substitute(batch->world->preinit, (IrFunction *)facts->body);
}

static void import_batch(World *world, const DepNode *nodes, uint32_t count) {
    const WorldSetup *setup = &world->state->setup;
    for (uint32_t i = 0; i < count; i++)
        if (!facts_of(world, nodes[i])->is_deferred && is_runaway(world, nodes[i]))
            cut_recursion(world, nodes[i]);
    enum { WORTH_THREADS = 16 }; // a chain of calls gives many small batches, each less work than starting threads
    uint32_t threads = count < WORTH_THREADS ? 1 : setup->threads;
    parallel_for(threads, count, import_one, &(Batch){world, nodes});
    for (uint32_t i = 0; setup->preinit && i < count; i++)
        if (facts_of(world, nodes[i])->body)
            preinit_try_all(setup->preinit, facts_of(world, nodes[i])->body);
    if (setup->preinit)
        parallel_for(threads, count, substitute_one, &(Batch){world, nodes});
    for (uint32_t i = 0; i < count; i++) {
        NodeFacts *facts = facts_of(world, nodes[i]);
        if (facts->failure && setup->failed)
            setup->failed(setup->context, method_at(world, nodes[i]), facts->failure);
        free(facts->failure);
        facts->failure = NULL;
    }
}

static bool is_to_be_deferred(const World *world, Method *method) {
    const WorldSetup *setup = &world->state->setup;
    return (setup->earlier && world_is_deferred(setup->earlier, method)) ||
           (setup->defers && can_defer(world, method) && setup->defers(setup->context, method));
}

void prepare_bodies(void *context, const DepNode *nodes, uint32_t count) {
    World *world = context;
    const WorldSetup *setup = &world->state->setup;
    if (world->is_abandoned)
        return;
    for (uint32_t i = 0; world->is_open && i < count; i++)
        facts_of(world, nodes[i])->is_deferred |= is_to_be_deferred(world, method_at(world, nodes[i]));
    if (!setup->body)
        import_batch(world, nodes, count);
    for (uint32_t i = 0; setup->body && i < count; i++)
        if (!facts_of(world, nodes[i])->is_deferred)
            facts_of(world, nodes[i])->body = setup->body(setup->context, method_at(world, nodes[i]));
    if (setup->progress)
        setup->progress(setup->context, world->methods.count + count);
}
