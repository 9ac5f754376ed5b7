#include "ilc/driver/content.h"

#include <errno.h>
#include <fts.h>

#include "ilc/driver/console.h"

typedef struct {
    Arena *arena;
    const char *program;       // its name, without the extension
    const char *output_folder; // absolute
} Survey;

static bool has_file(const Survey *survey, const char *folder, const char *name, const char *extension) {
    return is_file(arena_format(survey->arena, "%s/%s%s", folder, name, extension));
}

static bool holds_only_satellites(const Survey *survey, const char *folder) {
    Paths all = folder_list(survey->arena, folder, ""),
          satellites = folder_list(survey->arena, folder, ".resources.dll");
    bool answer = all.count && all.count == satellites.count;
    vec_free(&all);
    vec_free(&satellites);
    return answer;
}

// Whether an entry of the input's own folder is what the SDK put there for the JIT: an assembly, its debug data, its
// launcher or its settings, the variants and translations of packages, or another build of the program, as in publish/,
// or its symbols.
static bool is_for_the_jit(const Survey *survey, const char *path) {
    static const char *const endings[] = {
        ".dll", ".pdb", ".dbg", ".deps.json", ".runtimeconfig.json", ".runtimeconfig.dev.json"};
    const char *name = path_name(path);
    if (is_folder(path))
        return same_text(name, "runtimes") || has_file(survey, path, survey->program, ".runtimeconfig.json") ||
               holds_only_satellites(survey, path);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(name, endings[i]))
            return true;
    return has_file(survey, path_folder(survey->arena, path), name, ".runtimeconfig.json");
}

static int by_name(const FTSENT **first, const FTSENT **second) {
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

// Hidden files count below the top, where a site has its .well-known.
static void copy_tree(Beside *beside, const Survey *survey, const char *top) {
    size_t start = (size_t)(path_name(top) - top);
    FTS *tree = fts_open((char *[]){(char *)top, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!tree)
        console_fail(EXIT_BAD_INPUT, "%s: cannot read: %s", top, strerror(errno));
    for (FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D && same_text(path_resolve(survey->arena, entry->fts_path), survey->output_folder))
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F)
            beside_add(beside, entry->fts_path, entry->fts_path + start, BESIDE_CONTENT);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            console_fail(EXIT_BAD_INPUT, "%s: cannot read: %s", entry->fts_path, strerror(entry->fts_errno));
    }
    fts_close(tree);
}

static bool holds_assemblies(const char *top) {
    FTS *tree = is_folder(top) ? fts_open((char *[]){(char *)top, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL) : NULL;
    if (!tree)
        return false;
    FTSENT *entry = fts_read(tree);
    while (entry && !(entry->fts_info == FTS_F && ends_with(entry->fts_name, ".dll")))
        entry = fts_read(tree);
    bool has_found = entry != NULL;
    fts_close(tree);
    return has_found;
}

static bool is_left_behind(const Survey *survey, const Beside *beside, const char *path) {
    const char *there = path_join(survey->arena, survey->output_folder, path_name(path));
    return !is_file(there) && !is_folder(there) &&
           !map_get(&beside->is_added, key_of_text(path_name(path), 0)).number &&
           !starts_with(path_join(survey->arena, survey->output_folder, ""),
                        path_join(survey->arena, path_resolve(survey->arena, path), ""));
}

void place_content(Beside *beside, const Options *options) {
    Arena *arena = &beside->arena;
    const char *folder = path_folder(arena, options->input);
    Survey survey = {arena, path_without_extension(arena, path_name(options->input)), beside->folder};
    // Only a folder that the SDK made is known to hold nothing but the program's files.
    if (!beside->folder || same_text(path_resolve(arena, folder), beside->folder) ||
        (!options->makes_folder &&
         (console_is_for_msbuild() || !has_file(&survey, folder, survey.program, ".deps.json"))))
        return;
    Paths entries = folder_list(arena, folder, ""), left = {0};
    vec_each (path, &entries) {
        if (is_for_the_jit(&survey, *path))
            continue;
        // A program that loads assemblies may ship some in folders of their own, with what they need.
        if (options->makes_folder || (options->dynamic == DYNAMIC_LOAD && holds_assemblies(*path)))
            copy_tree(beside, &survey, *path);
        else if (is_left_behind(&survey, beside, *path))
            vec_push(&left, arena_format(arena, "%s%s", path_name(*path), is_folder(*path) ? "/" : ""));
    }
    if (left.count)
        console_say("left in %s: %s; -o FOLDER/ copies such content too", folder, list_of_names(arena, left));
    vec_free(&entries);
    vec_free(&left);
}
