// Code never has a writable address. It lies in a file in memory, which is mapped to be read and run, and is written
// with pwrite. The file is only as long as the code.
//
// Where there can be no such file, each write makes a copy of the pages that it touches, makes that executable, and
// moves it over them. The kernel does that in one step, so a thread that runs on those pages notices nothing.
#include "ilc/engine/code_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ilc/engine/area_parts.h"
#include "ilc/engine/isa.h"
#include "runtime/fatal.h"
#include "runtime/processor.h"
#include "support/failure.h"
#include "support/map.h"

// ---- Finding room

typedef struct FreeBlock {
    struct FreeBlock *next;
    const uint8_t *place;
} FreeBlock;

static size_t used_size;
static Map free_blocks; // a list for each rounded size

// There are sixteen sizes to each doubling, so that a freed block soon finds a taker.
static size_t rounded_size(size_t size) {
    size_t step = ((size_t)1 << (63 - __builtin_clzll(size | 1))) / 16;
    return align_up(size, step > CODE_ALIGNMENT ? step : CODE_ALIGNMENT);
}

static const uint8_t *extend(size_t size, size_t alignment) {
    size_t start = align_up(used_size, alignment);
    if (size > AREA_CODE_SIZE - start)
        failure_raise(FAILURE_OUT_OF_MEMORY, "the code made at run time has filled its %d MB", AREA_CODE_SIZE >> 20);
    used_size = start + size;
    return AREA_CODE + start;
}

const uint8_t *code_allocate(size_t size) {
    size = rounded_size(size);
    FreeBlock *block = map_get(&free_blocks, key_of(NULL, size)).pointer;
    if (!block)
        return extend(size, CODE_ALIGNMENT);
    const uint8_t *place = block->place;
    map_at(&free_blocks, key_of(NULL, size))->pointer = block->next;
    free(block);
    return place;
}

const uint8_t *code_allocate_page(void) {
    return extend(CODE_PAGE_SIZE, CODE_PAGE_SIZE);
}

void code_free(const uint8_t *place, size_t size) {
    MapValue *list = map_at(&free_blocks, key_of(NULL, rounded_size(size)));
    FreeBlock *block = allocate(1, sizeof *block);
    *block = (FreeBlock){list->pointer, place};
    list->pointer = block;
}

// ---- Writing through a file

static struct {
    int descriptor; // zero for none
    dev_t device;
    ino_t inode;
    _Atomic bool is_shared; // with another process, since a fork
    bool is_given_up;
} file;

static size_t written_size; // the end of the last byte that was written, in either way

static void note_fork(void) {
    file.is_shared = true;
}

// The program may have closed the descriptor, and opened a file of its own under that number.
static bool has_descriptor(void) {
    struct stat status;
    return file.descriptor && fstat(file.descriptor, &status) == 0 && status.st_dev == file.device &&
           status.st_ino == file.inode;
}

static void close_file(void) {
    if (has_descriptor())
        close(file.descriptor);
    file.descriptor = 0;
}

// Writing past the limit on files would raise SIGXFSZ.
static bool write_bytes(int descriptor, const uint8_t *bytes, size_t size, size_t offset) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size <= limit.rlim_cur &&
           pwrite(descriptor, bytes, size, (off_t)offset) == (ssize_t)size;
}

// It never takes the place of a standard stream that is closed, since the program would print into it.
static int create_file(void) {
    int first = memfd_create("ilc-code", MFD_CLOEXEC);
    if (first < 0 || first > STDERR_FILENO)
        return first;
    int moved = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(first);
    return moved;
}

// A mapping that fails at a fixed address may take the old one with it, so the host is first asked elsewhere.
static bool map_file(int descriptor) {
    void *trial = mmap(NULL, ilc_page_size(), PROT_READ | PROT_EXEC, MAP_PRIVATE, descriptor, 0);
    if (trial == MAP_FAILED)
        return false;
    munmap(trial, ilc_page_size());
    return mmap(AREA_CODE, AREA_CODE_SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, descriptor, 0) != MAP_FAILED;
}

