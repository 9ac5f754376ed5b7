// Loads every row of every assembly of the class library, with several threads racing for the same objects.
#include <glob.h>

#include "support/parallel.h"
#include "tests/types/pack.h"
#include "tests/types/walk.h"
#include "tests/unit.h"

enum { THREADS = 4 };

typedef struct {
    Universe *universe;
    glob_t paths;
    Walk *walks; // two for each assembly
} Sweep;

static void walk_assembly(void *context, uint32_t index) {
    Sweep *sweep = context;
    sweep->walks[index] = walk_module(universe_open(sweep->universe, sweep->paths.gl_pathv[index / 2], true));
}

TEST(every_row_loads_as_one_object) {
    Sweep sweep = {.universe = pack_universe()};
    assert_int_equal(glob(PACK_CORELIB_FOLDER "/System.Private.CoreLib.dll", 0, NULL, &sweep.paths), 0);
    assert_int_equal(glob(PACK_FRAMEWORK_FOLDER "/*.dll", GLOB_APPEND, NULL, &sweep.paths), 0);
    uint32_t count = 2 * (uint32_t)sweep.paths.gl_pathc;
    sweep.walks = allocate(count, sizeof(Walk));
    parallel_for(THREADS, count, walk_assembly, &sweep);
    uint32_t rows = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Walk *walk = &sweep.walks[i];
        if (walk->failures)
            fail_msg("%s: %s", sweep.paths.gl_pathv[i / 2], walk->last_failure.message);
        assert_int_equal(walk->digest, sweep.walks[i ^ 1].digest);
        rows += walk->rows;
    }
    assert_true(rows > 500000);
    free(sweep.walks);
    globfree(&sweep.paths);
    universe_free(sweep.universe);
}

TEST(a_message_is_found_among_resources) {
    static const uint16_t key[] = u"Arg_NullReferenceException";
    Universe *universe = pack_universe();
    const char *name = NULL;
    Blob resources;
    Blob value = {0};
    for (uint32_t i = 0; metadata_resource(universe_corelib(universe)->metadata, i, &name, &resources); i++)
        resources_find_string(resources, key, COUNT_OF(key) - 1, &value);
    assert_true(blob_equals(value, "Object reference not set to an instance of an object."));
    universe_free(universe);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_row_loads_as_one_object),
                                       cmocka_unit_test(a_message_is_found_among_resources)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
