// Reads back an object that LLVM has just made, which is trusted to be well formed.
#ifndef CODEGEN_LLVM_READ_OBJECT_H
#define CODEGEN_LLVM_READ_OBJECT_H

#include <elf.h>

#include "codegen/machine_code.h"
#include "support/text.h"

typedef struct {
    const char *name;
    const Elf64_Shdr *header;
    const uint8_t *bytes;
    const Elf64_Rela *relocations;
    uint32_t relocation_count;

    // For the section of a function:
    VEC(Row) rows; // from the line table, where each line is a site plus one
    const uint8_t *rules;
    uint32_t rules_size;
    uint32_t call_sites; // a section, or zero
} ElfSection;

typedef struct {
    ElfSection *sections;
    uint32_t section_count;
    const Elf64_Sym *symbols;
    uint32_t symbol_count;
    const char *names;
} ElfObject;

ElfObject elf_read(const uint8_t *image);
void elf_free(ElfObject *object);

// NULL if there is none at that offset.
const Elf64_Rela *elf_relocation_at(const ElfSection *section, uint64_t offset);

static inline const Elf64_Sym *elf_target(const ElfObject *object, const Elf64_Rela *relocation) {
    return &object->symbols[ELF64_R_SYM(relocation->r_info)];
}

#endif
