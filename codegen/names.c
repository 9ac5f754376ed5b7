#include "codegen/names.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "codegen/files.h"
#include "codegen/read_object.h"
#include "support/text.h"

// An escaped name is this prefix, then each byte as two letters from 'a' to 'p'.
#define PREFIX "ilc.escaped."

bool name_is_escaped(const IrSymbol *symbol) {
    const char *name = symbol->name;
    if (symbol->is_native)
        return false;
    return (uint8_t)name[0] < ' ' || name[0] == '.' || starts_with(name, "llvm.") || starts_with(name, PREFIX) ||
           strpbrk(name, "@\\\"");
}

const char *name_in_objects(const IrSymbol *symbol, Arena *arena) {
    if (!name_is_escaped(symbol))
        return symbol->name;
    char *escaped = arena_allocate(arena, sizeof PREFIX + 2 * strlen(symbol->name));
    char *end = stpcpy(escaped, PREFIX);
    for (const uint8_t *byte = (const uint8_t *)symbol->name; *byte; byte++) {
        *end++ = (char)('a' + (*byte >> 4));
        *end++ = (char)('a' + (*byte & 15));
    }
    return escaped;
}

static void restore_name(char *name) {
    for (const char *letters = name + strlen(PREFIX); *letters; letters += 2)
        *name++ = (char)((letters[0] - 'a') << 4 | (letters[1] - 'a'));
    *name = '\0';
}

char *names_restore(const char *executable) {
    struct stat status;
    uint8_t *image = MAP_FAILED;
    int file = open(executable, O_RDWR | O_CLOEXEC);
    if (file >= 0 && fstat(file, &status) == 0)
        image = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    char *error = image == MAP_FAILED ? codegen_error("%s: %s", executable, strerror(errno)) : NULL;
    if (file >= 0)
        close(file);
    if (image == MAP_FAILED)
        return error;

    ElfSymbols symbols = elf_symbols(image);
    for (size_t i = 0; i < symbols.count; i++)
        if (starts_with(symbols.names + symbols.items[i].st_name, PREFIX))
            restore_name(symbols.names + symbols.items[i].st_name);
    munmap(image, (size_t)status.st_size);
    return NULL;
}
