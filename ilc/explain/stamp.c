// The user's files count by their contents, since a build copies them anew though they are the same. What is installed
// is large and seldom changes, so it counts by its place and its times.
#include "ilc/explain/stamp.h"

#include "support/cache_files.h"
#include "support/process.h"

typedef struct {
    Arena arena;
    Text facts;
    Map folders; // a set: those that were searched for translations
} Stamp;

static void add_text(Stamp *stamp, const char *text) {
    text_add_bytes(&stamp->facts, text, strlen(text) + 1);
}

static void add_status(Stamp *stamp, const char *path) {
    Key status = cache_files_status(path, 0);
    add_text(stamp, path_name(path));
    text_add_bytes(&stamp->facts, &status, sizeof status);
}

// A file that is missing counts too, as such.
static void add_contents(Stamp *stamp, const char *path) {
    Text contents = {0};
    Key key = is_file(path) && file_read(path, &contents) ? key_of_bytes(contents.items, contents.count, 0) : (Key){0};
    add_text(stamp, path_name(path));
    text_add_bytes(&stamp->facts, &key, sizeof key);
    vec_free(&contents);
}

static void add_beside(Stamp *stamp, const char *path, const char *extension) {
    add_contents(stamp, arena_format(&stamp->arena, "%s%s", path_without_extension(&stamp->arena, path), extension));
}

static void add_listed(Stamp *stamp, const char *folder, const char *suffix, void (*add)(Stamp *, const char *)) {
    Paths paths = folder_list(&stamp->arena, folder, suffix);
    vec_each (path, &paths)
        add(stamp, *path);
    vec_free(&paths);
}

static void add_translation(Stamp *stamp, const char *path) {
    add_text(stamp, path_name(path_folder(&stamp->arena, path)));
    add_contents(stamp, path);
}

static void add_culture(Stamp *stamp, const char *folder) {
    add_listed(stamp, folder, ".resources.dll", add_translation);
}

static void add_assembly(Stamp *stamp, const AssemblyFile *file) {
    if (file->is_framework) {
        add_status(stamp, file->path);
        return;
    }
    add_contents(stamp, file->path);
    add_beside(stamp, file->path, ".pdb");
    const char *folder = path_folder(&stamp->arena, file->path);
    if (!map_at(&stamp->folders, key_of_text(folder, 0))->number++)
        add_listed(stamp, folder, "", add_culture);
}

static Stamp begin_stamp(const Options *options) {
    Stamp stamp = {0};
    add_text(&stamp, path_absolute(&stamp.arena, options->input));
    vec_each (word, &options->shaping_words)
        add_text(&stamp, *word);
    return stamp;
}

static Key end_stamp(Stamp *stamp) {
    Key key = key_of_bytes(stamp->facts.items, stamp->facts.count, 0);
    vec_free(&stamp->facts);
    map_free(&stamp->folders);
    arena_free(&stamp->arena);
    return key;
}

Key stamp_command(const Options *options) {
    Stamp stamp = begin_stamp(options);
    return end_stamp(&stamp);
}

Key stamp_inputs(const Options *options, const Inputs *inputs) {
    Stamp stamp = begin_stamp(options);
    Key compiler = process_build_key();
    text_add_bytes(&stamp.facts, &compiler, sizeof compiler);
    char *cpu = codegen_cpu_identity(options->cpu);
    add_text(&stamp, cpu);
    free(cpu);
    add_beside(&stamp, options->input, ".deps.json");
    add_beside(&stamp, options->input, ".runtimeconfig.json");
    vec_each (file, &inputs->files)
        add_assembly(&stamp, *file);
    vec_each (path, &inputs->archives)
        add_status(&stamp, *path);
    add_listed(&stamp, path_folder(&stamp.arena, inputs->archives.items[0]), "", add_status); // the engine is there
    vec_each (path, &options->keep_files)
        add_contents(&stamp, *path);
    if (options->profile)
        add_contents(&stamp, options->profile);
    return end_stamp(&stamp);
}
