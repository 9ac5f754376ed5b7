#include "codegen/object/object_file.h"

#include <errno.h>

#include "codegen/error.h"
#include "codegen/numbers.h"
#include "codegen/processor.h"
#include "runtime/format/abi.h"
#include "support/files.h"

enum { LOADED = SHF_ALLOC | SHF_GNU_RETAIN, WRITTEN = LOADED | SHF_WRITE };

static const struct {
    const char *relocations; // ".rela", then the area's own name
    uint32_t type;
    uint64_t flags;
} areas[AREA_COUNT] = {
    [AREA_CODE] = {".rela.text", SHT_PROGBITS, LOADED | SHF_EXECINSTR},
    [AREA_READ_ONLY] = {".rela.rodata", SHT_PROGBITS, LOADED},
    [AREA_RELOCATED] = {".rela.data.rel.ro", SHT_PROGBITS, WRITTEN},
    [AREA_READ_ONLY_ZEROS] = {".rela.bss.rel.ro", SHT_NOBITS, WRITTEN},
    [AREA_WRITABLE] = {".rela.data", SHT_PROGBITS, WRITTEN},
    [AREA_ZEROS] = {".rela.bss", SHT_NOBITS, WRITTEN},
    [AREA_UNPACKED] = {".rela.bss.unpacked", SHT_NOBITS, WRITTEN},
    [AREA_ROOTS] = {".rela" ILC_ROOTS_SECTION, SHT_PROGBITS, WRITTEN},
    [AREA_MORTALS] = {".rela" ILC_MORTALS_SECTION, SHT_PROGBITS, WRITTEN},
    [AREA_THREAD] = {".rela.tbss", SHT_NOBITS, WRITTEN | SHF_TLS},
    [AREA_UNWIND] = {".rela.eh_frame", SHT_PROGBITS, SHF_ALLOC},
    [AREA_DEBUG_ABBREVIATIONS] = {".rela.debug_abbrev", SHT_PROGBITS, 0},
    [AREA_DEBUG_INFO] = {".rela.debug_info", SHT_PROGBITS, 0},
    [AREA_DEBUG_LINES] = {".rela.debug_line", SHT_PROGBITS, 0},
    [AREA_DEBUG_RANGES] = {".rela.debug_ranges", SHT_PROGBITS, 0},
};

// The object has these sections, and then each area followed by its relocations.
enum { NAMES_SECTION = 1, SYMBOLS_SECTION, FIRST_AREA_SECTION, SECTION_COUNT = FIRST_AREA_SECTION + 2 * AREA_COUNT };

static uint16_t section_of(Area area) {
    return (uint16_t)(FIRST_AREA_SECTION + 2 * area);
}

Place object_append(ObjectFile *object, Area area, const void *bytes, uint32_t size, uint32_t alignment) {
    __typeof__(object->areas[0]) *section = &object->areas[area];
    if (section->alignment < alignment)
        section->alignment = alignment;
    if (areas[area].type == SHT_NOBITS) {
        section->zeros = (uint32_t)align_up(section->zeros, alignment) + size;
        return (Place){area, section->zeros - size};
    }
    write_padding(&section->bytes, alignment, area == AREA_CODE ? processor->trap : 0);
    vec_reserve(&section->bytes, size);
    Place place = {area, section->bytes.count};
    if (bytes)
        memcpy(section->bytes.items + place.offset, bytes, size);
    else
        memset(section->bytes.items + place.offset, 0, size);
    section->bytes.count += size;
    return place;
}

uint64_t object_size(const ObjectFile *object) {
    uint64_t size = 0;
    for (Area area = 0; area < AREA_COUNT; area++)
        size += object->areas[area].bytes.count;
    return size;
}

static uint32_t add_name(ObjectFile *object, const char *name) {
    if (!object->names.count)
        vec_push(&object->names, 0);
    uint32_t offset = object->names.count;
    text_add_bytes(&object->names, name, strlen(name) + 1);
    return offset;
}

