// Paths, folders and whole files.
#ifndef SUPPORT_FILES_H
#define SUPPORT_FILES_H

#include "support/text.h"

typedef VEC(const char *) Paths;

// Ignores letter case, as .NET does for extensions.
bool ends_with(const char *text, const char *suffix);

char *path_join(Arena *arena, const char *folder, const char *name);
const char *path_folder(Arena *arena, const char *path); // "." for a bare name
const char *path_name(const char *path);
const char *path_without_extension(Arena *arena, const char *path);
// An absolute path without links, even if the file itself does not exist yet. Without its folder it stays as it is.
const char *path_resolve(Arena *arena, const char *path);
// The same, but a link at its end is not followed, so the file keeps its name.
const char *path_absolute(Arena *arena, const char *path);

bool is_file(const char *path);
bool is_folder(const char *path);
// The paths of the entries whose names end with `suffix`, in the order of versions ("10" after "9"). Hidden entries
// are left out, and a folder that cannot be read has none.
Paths folder_list(Arena *arena, const char *folder, const char *suffix);

// Appends the contents. Returns false, with errno set, if the file cannot be read or is larger than 1 GiB.
bool file_read(const char *path, Text *contents);
bool file_write(const char *path, const Text *contents); // sets errno too
// What follows a UTF-8 byte order mark, if the text has one.
char *skip_byte_order_mark(char *text);

#endif
