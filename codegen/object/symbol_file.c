// The linker puts all that is loaded first, and the other sections after it. So the output is cut where those start,
// and gets back the few that stay. The symbol file has every section under its old number, as its symbols need, but no
// contents for those that are loaded. The notes are the exception, since tools match the two files by the build id.
#include "codegen/object/symbol_file.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "codegen/error.h"
#include "support/text.h"

typedef VEC(Elf64_Shdr) Sections;

// The file is the linker's own, so it is trusted.
typedef struct {
    const char *bytes;
    Elf64_Ehdr header;
    const Elf64_Shdr *sections;
} Linked;

typedef struct {
    FILE *stream;
    uint64_t offset;
    uint32_t checksum; // of all that was put
} Writer;

static void put(Writer *writer, const void *bytes, size_t size) {
    fwrite(bytes, 1, size, writer->stream);
    writer->checksum = (uint32_t)crc32_z(writer->checksum, bytes, size);
    writer->offset += size;
}

static uint64_t align(Writer *writer, uint64_t alignment) {
    while (alignment > 1 && writer->offset % alignment)
        put(writer, "", 1);
    return writer->offset;
}

static bool finish(Writer *writer) {
    bool has_failed = ferror(writer->stream);
    return fclose(writer->stream) == 0 && !has_failed;
}

static uint64_t end_of(const Elf64_Shdr *section) {
    return section->sh_offset + (section->sh_type == SHT_NOBITS ? 0 : section->sh_size);
}

// ---- The symbol file

// It has the ELF header, the program headers, the section headers, and then the contents.
static bool write_symbol_file(const Linked *linked, const char *path, uint32_t *checksum) {
    Writer writer = {.stream = fopen(path, "we")};
    if (!writer.stream)
        return false;
    Elf64_Ehdr header = linked->header;
    header.e_phoff = sizeof header;
    header.e_shoff = header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr);
    put(&writer, &header, sizeof header);
    for (uint32_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment = ((const Elf64_Phdr *)(linked->bytes + linked->header.e_phoff))[i];
        segment.p_filesz = 0; // its offset stays, since perf places symbols by it
        put(&writer, segment.p_type == PT_LOAD ? &segment : &(Elf64_Phdr){0}, sizeof segment);
    }
    Sections sections = {0};
    uint64_t end = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
    for (uint32_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section = linked->sections[i];
        if (section.sh_flags & SHF_ALLOC && section.sh_type != SHT_NOTE)
            section.sh_type = SHT_NOBITS;
        if (i && section.sh_type != SHT_NOBITS) {
            section.sh_offset = align_up(end, sizeof(uint64_t));
            end = end_of(&section);
        }
        vec_push(&sections, section);
    }
    put(&writer, sections.items, sections.count * sizeof(Elf64_Shdr));
    for (uint32_t i = 1; i < sections.count; i++) {
        if (sections.items[i].sh_type == SHT_NOBITS)
            continue;
        align(&writer, sizeof(uint64_t));
        put(&writer, linked->bytes + linked->sections[i].sh_offset, sections.items[i].sh_size);
    }
    vec_free(&sections);
    *checksum = writer.checksum;
    return finish(&writer);
}

// ---- The output

static const char *name_of(const Linked *linked, const Elf64_Shdr *section) {
    return linked->bytes + linked->sections[linked->header.e_shstrndx].sh_offset + section->sh_name;
}

// The table of the sections' names is written anew. Relocations are there only if a linker argument asked for them.
static bool leaves(const Linked *linked, const Elf64_Shdr *section, bool strips) {
    const char *name = name_of(linked, section);
    if (starts_with(name, ".debug_") || starts_with(name, ".rela.debug_") || same_text(name, ".shstrtab"))
        return true;
    return strips && !(section->sh_flags & SHF_ALLOC) &&
           (section->sh_type == SHT_SYMTAB || section->sh_type == SHT_STRTAB || section->sh_type == SHT_RELA ||
            same_text(name, ".comment"));
}

// The output's new end.
typedef struct {
    Writer writer;
    Sections sections;
    Text names;
} Tail;

static void add_header(Tail *tail, Elf64_Shdr section, const char *name) {
    section.sh_name = tail->names.count;
    text_add_bytes(&tail->names, name, strlen(name) + 1);
    vec_push(&tail->sections, section);
}

