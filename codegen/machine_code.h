// The compiled form of a shape. It is one block of memory without pointers, so the cache stores it as it is.
#ifndef CODEGEN_MACHINE_CODE_H
#define CODEGEN_MACHINE_CODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { PIECE_CODE, PIECE_CONSTANT, PIECE_ADDRESSES } PieceKind;

// Piece 0 is the function. The others are what it alone needs: constants, jump tables, regions and locators.
typedef struct {
    uint32_t start, size; // in the bytes
    uint32_t alignment;
    uint16_t kind;      // a PieceKind
    uint16_t is_shared; // it has no fixups, so equal pieces may be one
} Piece;

typedef enum {
    TARGET_MENTION, // by its number in the shape
    TARGET_PIECE,
    TARGET_NAME // a native symbol, by the offset of its name in the bytes
} TargetKind;

typedef struct {
    uint32_t piece, offset;
    uint16_t type, target_kind; // an ELF relocation type, and a TargetKind
    uint32_t target;
    int32_t addend;
} Fixup;

// From this offset in the function on, instructions stand at this site.
typedef struct {
    uint32_t offset, site;
} Row;

// The pieces, fixups, rows and bytes follow it.
typedef struct {
    uint32_t piece_count, fixup_count, row_count, byte_count;
    uint32_t rules, rules_size; // DWARF's instructions for unwinding the function, in the bytes
    uint32_t call_sites;        // the piece that lists its landing pads, or zero
    uint32_t is_uniform;        // the rules do not depend on the offset, so neighbours with the same may share them
    int32_t shared_slot;        // with -g, the distance from the frame pointer to that slot
    uint32_t data_start;        // if the function's own piece ends in data, where that starts
} MachineCode;

static inline const Piece *code_pieces(const MachineCode *code) {
    return (const Piece *)(code + 1);
}

static inline const Fixup *code_fixups(const MachineCode *code) {
    return (const Fixup *)(code_pieces(code) + code->piece_count);
}

static inline const Row *code_rows(const MachineCode *code) {
    return (const Row *)(code_fixups(code) + code->fixup_count);
}

static inline const uint8_t *code_bytes(const MachineCode *code) {
    return (const uint8_t *)(code_rows(code) + code->row_count);
}

static inline size_t code_size(const MachineCode *code) {
    return (size_t)(code_bytes(code) + code->byte_count - (const uint8_t *)code);
}

#endif
