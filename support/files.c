#include "support/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 30 };

bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(text + length - suffix_length, suffix) == 0;
}

char *path_join(Arena *arena, const char *folder, const char *name) {
    if (same_text(folder, "."))
        return arena_format(arena, "%s", name);
    return arena_format(arena, "%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_folder(Arena *arena, const char *path) {
    int length = (int)(path_name(path) - path);
    return length ? arena_format(arena, "%.*s", length > 1 ? length - 1 : 1, path) : ".";
}

const char *path_without_extension(Arena *arena, const char *path) {
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? arena_format(arena, "%.*s", (int)(dot - path), path) : path;
}

const char *path_resolve(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return arena_format(arena, "%s", resolved);
    return realpath(path_folder(arena, path), resolved) ? path_join(arena, resolved, path_name(path)) : path;
}

const char *path_absolute(Arena *arena, const char *path) {
    if (is_folder(path))
        return path_resolve(arena, path);
    return path_join(arena, path_resolve(arena, path_folder(arena, path)), path_name(path));
}

bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

Paths folder_list(Arena *arena, const char *folder, const char *suffix) {
    Paths paths = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (name[0] != '.' && ends_with(name, suffix))
            vec_push(&paths, path_join(arena, folder, name));
        free(entries[i]);
    }
    free(entries);
    return paths;
}

bool file_read(const char *path, Text *contents) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && status.st_size < LARGEST_FILE)
        vec_reserve(contents, (size_t)status.st_size + 1);
    text_add(contents, "");
    char block[1 << 16];
    ssize_t size;
    while ((size = read(descriptor, block, sizeof block)) > 0 && contents->count < LARGEST_FILE)
        text_add_bytes(contents, block, (size_t)size);
    int error = size < 0 ? errno : EFBIG;
    close(descriptor);
    errno = error;
    return size == 0;
}

bool file_write(const char *path, const Text *contents) {
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    bool is_written = fwrite(contents->items, 1, contents->count, file) == contents->count;
    return fclose(file) == 0 && is_written;
}

char *skip_byte_order_mark(char *text) {
    return starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text;
}
