#include "codegen/read_object.h"

#include "support/text.h"

// The opcodes of a DWARF line program that move the address or the line.
enum { LINE_EXTENDED, LINE_COPY, LINE_ADVANCE_PC, LINE_ADVANCE_LINE, LINE_CONST_ADD_PC = 8 };
enum { LINE_END_SEQUENCE = 1, LINE_SET_ADDRESS };

typedef struct __attribute__((packed)) {
    uint32_t length;
    uint16_t version;
    uint32_t header_length;
    uint8_t instruction_length, operations_per_instruction, default_is_statement;
    int8_t line_base;
    uint8_t line_range, opcode_base;
    uint8_t operand_counts[];
} LineHeader;

typedef struct {
    const LineHeader *header;
    const uint8_t *cursor;
    LineRow row;
} LineReader;

const Elf64_Shdr *elf_section(const uint8_t *image, const char *name) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    const char *names = (const char *)image + sections[header->e_shstrndx].sh_offset;
    for (uint32_t i = 1; i < header->e_shnum; i++)
        if (same_text(names + sections[i].sh_name, name))
            return &sections[i];
    return NULL;
}

ElfSymbols elf_symbols(uint8_t *image) {
    const Elf64_Shdr *symbols = elf_section(image, ".symtab");
    const Elf64_Shdr *names = elf_section(image, ".strtab");
    if (!symbols || !names)
        internal_error("an object has no symbol table");
    return (ElfSymbols){(const Elf64_Sym *)(image + symbols->sh_offset), symbols->sh_size / sizeof(Elf64_Sym),
                        (char *)image + names->sh_offset};
}

static uint32_t read_leb128(LineReader *reader, bool is_signed) {
    uint64_t number = 0;
    uint32_t shift = 0;
    uint8_t byte = 0x80;
    for (; byte & 0x80; shift += 7) {
        byte = *reader->cursor++;
        number |= (uint64_t)(byte & 0x7F) << shift;
    }
    if (is_signed && byte & 0x40)
        number |= UINT64_MAX << shift;
    return (uint32_t)number;
}

static void run_extended_opcode(LineReader *reader) {
    uint32_t length = read_leb128(reader, false);
    if (reader->cursor[0] == LINE_END_SEQUENCE)
        reader->row = (LineRow){.line = 1};
    else if (reader->cursor[0] == LINE_SET_ADDRESS)
        memcpy(&reader->row.address, reader->cursor + 1, sizeof reader->row.address);
    reader->cursor += length;
}

// True if the opcode completes a row.
static bool run_opcode(LineReader *reader) {
    const LineHeader *header = reader->header;
    uint8_t opcode = *reader->cursor++;
    if (opcode >= header->opcode_base) {
        int special = opcode - header->opcode_base;
        reader->row.address += special / header->line_range;
        reader->row.line += header->line_base + special % header->line_range;
        return true;
    }
    switch (opcode) {
    case LINE_EXTENDED: run_extended_opcode(reader); break;
    case LINE_ADVANCE_PC: reader->row.address += read_leb128(reader, false); break;
    case LINE_ADVANCE_LINE: reader->row.line += read_leb128(reader, true); break;
    case LINE_CONST_ADD_PC: reader->row.address += (255 - header->opcode_base) / header->line_range; break;
    default:
        for (uint32_t i = 0; i < header->operand_counts[opcode - 1]; i++)
            read_leb128(reader, false);
    }
    return opcode == LINE_COPY;
}

void elf_read_lines(uint8_t *image, LineRows *rows) {
    const Elf64_Shdr *lines = elf_section(image, ".debug_line");
    const Elf64_Shdr *relocations = elf_section(image, ".rela.debug_line");
    if (!lines || !relocations)
        return;
    // Each relocation gives the address at which a sequence starts, as .text plus an addend.
    uint8_t *bytes = image + lines->sh_offset;
    const Elf64_Rela *items = (const Elf64_Rela *)(image + relocations->sh_offset);
    for (size_t i = 0; i < relocations->sh_size / sizeof *items; i++)
        memcpy(bytes + items[i].r_offset, &items[i].r_addend, sizeof(uint32_t));

    const LineHeader *header = (const LineHeader *)bytes;
    if (header->version != 4)
        internal_error("LLVM wrote a line table of version %u", header->version);
    LineReader reader = {header, bytes + offsetof(LineHeader, instruction_length) + header->header_length, {.line = 1}};
    while (reader.cursor < bytes + sizeof header->length + header->length)
        if (run_opcode(&reader) && reader.row.line)
            vec_push(rows, reader.row);
}
