// A file is a log of bodies, and then its checksum.
#include "ilc/driver/phases/import_cache.h"

#include <stdatomic.h>
#include <unistd.h>

#include "ilc/driver/console.h"
#include "ilc/driver/phases/body_log.h"
#include "ilc/front/metadata/tables.h"
#include "support/cache_files.h"
#include "support/process.h"

#define FILE_PREFIX "bodies-"

enum { MAX_FILES = 16, MAX_SIZE = 512 << 20 };
enum { WORTH_WRITING = 20 }; // a file is written again once it lacks one body in this many

struct ImportCache {
    Imports *imports;
    const char *folder, *path;
    Key key;
    Text file;
    atomic_uint found_count, imported_count;
    pthread_mutex_t lock; // for adding to the log
    BodyLog log;
    uint32_t added_count;
};

// ---- The key

typedef struct {
    const Inputs *inputs;
    const AssemblyFile *file;
    Metadata *metadata;
    Text facts;
    bool reaches_own; // importing a library may read the program's own assemblies
} Survey;

static void add_fact(Survey *survey, const char *text) {
    text_add_bytes(&survey->facts, text ? text : "", text ? strlen(text) + 1 : 0);
    vec_push(&survey->facts, text != NULL);
}

static void add_key(Survey *survey, Key key) {
    text_add_bytes(&survey->facts, &key, sizeof key);
}

static void read_assembly(void *context) {
    Survey *survey = context;
    const Metadata *metadata = survey->metadata = metadata_open(survey->file->path);
    add_key(survey, key_of_bytes(metadata_file(metadata).bytes, metadata_file(metadata).size, 0));
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_ASSEMBLY_REF); row++) {
        const AssemblyFile *other =
            inputs_assembly(survey->inputs, metadata_text(metadata, COL_ASSEMBLY_REF_NAME, row));
        survey->reaches_own |= other && other->is_own;
    }
}

// A file that is no assembly counts by its name alone.
static void add_assemblies(Survey *survey, bool are_own) {
    vec_each (file, &survey->inputs->files) {
        if ((*file)->is_own != are_own)
            continue;
        survey->file = *file;
        survey->metadata = NULL;
        add_fact(survey, path_name((*file)->path));
        vec_push(&survey->facts, (*file)->is_framework);
        survey->reaches_own |= !failure_try(read_assembly, survey, NULL) && survey->metadata;
        if (survey->metadata)
            metadata_close(survey->metadata);
    }
}

// The importer's setup, and all that its callbacks answer from.
static void add_setup(Survey *survey, Compilation *compilation) {
    const Options *options = &compilation->options;
    add_key(survey, imports_key(compilation->imports));
    text_format(&survey->facts, "%d %d %d", options->kind, options->level, options->debug_lines);
    survey->reaches_own |= imports_census(compilation->imports)->dynamic_implementations.count > 0;
    char *cpu = codegen_cpu_identity(options->cpu);
    const char *texts[] = {cpu, options->upper_cpu, compilation->program->name, path_name(compilation->program->path)};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        add_fact(survey, texts[i]);
    free(cpu);
    vec_each (pattern, &options->direct_pinvokes)
        add_fact(survey, *pattern);
    add_fact(survey, NULL);
    vec_each (knob, &compilation->inputs.knobs) {
        add_fact(survey, knob->name);
        add_fact(survey, switches_vary(&compilation->switches, knob->name) ? NULL : knob->value);
    }
    add_fact(survey, NULL);
}

static Key find_key(Compilation *compilation) {
    Survey survey = {.inputs = &compilation->inputs};
    add_key(&survey, process_build_key());
    add_setup(&survey, compilation);
    add_assemblies(&survey, false);
    if (survey.reaches_own)
        add_assemblies(&survey, true);
    Key key = key_of_bytes(survey.facts.items, survey.facts.count, 0);
    vec_free(&survey.facts);
    return key;
}

// ---- The file

static bool is_library(void *inputs, const Module *module) {
    const AssemblyFile *file = inputs_assembly(inputs, module->name);
    return file && !file->is_own && same_text(file->path, module->path);
}

ImportCache *import_cache_open(Compilation *compilation) {
    if (!compilation->has_engine || !compilation->options.cache_folder)
        return NULL;
    ImportCache *cache = allocate(1, sizeof *cache);
    cache->imports = compilation->imports;
    cache->key = find_key(compilation);
    cache->folder = path_join(&compilation->arena, compilation->options.cache_folder, "imports");
    cache->path = arena_format(&compilation->arena, "%s/" FILE_PREFIX "%016lx%016lx", cache->folder, cache->key.first,
                               cache->key.second);
    pthread_mutex_init(&cache->lock, NULL);
    cache->log = (BodyLog){compilation->universe, &compilation->inputs, .may_mention = is_library};
    cache_files_read_checked(cache->path, cache->key, &cache->file);
    body_log_read(&cache->log, (const uint8_t *)cache->file.items, cache->file.count);
    return cache;
}

IrFunction *import_cache_get(ImportCache *cache, Method *method, Failure *failure) {
    ImportNotes notes = {0};
    IrFunction *body = body_log_find(&cache->log, method, &notes);
    if (body) {
        import_repeat_notes(cache->imports, &notes);
        cache->found_count++;
        return body;
    }
    body = import_with_notes(cache->imports, method, failure, &notes);
    cache->imported_count++;
    pthread_mutex_lock(&cache->lock);
    cache->added_count += body && body_log_add(&cache->log, body, &notes);
    pthread_mutex_unlock(&cache->lock);
    return body;
}

void import_cache_close(ImportCache *cache) {
    if (!cache)
        return;
    console_note("imported %u methods, and found %u in the cache", cache->imported_count, cache->found_count);
    if (cache->found_count < cache->log.bodies.count / 2) {
        unlink(cache->path); // a log only grows, so one that is mostly dead is begun afresh
    } else if (cache->added_count > cache->found_count / WORTH_WRITING) {
        text_add_bytes(&cache->file, cache->log.added.items, cache->log.added.count);
        cache_files_write_checked(cache->path, cache->key, &cache->file);
        cache_files_trim(cache->folder, FILE_PREFIX, MAX_FILES, MAX_SIZE);
    }
    body_log_free(&cache->log);
    vec_free(&cache->file);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}
