#include "codegen/data_object.h"

#include <elf.h>

#include "codegen/files.h"
#include "codegen/names.h"
#include "runtime/abi.h"
#include "support/map.h"
#include "support/text.h"

typedef enum { READ_ONLY, RELOCATED, READ_ONLY_ZEROS, WRITABLE, ZEROS, ROOTS, THREAD, KIND_COUNT } Kind;

static const struct {
    const char *name;
    uint32_t type;
    uint64_t flags;
} kinds[KIND_COUNT] = {
    [READ_ONLY] = {".rodata", SHT_PROGBITS, 0},
    [RELOCATED] = {".data.rel.ro", SHT_PROGBITS, SHF_WRITE},
    [READ_ONLY_ZEROS] = {".bss.rel.ro", SHT_NOBITS, SHF_WRITE},
    [WRITABLE] = {".data", SHT_PROGBITS, SHF_WRITE},
    [ZEROS] = {".bss", SHT_NOBITS, SHF_WRITE},
    [ROOTS] = {ILC_ROOTS_SECTION, SHT_PROGBITS, SHF_WRITE},
    [THREAD] = {".tbss", SHT_NOBITS, SHF_WRITE | SHF_TLS},
};

// The object has these sections, and then one of each kind followed by its relocations.
enum { NAMES_SECTION = 1, SYMBOLS_SECTION, FIRST_KIND_SECTION, SECTION_COUNT = FIRST_KIND_SECTION + 2 * KIND_COUNT };
enum { MAX_SECTION_SIZE = 1 << 30 }; // code reaches data by 32-bit distances

typedef struct {
    uint64_t size, alignment;
    uint8_t *bytes;
    VEC(Elf64_Rela) relocations;
} Section;

typedef struct {
    Section sections[KIND_COUNT];
    VEC(Elf64_Sym) symbols; // item n has symbol n + 1
    Map symbol_indices;
    Text names;
    Arena arena;
} Object;

static bool is_zero(const DataItem *item) {
    if (item->relocations.count)
        return false;
    for (uint32_t i = 0; item->bytes && i < item->size; i++)
        if (item->bytes[i])
            return false;
    return true;
}

static Kind kind_of(const DataItem *item) {
    if (item->section == SECTION_ROOTS)
        return ROOTS;
    if (item->section == SECTION_THREAD) {
        if (!is_zero(item))
            internal_error("thread-local %s is not all zeros", item->symbol->name);
        return THREAD;
    }
    if (item->section == SECTION_WRITABLE)
        return is_zero(item) ? ZEROS : WRITABLE;
    vec_each (relocation, &item->relocations)
        if (!relocation->is_relative)
            return RELOCATED;
    return is_zero(item) ? READ_ONLY_ZEROS : READ_ONLY;
}

static Section *section_of(Object *object, const Elf64_Sym *symbol) {
    return &object->sections[(symbol->st_shndx - FIRST_KIND_SECTION) / 2];
}

static uint32_t add_name(Object *object, const char *name) {
    uint32_t offset = object->names.count;
    text_add_bytes(&object->names, name, strlen(name) + 1);
    return offset;
}

// Adds the symbol as undefined if it is new.
static uint32_t symbol_index(Object *object, const IrSymbol *symbol) {
    MapValue *index = map_at(&object->symbol_indices, key_of(symbol, 0));
    if (!index->number) {
        index->number = object->symbols.count;
        vec_push(&object->symbols, (Elf64_Sym){.st_name = add_name(object, name_in_objects(symbol, &object->arena)),
                                               .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE),
                                               .st_other = symbol->is_native ? STV_DEFAULT : STV_HIDDEN});
    }
    return (uint32_t)index->number;
}

static uint32_t alignment_of(const DataItem *item) {
    return item->alignment ? item->alignment : 1;
}

// Gives the set of the items' alignments, which are powers of two.
static uint32_t define_symbols(Object *object, const DataItem *items, uint32_t count) {
    uint32_t alignments = 0;
    for (uint32_t i = 0; i < count; i++) {
        const DataItem *item = &items[i];
        if (symbol_index(object, item->symbol) != i + 1)
            internal_error("%s is defined twice", item->symbol->name);
        if (item->prefix > item->size || __builtin_popcount(alignment_of(item)) != 1)
            internal_error("%s has a wrong prefix or alignment", item->symbol->name);
        Kind kind = kind_of(item);
        Elf64_Sym *symbol = &vec_last(&object->symbols);
        symbol->st_info = ELF64_ST_INFO(STB_GLOBAL, kind == THREAD ? STT_TLS : STT_OBJECT);
        symbol->st_shndx = FIRST_KIND_SECTION + 2 * kind;
        symbol->st_size = item->size - item->prefix;
        alignments |= alignment_of(item);
    }
    return alignments;
}

static void place_item(Object *object, const DataItem *item, Elf64_Sym *symbol) {
    Section *section = section_of(object, symbol);
    if (section->alignment < alignment_of(item))
        section->alignment = alignment_of(item);
    symbol->st_value = align_up(section->size, alignment_of(item)) + item->prefix;
    // An empty item takes a byte, since LLVM assumes that different symbols have different addresses.
    section->size = symbol->st_value + (symbol->st_size ? symbol->st_size : 1);
}

