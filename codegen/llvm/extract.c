// Each function, jump table and global lies in a section of its own, which becomes a piece if relocations lead to it.
// Three kinds of section are common to a module: pools of constants of one size, ".rodata" for constants of other
// sizes, and ".data" for the pointers through which call sites name their regions.
#include "codegen/llvm/extract.h"

#include "codegen/numbers.h"
#include "codegen/object/unwind_table.h"
#include "codegen/processor.h"
#include "runtime/format/call_frames.h"
#include "support/map.h"

enum { CLAUSE_ENCODING_OFFSET = 1 }; // in a list of call sites

typedef struct {
    const ElfObject *object;
    ExtractRequest request;
    VEC(Piece) pieces;
    VEC(const ElfSection *) sources; // for each piece
    Map piece_numbers;               // each plus one
    VEC(Fixup) fixups;
    Text bytes;
    bool is_entangled;
} Extractor;

static uint32_t add_piece(Extractor *extractor, const ElfSection *section, uint64_t start, uint64_t size,
                          uint64_t alignment) {
    MapValue *number = map_at(&extractor->piece_numbers, key_of(section, start));
    if (number->number)
        return (uint32_t)number->number - 1;
    PieceKind kind = section->header->sh_flags & SHF_EXECINSTR ? PIECE_CODE : PIECE_CONSTANT;
    vec_push(&extractor->pieces, (Piece){extractor->bytes.count, (uint32_t)size, alignment ? (uint32_t)alignment : 1,
                                         kind, .is_shared = kind != PIECE_CODE && !section->relocation_count});
    vec_push(&extractor->sources, section);
    text_add_bytes(&extractor->bytes, section->bytes + start, size);
    number->number = extractor->pieces.count;
    return extractor->pieces.count - 1;
}

static uint32_t add_section(Extractor *extractor, const ElfSection *section) {
    if (section->header->sh_type == SHT_NOBITS)
        internal_error("LLVM made the variable %s", section->name);
    return add_piece(extractor, section, 0, section->header->sh_size, section->header->sh_addralign);
}

static void aim_at_name(Extractor *extractor, Fixup *fixup, const char *name) {
    if (starts_with(name, MENTION_PREFIX)) {
        fixup->target_kind = TARGET_MENTION;
        fixup->target = (uint32_t)strtoul(name + strlen(MENTION_PREFIX), NULL, 10);
        return;
    }
    fixup->target_kind = TARGET_NAME;
    fixup->target = extractor->bytes.count;
    text_add_bytes(&extractor->bytes, name, strlen(name) + 1);
}

static void aim(Extractor *extractor, Fixup *fixup, const Elf64_Rela *relocation) {
    const ElfObject *object = extractor->object;
    const Elf64_Sym *symbol = elf_target(object, relocation);
    fixup->addend = (int32_t)relocation->r_addend;
    if (symbol->st_shndx == SHN_UNDEF) {
        aim_at_name(extractor, fixup, object->names + symbol->st_name);
        return;
    }
    const ElfSection *section = &object->sections[symbol->st_shndx];
    fixup->target_kind = TARGET_PIECE;
    fixup->addend += (int32_t)symbol->st_value;
    if (same_text(section->name, ".data")) {
        const Elf64_Rela *pointer = elf_relocation_at(section, (uint64_t)fixup->addend);
        if (!pointer)
            internal_error("LLVM made a variable");
        aim(extractor, fixup, pointer);
    } else if (starts_with(section->name, ".rodata.cst")) {
        uint64_t size = section->header->sh_entsize;
        uint64_t inside = ELF64_ST_TYPE(symbol->st_info) == STT_SECTION ? (uint64_t)fixup->addend : symbol->st_value;
        fixup->target = add_piece(extractor, section, inside - inside % size, size, size);
        fixup->addend -= (int32_t)(inside - inside % size);
    } else {
        extractor->is_entangled |= same_text(section->name, ".rodata") && !extractor->request.is_alone;
        fixup->target = add_section(extractor, section);
    }
}