static ObjectSymbol find_symbol(ObjectFile *object, Key key, const char *name, Elf64_Sym fresh) {
    MapValue *number = map_at(&object->symbol_numbers, key);
    if (!number->number) {
        fresh.st_name = name ? add_name(object, name) : 0;
        vec_push(&object->symbols, fresh);
        number->number = object->symbols.count;
    }
    return (ObjectSymbol)number->number - 1;
}

static const Elf64_Sym undefined = {.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)};

ObjectSymbol object_native_symbol(ObjectFile *object, const char *name) {
    ObjectSymbol number = find_symbol(object, key_of_text(name, 0), name, undefined);
    if (ELF64_ST_BIND(object->symbols.items[number].st_info) == STB_WEAK)
        object->symbols.items[number].st_info = undefined.st_info;
    return number;
}

ObjectSymbol object_optional_symbol(ObjectFile *object, const char *name) {
    return find_symbol(object, key_of_text(name, 0), name, (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_WEAK, STT_NOTYPE)});
}

ObjectSymbol object_symbol(ObjectFile *object, const IrSymbol *symbol) {
    if (!symbol->is_native)
        return find_symbol(object, key_of(symbol, 0), symbol->name, undefined);
    ObjectSymbol number = object_native_symbol(object, symbol->name);
    if (symbol->is_thread_local)
        object->symbols.items[number].st_info = ELF64_ST_INFO(STB_GLOBAL, STT_TLS);
    return number;
}

ObjectSymbol object_area_symbol(ObjectFile *object, Area area) {
    Elf64_Sym symbol = {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION), .st_shndx = section_of(area)};
    return find_symbol(object, key_of(object, area), NULL, symbol);
}

static bool is_c_name(const char *name) {
    for (; *name; name++)
        if (*name != '_' && (uint8_t)((*name | 0x20) - 'a') >= 26 && (uint8_t)(*name - '0') >= 10)
            return false;
    return true;
}

void object_define(ObjectFile *object, const IrSymbol *symbol, Place place, uint32_t size) {
    ObjectSymbol number = object_symbol(object, symbol);
    Elf64_Sym *entry = &object->symbols.items[number];
    int type = place.area == AREA_CODE ? STT_FUNC : place.area == AREA_THREAD ? STT_TLS : STT_OBJECT;
    entry->st_info = ELF64_ST_INFO(is_c_name(symbol->name) ? STB_GLOBAL : STB_LOCAL, type);
    entry->st_other = symbol->is_exported ? STV_DEFAULT : STV_HIDDEN;
    entry->st_shndx = section_of(place.area);
    entry->st_value = place.offset;
    entry->st_size = size;
}

void object_mark_code(ObjectFile *object, const char *name, uint32_t offset) {
    vec_push(&object->symbols,
             (Elf64_Sym){.st_name = add_name(object, name), .st_shndx = section_of(AREA_CODE), .st_value = offset});
}

void object_refer(ObjectFile *object, Place from, uint32_t type, ObjectSymbol target, int64_t addend) {
    vec_push(&object->areas[from.area].relocations, (Elf64_Rela){from.offset, ELF64_R_INFO(target, type), addend});
}

// ELF wants a null symbol, then the local ones, then the rest. Gives the index of the first of those.
static uint32_t order_symbols(ObjectFile *object, Elf64_Sym *ordered) {
    uint32_t *indices = allocate(object->symbols.count + 1, sizeof *indices);
    uint32_t count = 1, first_global = 0;
    for (int binding = STB_LOCAL; binding <= STB_WEAK; binding++) {
        first_global = binding == STB_GLOBAL ? count : first_global;
        for (uint32_t i = 0; i < object->symbols.count; i++)
            if (ELF64_ST_BIND(object->symbols.items[i].st_info) == binding)
                ordered[indices[i] = count++] = object->symbols.items[i];
    }
    for (Area area = 0; area < AREA_COUNT; area++)
        vec_each (relocation, &object->areas[area].relocations)
            relocation->r_info =
                ELF64_R_INFO(indices[ELF64_R_SYM(relocation->r_info)], ELF64_R_TYPE(relocation->r_info));
    free(indices);
    return first_global;
}

