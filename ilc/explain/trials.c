#include "ilc/explain/trials.h"

Trials trials_begin(const Chains *chains) {
    const Dossier *dossier = chains->dossier;
    Trials trials = {chains, .node_cuts = allocate(dossier->nodes.count, sizeof(uint64_t)),
                     .edge_cuts = allocate(dossier->edges.count + 1, sizeof(uint64_t))};
    vec_each (supposition, &dossier->suppositions) {
        for (uint32_t i = 0; i < supposition->cut_count; i++)
            trials.edge_cuts[dossier->cuts.items[supposition->first_cut + i]] |= UINT64_C(1) << trials.count;
        trials.count++;
    }
    return trials;
}

uint32_t trials_drop_package(Trials *trials, Word package) {
    const Dossier *dossier = trials->chains->dossier;
    for (DepNode node = 1; node < dossier->nodes.count; node++)
        if (node_assembly(dossier, node)->package == package)
            trials->node_cuts[node] |= UINT64_C(1) << trials->count;
    return trials->count++;
}

uint32_t trials_drop_edge(Trials *trials, const DepEdge *edge) {
    const DepLinks *links = &trials->chains->links;
    for (uint32_t link = links->first[edge->source]; link < links->first[edge->source + 1]; link++)
        if (links->targets[link] == edge->target)
            trials->edge_cuts[links->edges[link]] |= UINT64_C(1) << trials->count;
    return trials->count++;
}

void trials_run(Trials *trials) {
    trials->survivors =
        dep_survivors(&trials->chains->links, &trials->chains->paths, trials->node_cuts, trials->edge_cuts);
}

void trials_free(Trials *trials) {
    free(trials->node_cuts);
    free(trials->edge_cuts);
    free(trials->survivors);
}
