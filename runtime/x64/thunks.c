// The function pointers that native code gets for delegates. The class library hands them out, and fixes these names.
//
// A block is a page of thunks and then a page of their data, two words each: a context and a target. The last word of
// that page is the address of the common stub. A page of thunks is never writable and executable at once.
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, THUNK_SIZE = 16, THUNK_COUNT = PAGE / THUNK_SIZE - 1, TRAP = 0xCC };

// Hidden by the next callback on the thread, so a target reads it first.
_Thread_local void *ilc_thunk_context;

void ilc_common_stub(void); // in transitions.S

// Appends an instruction that ends with the distance to `operand`.
static uint8_t *add_instruction(uint8_t *code, const char *opcode, const uint8_t *operand) {
    while (*opcode)
        *code++ = (uint8_t)*opcode++;
    int32_t distance = (int32_t)(operand - (code + sizeof distance));
    memcpy(code, &distance, sizeof distance);
    return code + sizeof distance;
}

// Gives an HRESULT.
uint32_t RhAllocateThunksMapping(uint8_t **mapping) {
    const uint32_t out_of_memory = 0x8007000E, failure = 0x80004005;
    uint8_t *block = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        return out_of_memory;
    memset(block, TRAP, PAGE);
    for (uint8_t *thunk = block; thunk < block + THUNK_COUNT * THUNK_SIZE; thunk += THUNK_SIZE) {
        uint8_t *next = add_instruction(thunk, "\x4C\x8D\x15", thunk + PAGE); // lea operand, %r10
        add_instruction(next, "\xFF\x25", block + 2 * PAGE - sizeof(void *)); // jmp *operand
    }
    if (mprotect(block, PAGE, PROT_READ | PROT_EXEC) != 0) {
        munmap(block, 2 * PAGE);
        return failure;
    }
    *mapping = block;
    return 0;
}

void *RhGetCommonStubAddress(void) {
    return ilc_common_stub;
}

void *RhGetCurrentThunkContext(void) {
    return ilc_thunk_context;
}

int32_t RhpGetNumThunkBlocksPerMapping(void) {
    return 1;
}

int32_t RhpGetNumThunksPerBlock(void) {
    return THUNK_COUNT;
}

int32_t RhpGetThunkSize(void) {
    return THUNK_SIZE;
}

int32_t RhpGetThunkBlockSize(void) {
    return 2 * PAGE;
}

uintptr_t RhpGetThunkDataBlockAddress(uintptr_t thunk) {
    return thunk - thunk % PAGE + PAGE;
}

uintptr_t RhpGetThunkStubsBlockAddress(uintptr_t data) {
    return data - data % PAGE - PAGE;
}
