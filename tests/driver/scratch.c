#include "tests/driver/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

Arena scratch_arena;
static Options options;

int scratch_enter(void **state) {
    char *folder = arena_format(&scratch_arena, P_tmpdir "/ilc-test-XXXXXX");
    *state = folder;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                        __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *place) {
    return remove(path);
}

int scratch_leave(void **state) {
    int status = nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    arena_free(&scratch_arena);
    return status;
}

void scratch_write(const char *path, const char *contents) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(arena_format(&scratch_arena, "%.*s", (int)(slash - path), path), 0777);
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    if (file) {
        fputs(contents, file);
        assert_int_equal(fclose(file), 0);
    }
}

const char *scratch_read(const char *path) {
    Text contents = {0};
    assert_true(file_read(path, &contents));
    return text_finish(&contents, &scratch_arena);
}

const Options *scratch_parse(const char *line) {
    vec_free(&options.references);
    vec_free(&options.features);
    VEC(char *) words = {0};
    for (char *rest = arena_format(&scratch_arena, "%s", line); rest;)
        vec_push(&words, strsep(&rest, " "));
    options_parse(&options, &scratch_arena, (int)words.count, words.items);
    vec_free(&words);
    return &options;
}
