#include "ilc/emit/image/assemblies.h"

#include "ilc/emit/image/writer.h"
#include "ilc/front/metadata/tables.h"

static Symbol *add_assembly(Image *image, const CarriedAssembly *assembly, Packing *packing) {
    const char *name = arena_format(&image->arena, ASSEMBLY_SYMBOL_PREFIX "%s", assembly->path);
    Draft draft = draft_named(image, name, SECTION_CONSTANT);
    draft.bytes = pack_assembly(packing, assembly->metadata, assembly->choices);
    draft_finish(&draft, image, ASSEMBLY_KIND);
    return symbol_from_ir(draft.item.symbol);
}

static uint64_t framework_id(const CarriedAssembly *assemblies, uint32_t count) {
    uint64_t sum = 0;
    for (const CarriedAssembly *assembly = assemblies; assembly < assemblies + count; assembly++) {
        if (assembly->is_framework) {
            Blob id = metadata_guid(assembly->metadata, COL_MODULE_MVID, 1);
            sum += key_of_bytes(id.bytes, id.size, 0).first;
        }
    }
    return sum;
}

void image_add_assemblies(Image *image, const CarriedAssembly *assemblies, uint32_t count, bool shares_framework,
                          const char *dependencies, Packing *packing) {
    uint32_t carried = 0;
    while (carried < count && assemblies[carried].metadata)
        carried++;
    Draft list = draft_named(image, PACKED_LIST, SECTION_CONSTANT);
    draft_integer(&list, shares_framework ? framework_id(assemblies, carried) : 0, sizeof(uint64_t));
    draft_integer(&list, carried, sizeof(uint32_t));
    draft_integer(&list, count - carried, sizeof(uint32_t));
    Text texts = {0};
    size_t texts_start = offsetof(PackedList, entries) + count * sizeof(PackedEntry);
    draft_integer(&list, dependencies ? texts_start : 0, sizeof(uint32_t));
    if (dependencies)
        text_add_bytes(&texts, dependencies, strlen(dependencies) + 1);
    for (const CarriedAssembly *assembly = assemblies; assembly < assemblies + count; assembly++) {
        draft_distance(&list, assembly->metadata ? add_assembly(image, assembly, packing) : NULL, 0);
        const char *const fields[] = {assembly->name, assembly->culture, assembly->path};
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            draft_integer(&list, texts_start + texts.count, sizeof(uint32_t));
            text_add_bytes(&texts, fields[i], strlen(fields[i]) + 1);
        }
        const bool flags[sizeof(uint32_t)] = {assembly->is_framework, assembly->is_used, assembly->is_own};
        text_add_bytes(&list.bytes, flags, sizeof flags);
    }
    text_add_bytes(&list.bytes, texts.items, texts.count);
    draft_finish(&list, image, "Metadata");
    vec_free(&texts);
    packing_finish(packing);
}

void image_add_import_facts(Image *image, ImportFacts facts) {
    Draft draft = draft_named(image, IMPORT_FACTS, SECTION_CONSTANT);
    draft_integer(&draft, facts.count, sizeof(uint64_t));
    text_add_bytes(&draft.bytes, facts.items, facts.count * sizeof *facts.items);
    draft_finish(&draft, image, "Metadata");
}
