#include "ilc/explain/causes.h"

Weights weights_find(const Chains *chains) {
    const Dossier *dossier = chains->dossier;
    Weights weights = {chains, dep_find_needs(&chains->links, &chains->paths),
                       .own = allocate(dossier->nodes.count, sizeof(uint64_t))};
    vec_each (part, &dossier->parts)
        weights.own[part->node] += part->node ? part->own : 0;
    weights.retained = dep_retained_by(weights.needs, weights.own);
    return weights;
}

void weights_free(Weights *weights) {
    dep_free_needs(weights->needs);
    free(weights->own);
    free(weights->retained);
}

// That Main retains everything tells nothing. So the user's code gives way to what it leads to, while it holds much of
// the program and little of that is its own.
static bool is_trunk(const Weights *weights, DepNode node) {
    enum { SHARE = 5 }; // a fifth
    const Dossier *dossier = weights->chains->dossier;
    uint64_t retained = weights->retained[node];
    return node_is(dossier, node, NODE_IS_START) ||
           (node_is_users(dossier, node) && retained > weights->retained[0] / SHARE &&
            weights->own[node] < retained / 2);
}

// So does all that leads to such code, as the class library does to an asynchronous Main. And what the class library
// merely names, or calls virtually, is nothing that anyone could do without.
static bool is_passed_over(const Weights *weights, const Nodes *trunk, DepNode node) {
    vec_each (member, trunk)
        if (dep_needs_node(weights->needs, *member, node))
            return true;
    const Dossier *dossier = weights->chains->dossier;
    uint32_t kind = dossier->nodes.items[node].kind;
    return (kind == SYMBOL_TYPE || kind == SYMBOL_VIRTUAL_USE) && !node_is_users(dossier, node);
}

// An override goes with its type and also with the call, so both retain the same bytes, though neither needs the other.
// A node that holds most of those bytes follows closely.
static bool shares_bytes(const Weights *weights, const Parts *sorted, uint32_t index, const bool *is_chosen) {
    enum { CLOSELY = 256 };
    DepNode node = sorted->items[index]->node;
    for (uint32_t next = index + 1; next < sorted->count && next <= index + CLOSELY; next++) {
        DepNode other = sorted->items[next]->node;
        if (other && weights->retained[other] <= weights->retained[node] / 2)
            break;
        if (other && dep_needs_node(weights->needs, other, node) && dep_needs_any(weights->needs, other, is_chosen))
            return true;
    }
    return false;
}

Parts distinct_causes(const Weights *weights, const Parts *sorted, uint32_t most) {
    bool *is_chosen = allocate(weights->chains->dossier->nodes.count, sizeof *is_chosen);
    Nodes trunk = {0};
    for (DepNode node = 1; node < weights->chains->dossier->nodes.count; node++)
        if (is_trunk(weights, node))
            vec_push(&trunk, node);
    Parts causes = {0};
    for (uint32_t i = 0; i < sorted->count && causes.count < most; i++) {
        DepNode node = sorted->items[i]->node;
        if (!node || is_passed_over(weights, &trunk, node) || dep_needs_any(weights->needs, node, is_chosen) ||
            shares_bytes(weights, sorted, i, is_chosen))
            continue;
        is_chosen[node] = true;
        vec_push(&causes, sorted->items[i]);
    }
    vec_free(&trunk);
    free(is_chosen);
    return causes;
}
