#include "ilc/explain/heap/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "depgraph/retained.h"
#include "ilc/explain/answer.h"
#include "runtime/format/abi.h"
#include "support/failure.h"

enum {
    SMALLEST_RECORD = 4, // bytes: an object's type, size and method, and the zero that ends its references
    // The graph numbers both in 32 bits.
    MOST_OBJECTS = 1 << 30,
    MOST_REFERENCES = INT32_MAX - 1
};

typedef struct {
    const char *path;
    const uint8_t *next, *end;
    VEC(DepNode) targets;
    VEC(uint32_t) slots;
    Snapshot snapshot;
} Reader;

static _Noreturn void damaged(const Reader *reader, const char *cause) {
    failure_raise(FAILURE_BAD_FILE, "%s: damaged heap snapshot: %s", reader->path, cause);
}

// `cause` is the fault if the number is past `most`.
static uint64_t take_number(Reader *reader, uint64_t most, const char *cause) {
    uint64_t number = 0;
    for (uint32_t shift = 0; shift < 63 && reader->next < reader->end; shift += 7) {
        uint8_t byte = *reader->next++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80 && number > most)
            damaged(reader, cause);
        if (byte < 0x80)
            return number;
    }
    damaged(reader, "a number has no end");
}

static Reader map_file(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        failure_raise(FAILURE_BAD_FILE, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode) || !status.st_size) {
        close(file);
        failure_raise(FAILURE_BAD_FILE, "%s: not a heap snapshot: %s", path,
                      S_ISREG(status.st_mode) ? "it is empty" : "it is no regular file");
    }
    const uint8_t *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        failure_raise(FAILURE_BAD_FILE, "%s: %s", path, strerror(errno));
    close(file);
    return (Reader){.path = path, .next = bytes, .end = bytes + status.st_size};
}

// Leaves the reader with what lies between the version and the closing mark.
static void check_marks(Reader *reader) {
    const size_t mark = ILC_SNAPSHOT_MARK_SIZE, size = (size_t)(reader->end - reader->next);
    if (memcmp(reader->next, ILC_SNAPSHOT_START, size < mark ? size : mark) != 0)
        failure_raise(FAILURE_BAD_FILE, "%s: not a heap snapshot", reader->path);
    if (size > mark && reader->next[mark] != ILC_SNAPSHOT_VERSION)
        failure_raise(FAILURE_BAD_FILE, "%s: a heap snapshot of version %u; this ilc reads version %d", reader->path,
                      reader->next[mark], ILC_SNAPSHOT_VERSION);
    if (size <= 2 * mark || memcmp(reader->end - mark, ILC_SNAPSHOT_END, mark) != 0)
        failure_raise(FAILURE_BAD_FILE, "%s: truncated heap snapshot: it breaks off after %zu bytes", reader->path,
                      size);
    reader->next += mark + 1;
    reader->end -= mark;
}

static size_t count_in(const Snapshot *snapshot, const char *list) {
    return json_array_size(json_object_get(snapshot->names, list));
}

static void read_names(Reader *reader, Snapshot *snapshot) {
    uint64_t size = take_number(reader, UINT32_MAX, "its list of names is too long");
    if (size <= (uint64_t)(reader->end - reader->next))
        snapshot->names = json_loadb((const char *)reader->next, size, 0, NULL);
    snapshot->type_count = (uint32_t)count_in(snapshot, "types");
    if (!snapshot->type_count)
        damaged(reader, "its names cannot be read");
    reader->next += size;
}

// False at the end of a list.
static bool take_target(Reader *reader, const Snapshot *snapshot) {
    DepNode target = (DepNode)take_number(reader, snapshot->links.node_count, "a reference leads to no object");
    if (reader->targets.count == MOST_REFERENCES)
        failure_raise(FAILURE_BAD_FILE, "%s: has more than %d references", reader->path, MOST_REFERENCES);
    if (target)
        vec_push(&reader->targets, target);
    return target;
}

static void read_roots(Reader *reader, Snapshot *snapshot) {
    while (take_target(reader, snapshot)) {
        uint64_t slot = take_number(reader, ILC_ROOT_KIND_COUNT - 1, "a root is of no known kind");
        snapshot->links.last_roots = slot >= ILC_ROOT_STATIC_DATA ? snapshot->links.last_roots + 1 : 0;
        if (slot == ILC_ROOT_STATIC)
            slot = ILC_ROOT_KIND_COUNT + take_number(reader, UINT32_MAX, "a root is no known static");
        if (slot >= ILC_ROOT_KIND_COUNT + count_in(snapshot, "statics"))
            damaged(reader, "a root is no known static");
        vec_push(&reader->slots, (uint32_t)slot);
    }
}

