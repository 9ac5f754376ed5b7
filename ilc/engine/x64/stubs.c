// The few instructions that the engine writes without the generator.
#include <elf.h>
#include <string.h>

#include "ilc/engine/code_memory.h"
#include "ilc/engine/isa.h"

enum { TRAP = 0xCC, PIECE_SIZE = 32 };

typedef struct {
    uint8_t *bytes;
    const uint8_t *place;
    uint32_t size;
} Piece;

static void add_bytes(Piece *piece, const void *bytes, uint32_t size) {
    memcpy(piece->bytes + piece->size, bytes, size);
    piece->size += size;
}

static void add_opcode(Piece *piece, const char *opcode) {
    add_bytes(piece, opcode, (uint32_t)strlen(opcode));
}

// An instruction that ends with the distance to its operand.
static void add_relative(Piece *piece, const char *opcode, const void *operand) {
    add_opcode(piece, opcode);
    int32_t distance = code_distance(piece->place + piece->size + sizeof distance, operand);
    add_bytes(piece, &distance, sizeof distance);
}

void isa_write_stub(uint8_t bytes[STUB_SIZE], const uint8_t *place, const IlcStubCell *cell) {
    Piece piece = {memset(bytes, TRAP, STUB_SIZE), place, 0};
    add_relative(&piece, "\x4C\x8D\x15", cell); // lea cell, %r10
    add_opcode(&piece, "\x41\xFF\x22");         // jmp *(%r10)
}

void isa_write_selector_test(uint8_t *bytes, const uint8_t *place, const IlcHandle *selector, const void *target,
                             const void *otherwise) {
    Piece piece = {memset(bytes, TRAP, PIECE_SIZE), place, 0};
    add_opcode(&piece, "\x49\xBB"); // mov $selector, %r11
    add_bytes(&piece, &(uintptr_t){(uintptr_t)selector}, WORD);
    add_opcode(&piece, "\x4D\x39\xDA");       // cmp %r11, %r10
    add_relative(&piece, "\x0F\x84", target); // je
    add_relative(&piece, "\xE9", otherwise);  // jmp
}

void isa_write_countdown(uint8_t *bytes, const uint8_t *place, const int64_t *counter, const void *target,
                         const IlcStubCell *cell) {
    Piece piece = {memset(bytes, TRAP, PIECE_SIZE), place, 0};
    add_relative(&piece, "\x48\xFF\x0D", counter);              // decq
    add_relative(&piece, "\x0F\x89", target);                   // jns
    add_relative(&piece, "\x4C\x8D\x15", cell);                 // lea cell, %r10
    add_relative(&piece, "\xE9", (const void *)ilc_first_call); // jmp
}

// The caches are coherent, and all threads see stores in the order in which they were made.
void isa_publish_code(void) {}

// ---- Facts

const IsaFacts isa_facts = {&x64_instruction_set, &quick_x64,         PIECE_SIZE,          .elf_machine = EM_X86_64,
                            .stack_pointer = 7,   .frame_pointer = 6, .return_address = 16};

bool isa_has_breakpoint(void (*function)(void)) {
    return *(const volatile uint8_t *)function == TRAP;
}

// ---- For entries.S

uint8_t x64_vector_width = 16; // of the registers in which the image passes vectors

__attribute__((constructor)) static void find_vector_width(void) {
    if (strstr(ilc_cpu_features, "avx"))
        x64_vector_width = strstr(ilc_cpu_features, "avx512") ? 64 : 32;
}
