#include "codegen/llvm/read_object.h"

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
    ElfObject *object;
    const ElfSection *table;
    const LineHeader *header;
    const uint8_t *cursor;
    uint32_t section, address, line;
} LineReader;

// The start of an entry of .eh_frame.
typedef struct {
    uint32_t length, common_part; // the latter is zero in a common part
    int32_t function;
    uint32_t function_size;
    uint8_t extra_size;
} UnwindEntry;

// LLVM writes relocations in order of offset.
const Elf64_Rela *elf_relocation_at(const ElfSection *section, uint64_t offset) {
    uint32_t low = 0, high = section->relocation_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (section->relocations[middle].r_offset == offset)
            return &section->relocations[middle];
        if (section->relocations[middle].r_offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static const Elf64_Rela *relocation_of(const ElfSection *section, const void *field) {
    const Elf64_Rela *relocation = elf_relocation_at(section, (uint64_t)((const uint8_t *)field - section->bytes));
    if (!relocation)
        internal_error("LLVM's %s lacks a relocation", section->name);
    return relocation;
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
    if (reader->cursor[0] == LINE_END_SEQUENCE) {
        reader->line = 1;
    } else if (reader->cursor[0] == LINE_SET_ADDRESS) {
        const Elf64_Rela *relocation = relocation_of(reader->table, reader->cursor + 1);
        reader->section = elf_target(reader->object, relocation)->st_shndx;
        reader->address = (uint32_t)relocation->r_addend;
    }
    reader->cursor += length;
}

// True if the opcode completes a row.
static bool run_opcode(LineReader *reader) {
    const LineHeader *header = reader->header;
    uint8_t opcode = *reader->cursor++;
    if (opcode >= header->opcode_base) {
        int special = opcode - header->opcode_base;
        reader->address += special / header->line_range;
        reader->line += header->line_base + special % header->line_range;
        return true;
    }
    switch (opcode) {
    case LINE_EXTENDED: run_extended_opcode(reader); break;
    case LINE_ADVANCE_PC: reader->address += read_leb128(reader, false); break;
    case LINE_ADVANCE_LINE: reader->line += read_leb128(reader, true); break;
    case LINE_CONST_ADD_PC: reader->address += (255 - header->opcode_base) / header->line_range; break;
    default:
        for (uint32_t i = 0; i < header->operand_counts[opcode - 1]; i++)
            read_leb128(reader, false);
    }
    return opcode == LINE_COPY;
}

static void read_lines(ElfObject *object, const ElfSection *table) {
    const LineHeader *header = (const LineHeader *)table->bytes;
    if (header->version != 4)
        internal_error("LLVM wrote a line table of version %u", header->version);
    LineReader reader = {object, table, header,
                         table->bytes + offsetof(LineHeader, instruction_length) + header->header_length, .line = 1};
    while (reader.cursor < table->bytes + sizeof header->length + header->length) {
        if (!run_opcode(&reader) || !reader.line)
            continue;
        ElfSection *section = &object->sections[reader.section];
        if (reader.line - 1 != (section->rows.count ? vec_last(&section->rows).site : 0))
            vec_push(&section->rows, (Row){reader.address, reader.line - 1});
    }
}

static void read_unwind_entries(ElfObject *object, const ElfSection *table) {
    for (const uint8_t *next = table->bytes; next < table->bytes + table->header->sh_size;) {
        const UnwindEntry *entry = (const UnwindEntry *)next;
        next += sizeof entry->length + entry->length;
        if (!entry->common_part)
            continue;
        ElfSection *section = &object->sections[elf_target(object, relocation_of(table, &entry->function))->st_shndx];
        const uint8_t *extra = (const uint8_t *)entry + offsetof(UnwindEntry, extra_size) + 1;
        if (entry->extra_size)
            section->call_sites = elf_target(object, relocation_of(table, extra))->st_shndx;
        section->rules = extra + entry->extra_size;
        section->rules_size = (uint32_t)(next - section->rules);
    }
}

ElfObject elf_read(const uint8_t *image) {
    const Elf64_Ehdr *file = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *headers = (const Elf64_Shdr *)(image + file->e_shoff);
    if (!file->e_shnum)
        internal_error("LLVM wrote too many sections");
    ElfObject object = {allocate(file->e_shnum, sizeof(ElfSection)), file->e_shnum,
                        .names = (const char *)image + headers[file->e_shstrndx].sh_offset};
    for (uint32_t i = 0; i < object.section_count; i++) {
        ElfSection *section = &object.sections[i];
        section->name = object.names + headers[i].sh_name;
        section->header = &headers[i];
        section->bytes = image + headers[i].sh_offset;
        if (headers[i].sh_type == SHT_SYMTAB) {
            object.symbols = (const Elf64_Sym *)section->bytes;
            object.symbol_count = (uint32_t)(headers[i].sh_size / sizeof(Elf64_Sym));
        } else if (headers[i].sh_type == SHT_RELA) {
            object.sections[headers[i].sh_info].relocations = (const Elf64_Rela *)section->bytes;
            object.sections[headers[i].sh_info].relocation_count = (uint32_t)(headers[i].sh_size / sizeof(Elf64_Rela));
        }
    }
    for (const ElfSection *section = object.sections; section < object.sections + object.section_count; section++) {
        if (same_text(section->name, ".debug_line"))
            read_lines(&object, section);
        else if (same_text(section->name, ".eh_frame"))
            read_unwind_entries(&object, section);
    }
    return object;
}

void elf_free(ElfObject *object) {
    for (uint32_t i = 0; i < object->section_count; i++)
        vec_free(&object->sections[i].rows);
    free(object->sections);
}
