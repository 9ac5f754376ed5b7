// Gathers the nodes of map.xml.
#include <errno.h>

#include "ilc/driver/console.h"
#include "ilc/driver/map.h"
#include "ilc/driver/phases/compilation.h"
#include "ilc/front/types/names.h"

typedef VEC(MapNode) MapNodes;

static int by_name(const void *first, const void *second) {
    return strcmp(((const MapNode *)first)->name, ((const MapNode *)second)->name);
}

static void add_inlined_methods(const Compilation *compilation, MapNodes *nodes, Arena *arena) {
    vec_each (item, &compilation->inferred->methods) {
        Method *method = *item;
        if (world_has(compilation->optimized, symbol_for_method(SYMBOL_CODE, method)) ||
            !(optimized_was_inlined(compilation->optimization, method) || world_folded(compilation->optimized, method)))
            continue;
        Text name = {0};
        mangle_method(&name, method);
        vec_push(nodes, (MapNode){.kind = "InlinedMethod", .name = text_finish(&name, arena), .tier = -1});
    }
}

void write_map(const Compilation *compilation, const char *path) {
    Arena arena = {0};
    MapNodes nodes = {0};
    vec_each (item, &compilation->code)
        vec_push(&nodes, (MapNode){item->cell ? "DeferredMethod" : "MethodCode", item->symbol->name, item->emitted.size,
                                   item->emitted.hash, item->cell ? -1 : item->tier});
    for (uint32_t i = 0; i < compilation->image.items.count; i++) {
        const DataItem *item = &compilation->image.items.items[i];
        vec_push(&nodes, (MapNode){compilation->image.kinds.items[i], item->symbol->name, item->emitted.size,
                                   item->emitted.hash, -1});
    }
    uint32_t sized = nodes.count;
    add_inlined_methods(compilation, &nodes, &arena);
    if (nodes.count > sized)
        qsort(nodes.items + sized, nodes.count - sized, sizeof *nodes.items, by_name);
    if (!map_write(path, nodes.items, nodes.count))
        console_fail(EXIT_BAD_INPUT, "%s: %s", compilation->options.map, strerror(errno));
    vec_free(&nodes);
    arena_free(&arena);
}
