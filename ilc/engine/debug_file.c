#include "ilc/engine/debug_file.h"

#include <elf.h>

#include "codegen/numbers.h"
#include "ilc/engine/isa.h"
#include "ilc/front/types/names.h"
#include "runtime/format/call_frames.h"
#include "runtime/processor.h"

enum { DWARF_VERSION = 4 };

static void write_text(Text *out, const char *text) {
    text_add_bytes(out, text, strlen(text) + 1);
}

// Gives the place for patch_length.
static uint32_t begin_length(Text *out) {
    write_integer(out, 0, sizeof(uint32_t));
    return out->count - sizeof(uint32_t);
}

// ---- The unit and its one function, named as the image's are

enum { ENTRY_END, ENTRY_UNIT, ENTRY_FUNCTION };

static void write_abbreviations(Text *out, Installed *function) {
    (void)function;
    // Each entry has DWARF's tag, whether it has children, and its attributes, each with a form.
    // clang-format off
    static const uint8_t abbreviations[] = {
        ENTRY_UNIT, 0x11, true,
            0x03, 0x08, /* name */ 0x13, 0x0B, /* language */ 0x10, 0x17, /* lines */
            0x11, 0x01, /* start */ 0x12, 0x06, /* size */ 0, 0,
        ENTRY_FUNCTION, 0x2E, false,
            0x03, 0x08, /* name */ 0x6E, 0x08, /* name for linking */ 0x3F, 0x19, /* external */
            0x11, 0x01, /* start */ 0x12, 0x06, /* size */ 0, 0,
        0};
    // clang-format on
    text_add_bytes(out, abbreviations, sizeof abbreviations);
}

static void write_function_name(Text *out, InstalledFrame *frame) {
    const FrameSource *source = installed_source(frame);
    if (*source->name)
        text_format(out, "%s%s%s", source->owner, *source->owner ? "." : "", source->name);
    else if (frame->method)
        mangle_method(out, frame->method);
    write_text(out, frame->method ? "" : "nameless");
}

static void write_extent(Text *out, const Installed *function) {
    write_integer(out, (uintptr_t)function->start, WORD);
    write_integer(out, function->instructions_size, sizeof(uint32_t));
}

static void write_unit(Text *out, Installed *function) {
    enum { LANGUAGE_CPP = 4 };
    uint32_t length = begin_length(out);
    write_integer(out, DWARF_VERSION, sizeof(uint16_t));
    write_integer(out, 0, sizeof(uint32_t)); // where the abbreviations start
    write_integer(out, WORD, 1);

    write_number(out, ENTRY_UNIT);
    write_text(out, "managed");
    write_integer(out, LANGUAGE_CPP, 1);
    write_integer(out, 0, sizeof(uint32_t)); // where the lines start
    write_extent(out, function);

    write_number(out, ENTRY_FUNCTION);
    write_function_name(out, function->frames);
    write_function_name(out, function->frames);
    write_extent(out, function);
    write_number(out, ENTRY_END);
    patch_length(out, length);
}

// ---- Lines

enum { LINE_EXTENDED, LINE_COPY, LINE_ADVANCE_PC, LINE_ADVANCE_LINE, LINE_SET_FILE, LINE_OPCODE_COUNT };
enum { LINE_END_SEQUENCE = 1, LINE_SET_ADDRESS };

typedef struct {
    Text files, rows;
    Map file_numbers;
    uint32_t offset, file, line; // of the last row
} Lines;

static void advance_to(Lines *lines, uint32_t offset) {
    write_number(&lines->rows, LINE_ADVANCE_PC);
    write_number(&lines->rows, offset - lines->offset);
    lines->offset = offset;
}

// Code inlined from a method without source counts as the line that called it.
static void add_row(Lines *lines, Installed *function, uint32_t offset, InstalledFrame *frame) {
    while (!installed_source(frame)->file && frame->depth)
        frame = &function->frames[frame->outer];
    const FrameSource *source = installed_source(frame);
    if (!source->file)
        return;
    MapValue *file = map_at(&lines->file_numbers, key_of_text(source->file, 0));
    if (!file->number) {
        file->number = lines->file_numbers.count;
        text_add(&lines->files, source->file);
        write_integer(&lines->files, 0, 4); // the terminator, and no folder, time or size
    }
    // gdb takes the second row for the end of the prologue, so that one may repeat the line.
    if (file->number == lines->file && source->line == lines->line && (lines->offset || !offset))
        return;
    advance_to(lines, offset);
    write_number(&lines->rows, LINE_SET_FILE);
    write_number(&lines->rows, lines->file = (uint32_t)file->number);
    write_number(&lines->rows, LINE_ADVANCE_LINE);
    write_signed(&lines->rows, (int64_t)source->line - lines->line);
    lines->line = source->line;
    write_number(&lines->rows, LINE_COPY);
}

static void write_lines(Text *out, Installed *function) {
    Lines lines = {.line = 1};
    text_add_bytes(&lines.rows, (uint8_t[]){LINE_EXTENDED, 1 + WORD, LINE_SET_ADDRESS}, 3);
    write_integer(&lines.rows, (uintptr_t)function->start, WORD);
    add_row(&lines, function, 0, function->frames);
    for (const QuickSite *site = function->sites; site < function->sites + function->site_count; site++)
        add_row(&lines, function, site->offset, &function->frames[site->position]);
    advance_to(&lines, function->instructions_size);
    text_add_bytes(&lines.rows, (uint8_t[]){LINE_EXTENDED, 1, LINE_END_SEQUENCE}, 3);
    write_number(&lines.files, 0);

    // Addresses count bytes and rows are statements. Then come the operands of each opcode, and no folders.
    static const uint8_t settings[] = {1, 1, true, 0, 1, LINE_OPCODE_COUNT, 0, 1, 1, 1, 0};
    uint32_t length = begin_length(out);
    write_integer(out, DWARF_VERSION, sizeof(uint16_t));
    uint32_t header_length = begin_length(out);
    text_add_bytes(out, settings, sizeof settings);
    text_add_bytes(out, lines.files.items, lines.files.count);
    patch_length(out, header_length);
    text_add_bytes(out, lines.rows.items, lines.rows.count);
    patch_length(out, length);
    vec_free(&lines.files);
    vec_free(&lines.rows);
    map_free(&lines.file_numbers);
}

