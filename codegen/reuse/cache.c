// A build that compiles anything adds one pack: a count, an index sorted by key, and the code. Each entry has a
// checksum. The stalest packs go when there are too many or they are too large.
#include "codegen/reuse/cache.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "codegen/numbers.h"
#include "support/cache_files.h"

#define PACK_PREFIX "pack-"

enum {
    MAX_PACKS = 64,           // a miss searches each, so their number bounds its cost
    MAX_PACKS_USED = 8,       // a build that needs more copies its code into one, so that the others can go
    DEFAULT_LIMIT = 512 << 20 // bytes, so that a cache that nobody looks after cannot fill a disk
};

typedef struct {
    Key key;
    uint64_t checksum;
    uint32_t offset, size;
} Entry;

typedef struct {
    uint64_t count;
    Entry entries[];
} Index;

typedef struct {
    const char *path;
    size_t size;
    const Index *index; // NULL unless it is mapped
    atomic_bool is_used;
} Pack;

typedef VEC(Pack) Packs;

struct Cache {
    Arena arena;
    const char *folder; // NULL if there is no cache
    uint64_t limit;
    Key salt; // of everything but the shape that decides the code
    Packs packs;
};

static void map_pack(Pack *pack) {
    int file = open(pack->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    struct stat status;
    pack->size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    Index *index = pack->size < sizeof(Index) ? MAP_FAILED : mmap(NULL, pack->size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (index == MAP_FAILED)
        return;
    if (index->count <= (pack->size - sizeof(Index)) / sizeof(Entry))
        pack->index = index;
    else
        munmap(index, pack->size);
}

Cache *cache_open(const CodegenJob *job) {
    Cache *cache = allocate(1, sizeof *cache);
    if (!job->cache_folder || job->llvm_dump_folder)
        return cache;
    cache->folder = arena_format(&cache->arena, "%s/code", job->cache_folder);
    cache->limit = job->cache_limit ? job->cache_limit : DEFAULT_LIMIT;
    char *target = codegen_cpu_identity(job->cpu);
    // HashSources.cmake hashes the sources that turn a shape into code.
    cache->salt = key_of_text(arena_format(&cache->arena, "%s %s %s %d %d %d", SOURCES_HASH, target,
                                           job->upper_cpu ? job->upper_cpu : "", job->prefer_size, job->debug_lines,
                                           job->link.kind == OUTPUT_SHARED),
                              0);
    free(target);
    CacheFiles files = cache_files_list(&cache->arena, cache->folder, PACK_PREFIX);
    vec_each (file, &files)
        vec_push(&cache->packs, (Pack){.path = file->path});
    vec_free(&files);
    vec_each (pack, &cache->packs)
        map_pack(pack);
    return cache;
}

static Key entry_key(const Cache *cache, Key shape) {
    return (Key){shape.first ^ cache->salt.first, shape.second ^ cache->salt.second};
}

static int by_key(const void *left, const void *right) {
    const Key *first = &((const Entry *)left)->key, *second = &((const Entry *)right)->key;
    if (first->first != second->first)
        return first->first < second->first ? -1 : 1;
    return (first->second > second->second) - (first->second < second->second);
}

static uint64_t checksum_of(Key key, const void *bytes, size_t size) {
    return key_of_bytes(bytes, size, key.first ^ key.second).first;
}

const MachineCode *cache_find(Cache *cache, Key shape) {
    Entry wanted = {.key = entry_key(cache, shape)};
    vec_each (pack, &cache->packs) {
        const Entry *entry =
            pack->index ? bsearch(&wanted, pack->index->entries, pack->index->count, sizeof wanted, by_key) : NULL;
        if (!entry || (uint64_t)entry->offset + entry->size > pack->size)
            continue;
        const char *bytes = (const char *)pack->index + entry->offset;
        if (checksum_of(entry->key, bytes, entry->size) == entry->checksum) {
            pack->is_used = true;
            return (const MachineCode *)bytes;
        }
    }
    return NULL;
}

static Text make_pack(const Cache *cache, const Functions *functions) {
    Text pack = {0};
    vec_reserve(&pack, sizeof(Index) + functions->count * sizeof(Entry));
    write_integer(&pack, functions->count, sizeof(Index));
    pack.count += functions->count * sizeof(Entry);
    for (uint32_t i = 0; i < functions->count; i++) {
        const MachineCode *code = functions->items[i]->code;
        Key key = entry_key(cache, functions->items[i]->code_key);
        ((Index *)pack.items)->entries[i] =
            (Entry){key, checksum_of(key, code, code_size(code)), pack.count, (uint32_t)code_size(code)};
        text_add_bytes(&pack, code, code_size(code));
    }
    qsort(((Index *)pack.items)->entries, functions->count, sizeof(Entry), by_key);
    return pack;
}

static void write_pack(Cache *cache, const Functions *functions) {
    Text pack = make_pack(cache, functions);
    Key name = key_of_bytes(pack.items, pack.count, 0);
    char *path = arena_format(&cache->arena, "%s/" PACK_PREFIX "%016lx%016lx", cache->folder, name.first, name.second);
    cache_files_write(path, &pack);
    vec_free(&pack);
}

void cache_update(Cache *cache, const Functions *shapes) {
    if (!cache->folder)
        return;
    uint32_t used = 0;
    vec_each (pack, &cache->packs)
        used += pack->is_used;
    bool gathers = used > MAX_PACKS_USED;
    vec_each (pack, &cache->packs)
        if (pack->is_used && !gathers)
            cache_files_renew(pack->path);

    Functions stored = {0};
    vec_each (function, shapes)
        if ((*function)->is_compiled || gathers)
            vec_push(&stored, *function);
    if (stored.count) {
        write_pack(cache, &stored);
        cache_files_trim(cache->folder, PACK_PREFIX, MAX_PACKS, cache->limit);
    }
    vec_free(&stored);
}

void cache_close(Cache *cache) {
    vec_each (pack, &cache->packs)
        if (pack->index)
            munmap((void *)pack->index, pack->size);
    vec_free(&cache->packs);
    arena_free(&cache->arena);
    free(cache);
}
