#include "ilc/explain/link_map.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/format/frame_table.h"
#include "support/files.h"

// The file is the linker's own, so it is trusted.
static void add_sections(LinkMap *map, const char *bytes) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + header->e_shoff);
    for (uint32_t i = 1; i < header->e_shnum; i++) {
        const char *name = bytes + sections[header->e_shstrndx].sh_offset + sections[i].sh_name;
        if (sections[i].sh_type != SHT_NOBITS)
            vec_push(&map->sections,
                     (LinkedSection){.name = arena_format(&map->arena, "%s", name), .size = sections[i].sh_size});
    }
}

static bool read_sections(LinkMap *map, const char *executable) {
    int file = open(executable, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    map->file_size = (uint64_t)lseek(file, 0, SEEK_END);
    void *bytes = mmap(NULL, map->file_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    bool is_elf = map->file_size >= sizeof(Elf64_Ehdr) && memcmp(bytes, ELFMAG, SELFMAG) == 0;
    if (is_elf)
        add_sections(map, bytes);
    munmap(bytes, map->file_size);
    errno = ENOEXEC;
    return is_elf;
}

static LinkedSection *section_named(LinkMap *map, const char *name) {
    vec_each (section, &map->sections)
        if (same_text(section->name, name))
            return section;
    return NULL;
}

// The text is "FILE:(NAME)".
static LinkedPiece *add_piece(LinkMap *map, LinkedSection *section, const char *text, uint64_t size) {
    const char *name = NULL;
    for (const char *next = text; (next = strstr(next, ":(")); next++)
        name = next + 2;
    if (!name || starts_with(text, "<internal>"))
        return NULL;
    vec_push(&section->pieces, (LinkedPiece){.file = arena_format(&map->arena, "%.*s", (int)(name - 2 - text), text),
                                             .name = arena_format(&map->arena, "%.*s", (int)strcspn(name, "+)"), name),
                                             .size = size});
    return &vec_last(&section->pieces);
}

// A line has an address, a load address, a size and an alignment. How far the text after them is indented tells whether
// it is a section of the executable, a piece of that, or a symbol in that.
static void add_lines(LinkMap *map, FILE *file) {
    enum { SECTION_INDENT = 1, PIECE_INDENT = 9, HEX = 16 };
    LinkedSection *section = NULL;
    LinkedPiece *piece = NULL;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        char *text = line;
        uint64_t numbers[4];
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            numbers[i] = strtoull(text, &text, HEX);
        size_t indent = strspn(text, " ");
        text += indent;
        if (indent == SECTION_INDENT) {
            section = section_named(map, text);
            piece = NULL;
        } else if (indent == PIECE_INDENT) {
            piece = section ? add_piece(map, section, text, numbers[2]) : NULL;
        } else if (piece && (piece->symbols.count < 2 || same_text(text, ILC_FRAME_TABLE))) {
            vec_push(&piece->symbols, (LinkedSymbol){arena_format(&map->arena, "%s", text), numbers[2]});
        }
    }
    free(line);
}

bool link_map_read(LinkMap *map, const char *executable, const char *map_path) {
    *map = (LinkMap){0};
    FILE *file = read_sections(map, executable) ? fopen(map_path, "re") : NULL;
    if (file) {
        add_lines(map, file);
        (void)fclose(file);
    }
    return file != NULL;
}

void link_map_free(LinkMap *map) {
    vec_each (section, &map->sections) {
        vec_each (piece, &section->pieces)
            vec_free(&piece->symbols);
        vec_free(&section->pieces);
    }
    vec_free(&map->sections);
    arena_free(&map->arena);
}