// ---- The frame

// A register lies so many words below the caller's stack pointer, or with zero is unchanged.
static void write_rule(Text *out, uint8_t name, uint32_t words) {
    text_add_bytes(out, (uint8_t[]){words ? CFA_SAVED_EXTENDED : CFA_UNCHANGED, name, words}, words ? 3 : 2);
}

// These replace all the rules that held before.
static void write_rules(Text *out, const QuickFrame *layout, QuickFrameState state) {
    uint8_t base = state >= QUICK_POINTER_SET ? isa_facts.frame_pointer : isa_facts.stack_pointer;
    uint8_t depth = state >= QUICK_LINK_STORED ? LINK_WORDS * WORD : ILC_ENTRY_FRAME_SIZE;
    text_add_bytes(out, (uint8_t[]){CFA_DEFINE, base, depth}, 3);
    write_rule(out, isa_facts.return_address, depth ? 1 : 0);
    write_rule(out, isa_facts.frame_pointer, state >= QUICK_LINK_STORED ? LINK_WORDS : 0);
    for (uint32_t i = 0; i < layout->saved_count; i++)
        write_rule(out, layout->saved[i], state >= QUICK_FRAME_IS_WHOLE ? LINK_WORDS + 1 + i : 0);
}

static void write_frame(Text *out, Installed *function) {
    enum { VERSION = 1, CODE_FACTOR = 1, DATA_FACTOR = 0x80 - WORD }; // the last is -8 as a signed LEB128
    uint32_t common_length = begin_length(out);
    write_integer(out, UINT32_MAX, sizeof(uint32_t));
    text_add_bytes(out, (uint8_t[]){VERSION, 0, CODE_FACTOR, DATA_FACTOR, isa_facts.return_address}, 5);
    write_rules(out, &function->layout, QUICK_NO_FRAME);
    write_padding(out, WORD, CFA_NOP);
    patch_length(out, common_length);

    uint32_t length = begin_length(out), offset = 0;
    write_integer(out, 0, sizeof(uint32_t)); // where the common part starts
    write_integer(out, (uintptr_t)function->start, WORD);
    write_integer(out, function->instructions_size, WORD);
    for (const QuickFrameChange *change = function->changes; change < function->changes + function->change_count;
         change++) {
        write_integer(out, CFA_ADVANCE_4, 1);
        write_integer(out, change->offset - offset, sizeof offset);
        write_rules(out, &function->layout, change->state);
        offset = change->offset;
    }
    write_padding(out, WORD, CFA_NOP);
    patch_length(out, length);
}

// ---- The file

static const struct {
    const char *name;
    void (*write)(Text *out, Installed *function);
} debug_sections[] = {{".debug_abbrev", write_abbreviations},
                      {".debug_info", write_unit},
                      {".debug_line", write_lines},
                      {".debug_frame", write_frame}};

enum {
    SECTION_CODE = 1,
    SECTION_NAMES,
    FIRST_DEBUG_SECTION,
    SECTION_COUNT = FIRST_DEBUG_SECTION + COUNT_OF(debug_sections)
};

Text debug_file_of(Installed *function) {
    struct {
        Elf64_Ehdr file;
        Elf64_Shdr sections[SECTION_COUNT];
    } headers = {.file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                          .e_type = ET_EXEC,
                          .e_machine = isa_facts.elf_machine,
                          .e_version = EV_CURRENT,
                          .e_shoff = sizeof(Elf64_Ehdr),
                          .e_ehsize = sizeof(Elf64_Ehdr),
                          .e_shentsize = sizeof(Elf64_Shdr),
                          .e_shnum = SECTION_COUNT,
                          .e_shstrndx = SECTION_NAMES}};
    Text out = {0};
    text_add_bytes(&out, &headers, sizeof headers);
    const char *names[SECTION_COUNT] = {"", [SECTION_CODE] = ".text", [SECTION_NAMES] = ".shstrtab"};
    headers.sections[SECTION_CODE] = (Elf64_Shdr){.sh_type = SHT_NOBITS,
                                                  .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                                  .sh_addr = (uintptr_t)function->start,
                                                  .sh_size = function->instructions_size};
    for (size_t i = 0; i < COUNT_OF(debug_sections); i++) {
        Text section = {0};
        debug_sections[i].write(&section, function);
        names[FIRST_DEBUG_SECTION + i] = debug_sections[i].name;
        headers.sections[FIRST_DEBUG_SECTION + i] =
            (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_offset = out.count, .sh_size = section.count};
        text_add_bytes(&out, section.items, section.count);
        vec_free(&section);
    }
    Elf64_Shdr *table = &headers.sections[SECTION_NAMES];
    *table = (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = out.count};
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        headers.sections[i].sh_name = (uint32_t)(out.count - table->sh_offset);
        write_text(&out, names[i]);
    }
    table->sh_size = out.count - table->sh_offset;
    memcpy(out.items, &headers, sizeof headers);
    return out;
}
