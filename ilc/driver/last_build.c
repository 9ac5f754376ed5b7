// A folder has one file with the path of its last program, and one with the words of each program. Each has a checksum,
// and holds strings that end with a zero byte. The first is the format's name and version.
#include "ilc/driver/last_build.h"

#include <inttypes.h>

#include "support/cache_files.h"
#include "support/map.h"

#define PREFIX "options-"

static const char FORMAT[] = "ilc-options 1";
enum { MOST_FILES = 256, MOST_BYTES = 16 << 20 };

// Another version of ilc may have other options.
static const char *file_for(Arena *arena, const Options *options, const char *folder, const char *program) {
    Key key = key_of_text(arena_format(arena, "%s\n%s\n%s", ILC_VERSION, path_absolute(arena, folder), program), 0);
    return arena_format(arena, "%s/builds/" PREFIX "%016" PRIx64, options->cache_folder, key.first);
}

static void write_words(const char *path, const char *const *words, uint32_t count) {
    Text contents = {0};
    text_add_bytes(&contents, FORMAT, sizeof FORMAT);
    for (uint32_t i = 0; i < count; i++)
        text_add_bytes(&contents, words[i], strlen(words[i]) + 1);
    cache_files_write_checked(path, (Key){0}, &contents);
    vec_free(&contents);
}

static bool read_words(Arena *arena, const char *path, Paths *words) {
    Text contents = {0};
    bool is_whole = cache_files_read_checked(path, (Key){0}, &contents) && contents.count >= sizeof FORMAT &&
                    memcmp(contents.items, FORMAT, sizeof FORMAT) == 0;
    for (size_t next = sizeof FORMAT; is_whole && next < contents.count; next += strlen(contents.items + next) + 1)
        vec_push(words, arena_format(arena, "%s", contents.items + next));
    vec_free(&contents);
    return is_whole;
}

void last_build_remember(const Options *options) {
    if (!options->cache_folder)
        return;
    Arena arena = {0};
    const char *program = path_absolute(&arena, options->input), *path = file_for(&arena, options, ".", program);
    write_words(file_for(&arena, options, ".", ""), &program, 1);
    Paths words = {0};
    vec_push(&words, path_name(options->output));
    vec_each (word, &options->shaping_words)
        vec_push(&words, *word);
    write_words(path, words.items, words.count);
    vec_free(&words);
    cache_files_trim(path_folder(&arena, path), PREFIX, MOST_FILES, MOST_BYTES);
    arena_free(&arena);
}

const char *last_build_program(Arena *arena, const Options *options) {
    Paths words = {0};
    if (options->cache_folder)
        read_words(arena, file_for(arena, options, ".", ""), &words);
    const char *program = words.count && is_file(words.items[0]) ? words.items[0] : NULL;
    vec_free(&words);
    return program;
}

Paths last_build_words(Arena *arena, const Options *options) {
    Paths words = {0};
    const char *program = path_absolute(arena, options->input);
    if (!options->cache_folder || read_words(arena, file_for(arena, options, ".", program), &words))
        return words;
    for (const char *below = program;;) {
        const char *folder = path_folder(arena, below);
        if (same_text(folder, below) || read_words(arena, file_for(arena, options, folder, program), &words))
            return words;
        below = folder;
    }
}
