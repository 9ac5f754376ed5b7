// The folder's hidden list starts with its format's name and version. Each further line has a file's hash and its name.
#include "ilc/driver/beside.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "ilc/driver/console.h"
#include "ilc/driver/options.h"
#include "ilc/driver/outputs.h"

static const char list_name[] = ".ilc-written", list_heading[] = "ilc-written 1\n";

static void write_whole(const char *path, const Text *bytes, bool is_executable) {
    if (!file_write(outputs_begin(path, is_executable), bytes))
        console_fail(EXIT_BAD_INPUT, "%s: cannot write: %s", path, strerror(errno));
}

static void note_line(Beside *beside, const char *line) {
    if (!map_at(&beside->written, key_of_text(line, 0))->number++)
        text_format(&beside->list, "%s\n", line);
}

// A line that is not understood matches no file, so at worst ilc leaves one of its own files alone.
static void read_list(Beside *beside) {
    const char *path = path_join(&beside->arena, beside->folder, list_name);
    text_add(&beside->list, list_heading);
    if (!is_file(path))
        return;
    Text text = console_read_file(path);
    char *rest = NULL;
    strtok_r(text.items, "\r\n", &rest);
    for (const char *line; (line = strtok_r(NULL, "\r\n", &rest));)
        note_line(beside, line);
    vec_free(&text);
}

void beside_start(Beside *beside, const char *output) {
    *beside = (Beside){.output = output};
    struct stat status;
    if (stat(output, &status) == 0 && !S_ISREG(status.st_mode))
        return;
    beside->folder = path_folder(&beside->arena, path_resolve(&beside->arena, output));
    read_list(beside);
}

static const char *line_for(Beside *beside, const Text *bytes, const char *name) {
    Key hash = key_of_bytes(bytes->items, bytes->count, 0);
    return arena_format(&beside->arena, "%016" PRIx64 "%016" PRIx64 " %s", hash.first, hash.second, name);
}

// False if the file that is there is to stay.
static bool may_replace(Beside *beside, const char *path, const char *name, const char *line, BesideKind kind) {
    if (!is_file(path))
        return true;
    Text present = console_read_file(path);
    const char *present_line = line_for(beside, &present, name);
    vec_free(&present);
    if (same_text(present_line, line))
        return false;
    if (map_get(&beside->written, key_of_text(present_line, 0)).number)
        return true;
    if (kind == BESIDE_NEEDED)
        console_fail(EXIT_BAD_INPUT,
                     "%s: ilc did not write this file, and the program needs another in its place; "
                     "remove it, or put the output in another folder",
                     path);
    console_warn_of_one(WARNING_FILE_KEPT, "%s: left as it is, since ilc did not write it or it was changed since",
                        path);
    return false;
}

void beside_add(Beside *beside, const char *source, const char *name, BesideKind kind) {
    if (!beside->folder || map_at(&beside->is_added, key_of_text(name, 0))->number++)
        return;
    Arena *arena = &beside->arena;
    const char *path = path_join(arena, beside->folder, name);
    if (same_text(path_resolve(arena, path), path_resolve(arena, beside->output)))
        console_fail(EXIT_BAD_USAGE, "%s: a file of this name, %s, goes beside the output", beside->output, source);
    Text bytes = console_read_file(source);
    const char *line = line_for(beside, &bytes, name);
    struct stat status;
    if (may_replace(beside, path, name, line, kind)) {
        outputs_make_folder(path_folder(arena, path));
        write_whole(path, &bytes, stat(source, &status) == 0 && (status.st_mode & S_IXUSR));
        note_line(beside, line);
        vec_push(&beside->copied, arena_format(arena, "%s", name));
    }
    vec_free(&bytes);
}

const char *list_of_names(Arena *arena, Paths names) {
    enum { MOST_SHOWN = 6 };
    uint32_t shown = names.count > MOST_SHOWN ? MOST_SHOWN - 1 : names.count;
    Text text = {0};
    for (uint32_t i = 0; i < shown; i++)
        text_format(&text, "%s%s", !i ? "" : i + 1 == names.count ? " and " : ", ", names.items[i]);
    if (shown < names.count)
        text_format(&text, " and %u more", names.count - shown);
    return text_finish(&text, arena);
}

void beside_finish(Beside *beside) {
    if (beside->copied.count) {
        write_whole(path_join(&beside->arena, beside->folder, list_name), &beside->list, false);
        console_say("wrote beside %s: %s", beside->output, list_of_names(&beside->arena, beside->copied));
    }
    vec_free(&beside->copied);
    vec_free(&beside->list);
    map_free(&beside->written);
    map_free(&beside->is_added);
    // The arena stays, since the outputs keep their paths until they are put in place.
}
