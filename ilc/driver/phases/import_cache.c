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

enum { MAX_FILES = 64, MAX_SIZE = 512 << 20 };
enum { WORTH_WRITING = 20 }; // a file is written again once it lacks one body in this many

typedef struct {
    const char *path;
    Key key;
    Text bytes;
    BodyLog log;
    atomic_uint found_count;
    uint32_t added_count;
} File;

// A body goes in the first file that may mention all its parts.
enum { LIBRARY_FILE, OWN_FILE, FILE_COUNT };

struct ImportCache {
    const Inputs *inputs;
    Imports *imports;
    const char *folder;
    File files[FILE_COUNT];
    atomic_uint imported_count;
    pthread_mutex_t lock; // for adding to the logs
};

// ---- The keys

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
    if (survey->file->is_own) { // a library may refer to it by a name that is not its file's
        survey->reaches_own |=
            inputs_assembly(survey->inputs, metadata_text(metadata, COL_ASSEMBLY_NAME, 1)) != survey->file;
        return;
    }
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

static void find_keys(Compilation *compilation, Key *keys) {
    Survey survey = {.inputs = &compilation->inputs};
    add_key(&survey, process_build_key());
    add_setup(&survey, compilation);
    add_assemblies(&survey, false);
    uint32_t size_without_own = survey.facts.count;
    add_assemblies(&survey, true);
    keys[LIBRARY_FILE] =
        key_of_bytes(survey.facts.items, survey.reaches_own ? survey.facts.count : size_without_own, LIBRARY_FILE);
    keys[OWN_FILE] = key_of_bytes(survey.facts.items, survey.facts.count, OWN_FILE);
    vec_free(&survey.facts);
}

// ---- The files

// NULL for an assembly whose file has another name, and which the keys may therefore mistake.
static const AssemblyFile *file_of(const Inputs *inputs, const Module *module) {
    const AssemblyFile *file = inputs_assembly(inputs, module->name);
    return file && same_text(file->path, module->path) ? file : NULL;
}

static bool is_input(void *inputs, const Module *module) {
    return file_of(inputs, module);
}

static bool is_library(void *inputs, const Module *module) {
    return is_input(inputs, module) && !file_of(inputs, module)->is_own;
}

ImportCache *import_cache_open(Compilation *compilation) {
    if (!compilation->has_engine || !compilation->options.cache_folder)
        return NULL;
    Key keys[FILE_COUNT];
    find_keys(compilation, keys);
    if (inputs_have_changed(&compilation->inputs))
        return NULL;
    ImportCache *cache = allocate(1, sizeof *cache);
    cache->inputs = &compilation->inputs;
    cache->imports = compilation->imports;
    cache->folder = path_join(&compilation->arena, compilation->options.cache_folder, "imports");
    pthread_mutex_init(&cache->lock, NULL);
    for (int i = 0; i < FILE_COUNT; i++) {
        File *file = &cache->files[i];
        file->key = keys[i];
        file->path = arena_format(&compilation->arena, "%s/" FILE_PREFIX "%016lx%016lx", cache->folder, file->key.first,
                                  file->key.second);
        file->log = (BodyLog){compilation->universe, &compilation->inputs,
                              .may_mention = i == OWN_FILE ? is_input : is_library};
        cache_files_read_checked(file->path, file->key, &file->bytes);
        body_log_read(&file->log, (const uint8_t *)file->bytes.items, file->bytes.count);
    }
    return cache;
}

static void add_body(ImportCache *cache, const IrFunction *body, const ImportNotes *notes) {
    pthread_mutex_lock(&cache->lock);
    for (File *file = cache->files; file < cache->files + FILE_COUNT; file++) {
        if (body_log_add(&file->log, body, notes)) {
            file->added_count++;
            break;
        }
    }
    pthread_mutex_unlock(&cache->lock);
}

IrFunction *import_cache_get(ImportCache *cache, Method *method, Failure *failure) {
    ImportNotes notes = {0};
    for (File *file = cache->files; file < cache->files + FILE_COUNT; file++) {
        IrFunction *body = body_log_find(&file->log, method, &notes);
        if (body) {
            import_repeat_notes(cache->imports, &notes);
            file->found_count++;
            return body;
        }
    }
    IrFunction *body = import_with_notes(cache->imports, method, failure, &notes);
    cache->imported_count++;
    if (body)
        add_body(cache, body, &notes);
    return body;
}

static void close_file(File *file, const Inputs *inputs) {
    if (file->found_count < file->log.bodies.count / 2) {
        unlink(file->path); // a log only grows, so one that is mostly dead is begun afresh
    } else if (file->added_count > file->found_count / WORTH_WRITING && !inputs_have_changed(inputs)) {
        text_add_bytes(&file->bytes, file->log.added.items, file->log.added.count);
        cache_files_write_checked(file->path, file->key, &file->bytes);
    }
    body_log_free(&file->log);
    vec_free(&file->bytes);
}

void import_cache_close(ImportCache *cache) {
    if (!cache)
        return;
    console_note("imported %u methods, and found %u in the cache", cache->imported_count,
                 cache->files[LIBRARY_FILE].found_count + cache->files[OWN_FILE].found_count);
    for (int i = 0; i < FILE_COUNT; i++)
        close_file(&cache->files[i], cache->inputs);
    cache_files_trim(cache->folder, FILE_PREFIX, MAX_FILES, MAX_SIZE);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}
