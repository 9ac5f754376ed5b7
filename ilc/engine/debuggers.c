#include "ilc/engine/debuggers.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ilc/engine/debug_file.h"
#include "ilc/engine/isa.h"
#include "ilc/front/types/names.h"

// ---- perf, which reads a line for each function from a file that is named after the process

static bool writes_map;

static const char *dotnet_setting(const char *name) {
    static const char *const prefixes[] = {"DOTNET_", "COMPlus_"};
    const char *value = NULL;
    for (size_t i = 0; !value && i < COUNT_OF(prefixes); i++) {
        char variable[64];
        snprintf(variable, sizeof variable, "%s%s", prefixes[i], name);
        value = secure_getenv(variable);
    }
    return value;
}

// The folder is open to all, so only a plain file of this user's will do. It is opened anew for each line, since the
// program may fork, or close descriptors.
static int open_map(void) {
    const char *folder = dotnet_setting("PerfMapJitDumpPath");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/perf-%d.map", folder ? folder : "/tmp", getpid());
    int map = open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644);
    struct stat status;
    if (map < 0 || (fstat(map, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid()))
        return map;
    close(map);
    return -1;
}

static void write_map_line(void *context) {
    const Installed *function = context;
    Text line = {0};
    text_format(&line, "%" PRIxPTR " %x ", (uintptr_t)function->start, function->instructions_size);
    if (function->frames[0].method)
        mangle_method(&line, function->frames[0].method);
    text_add(&line, function->frames[0].method ? "\n" : "nameless\n");
    int map = open_map();
    if (map >= 0) {
        (void)!write(map, line.items, line.count);
        close(map);
    }
    vec_free(&line);
}

// As on .NET, 1 and 3 ask for the map.
void debuggers_prepare(void) {
    static bool is_prepared;
    if (is_prepared)
        return;
    is_prepared = true;
    const char *setting = dotnet_setting("PerfMapEnabled");
    writes_map = setting && (same_text(setting, "1") || same_text(setting, "3"));
    if (writes_map)
        code_avoid_file();
}

// ---- gdb, whose manual fixes these names and layouts under "JIT Compilation Interface"

typedef struct DebugEntry {
    struct DebugEntry *next, *previous;
    char *file;
    uint64_t file_size;
} DebugEntry;

enum { ENTRY_IS_ADDED = 1, ENTRY_IS_REMOVED };

// Both are weak, in case the program links another compiler that has them.
__attribute__((weak, visibility("default"))) struct {
    uint32_t version, action;
    DebugEntry *changed, *first;
} __jit_debug_descriptor = {.version = 1};

__attribute__((weak, visibility("default"), noinline)) void __jit_debug_register_code(void) {
    __asm__ volatile("" ::: "memory");
}

// gdb keeps a breakpoint on that function. The setting also serves a debugger that comes later, or reads a core file.
static bool has_listener(void) {
    return writes_map || debuggers_want_lines();
}

bool debuggers_want_lines(void) {
    return isa_has_breakpoint(__jit_debug_register_code);
}

static void announce(DebugEntry *entry, uint32_t action) {
    __jit_debug_descriptor.changed = entry;
    __jit_debug_descriptor.action = action;
    __jit_debug_register_code();
}

static void add_entry(void *context) {
    Installed *function = context;
    Text file = debug_file_of(function);
    DebugEntry *entry = function->debug_entry = allocate(1, sizeof *entry);
    *entry = (DebugEntry){__jit_debug_descriptor.first, NULL, file.items, file.count};
    if (entry->next)
        entry->next->previous = entry;
    __jit_debug_descriptor.first = entry;
    announce(entry, ENTRY_IS_ADDED);
}

void debuggers_add(Installed *function) {
    static bool has_skipped;
    if (writes_map)
        failure_try_all(write_map_line, function, NULL);
    if (!has_listener()) {
        has_skipped = true;
        return;
    }
    failure_try_all(add_entry, function, NULL);
    // A debugger that has just attached learns of the earlier functions too.
    for (Installed *earlier = NULL; has_skipped && (earlier = installed_after(earlier ? earlier->start : NULL));)
        if (!earlier->debug_entry)
            failure_try_all(add_entry, earlier, NULL);
    has_skipped = false;
}

void debuggers_remove(Installed *function) {
    DebugEntry *entry = function->debug_entry;
    if (!entry)
        return;
    *(entry->previous ? &entry->previous->next : &__jit_debug_descriptor.first) = entry->next;
    if (entry->next)
        entry->next->previous = entry->previous;
    announce(entry, ENTRY_IS_REMOVED);
    free(entry->file);
    free(entry);
}
