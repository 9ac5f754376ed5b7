// Threads count without locks, so a few counts may be lost. Writing uses only what a signal handler may.
#include "runtime/format/profile.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/diagnostics/diagnostics.h"

static char path[PATH_MAX];
static int folder; // the one that the program started in

enum {
    CALLS_WITHOUT_CONTEXT = 64, // most methods are called less often, and need no more than their own record
    BUCKET_BITS = 15,
    ROOM_SIZE = 64 << 20 // once it is full, methods count new contexts in their own records
};

typedef struct Context {
    struct Context *next;
    const IlcProfileRecord *own;
    IlcProfileContext head;
    IlcProfileRecord record; // its blocks and sites follow
} Context;

static struct {
    Context *_Atomic buckets[1 << BUCKET_BITS];
    _Atomic size_t used;
    char room[ROOM_SIZE];
} *contexts;

_Thread_local IlcProfileCalls ilc_profile_calls;

static void *map_zeros(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static uint64_t scatter(uint64_t number, int bits) {
    return number * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

// Two threads may add the same context. Its records are summed when the profile is read.
__attribute__((noinline)) static IlcProfileRecord *add_context(Context *_Atomic *bucket, IlcProfileRecord *own,
                                                               IlcProfileCalls calls) {
    size_t size = offsetof(Context, record) + ilc_profile_record_size(own);
    size_t start = contexts->used < ROOM_SIZE ? atomic_fetch_add(&contexts->used, size) : ROOM_SIZE;
    if (start + size > ROOM_SIZE)
        return own;
    Context *context = (Context *)(contexts->room + start);
    *context = (Context){*bucket, own, {ILC_CONTEXT_MAGIC, calls}, *own};
    while (!atomic_compare_exchange_weak(bucket, &context->next, context))
        continue;
    return &context->record;
}

// It clears the call, since the runtime and the engine name none of theirs. The two words are read one by one, as they
// were just written, or else the processor would stall.
IlcProfileRecord *ilc_profile_enter(IlcProfileRecord *own) {
    const volatile IlcProfileCalls *given = &ilc_profile_calls;
    IlcProfileCalls calls = {given->call, given->outer_call};
    ilc_profile_calls.call = 0;
    if (!calls.call || !contexts || ((const IlcProfileBlock *)(own + 1))->entered < CALLS_WITHOUT_CONTEXT)
        return own;
    Context *_Atomic *bucket =
        &contexts->buckets[scatter((uintptr_t)own + calls.call + 3 * calls.outer_call, BUCKET_BITS)];
    for (Context *context = *bucket; context; context = context->next)
        if (context->own == own && context->head.calls.call == calls.call &&
            context->head.calls.outer_call == calls.outer_call)
            return &context->record;
    return add_context(bucket, own, calls);
}

// Each miss lowers the count of the rarest known target. A new target takes its place once that count has run out.
void ilc_profile_target(IlcProfileSite *site, const void *target) {
    int rarest = 0;
    for (int i = 0; i < ILC_PROFILE_TARGETS; i++) {
        if (site->seen[i].target == (uintptr_t)target) {
            site->seen[i].count++;
            return;
        }
        rarest = site->seen[i].count < site->seen[rarest].count ? i : rarest;
    }
    uint64_t count = site->seen[rarest].count;
    if (count <= 1)
        site->seen[rarest].target = (uintptr_t)target;
    site->seen[rarest].count = count <= 1 ? 1 : count - 1;
}

// A hash table of one more than each name's index, by its address. It is at most half full.
static uint32_t *name_table;
static int name_bits;

static uint32_t *entry_for(uintptr_t address) {
    uint64_t i = scatter(address, name_bits);
    while (name_table[i] && ilc_profile.names[name_table[i] - 1].address != address)
        i = (i + 1) % (UINT64_C(1) << name_bits);
    return &name_table[i];
}

static bool index_names(void) {
    name_bits = 65 - __builtin_clzll(ilc_profile.name_count);
    name_table = map_zeros(sizeof *name_table << name_bits);
    for (uint32_t i = (uint32_t)ilc_profile.name_count; name_table && i > 0; i--)
        *entry_for(ilc_profile.names[i - 1].address) = i;
    return name_table;
}

static uint64_t name_of(uintptr_t address) {
    uint32_t entry = address ? *entry_for(address) : 0;
    return entry ? ilc_profile.names[entry - 1].name : 0;
}

static bool write_all(int file, const void *bytes, size_t size) {
    return write(file, bytes, size) == (ssize_t)size;
}

// It starts at the record, or at the head before it.
static bool write_record(int file, const void *start, const IlcProfileRecord *record) {
    const IlcProfileBlock *blocks = (const IlcProfileBlock *)(record + 1);
    const IlcProfileSite *sites = (const IlcProfileSite *)(blocks + record->block_count);
    if (!blocks[0].entered)
        return true;
    bool is_written = write_all(file, start, (size_t)((const char *)sites - (const char *)start));
    for (uint32_t i = 0; is_written && i < record->site_count; i++) {
        IlcProfileSite site = sites[i];
        for (int j = 0; j < ILC_PROFILE_TARGETS; j++)
            site.seen[j].target = name_of(site.seen[j].target);
        is_written = write_all(file, &site, sizeof site);
    }
    return is_written;
}

// A run that cannot write all its records takes back the rest, so that the file stays readable.
static bool append_records(int file) {
    off_t start = lseek(file, 0, SEEK_END);
    bool is_written = index_names();
    for (const IlcProfileRecord *const *record = ilc_profile_records; is_written && *record; record++)
        is_written = write_record(file, *record, *record);
    for (uint32_t i = 0; contexts && i < 1 << BUCKET_BITS; i++)
        for (const Context *context = contexts->buckets[i]; is_written && context; context = context->next)
            is_written = write_record(file, &context->head, &context->record);
    if (!is_written)
        (void)!ftruncate(file, start);
    return is_written;
}

static bool is_profile_or_empty(int file) {
    uint64_t magic = 0;
    ssize_t size = pread(file, &magic, sizeof magic, 0);
    return size == 0 || magic == ILC_PROFILE_MAGIC;
}

static void complain(const char *message) {
    write_all(STDERR_FILENO, path, strlen(path));
    write_all(STDERR_FILENO, message, strlen(message));
}

static void write_profile(void) {
    static atomic_flag has_begun = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&has_begun))
        return;
    int file = openat(folder, path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    bool is_locked = file >= 0 && flock(file, LOCK_EX) == 0;
    if (is_locked && !is_profile_or_empty(file))
        complain(": is not a profile of this version of ilc, and was left as it is\n");
    else if (!is_locked || !append_records(file))
        complain(": cannot write the profile\n");
    if (file >= 0)
        close(file);
}

static struct sigaction former_action;

static void on_termination(int number) {
    write_profile();
    sigaction(number, &former_action, NULL);
    (void)raise(number);
}

void ilc_profile_start(void) {
    const char *chosen = getenv("ILC_PROFILE_FILE");
    strncpy(path, chosen && *chosen ? chosen : ilc_profile.default_path, sizeof path - 1);
    folder = open(".", O_PATH | O_CLOEXEC);
    contexts = map_zeros(sizeof *contexts);
    (void)atexit(write_profile);
    // The handler that removes the tools' socket ends the process too.
    if (sigaction(SIGTERM, NULL, &former_action) == 0 &&
        (former_action.sa_handler == SIG_DFL || former_action.sa_handler == diag_on_request_to_end))
        sigaction(SIGTERM, &(struct sigaction){.sa_handler = on_termination}, NULL);
}
