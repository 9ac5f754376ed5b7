#include "support/cache_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/files.h"

static int newest_first(const void *left, const void *right) {
    const struct timespec *first = &((const CacheFile *)left)->time, *second = &((const CacheFile *)right)->time;
    if (first->tv_sec != second->tv_sec)
        return first->tv_sec < second->tv_sec ? 1 : -1;
    return (first->tv_nsec < second->tv_nsec) - (first->tv_nsec > second->tv_nsec);
}

// Files that a killed build left half written are listed too, and so go in time.
CacheFiles cache_files_list(Arena *arena, const char *folder, const char *prefix) {
    CacheFiles files = {0};
    DIR *entries = opendir(folder);
    if (!entries)
        return files;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        struct stat status;
        const char *path = arena_format(arena, "%s/%s", folder, entry->d_name);
        if (starts_with(entry->d_name, prefix) && lstat(path, &status) == 0 && S_ISREG(status.st_mode))
            vec_push(&files, (CacheFile){path, status.st_mtim, (size_t)status.st_size});
    }
    closedir(entries);
    vec_sort(&files, newest_first);
    return files;
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

void cache_files_write(const char *path, const Text *contents) {
    Text draft = {0};
    text_format(&draft, "%s.XXXXXX", path);
    make_folders(draft.items);
    int file = mkostemp(draft.items, O_CLOEXEC);
    if (file >= 0) {
        close(file);
        if (!file_write(draft.items, contents) || rename(draft.items, path) != 0)
            unlink(draft.items);
    }
    vec_free(&draft);
}

static Key checksum_of(const Text *contents, Key key) {
    return key_of_bytes(contents->items, contents->count, key.first);
}

void cache_files_write_checked(const char *path, Key key, Text *contents) {
    Key checksum = checksum_of(contents, key);
    text_add_bytes(contents, &checksum, sizeof checksum);
    cache_files_write(path, contents);
    contents->count -= sizeof checksum;
}

bool cache_files_read_checked(const char *path, Key key, Text *contents) {
    if (file_read(path, contents) && contents->count > sizeof(Key)) {
        contents->count -= sizeof(Key);
        Key checksum = checksum_of(contents, key);
        if (memcmp(&checksum, contents->items + contents->count, sizeof checksum) == 0) {
            cache_files_renew(path);
            return true;
        }
    }
    vec_free(contents);
    return false;
}

Key cache_files_status(const char *path, uint64_t seed) {
    struct stat status = {0};
    stat(path, &status);
    const int64_t numbers[] = {(int64_t)status.st_ino, status.st_size,        status.st_mtim.tv_sec,
                               status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return key_of_bytes(numbers, sizeof numbers, seed);
}

void cache_files_renew(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
}

void cache_files_trim(const char *folder, const char *prefix, uint32_t max_count, uint64_t max_size) {
    Arena arena = {0};
    CacheFiles files = cache_files_list(&arena, folder, prefix);
    uint64_t size = 0;
    for (uint32_t i = 0; i < files.count; i++) {
        size += files.items[i].size;
        if (i >= max_count || size > max_size)
            unlink(files.items[i].path);
    }
    vec_free(&files);
    arena_free(&arena);
}