// Loaded sections keep their numbers, which the dynamic symbols hold.
static void keep_sections(Tail *tail, const Linked *linked, bool strips) {
    uint32_t count = linked->header.e_shnum, last_loaded = 0, *numbers = allocate(count, sizeof *numbers);
    for (uint32_t i = 0; i < count; i++) {
        if (linked->sections[i].sh_flags & SHF_ALLOC)
            last_loaded = i;
    }
    for (uint32_t i = 0; i < count; i++) {
        Elf64_Shdr section = linked->sections[i];
        if (leaves(linked, &section, strips)) {
            if (i < last_loaded)
                add_header(tail, (Elf64_Shdr){0}, "");
            continue;
        }
        if (i && !(section.sh_flags & SHF_ALLOC)) {
            section.sh_offset = align(&tail->writer, section.sh_addralign);
            put(&tail->writer, linked->bytes + linked->sections[i].sh_offset, end_of(&section) - section.sh_offset);
        }
        numbers[i] = tail->sections.count;
        add_header(tail, section, name_of(linked, &section));
    }
    vec_each (section, &tail->sections) {
        section->sh_link = numbers[section->sh_link];
        if (section->sh_flags & SHF_INFO_LINK)
            section->sh_info = numbers[section->sh_info];
    }
    free(numbers);
}

// The link is the other file's name, and then its checksum.
static void add_link(Tail *tail, const char *name, uint32_t checksum) {
    Elf64_Shdr section = {.sh_type = SHT_PROGBITS, .sh_addralign = sizeof checksum};
    section.sh_offset = align(&tail->writer, sizeof checksum);
    put(&tail->writer, name, strlen(name) + 1);
    align(&tail->writer, sizeof checksum);
    put(&tail->writer, &checksum, sizeof checksum);
    section.sh_size = tail->writer.offset - section.sh_offset;
    add_header(tail, section, ".gnu_debuglink");
}

static void add_section_table(Tail *tail, Elf64_Ehdr *header) {
    add_header(tail, (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = tail->writer.offset, .sh_addralign = 1},
               ".shstrtab");
    vec_last(&tail->sections).sh_size = tail->names.count;
    put(&tail->writer, tail->names.items, tail->names.count);
    header->e_shoff = align(&tail->writer, sizeof(uint64_t));
    header->e_shnum = (uint16_t)tail->sections.count;
    header->e_shstrndx = header->e_shnum - 1;
    put(&tail->writer, tail->sections.items, tail->sections.count * sizeof(Elf64_Shdr));
}

static uint64_t end_of_loaded(const Linked *linked) {
    uint64_t end = 0;
    for (const Elf64_Shdr *section = linked->sections; section < linked->sections + linked->header.e_shnum; section++)
        if (section->sh_flags & SHF_ALLOC && end_of(section) > end)
            end = end_of(section);
    return end;
}

// The new end is made in memory, since it takes the place of what it is made from.
static bool shorten(const Linked *linked, const LinkSetup *link, uint32_t checksum, const char *output) {
    char *bytes = NULL;
    size_t size = 0;
    uint64_t start = end_of_loaded(linked);
    Tail tail = {.writer = {.stream = open_memstream(&bytes, &size), .offset = start}};
    if (!tail.writer.stream)
        return false;
    Elf64_Ehdr header = linked->header;
    keep_sections(&tail, linked, link->strips);
    add_link(&tail, link->debug_name, checksum);
    add_section_table(&tail, &header);
    vec_free(&tail.sections);
    vec_free(&tail.names);

    Writer file = {0};
    bool is_open = finish(&tail.writer) && truncate(output, (off_t)start) == 0 && (file.stream = fopen(output, "r+e"));
    if (is_open) {
        put(&file, &header, sizeof header);
        fseek(file.stream, 0, SEEK_END);
        put(&file, bytes, size);
    }
    free(bytes);
    return is_open && finish(&file);
}

// NULL, with errno set, if it cannot be read.
static char *map_file(const char *path, size_t *size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    *size = (size_t)lseek(file, 0, SEEK_END);
    char *bytes = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return bytes == MAP_FAILED ? NULL : bytes;
}

char *split_symbol_file(const LinkSetup *link, const char *output) {
    size_t size;
    char *bytes = map_file(output, &size), *error = NULL;
    if (!bytes)
        return codegen_error("cannot read the linker's output: %s", strerror(errno));
    Linked linked = {.bytes = bytes, .header = *(const Elf64_Ehdr *)bytes};
    linked.sections = (const Elf64_Shdr *)(bytes + linked.header.e_shoff);
    uint32_t checksum;
    if (!write_symbol_file(&linked, link->debug_file, &checksum) || !shorten(&linked, link, checksum, output))
        error = codegen_error("%s: cannot write: %s", link->debug_name, strerror(errno));
    munmap(bytes, size);
    return error;
}
