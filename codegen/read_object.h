// Reads back the ELF files that LLVM and the linker have just made, which are trusted to be well formed.
#ifndef CODEGEN_READ_OBJECT_H
#define CODEGEN_READ_OBJECT_H

#include <elf.h>

#include "support/vector.h"

typedef struct {
    const Elf64_Sym *items;
    size_t count;
    char *names;
} ElfSymbols;

typedef struct {
    uint32_t address; // in the object's .text
    uint32_t line;
} LineRow;
typedef VEC(LineRow) LineRows;

// NULL if there is none of that name.
const Elf64_Shdr *elf_section(const uint8_t *image, const char *name);
ElfSymbols elf_symbols(uint8_t *image);
// Adds the rows of the object's DWARF 4 line table, in order of address, but for those of line 0.
void elf_read_lines(uint8_t *image, LineRows *rows);

#endif
