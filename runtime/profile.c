// Threads count without locks, so a few counts may be lost. Writing uses only what a signal handler may.
#include "runtime/format/profile.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static char path[PATH_MAX];
static int folder; // the one that the program started in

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

static uint64_t name_of(uintptr_t address) {
    for (uint64_t i = 0; address && i < ilc_profile.name_count; i++)
        if (ilc_profile.names[i].address == address)
            return ilc_profile.names[i].name;
    return 0;
}

static bool write_all(int file, const void *bytes, size_t size) {
    return write(file, bytes, size) == (ssize_t)size;
}

static bool write_record(int file, const IlcProfileRecord *record) {
    const IlcProfileBlock *blocks = (const IlcProfileBlock *)(record + 1);
    const IlcProfileSite *sites = (const IlcProfileSite *)(blocks + record->block_count);
    if (!blocks[0].entered)
        return true;
    bool is_written = write_all(file, record, (size_t)((const char *)sites - (const char *)record));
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
    for (const IlcProfileRecord *const *record = ilc_profile_records; *record; record++) {
        if (!write_record(file, *record)) {
            (void)!ftruncate(file, start);
            return false;
        }
    }
    return true;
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

static void on_termination(int number) {
    write_profile();
    (void)raise(number);
}

void ilc_profile_start(void) {
    const char *chosen = getenv("ILC_PROFILE_FILE");
    strncpy(path, chosen && *chosen ? chosen : ilc_profile.default_path, sizeof path - 1);
    folder = open(".", O_PATH | O_CLOEXEC);
    (void)atexit(write_profile);
    struct sigaction action = {.sa_handler = on_termination, .sa_flags = (int)SA_RESETHAND}, old;
    if (sigaction(SIGTERM, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        sigaction(SIGTERM, &action, NULL);
}
