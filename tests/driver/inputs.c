#include "ilc/driver/inputs.h"

#include "tests/driver/scratch.h"

static Inputs inputs;

static void find(const char *line) {
    map_free(&inputs.assemblies);
    vec_free(&inputs.archives);
    vec_free(&inputs.knobs);
    scratch_write("bin/app.dll", "");
    inputs_find(&inputs, &scratch_arena, scratch_parse(line));
}

static void assert_assembly(const char *name, const char *path_end, bool is_framework) {
    const AssemblyFile *file = inputs_assembly(&inputs, name);
    if (!file || !ends_with(file->path, path_end) || file->is_framework != is_framework)
        fail_msg("%s is %s, expected %s", name, file ? file->path : "missing", path_end);
}

TEST(finds_assemblies_in_order) {
    const char *files[] = {"bin/Local.dll", "bin/Twice.dll", "bin/System.Linq.dll", "one/Twice.dll", "two/Other.dll"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        scratch_write(files[i], "");
    find("ilc bin/app.dll -r one/Twice.dll -r two");
    assert_assembly("LOCAL", "bin/Local.dll", false);
    assert_assembly("Twice", "one/Twice.dll", false);
    assert_assembly("Other", "two/Other.dll", false);
    assert_assembly("System.Linq", "/lib/net10.0/System.Linq.dll", true);
    assert_assembly("System.Private.CoreLib", ILC_PACK_VERSION "/runtimes/linux-x64/native/System.Private.CoreLib.dll",
                    true);
    assert_assembly("Ilc.Support", "/lib/ilc/Ilc.Support.dll", true);
    assert_null(inputs_assembly(&inputs, "Microsoft.AspNetCore"));
}

TEST(prefers_the_variant_for_linux) {
    const char *files[] = {"bin/Port.dll", "bin/win/Port.dll", "bin/unix/Port.dll", "bin/linux/Port.dll"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        scratch_write(files[i], "");
    scratch_write("bin/app.deps.json",
                  "{\"runtimeTarget\": {\"name\": \"t\"}, \"targets\": {\"t\": {\"app/1\": {}, \"Port/1\": {"
                  "\"runtimeTargets\": {\"win/Port.dll\": {\"rid\": \"win\", \"assetType\": \"runtime\"},"
                  "\"unix/Port.dll\": {\"rid\": \"unix\", \"assetType\": \"runtime\"},"
                  "\"linux/Port.dll\": {\"rid\": \"linux\", \"assetType\": \"runtime\"},"
                  "\"x64/Port.dll\": {\"rid\": \"linux-x64\", \"assetType\": \"native\"}}}}}}");
    find("ilc bin/app.dll");
    assert_assembly("Port", "bin/linux/Port.dll", false);
}

TEST(finds_the_newest_shared_framework) {
    const char *versions[] = {"9.0.30", "10.0.9", "10.0.10", "10.0.11-rc.1", "11.0.0"};
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        scratch_write(arena_format(&scratch_arena, "root/shared/Microsoft.AspNetCore.App/%s/Web.dll", versions[i]), "");
    scratch_write("bin/app.runtimeconfig.json",
                  "{\"runtimeOptions\": {\"frameworks\": [{\"name\": \"Microsoft.NETCore.App\"},"
                  "{\"name\": \"Microsoft.AspNetCore.App\", \"version\": \"10.0.0\"}]}}");
    setenv("DOTNET_ROOT", "root", true);
    find("ilc bin/app.dll");
    assert_assembly("Web", "/10.0.10/Web.dll", true);
}

TEST(links_our_runtime_and_not_microsofts) {
    find("ilc bin/app.dll");
    assert_string_equal(path_name(inputs.archives.items[0]), "libilc_runtime.a");
    assert_string_equal(path_name(inputs.archives.items[1]), "libSystem.Native.a");
    vec_each (path, &inputs.archives) {
        const char *name = path_name(*path);
        assert_false(starts_with(name, "libRuntime") || strstr(name, "bootstrapper") || strstr(name, "eventpipe"));
    }
}

TEST(layers_the_knobs) {
    find("ilc bin/app.dll");
    uint32_t default_count = inputs.knobs.count;
    assert_string_equal(inputs_knob(&inputs, "System.Linq.Enumerable.IsSizeOptimized"), "false");
    assert_string_equal(inputs_knob(&inputs, "System.Resources.UseSystemResourceKeys"), "false");
    assert_null(inputs_knob(&inputs, "A"));

    scratch_write("bin/app.runtimeconfig.json",
                  "\xEF\xBB\xBF{\"runtimeOptions\": {\"configProperties\": {\"A\": true, \"B\": 12, \"C\": \"x y\","
                  "\"D\": 0.1, \"System.Resources.UseSystemResourceKeys\": true}}}");
    find("ilc bin/app.dll -Os --feature A=false");
    assert_string_equal(inputs_knob(&inputs, "System.Linq.Enumerable.IsSizeOptimized"), "true");
    assert_string_equal(inputs_knob(&inputs, "System.Resources.UseSystemResourceKeys"), "true");
    assert_string_equal(inputs_knob(&inputs, "A"), "false");
    assert_string_equal(inputs_knob(&inputs, "B"), "12");
    assert_string_equal(inputs_knob(&inputs, "C"), "x y");
    assert_string_equal(inputs_knob(&inputs, "D"), "0.1");
    assert_int_equal(inputs.knobs.count, default_count + 4);
    vec_each (knob, &inputs.knobs) {
        bool is_users = strlen(knob->name) == 1 || same_text(knob->name, "System.Resources.UseSystemResourceKeys");
        assert_int_equal(knob->is_default, !is_users);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(finds_assemblies_in_order),
        scratch_test(prefers_the_variant_for_linux),
        scratch_test(finds_the_newest_shared_framework),
        scratch_test(links_our_runtime_and_not_microsofts),
        scratch_test(layers_the_knobs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