// The most aligned items come first, which leaves the least padding.
static void place_items(Object *object, const DataItem *items, uint32_t count, uint32_t alignments) {
    for (uint32_t alignment = 1U << 31; alignment; alignment >>= 1)
        for (uint32_t i = 0; alignments & alignment && i < count; i++)
            if (alignment_of(&items[i]) == alignment)
                place_item(object, &items[i], &object->symbols.items[i + 1]);
}

static void fill_item(Object *object, const DataItem *item, Elf64_Sym symbol) {
    Section *section = section_of(object, &symbol);
    uint64_t start = symbol.st_value - item->prefix;
    if (item->bytes && section->bytes)
        memcpy(section->bytes + start, item->bytes, item->size);
    vec_each (relocation, &item->relocations) {
        if ((uint64_t)relocation->offset + (relocation->is_relative ? 4 : 8) > item->size)
            internal_error("%s has a relocation past its end", item->symbol->name);
        uint32_t type = relocation->is_relative ? R_X86_64_PC32 : R_X86_64_64;
        uint64_t info = ELF64_R_INFO(symbol_index(object, relocation->target), type);
        vec_push(&section->relocations, (Elf64_Rela){start + relocation->offset, info, relocation->addend});
    }
}

// Appends a section's contents to the file, and completes its header.
static void append_section(Text *file, Elf64_Shdr *header, const void *bytes, uint64_t size) {
    while (file->count % 8)
        vec_push(file, 0);
    header->sh_offset = file->count;
    header->sh_size = size;
    if (bytes)
        text_add_bytes(file, bytes, size);
}

static void append_kind(Object *object, Kind kind, Text *file, Elf64_Shdr *headers) {
    const Section *section = &object->sections[kind];
    if (!section->size && kind != ROOTS) // the runtime refers to the bounds of the roots
        return;
    uint32_t index = FIRST_KIND_SECTION + 2 * kind;
    uint32_t name = add_name(object, arena_format(&object->arena, ".rela%s", kinds[kind].name));
    headers[index] = (Elf64_Shdr){.sh_name = name + strlen(".rela"),
                                  .sh_type = kinds[kind].type,
                                  .sh_flags = kinds[kind].flags | SHF_ALLOC | SHF_GNU_RETAIN,
                                  .sh_addralign = section->alignment < 8 ? 8 : section->alignment};
    append_section(file, &headers[index], section->bytes, section->size);
    if (!section->relocations.count)
        return;
    headers[index + 1] = (Elf64_Shdr){name,
                                      SHT_RELA,
                                      SHF_INFO_LINK,
                                      .sh_link = SYMBOLS_SECTION,
                                      .sh_info = index,
                                      .sh_addralign = 8,
                                      .sh_entsize = sizeof(Elf64_Rela)};
    append_section(file, &headers[index + 1], section->relocations.items,
                   section->relocations.count * sizeof(Elf64_Rela));
}

static char *write_object(Object *object, const char *path) {
    Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                         .e_type = ET_REL,
                         .e_machine = EM_X86_64,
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
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        append_kind(object, kind, &file, headers);

    headers[SYMBOLS_SECTION] = (Elf64_Shdr){add_name(object, ".symtab"), SHT_SYMTAB,
                                            .sh_link = NAMES_SECTION,    .sh_info = 1,
                                            .sh_addralign = 8,           .sh_entsize = sizeof(Elf64_Sym)};
    headers[NAMES_SECTION] = (Elf64_Shdr){add_name(object, ".strtab"), SHT_STRTAB, .sh_addralign = 1};
    append_section(&file, &headers[SYMBOLS_SECTION], object->symbols.items, object->symbols.count * sizeof(Elf64_Sym));
    append_section(&file, &headers[NAMES_SECTION], object->names.items, object->names.count);
    memcpy(file.items + sizeof header, headers, sizeof headers);
    char *error = codegen_write_file(path, file.items, file.count);
    vec_free(&file);
    return error;
}

static char *fill_and_write(Object *object, const DataItem *items, uint32_t count, const char *path) {
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        Section *section = &object->sections[kind];
        if (section->size > MAX_SECTION_SIZE)
            return codegen_error("the program has over %d bytes of data in %s", MAX_SECTION_SIZE, kinds[kind].name);
        if (kinds[kind].type == SHT_PROGBITS)
            section->bytes = allocate(section->size + 1, 1);
    }
    for (uint32_t i = 0; i < count; i++)
        fill_item(object, &items[i], object->symbols.items[i + 1]);
    return write_object(object, path);
}

char *data_object_write(const DataItem *items, uint32_t count, const char *path) {
    Object object = {0};
    add_name(&object, "");
    vec_push(&object.symbols, (Elf64_Sym){0});
    place_items(&object, items, count, define_symbols(&object, items, count));
    char *error = fill_and_write(&object, items, count, path);

    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        free(object.sections[kind].bytes);
        vec_free(&object.sections[kind].relocations);
    }
    vec_free(&object.symbols);
    map_free(&object.symbol_indices);
    vec_free(&object.names);
    arena_free(&object.arena);
    return error;
}
