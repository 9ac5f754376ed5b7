// Functions that glibc 2.27 lacks. This archive comes after the C library, so a newer one's are taken in their place.
// They are weak because a C library may have some of them and not the others.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

WEAK pid_t gettid(void) {
    return (pid_t)syscall(SYS_gettid);
}

// On 64-bit processors the kernel's struct is the C library's.
WEAK int fstatat(int folder, const char *path, struct stat *status, int flags) {
    return (int)syscall(SYS_newfstatat, folder, path, status, flags);
}

WEAK int stat(const char *path, struct stat *status) {
    return fstatat(AT_FDCWD, path, status, 0);
}

WEAK int lstat(const char *path, struct stat *status) {
    return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

WEAK int fstat(int descriptor, struct stat *status) {
    return (int)syscall(SYS_fstat, descriptor, status);
}

// ---- For GCC's unwinder, which C++ and a static C library bring in

typedef struct {
    ElfW(Addr) address;
    void *unwind_index;
} Search;

static int search_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    Search *search = context;
    bool holds_address = false;
    search->unwind_index = NULL;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        ElfW(Addr) start = object->dlpi_addr + segment->p_vaddr;
        holds_address |= segment->p_type == PT_LOAD && search->address - start < segment->p_memsz;
        if (segment->p_type == PT_GNU_EH_FRAME)
            search->unwind_index = (void *)start;
    }
    return holds_address;
}

// The unwinder reads no other field.
WEAK int _dl_find_object(void *address, struct dl_find_object *result) {
    Search search = {.address = (ElfW(Addr))address};
    if (!dl_iterate_phdr(search_object, &search))
        return -1;
    *result = (struct dl_find_object){.dlfo_eh_frame = search.unwind_index};
    return 0;
}