// Moves all the code so far into a new file.
static bool renew_file(void) {
    static bool watches_forks;
    watches_forks = watches_forks || pthread_atfork(NULL, note_fork, note_fork) == 0;
    close_file();
    file.is_shared = false;
    int descriptor = watches_forks ? create_file() : -1;
    if (descriptor < 0)
        return false;
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !write_bytes(descriptor, AREA_CODE, written_size, 0) ||
        !map_file(descriptor)) {
        close(descriptor);
        return false;
    }
    file.descriptor = descriptor;
    file.device = status.st_dev;
    file.inode = status.st_ino;
    return true;
}

// An emulator such as qemu does not notice the writing, and would go on running its translation of the code that lay
// there before, unless the pages are mapped anew.
static void remap_pages(size_t offset, size_t size) {
    size_t first = offset - offset % ilc_page_size();
    (void)!mmap(AREA_CODE + first, offset + size - first, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
                file.descriptor, (off_t)first);
}

// A page in which a debugger has set a breakpoint no longer follows the file, hence the comparison.
static bool write_to_file(const uint8_t *place, const void *bytes, size_t size) {
    size_t offset = (size_t)(place - AREA_CODE);
    if (!((!file.is_shared && has_descriptor()) || renew_file()) ||
        !write_bytes(file.descriptor, bytes, size, offset) || memcmp(place, bytes, size) != 0)
        return false;
    if (isa_facts.remaps_reused_code && offset < written_size)
        remap_pages(offset, size);
    return true;
}

// ---- Writing by replacing pages

// Gives errno, or zero.
static int replace_pages(const uint8_t *place, const void *bytes, size_t size) {
    size_t offset = (size_t)(place - AREA_CODE), first = offset - offset % ilc_page_size();
    size_t length = align_up(offset + size, ilc_page_size()) - first;
    size_t kept = written_size > first ? written_size - first : 0;
    uint8_t *copy = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED)
        return errno;
    memcpy(copy, AREA_CODE + first, kept < length ? kept : length);
    memcpy(copy + (offset - first), bytes, size);
    if (mprotect(copy, length, PROT_READ | PROT_EXEC) == 0 &&
        mremap(copy, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, AREA_CODE + first) != MAP_FAILED)
        return 0;
    int error = errno;
    munmap(copy, length);
    return error;
}

// What lies past the end of the file cannot even be read, so anonymous memory takes its place. perf learns from this
// that the range holds code. If the host refuses, it will refuse each write too.
void code_avoid_file(void) {
    if (file.is_given_up)
        return;
    file.is_given_up = true;
    close_file();
    size_t start = align_up(written_size, ilc_page_size());
    (void)!mmap(AREA_CODE + start, AREA_CODE_SIZE - start, PROT_READ | PROT_EXEC,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

// It is printed too, since a library may swallow the exception, and making that may itself need new code.
static _Noreturn void report_refusal(void) {
    static const char message[] = "This program makes code while it runs, but the host allows it no new executable "
                                  "memory. Allow that, or compile it again with --dynamic none.";
    static bool is_printed;
    if (!is_printed) {
        ilc_print(message);
        ilc_print("\n");
    }
    is_printed = true;
    failure_raise(FAILURE_UNSUPPORTED, "%s", message);
}

void code_write(const uint8_t *place, const void *bytes, size_t size) {
    if (file.is_given_up || !write_to_file(place, bytes, size)) {
        code_avoid_file();
        int error = replace_pages(place, bytes, size);
        if (error == ENOMEM || error == EAGAIN)
            failure_raise(FAILURE_OUT_OF_MEMORY, "no memory is left for new code");
        if (error)
            report_refusal();
    }
    ilc_flush_code(place, size);
    size_t end = (size_t)(place - AREA_CODE) + size;
    written_size = end > written_size ? end : written_size;
}
