// A packed assembly answers every question as its file does, whichever chunks have been touched before.
#include <stdio.h>
#include <unistd.h>

#include "ilc/emit/image/packing.h"
#include "ilc/front/metadata/tables.h"
#include "support/cache_files.h"
#include "support/files.h"
#include "support/parallel.h"
#include "tests/types/pack.h"
#include "tests/unit.h"

#define COLUMN_SHAPE(table, column, contents) {TABLE_##table, contents},
static const struct {
    uint32_t table, contents;
} columns[COLUMN_COUNT] = {METADATA_COLUMNS(COLUMN_SHAPE)};

typedef struct {
    Metadata *plain, *packed;
    Text bytes;
} Pair;

static Pair open_pair(const char *path, PackingChoices choices) {
    Pair pair = {.plain = metadata_open(path)};
    pair.bytes = pack_assembly(&(Packing){.threads = 2}, pair.plain, choices);
    pair.packed = metadata_open_packed("packed.dll", (const PackedAssembly *)pair.bytes.items, NULL);
    return pair;
}

// So that nothing is expanded.
static void reopen(Pair *pair) {
    metadata_close(pair->packed);
    pair->packed = metadata_open_packed("packed.dll", (const PackedAssembly *)pair->bytes.items, NULL);
}

static void close_pair(Pair *pair) {
    metadata_close(pair->plain);
    metadata_close(pair->packed);
    vec_free(&pair->bytes);
}

static void assert_same(Blob first, Blob second) {
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.bytes, second.bytes, first.size);
}

static void compare_column(void *context, uint32_t column) {
    const Pair *pair = context;
    for (uint32_t row = 1; row <= metadata_row_count(pair->plain, columns[column].table); row++) {
        assert_int_equal(metadata_cell(pair->plain, column, row), metadata_cell(pair->packed, column, row));
        if (columns[column].contents == CELL_TEXT)
            assert_string_equal(metadata_text(pair->plain, column, row), metadata_text(pair->packed, column, row));
        if (columns[column].contents == CELL_BLOB)
            assert_same(metadata_blob(pair->plain, column, row), metadata_blob(pair->packed, column, row));
    }
}

static void compare_methods(const Pair *pair) {
    for (uint32_t row = 1; row <= metadata_row_count(pair->plain, TABLE_METHOD); row++) {
        assert_int_equal(metadata_property_of_getter(pair->plain, row), metadata_property_of_getter(pair->packed, row));
        if (!metadata_has_body(pair->plain, row))
            continue;
        MethodBody first, second;
        metadata_body(pair->plain, row, &first);
        metadata_body(pair->packed, row, &second);
        assert_same(first.code, second.code);
        assert_int_equal(first.clauses.count, second.clauses.count);
        assert_memory_equal(first.clauses.items, second.clauses.items, first.clauses.count * sizeof(Clause));
        vec_free(&first.clauses);
        vec_free(&second.clauses);
    }
}

static void compare_types(const Pair *pair) {
    for (uint32_t row = 1; row <= metadata_row_count(pair->plain, TABLE_TYPE_DEF); row++) {
        uint32_t token = make_token(TABLE_TYPE_DEF, row), enclosing = metadata_enclosing_row(pair->plain, row);
        assert_int_equal(metadata_find_type(pair->packed, enclosing, metadata_type_name(pair->plain, token)), token);
    }
    assert_int_equal(metadata_find_type(pair->packed, 0, (TypeName){"No", "Such"}), 0);
}

static void compare_resources(const Pair *pair) {
    const char *name = NULL;
    Blob first, second;
    for (uint32_t i = 0; metadata_resource(pair->plain, i, &name, &first); i++) {
        assert_true(metadata_resource(pair->packed, i, &name, &second));
        assert_same(first, second);
    }
}

static void compare_all(Pair *pair) {
    compare_types(pair);
    reopen(pair);
    parallel_for(4, COLUMN_COUNT, compare_column, pair);
    reopen(pair);
    compare_methods(pair);
    reopen(pair);
    compare_resources(pair);
}

TEST(corelib_reads_the_same) {
    Pair pair =
        open_pair(PACK_CORELIB_FOLDER "/System.Private.CoreLib.dll", (PackingChoices){.is_read_at_start = true});
    compare_all(&pair);
    assert_true(pair.bytes.count < metadata_file(pair.plain).size * 2 / 5);
    close_pair(&pair);
}

