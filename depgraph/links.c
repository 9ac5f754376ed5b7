#include "depgraph/links.h"

static void add_link(DepLinks *links, DepNode from, DepNode partner, const DepEdge *edge, uint32_t index) {
    uint32_t link = --links->first[from];
    links->targets[link] = edge->target;
    links->edges[link] = index;
    if (links->partners)
        links->partners[link] = partner;
}

// A counting sort. Each node's run fills from its end, so the edges are taken backwards to keep their order.
static DepLinks sort_edges(const DepEdge *edges, uint32_t count, uint32_t nodes, const DepGraph *graph) {
    DepLinks links = {.node_count = nodes, .first = allocate(nodes + 2, sizeof(uint32_t))};
    bool has_conditions = false;
    for (const DepEdge *edge = edges; edge != edges + count; edge++) {
        if (graph && !dep_edge_fired(graph, edge))
            continue;
        links.first[edge->source]++;
        links.first[edge->condition] += edge->condition != 0;
        has_conditions |= edge->condition != 0;
    }
    for (DepNode node = 1; node <= nodes + 1; node++)
        links.first[node] += links.first[node - 1];
    size_t room = (size_t)links.first[nodes + 1] + 1;
    links.targets = allocate(room, sizeof(DepNode));
    links.edges = allocate(room, sizeof(uint32_t));
    links.partners = has_conditions ? allocate(room, sizeof(DepNode)) : NULL;
    for (uint32_t i = count; i--;) {
        const DepEdge *edge = &edges[i];
        if (graph && !dep_edge_fired(graph, edge))
            continue;
        add_link(&links, edge->source, edge->condition, edge, i);
        if (edge->condition)
            add_link(&links, edge->condition, edge->source, edge, i);
    }
    return links;
}

DepLinks dep_links(const DepGraph *graph) {
    uint32_t count;
    const DepEdge *edges = dep_edges(graph, &count);
    return sort_edges(edges, count, dep_node_count(graph), graph);
}

DepLinks dep_links_of(const DepEdge *edges, uint32_t count, uint32_t node_count) {
    return sort_edges(edges, count, node_count, NULL);
}

void dep_free_links(DepLinks *links) {
    free(links->first);
    free(links->targets);
    free(links->partners);
    free(links->edges);
}

// Follows the links of `node` whose other cause has had its turn by `now`.
static void follow(const DepLinks *links, DepPaths *paths, DepNode node, uint32_t first, uint32_t end, uint32_t now) {
    for (uint32_t link = first; link < end; link++) {
        DepNode target = links->targets[link], partner = links->partners ? links->partners[link] : 0;
        if (paths->turn[target] || (partner && (!paths->turn[partner] || paths->turn[partner] > now)))
            continue;
        paths->turn[target] = paths->count;
        paths->order[paths->count++] = target;
        paths->parent[target] = node;
        paths->link[target] = link;
    }
}

static void spread(const DepLinks *links, DepPaths *paths, uint32_t first_root, uint32_t end_root) {
    uint32_t turn = paths->count;
    follow(links, paths, 0, first_root, end_root, turn - 1);
    for (; turn < paths->count; turn++) {
        DepNode node = paths->order[turn];
        follow(links, paths, node, links->first[node], links->first[node + 1], turn);
    }
}

DepPaths dep_find_paths(const DepLinks *links) {
    size_t room = (size_t)links->node_count + 1;
    DepPaths paths = {1, allocate(room, sizeof(DepNode)), allocate(room, sizeof(uint32_t)),
                      allocate(room, sizeof(DepNode)), allocate(room, sizeof(uint32_t))};
    uint32_t end = links->first[1];
    spread(links, &paths, 0, end - links->last_roots);
    spread(links, &paths, end - links->last_roots, end);
    return paths;
}

void dep_free_paths(DepPaths *paths) {
    free(paths->order);
    free(paths->turn);
    free(paths->parent);
    free(paths->link);
}

// Sweeps in the order of turns, so most nodes are settled the first time round.
uint64_t *dep_survivors(const DepLinks *links, const DepPaths *paths, const uint64_t *node_cuts,
                        const uint64_t *edge_cuts) {
    uint64_t *trials = allocate((size_t)links->node_count + 1, sizeof *trials);
    bool *has_grown = allocate((size_t)paths->count, sizeof *has_grown); // by turn
    trials[0] = UINT64_MAX;
    has_grown[0] = true;
    for (bool is_settled = false; !is_settled;) {
        is_settled = true;
        for (uint32_t turn = 0; turn < paths->count; turn++) {
            if (!has_grown[turn])
                continue;
            has_grown[turn] = is_settled = false;
            DepNode node = paths->order[turn];
            for (uint32_t link = links->first[node]; link < links->first[node + 1]; link++) {
                DepNode target = links->targets[link], partner = links->partners ? links->partners[link] : 0;
                uint64_t gain = trials[node] & trials[partner] & ~trials[target];
                if (gain && (gain &= ~node_cuts[target] & ~edge_cuts[links->edges[link]])) {
                    trials[target] |= gain;
                    has_grown[paths->turn[target]] = true;
                }
            }
        }
    }
    free(has_grown);
    return trials;
}
