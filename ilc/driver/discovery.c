#include "ilc/driver/discovery.h"

#include <stdio.h>

#include "ilc/driver/console.h"
#include "ilc/driver/options.h"

// ECMA-335 II.25.2 and II.25.3.3. Only the headers are read, since most of the files will not be compiled.
enum {
    PE_POINTER = 0x3C,
    PE_SIGNATURE = 0x4550,
    PE_SECTION_COUNT = 6,
    PE_OPTIONAL_SIZE = 20,
    PE_OPTIONAL_HEADER = 24,
    PE32_MAGIC = 0x10B,
    PE32_CLI_DIRECTORY = 208,
    PE64_CLI_DIRECTORY = 224,
    SECTION_HEADER_SIZE = 40,
    SECTION_ADDRESS = 12,
    SECTION_FILE_SIZE = 16,
    SECTION_FILE_OFFSET = 20,
    CLI_ENTRY_POINT = 20
};

// Zero beyond the end of the file.
static uint32_t number_at(FILE *file, int64_t offset, size_t size) {
    uint32_t number = 0;
    return fseek(file, offset, SEEK_SET) == 0 && fread(&number, size, 1, file) == 1 ? number : 0;
}

static uint32_t entry_point_token(FILE *file) {
    int64_t header = number_at(file, PE_POINTER, 4), optional = header + PE_OPTIONAL_HEADER;
    if (number_at(file, header, 4) != PE_SIGNATURE)
        return 0;
    bool is_pe32 = number_at(file, optional, 2) == PE32_MAGIC;
    uint32_t cli_address = number_at(file, optional + (is_pe32 ? PE32_CLI_DIRECTORY : PE64_CLI_DIRECTORY), 4);
    int64_t section = optional + number_at(file, header + PE_OPTIONAL_SIZE, 2);
    uint32_t section_count = cli_address ? number_at(file, header + PE_SECTION_COUNT, 2) : 0;
    for (uint32_t i = 0; i < section_count; i++, section += SECTION_HEADER_SIZE) {
        int64_t inside = (int64_t)cli_address - number_at(file, section + SECTION_ADDRESS, 4);
        if (inside >= 0 && inside < number_at(file, section + SECTION_FILE_SIZE, 4))
            return number_at(file, number_at(file, section + SECTION_FILE_OFFSET, 4) + inside + CLI_ENTRY_POINT, 4);
    }
    return 0;
}

static bool has_entry_point(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    uint32_t token = entry_point_token(file);
    fclose(file);
    return token != 0;
}

const char *discover_program(Arena *arena) {
    Paths assemblies = folder_list(arena, ".", ".dll"), programs = {0};
    vec_each (path, &assemblies)
        if (is_file(arena_format(arena, "%s.runtimeconfig.json", path_without_extension(arena, *path))))
            vec_push(&programs, *path);
    if (!programs.count) {
        vec_each (path, &assemblies)
            if (is_file(*path) && has_entry_point(*path))
                vec_push(&programs, *path);
    }
    if (!programs.count)
        console_fail(EXIT_BAD_USAGE, "no input, and no program in the current folder; "
                                     "name the .dll that `dotnet build` made, or see ilc --help");
    if (programs.count > 1) {
        Text list = {0};
        vec_each (path, &programs)
            text_format(&list, "%s%s", list.count ? ", " : "", *path);
        console_fail(EXIT_BAD_USAGE, "the current folder has several programs; name one of %s", list.items);
    }
    const char *program = programs.items[0];
    vec_free(&assemblies);
    vec_free(&programs);
    return program;
}
