#include "runtime/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool lists(const char *controllers, const char *controller) {
    size_t length = strlen(controller);
    for (;; controllers++) {
        size_t item_length = strcspn(controllers, ",:");
        if (item_length == length && strncmp(controllers, controller, length) == 0)
            return true;
        controllers += item_length;
        if (*controllers != ',')
            return false;
    }
}

// Each line is "number:controllers:group". Gives the group, which lies in `line`, or NULL.
static char *find_group(const char *controller, char line[PATH_MAX]) {
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return NULL;
    char *group = NULL;
    while (!group && fgets(line, PATH_MAX, groups)) {
        line[strcspn(line, "\n")] = 0;
        char *controllers = strchr(line, ':');
        if (controllers && lists(controllers + 1, controller))
            group = strchr(controllers, '/');
    }
    fclose(groups);
    return group;
}

static bool read_numbers(const char *path, uint64_t numbers[2]) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char text[64], *rest = NULL;
    bool has_number = fgets(text, sizeof text, file) && text[0] >= '0' && text[0] <= '9';
    fclose(file);
    if (has_number) {
        numbers[0] = strtoull(text, &rest, 10);
        numbers[1] = strtoull(rest, NULL, 10);
    }
    return has_number;
}

// A container may see its own group mounted as the root, which the search reaches last.
bool ilc_read_cgroup(const char *controller, const char *file, uint64_t numbers[2]) {
    char line[PATH_MAX], path[PATH_MAX];
    for (char *group = find_group(controller, line); group;) {
        int length = snprintf(path, sizeof path, "/sys/fs/cgroup/%s%s/%s", controller, group, file);
        if (length < PATH_MAX && read_numbers(path, numbers))
            return true;
        char *last = strrchr(group, '/');
        if (!last)
            break;
        *last = 0;
    }
    return false;
}
