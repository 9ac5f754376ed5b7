#include "ilc/driver/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ilc/driver/map.h"
#include "tests/driver/scratch.h"

static mode_t mode_of(const char *path) {
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status.st_mode;
}

TEST(changes_nothing_before_the_commit) {
    umask(022);
    scratch_write("app", "old");
    scratch_write(outputs_begin("app", true), "new");
    scratch_write(outputs_begin("map.xml", false), "map");
    assert_string_equal(scratch_read("app"), "old");
    assert_false(is_file("map.xml"));
    outputs_commit();
    assert_string_equal(scratch_read("app"), "new");
    assert_int_equal(mode_of("app"), S_IFREG | 0755);
    assert_int_equal(mode_of("map.xml"), S_IFREG | 0644);
}

TEST(writes_through_links_and_pipes) {
    scratch_write("real/app", "old");
    assert_int_equal(symlink("real/app", "link"), 0);
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    scratch_write(outputs_begin("link", true), "new");
    scratch_write(outputs_begin("pipe", false), "map");
    outputs_commit();
    char received[8] = {0};
    assert_true(reader >= 0 && read(reader, received, sizeof received - 1) > 0 && close(reader) == 0);
    assert_string_equal(received, "map");
    assert_string_equal(scratch_read("real/app"), "new");
    assert_true(S_ISLNK(mode_of("link")) && S_ISFIFO(mode_of("pipe")));
}

TEST(leaves_nothing_after_a_signal) {
    assert_int_equal(mkdir("out", 0777), 0);
    pid_t child = fork();
    if (child == 0) {
        outputs_begin("out/app", true);
        raise(SIGTERM);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    assert_int_equal(rmdir("out"), 0);
}

TEST(writes_the_map) {
    const uint8_t hash[32] = {0xAB, 0x01, [31] = 0xF0};
    const MapNode nodes[] = {{"MethodCode", "List_1<Int32>__\"&", 16, hash, 2}, {"InlinedMethod", "b", 0, NULL, -1}};
    assert_true(map_write("map.xml", nodes, COUNT_OF(nodes)));
    assert_string_equal(scratch_read("map.xml"),
                        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                        "<ObjectNodes Version=\"1\">\n"
                        "  <MethodCode Name=\"List_1&lt;Int32&gt;__&quot;&amp;\" Length=\"16\" "
                        "Hash=\"ab010000000000000000000000000000000000000000000000000000000000f0\" Tier=\"2\"/>\n"
                        "  <InlinedMethod Name=\"b\" Length=\"0\"/>\n"
                        "</ObjectNodes>\n");
    assert_false(map_write("/dev/full", nodes, COUNT_OF(nodes)));
    assert_int_equal(errno, ENOSPC);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(changes_nothing_before_the_commit),
        scratch_test(writes_through_links_and_pipes),
        scratch_test(leaves_nothing_after_a_signal),
        scratch_test(writes_the_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