// Appends a section's contents to the file, and completes its header.
static void append_section(Text *file, Elf64_Shdr *header, const void *bytes, uint64_t size) {
    write_padding(file, 8, 0);
    header->sh_offset = file->count;
    header->sh_size = size;
    if (bytes)
        text_add_bytes(file, bytes, size);
}

static void append_area(ObjectFile *object, Area area, Text *file, Elf64_Shdr *headers) {
    __typeof__(object->areas[0]) *section = &object->areas[area];
    uint32_t size = section->bytes.count + section->zeros;
    if (!size && area != AREA_ROOTS && area != AREA_MORTALS) // the runtime refers to the bounds of these
        return;
    uint32_t index = section_of(area), name = add_name(object, areas[area].relocations);
    uint32_t least_alignment = areas[area].flags ? 8 : 1;
    uint32_t type = area == AREA_UNWIND ? processor->unwind_section_type : areas[area].type;
    headers[index] = (Elf64_Shdr){name + strlen(".rela"), type, areas[area].flags,
                                  .sh_addralign = section->alignment > 8 ? section->alignment : least_alignment};
    append_section(file, &headers[index], section->bytes.items, size);
    if (section->relocations.count) {
        headers[index + 1] = (Elf64_Shdr){.sh_name = name,
                                          .sh_type = SHT_RELA,
                                          .sh_flags = SHF_INFO_LINK,
                                          .sh_link = SYMBOLS_SECTION,
                                          .sh_info = index,
                                          .sh_addralign = 8,
                                          .sh_entsize = sizeof(Elf64_Rela)};
        append_section(file, &headers[index + 1], section->relocations.items,
                       section->relocations.count * sizeof(Elf64_Rela));
    }
}

static Text lay_out_file(ObjectFile *object) {
    Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                         .e_type = ET_REL,
                         .e_machine = processor->elf_machine,
                         .e_version = EV_CURRENT,
                         .e_shoff = sizeof header,
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = SECTION_COUNT,
                         .e_shstrndx = NAMES_SECTION};
    Elf64_Shdr headers[SECTION_COUNT] = {0};
    Text file = {0};
    text_add_bytes(&file, &header, sizeof header);
    text_add_bytes(&file, headers, sizeof headers);

    Elf64_Sym *symbols = allocate(object->symbols.count + 1, sizeof *symbols);
    headers[SYMBOLS_SECTION] = (Elf64_Shdr){.sh_name = add_name(object, ".symtab"),
                                            .sh_type = SHT_SYMTAB,
                                            .sh_link = NAMES_SECTION,
                                            .sh_info = order_symbols(object, symbols),
                                            .sh_addralign = 8,
                                            .sh_entsize = sizeof *symbols};
    append_section(&file, &headers[SYMBOLS_SECTION], symbols, (object->symbols.count + 1) * sizeof *symbols);
    free(symbols);
    for (Area area = 0; area < AREA_COUNT; area++)
        append_area(object, area, &file, headers);
    headers[NAMES_SECTION] = (Elf64_Shdr){add_name(object, ".strtab"), SHT_STRTAB, .sh_addralign = 1};
    append_section(&file, &headers[NAMES_SECTION], object->names.items, object->names.count);
    memcpy(file.items + sizeof header, headers, sizeof headers);
    return file;
}

char *object_write(ObjectFile *object, const char *path) {
    Text file = lay_out_file(object);
    char *error = file_write(path, &file) ? NULL : codegen_error("%s: %s", path, strerror(errno));
    vec_free(&file);
    return error;
}

void object_free(ObjectFile *object) {
    for (Area area = 0; area < AREA_COUNT; area++) {
        vec_free(&object->areas[area].bytes);
        vec_free(&object->areas[area].relocations);
    }
    vec_free(&object->symbols);
    map_free(&object->symbol_numbers);
    vec_free(&object->names);
}
