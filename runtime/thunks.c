// The function pointers that native code gets for delegates. The class library hands them out, and fixes these names.
//
// A block is a page of thunks and then a page of their data, two words each: a context and a target. The last word of
// that page is the address of the common stub. A page of thunks is never writable and executable at once.
#include <sys/mman.h>

#include "runtime/processor.h"

// Hidden by the next callback on the thread, so a target reads it first.
_Thread_local void *ilc_thunk_context;

void ilc_common_stub(void); // in transitions.S

// Gives an HRESULT.
uint32_t RhAllocateThunksMapping(uint8_t **mapping) {
    const uint32_t out_of_memory = 0x8007000E, failure = 0x80004005;
    size_t page = ilc_page_size();
    uint8_t *block = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        return out_of_memory;
    for (uint8_t *thunk = block; thunk < block + page; thunk += ILC_THUNK_SIZE)
        ilc_write_thunk(thunk, thunk + page, block + 2 * page - sizeof(void *));
    ilc_flush_code(block, page);
    if (mprotect(block, page, PROT_READ | PROT_EXEC) != 0) {
        munmap(block, 2 * page);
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
    return (int32_t)(ilc_page_size() / ILC_THUNK_SIZE) - 1;
}

int32_t RhpGetThunkSize(void) {
    return ILC_THUNK_SIZE;
}

int32_t RhpGetThunkBlockSize(void) {
    return 2 * (int32_t)ilc_page_size();
}

uintptr_t RhpGetThunkDataBlockAddress(uintptr_t thunk) {
    return __builtin_align_down(thunk, ilc_page_size()) + ilc_page_size();
}

uintptr_t RhpGetThunkStubsBlockAddress(uintptr_t data) {
    return __builtin_align_down(data, ilc_page_size()) - ilc_page_size();
}