static void add_fixups(Extractor *extractor, uint32_t piece) {
    const ElfSection *section = extractor->sources.items[piece];
    for (uint32_t i = 0; i < section->relocation_count; i++) {
        const Elf64_Rela *relocation = &section->relocations[i];
        Fixup fixup = {piece, (uint32_t)relocation->r_offset, .type = (uint16_t)ELF64_R_TYPE(relocation->r_info)};
        aim(extractor, &fixup, relocation);
        vec_push(&extractor->fixups, fixup);
        if (fixup.type == processor->address_relocation)
            extractor->pieces.items[piece].kind = PIECE_ADDRESSES;
    }
}

// The clauses lead straight to the regions, since `aim` looks through the pointers. They lie at the end of the list and
// are counted from there. For some processors LLVM gives each 64 bits, of which the runtime's form needs half.
static void rewrite_clauses(Extractor *extractor, uint32_t piece) {
    enum { FORMAT_MASK = 0x0F, FORMAT_64_BITS = 0x0C };
    const Piece *list = &extractor->pieces.items[piece];
    uint8_t *encoding = (uint8_t *)extractor->bytes.items + list->start + CLAUSE_ENCODING_OFFSET;
    if (*encoding == ENCODING_OMITTED)
        return;
    vec_each (fixup, &extractor->fixups) {
        if (fixup->piece == piece && (*encoding & FORMAT_MASK) == FORMAT_64_BITS) {
            fixup->offset = list->size - (list->size - fixup->offset) / 2;
            fixup->type = processor->distance_relocation;
        }
    }
    *encoding = ENCODING_DISTANCE;
}

static MachineCode *assemble(Extractor *extractor, MachineCode header, const ElfSection *function) {
    Row only_row = {0, extractor->request.only_site};
    header.piece_count = extractor->pieces.count;
    header.fixup_count = extractor->fixups.count;
    header.row_count = only_row.site ? 1 : function->rows.count;
    write_padding(&extractor->bytes, _Alignof(MachineCode), 0);
    header.byte_count = extractor->bytes.count;

    const struct {
        const void *bytes;
        size_t size;
    } parts[] = {{&header, sizeof header},
                 {extractor->pieces.items, header.piece_count * sizeof(Piece)},
                 {extractor->fixups.items, header.fixup_count * sizeof(Fixup)},
                 {only_row.site ? &only_row : function->rows.items, header.row_count * sizeof(Row)},
                 {extractor->bytes.items, header.byte_count}};
    Text code = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].size)
            text_add_bytes(&code, parts[i].bytes, parts[i].size);
    return (MachineCode *)code.items;
}

MachineCode *extract_code(const ElfObject *object, ExtractRequest request) {
    Extractor extractor = {object, .request = request};
    const ElfSection *function = &object->sections[request.section];
    add_section(&extractor, function);
    MachineCode header = {.is_uniform = !function->call_sites && !request.exact_rules,
                          .shared_slot = request.shared_slot};
    if (function->call_sites)
        header.call_sites = add_section(&extractor, &object->sections[function->call_sites]);
    for (uint32_t piece = 0; piece < extractor.pieces.count; piece++)
        add_fixups(&extractor, piece);
    if (header.call_sites)
        rewrite_clauses(&extractor, header.call_sites);
    header.rules = extractor.bytes.count;
    copy_unwind_rules(&extractor.bytes, function->rules, function->rules_size, header.is_uniform);
    header.rules_size = extractor.bytes.count - header.rules;

    MachineCode *code = extractor.is_entangled ? NULL : assemble(&extractor, header, function);
    vec_free(&extractor.pieces);
    vec_free(&extractor.sources);
    map_free(&extractor.piece_numbers);
    vec_free(&extractor.fixups);
    vec_free(&extractor.bytes);
    return code;
}
