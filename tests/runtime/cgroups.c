// The limits of control groups, on made-up copies of the kernel's files. Each test starts in an empty folder, which
// stands for /proc/self and holds the mount points.
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/cgroup.h"
#include "tests/unit.h"

#define UNLIMITED_IN_VERSION_1 "9223372036854771712\n"

static char folder[sizeof "cgroups-XXXXXX"];

static int enter_folder(void **state) {
    (void)state;
    memcpy(folder, "cgroups-XXXXXX", sizeof folder);
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int leave_folder(void **state) {
    (void)state;
    return chdir("..") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *path, const char *text) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *parent = strndup(path, (size_t)(slash - path));
        mkdir(parent, S_IRWXU);
        free(parent);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

TEST(version_2_takes_the_tightest_limit_on_the_way_up) {
    put("cgroup", "0::/pods/one:two/app\n");
    put("mountinfo", "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                     "30 20 0:26 / my\\040groups rw,nosuid shared:4 master:1 - cgroup2 cgroup2 rw,nsdelegate\n");
    put("my groups/pods/one:two/app/memory.max", "max\n");
    put("my groups/pods/one:two/app/cpu.max", "max 100000\n");
    assert_int_equal(ilc_memory_quota("."), UINT64_MAX);
    assert_int_equal(ilc_processor_quota("."), UINT64_MAX);

    put("my groups/pods/one:two/app/memory.max", "900\n");
    put("my groups/pods/one:two/memory.max", "max\n");
    put("my groups/pods/memory.max", "500\n");
    put("my groups/pods/other/memory.max", "100\n");
    put("memory.max", "1\n");
    assert_int_equal(ilc_memory_quota("."), 500);

    put("my groups/pods/one:two/app/cpu.max", "80000 10000\n");
    put("my groups/pods/cpu.max", "250000 100000\n");
    assert_int_equal(ilc_processor_quota("."), 3);
}

TEST(version_1_has_a_hierarchy_for_each_controller) {
    put("cgroup", "5:cpuset:/wrong\n4:memory:/slice/app\n3:cpuacct,cpu:/busy/app\n1:name=systemd:/\n0::/\n");
    put("mountinfo", "31 20 0:27 / sets rw - cgroup cgroup rw,cpuset\n"
                     "32 20 0:28 / time rw - cgroup cgroup rw,cpuacct,cpu\n"
                     "33 20 0:29 / space rw - cgroup none rw,memory\n"
                     "34 20 0:30 / unified rw - cgroup2 cgroup2 rw\n");
    put("space/slice/app/memory.limit_in_bytes", UNLIMITED_IN_VERSION_1);
    put("space/slice/memory.limit_in_bytes", "700\n");
    put("space/slice/memory.use_hierarchy", "1\n");
    put("sets/memory.limit_in_bytes", "1\n");
    assert_int_equal(ilc_memory_quota("."), 700);
    put("space/slice/app/memory.limit_in_bytes", "800\n");
    put("space/slice/memory.use_hierarchy", "0\n");
    assert_int_equal(ilc_memory_quota("."), 800);

    put("time/busy/app/cpu.cfs_quota_us", "-1\n");
    put("time/busy/app/cpu.cfs_period_us", "100000\n");
    put("time/busy/cpu.cfs_quota_us", "100000\n");
    put("time/busy/cpu.cfs_period_us", "50000\n");
    assert_int_equal(ilc_processor_quota("."), 2);
}

TEST(a_container_sees_its_own_group_as_the_root) {
    put("cgroup", "4:memory:/docker/abc/inner\n");
    put("mountinfo", "33 20 0:29 /docker/abc space ro - cgroup cgroup rw,memory\n"
                     "34 20 0:29 /docker/ab neighbour ro - cgroup cgroup rw,memory\n");
    put("neighbour/memory.limit_in_bytes", "1\n");
    put("space/inner/memory.limit_in_bytes", UNLIMITED_IN_VERSION_1);
    put("space/memory.limit_in_bytes", "600\n");
    assert_int_equal(ilc_memory_quota("."), 600);
    put("space/inner/memory.stat", "cache 0\nhierarchical_memory_limit 400\nhierarchical_memsw_limit 300\n");
    assert_int_equal(ilc_memory_quota("."), 400);
}

TEST(a_namespace_shows_only_the_groups_inside_it) {
    put("mountinfo", "30 20 0:26 / groups rw - cgroup2 cgroup2 rw\n");
    put("groups/memory.max", "300\n");
    put("cgroup", "0::/\n");
    assert_int_equal(ilc_memory_quota("."), 300);
    put("cgroup", "0::/../outside\n");
    assert_int_equal(ilc_memory_quota("."), UINT64_MAX);
}

TEST(missing_and_odd_files_set_no_limit) {
    assert_int_equal(ilc_memory_quota("."), UINT64_MAX);
    put("cgroup", "\nnonsense\n0::/app");
    assert_int_equal(ilc_memory_quota("."), UINT64_MAX);
    put("mountinfo", "\n30 20\n30 20 0:26 / groups\\04 rw -\n30 20 0:26 / groups rw - cgroup2 cgroup2 rw");
    put("groups/app/memory.max", "");
    put("groups/app/cpu.max", "5000 0\n");
    assert_int_equal(ilc_memory_quota("."), UINT64_MAX);
    assert_int_equal(ilc_processor_quota("."), UINT64_MAX);
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(version_2_takes_the_tightest_limit_on_the_way_up),
        IN_A_FOLDER(version_1_has_a_hierarchy_for_each_controller),
        IN_A_FOLDER(a_container_sees_its_own_group_as_the_root),
        IN_A_FOLDER(a_namespace_shows_only_the_groups_inside_it),
        IN_A_FOLDER(missing_and_odd_files_set_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
