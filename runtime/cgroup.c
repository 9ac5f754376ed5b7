// The file `cgroup` names the process's group in each hierarchy, and `mountinfo` says where each hierarchy can be seen.
// cgroups(7) and proc_pid_mountinfo(5) give their formats.
#include "runtime/cgroup.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_LIMIT UINT64_MAX

// What the group in this folder allows.
typedef uint64_t ReadLimit(const char *folder, bool is_own_group);

typedef struct {
    const char *file_system, *controller; // version 2 has one hierarchy, whose list of controllers is empty
    ReadLimit *read;
} Hierarchy;

static uint64_t least(uint64_t first, uint64_t second) {
    return first < second ? first : second;
}

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

// ---- The files of one group

// The number after the label that starts a line. NO_LIMIT if there is none, as in "max" and "-1". `next`, if it is not
// NULL, gets the number after that.
static uint64_t read_number(const char *folder, const char *name, const char *label, uint64_t *next) {
    FILE *file = open_in(folder, name);
    if (!file)
        return NO_LIMIT;
    uint64_t number = NO_LIMIT;
    for (char line[128]; number == NO_LIMIT && fgets(line, sizeof line, file);) {
        char *text = line + strlen(label);
        if (strncmp(line, label, strlen(label)) != 0 || *text < '0' || *text > '9')
            continue;
        number = strtoull(text, &text, 10);
        if (next)
            *next = strtoull(text, NULL, 10);
    }
    fclose(file);
    return number;
}

// memory.stat also knows of the groups above, which a container cannot see.
static uint64_t memory_in_version_1(const char *folder, bool is_own_group) {
    if (!is_own_group && read_number(folder, "memory.use_hierarchy", "", NULL) == 0)
        return NO_LIMIT;
    uint64_t inherited =
        is_own_group ? read_number(folder, "memory.stat", "hierarchical_memory_limit ", NULL) : NO_LIMIT;
    return least(inherited, read_number(folder, "memory.limit_in_bytes", "", NULL));
}

static uint64_t memory_in_version_2(const char *folder, bool is_own_group) {
    (void)is_own_group;
    return read_number(folder, "memory.max", "", NULL);
}

static uint64_t processors_for(uint64_t quota, uint64_t period) {
    return quota && quota != NO_LIMIT && period && period != NO_LIMIT ? (quota - 1) / period + 1 : NO_LIMIT;
}

static uint64_t processors_in_version_1(const char *folder, bool is_own_group) {
    (void)is_own_group;
    uint64_t quota = read_number(folder, "cpu.cfs_quota_us", "", NULL);
    return quota == NO_LIMIT ? NO_LIMIT : processors_for(quota, read_number(folder, "cpu.cfs_period_us", "", NULL));
}

static uint64_t processors_in_version_2(const char *folder, bool is_own_group) {
    (void)is_own_group;
    uint64_t period = 0, quota = read_number(folder, "cpu.max", "", &period);
    return processors_for(quota, period);
}

// ---- Finding the groups

static bool lists(const char *items, const char *wanted) {
    for (;; items++) {
        size_t length = strcspn(items, ",:\n");
        if (length == strlen(wanted) && strncmp(items, wanted, length) == 0)
            return true;
        items += length;
        if (*items != ',')
            return false;
    }
}

// Each line is "number:controllers:group". Gives text to free, or NULL.
static char *find_group(const char *process, const char *controller) {
    FILE *groups = open_in(process, "cgroup");
    if (!groups)
        return NULL;
    char *line = NULL, *group = NULL;
    for (size_t size = 0; !group && getline(&line, &size, groups) > 0;) {
        const char *controllers = strchr(line, ':'), *path = controllers ? strchr(controllers + 1, ':') : NULL;
        if (path && lists(controllers + 1, controller))
            group = strndup(path + 1, strcspn(path + 1, "\n"));
    }
    free(line);
    fclose(groups);
    return group;
}

// Cuts off the first field, in which the kernel has written each blank and backslash as \ and three octal digits.
static const char *take_field(char **fields) {
    char *field = *fields ? strsep(fields, " ") : NULL, *out = field;
    if (!field)
        return "";
    for (const char *in = field; *in; out++) {
        bool is_escape = *in == '\\' && strspn(in + 1, "01234567") >= 3;
        *out = (char)(is_escape ? (in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0') : *in);
        in += is_escape ? 4 : 1;
    }
    *out = 0;
    return field;
}

// The rest of the group's path, which is empty or starts with a slash. NULL if the group is not at or under the root.
static const char *path_under(const char *root, const char *group) {
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(group, root, length) != 0)
        return NULL;
    const char *rest = strcmp(group + length, "/") == 0 ? "" : group + length;
    bool leaves_namespace = strncmp(rest, "/..", 3) == 0 && (rest[3] == '/' || !rest[3]);
    return (*rest == '/' || !*rest) && !leaves_namespace ? rest : NULL;
}

// A line is "id parent device root mount-point options [tags] - file-system source options". A mount shows only the
// groups under its root, which in a container is often the container's own group.
static uint64_t limit_in_mount(const Hierarchy *hierarchy, const char *group, char *line) {
    enum { FIELDS_BEFORE_ROOT = 3 };
    for (int i = 0; i < FIELDS_BEFORE_ROOT; i++)
        take_field(&line);
    const char *root = take_field(&line), *mount_point = take_field(&line);
    while (line && strcmp(take_field(&line), "-") != 0) {
    }
    if (strcmp(take_field(&line), hierarchy->file_system) != 0)
        return NO_LIMIT;
    take_field(&line);
    const char *rest = path_under(root, group);
    char folder[PATH_MAX];
    if (!rest || (*hierarchy->controller && !lists(take_field(&line), hierarchy->controller)) ||
        snprintf(folder, sizeof folder, "%s%s", mount_point, rest) >= PATH_MAX)
        return NO_LIMIT;

    uint64_t limit = hierarchy->read(folder, true);
    for (char *slash; (slash = strrchr(folder + strlen(mount_point), '/'));) {
        *slash = 0;
        limit = least(limit, hierarchy->read(folder, false));
    }
    return limit;
}

static uint64_t limit_in(const char *process, Hierarchy hierarchy) {
    uint64_t limit = NO_LIMIT;
    char *group = find_group(process, hierarchy.controller), *line = NULL;
    FILE *mounts = group ? open_in(process, "mountinfo") : NULL;
    if (mounts) {
        for (size_t size = 0; getline(&line, &size, mounts) > 0;)
            limit = least(limit, limit_in_mount(&hierarchy, group, line));
        fclose(mounts);
    }
    free(line);
    free(group);
    return limit;
}

// A system may have both versions at once, with each controller in one of them.
uint64_t ilc_memory_quota(const char *process) {
    return least(limit_in(process, (Hierarchy){"cgroup", "memory", memory_in_version_1}),
                 limit_in(process, (Hierarchy){"cgroup2", "", memory_in_version_2}));
}

uint64_t ilc_processor_quota(const char *process) {
    return least(limit_in(process, (Hierarchy){"cgroup", "cpu", processors_in_version_1}),
                 limit_in(process, (Hierarchy){"cgroup2", "", processors_in_version_2}));
}
