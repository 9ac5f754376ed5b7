// Code for Arm64 finds its thread-locals through descriptors. If the loader had room for a library's block beside the
// executable's, it then never notes where a thread's block is, and dl_iterate_phdr cannot tell. Asking it the older
// way makes it take note.
#include <link.h>

#include "runtime/processor.h"

#ifdef ILC_SHARED
extern __attribute__((visibility("hidden"))) const char __ehdr_start[]; // the linker's name for the library's start
void *__tls_get_addr(const size_t module_and_offset[2]);

static size_t module_number;

static int note_if_own(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    module_number = module->dlpi_tls_modid;
    return module->dlpi_addr == (uintptr_t)__ehdr_start;
}

__attribute__((constructor(ILC_FIRST_PRIORITY))) static void find_module(void) {
    dl_iterate_phdr(note_if_own, NULL);
}
#endif

void ilc_reveal_thread_block(void) {
#ifdef ILC_SHARED
    __tls_get_addr((size_t[]){module_number, 0});
#endif
}
