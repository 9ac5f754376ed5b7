// The few instructions that the engine writes without the generator. A branch reaches only 128 MB, which is the size of
// the area's code, so any other address is put together from its page and its offset.
#include <elf.h>
#include <linux/membarrier.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ilc/engine/code_memory.h"
#include "ilc/engine/isa.h"

enum { SELECTOR = 15, SCRATCH = 16, PIECE_SIZE = 48, INSTRUCTION_SIZE = 4 };

typedef struct {
    uint8_t *bytes;
    const uint8_t *place;
    uint32_t size;
} Piece;

// Zeros are an instruction that traps.
static Piece begin_piece(uint8_t *bytes, const uint8_t *place, size_t size) {
    return (Piece){memset(bytes, 0, size), place, 0};
}

static void add(Piece *piece, uint32_t instruction) {
    memcpy(piece->bytes + piece->size, &instruction, INSTRUCTION_SIZE);
    piece->size += INSTRUCTION_SIZE;
}

static void add_relocated(Piece *piece, uint32_t instruction, QuickRelocationKind kind, const void *target) {
    uint32_t offset = piece->size;
    add(piece, instruction);
    if (!quick_fill_field(&quick_arm64, kind, piece->bytes + offset, (uintptr_t)piece->place + offset,
                          (uintptr_t)target))
        internal_error("code at %p cannot reach %p", (const void *)piece->place, target);
}

static void add_address(Piece *piece, uint32_t reg, const void *address) {
    add_relocated(piece, 0x90000000 | reg, QUICK_PAGE, address);                   // adrp reg, address
    add_relocated(piece, 0x91000000 | reg << 5 | reg, QUICK_PAGE_OFFSET, address); // add reg, reg, :lo12:address
}

// Three instructions.
static void add_far_jump(Piece *piece, const void *target) {
    add_address(piece, SCRATCH, target);
    add(piece, 0xD61F0200); // br x16
}

void isa_write_stub(uint8_t bytes[STUB_SIZE], const uint8_t *place, const IlcStubCell *cell) {
    Piece piece = begin_piece(bytes, place, STUB_SIZE);
    add_address(&piece, SELECTOR, cell);
    add(&piece, 0xC8DFFDF0); // ldar x16, [x15]
    add(&piece, 0xD61F0200); // br x16
}

void isa_write_selector_test(uint8_t *bytes, const uint8_t *place, const IlcHandle *selector, const void *target,
                             const void *otherwise) {
    Piece piece = begin_piece(bytes, place, PIECE_SIZE);
    add_address(&piece, SCRATCH, selector);
    add(&piece, 0xEB1001FF); // cmp x15, x16
    add(&piece, 0x54000081); // b.ne, past the first jump
    add_far_jump(&piece, target);
    add_far_jump(&piece, otherwise);
}

void isa_write_countdown(uint8_t *bytes, const uint8_t *place, const int64_t *counter, const void *target,
                         const IlcStubCell *cell) {
    Piece piece = begin_piece(bytes, place, PIECE_SIZE);
    add_address(&piece, SCRATCH, counter);
    add(&piece, 0xF9400211);                                 // ldr x17, [x16]
    add(&piece, 0xF1000631);                                 // subs x17, x17, #1
    add(&piece, 0xF9000211);                                 // str x17, [x16]
    add(&piece, 0x54000044);                                 // b.mi, past the next
    add_relocated(&piece, 0x14000000, QUICK_BRANCH, target); // b target
    add_address(&piece, SELECTOR, cell);
    add_far_jump(&piece, (const void *)ilc_first_call);
}

// ---- Other threads

// This takes no time while the process has one thread, and milliseconds later.
__attribute__((constructor)) static void prepare_to_interrupt(void) {
    syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
}

// A core may have fetched what lay in the code's place before, and the branch to new code does not order the loads
// that follow it. The kernel interrupts each core that runs this process, which settles both. Before Linux 4.16 it
// cannot, and the fence is all there is.
void isa_publish_code(void) {
    atomic_thread_fence(memory_order_seq_cst);
    syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
}

// ---- Facts

const IsaFacts isa_facts = {
    &arm64_instruction_set,    &quick_arm64,        PIECE_SIZE,          .remaps_reused_code = true,
    .elf_machine = EM_AARCH64, .stack_pointer = 31, .frame_pointer = 29, .return_address = 30};

bool isa_has_breakpoint(void (*function)(void)) {
    return *(const volatile uint32_t *)function == 0xD4200000; // brk #0
}