TEST(machine_code_is_left_out_and_the_rest_is_a_valid_file) {
    Arena arena = {0};
    const char *path = path_join(&arena, path_folder(&arena, CSC_ASSEMBLY), "Microsoft.CodeAnalysis.dll");
    Pair pair = open_pair(path, (PackingChoices){0});
    compare_all(&pair);
    assert_true(pair.bytes.count < metadata_file(pair.plain).size / 5);

    Blob file = metadata_file(pair.packed);
    file = blob_take(&file, file.size);
    Universe *universe = pack_universe();
    Module *first = universe_open(universe, path, false);
    Module *second = universe_add(universe, metadata_open_bytes("copy.dll", file.bytes, file.size, NULL, 0), false);
    assert_true(metadata_row_count(pair.plain, TABLE_FIELD_RVA) > 10);
    for (uint32_t row = 1; row <= metadata_row_count(pair.plain, TABLE_FIELD_RVA); row++) {
        uint32_t token = metadata_token(pair.plain, COL_FIELD_RVA_FIELD, row);
        Blob expected, actual;
        assert_true(field_initial_bytes(module_field(first, token, (GenericContext){0}), &expected));
        assert_true(field_initial_bytes(module_field(second, token, (GenericContext){0}), &actual));
        assert_same(expected, actual);
    }
    assert_ptr_equal(universe_module(universe, "Microsoft.CodeAnalysis"), first);
    universe_free(universe);
    close_pair(&pair);
    arena_free(&arena);
}

TEST(lines_go_along_on_request) {
    Pair with = open_pair(FACTS ".dll", (PackingChoices){.has_lines = true});
    Pair without = open_pair(FACTS ".dll", (PackingChoices){0});
    uint32_t row = token_row(metadata_entry_point(with.plain)), expected = 0, line = 0;
    const char *expected_file = NULL, *file = NULL;
    assert_true(metadata_source_line(with.plain, row, 0, &expected_file, &expected));
    assert_true(metadata_source_line(with.packed, row, 0, &file, &line));
    assert_string_equal(file, expected_file);
    assert_int_equal(line, expected);
    assert_false(metadata_source_line(without.packed, row, 0, &file, &line));
    close_pair(&with);
    close_pair(&without);
}

// Gives how many assemblies the cache did not have.
static uint32_t pack_through_cache(const Pair *pair, const char *folder) {
    Packing packing = {.cache_folder = folder, .threads = 1};
    Text bytes = pack_assembly(&packing, pair->plain, (PackingChoices){0});
    assert_int_equal(bytes.count, pair->bytes.count);
    assert_memory_equal(bytes.items, pair->bytes.items, bytes.count);
    vec_free(&bytes);
    return packing.packed_count;
}

TEST(the_cache_gives_the_same_bytes_and_survives_damage) {
    Arena arena = {0};
    char folder[] = FACTS ".cache.XXXXXX";
    assert_non_null(mkdtemp(folder));
    Pair pair = open_pair(FACTS ".dll", (PackingChoices){0});
    assert_int_equal(pack_through_cache(&pair, folder), 1);
    assert_int_equal(pack_through_cache(&pair, folder), 0);

    const char *inner = path_join(&arena, folder, "assemblies");
    CacheFiles files = cache_files_list(&arena, inner, "");
    assert_int_equal(files.count, 1);
    Text stored = {0};
    assert_true(file_read(files.items[0].path, &stored));
    stored.items[stored.count / 2] ^= 1;
    assert_true(file_write(files.items[0].path, &stored));
    assert_int_equal(pack_through_cache(&pair, folder), 1);

    cache_files_trim(inner, "", 0, 0);
    assert_int_equal(rmdir(inner), 0);
    assert_int_equal(rmdir(folder), 0);
    vec_free(&stored);
    vec_free(&files);
    close_pair(&pair);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(corelib_reads_the_same),
                                       cmocka_unit_test(machine_code_is_left_out_and_the_rest_is_a_valid_file),
                                       cmocka_unit_test(lines_go_along_on_request),
                                       cmocka_unit_test(the_cache_gives_the_same_bytes_and_survives_damage)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