static void read_objects(Reader *reader, Snapshot *snapshot) {
    uint32_t count = snapshot->links.node_count;
    size_t method_count = count_in(snapshot, "methods");
    uint32_t *first = snapshot->links.first = allocate(count + 2, sizeof *first);
    snapshot->types = allocate(count + 1, sizeof(uint32_t));
    snapshot->methods = allocate(count + 1, sizeof(uint32_t));
    snapshot->sizes = allocate(count + 1, sizeof(uint64_t));
    for (DepNode object = 1; object <= count; object++) {
        first[object] = reader->targets.count;
        snapshot->types[object] = (uint32_t)take_number(reader, snapshot->type_count, "an object is of no known type");
        snapshot->sizes[object] = WORD * take_number(reader, (uint64_t)1 << 36, "an object is too large");
        uint32_t method = (uint32_t)take_number(reader, method_count, "a delegate calls no known method");
        if (method) // most pages of this array are never touched
            snapshot->methods[object] = method;
        while (take_target(reader, snapshot))
            vec_push(&reader->slots, (uint32_t)take_number(reader, UINT32_MAX, "a reference lies outside its object"));
    }
    first[count + 1] = reader->targets.count;
    if (reader->next != reader->end)
        damaged(reader, "bytes follow its last object");
}

static void read_whole(void *context) {
    Reader *reader = context;
    Snapshot *snapshot = &reader->snapshot;
    check_marks(reader);
    read_names(reader, snapshot);
    uint64_t count = take_number(reader, (uint64_t)(reader->end - reader->next) / SMALLEST_RECORD,
                                 "it has fewer objects than it says");
    if (count > MOST_OBJECTS)
        failure_raise(FAILURE_BAD_FILE, "%s: has more than %d objects", reader->path, MOST_OBJECTS);
    snapshot->links.node_count = (uint32_t)count;
    read_roots(reader, snapshot);
    read_objects(reader, snapshot);
}

Snapshot snapshot_read(const char *path) {
    Reader reader = map_file(path), whole = reader;
    Failure failure;
    bool is_whole = failure_try(read_whole, &reader, &failure);
    munmap((void *)whole.next, (size_t)(whole.end - whole.next));
    Snapshot snapshot = reader.snapshot;
    snapshot.links.targets = reader.targets.items;
    snapshot.slots = reader.slots.items;
    if (!is_whole) {
        snapshot_free(&snapshot);
        failure_raise_again(&failure);
    }

    snapshot.dominators = dep_dominators(&snapshot.links);
    snapshot.paths = dep_find_paths(&snapshot.links);
    if (snapshot.paths.count != snapshot.links.node_count + 1) {
        snapshot_free(&snapshot);
        damaged(&reader, "no root leads to some of its objects");
    }
    snapshot.retained = dep_retained_in_tree(&snapshot.links, &snapshot.paths, snapshot.dominators, snapshot.sizes);
    return snapshot;
}

void snapshot_free(Snapshot *snapshot) {
    json_decref(snapshot->names);
    dep_free_links(&snapshot->links);
    dep_free_paths(&snapshot->paths);
    free(snapshot->slots);
    free(snapshot->types);
    free(snapshot->methods);
    free(snapshot->sizes);
    free(snapshot->retained);
    free(snapshot->dominators);
}

const json_t *snapshot_entry(const Snapshot *snapshot, const char *list, uint32_t number) {
    return number ? json_array_get(json_object_get(snapshot->names, list), number - 1) : NULL;
}

const char *snapshot_type_name(const Snapshot *snapshot, uint32_t type) {
    return type ? text_at(snapshot_entry(snapshot, "types", type), "name") : "(array type made at run time)";
}

// Walks the tree of dominators, and counts for each set how many of its objects lie on the way down.
uint64_t *snapshot_retained_by(const Snapshot *snapshot, const uint32_t *sets, uint32_t set_count) {
    uint32_t count = snapshot->links.node_count, *open = allocate(set_count, sizeof *open);
    DepNode *child = allocate(count + 1, sizeof *child), *sibling = allocate(count + 1, sizeof *sibling);
    uint64_t *retained = allocate(set_count, sizeof *retained);
    for (DepNode object = count; object; object--) {
        sibling[object] = child[snapshot->dominators[object]];
        child[snapshot->dominators[object]] = object;
    }
    for (DepNode object = 0; object || child[0];) {
        DepNode next = child[object];
        if (next) {
            child[object] = sibling[next];
            retained[sets[next]] += open[sets[next]]++ ? 0 : snapshot->retained[next];
        } else {
            open[sets[object]]--;
        }
        object = next ? next : snapshot->dominators[object];
    }
    free(open);
    free(child);
    free(sibling);
    return retained;
}
