// A build cuts the functions into batches, compiles each to an object while another thread writes the data, adds the
// table of frames, and links. Batches depend only on the job's order, tiers and weights, so threads change no byte.
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "codegen/compile.h"
#include "codegen/data_object.h"
#include "codegen/files.h"
#include "codegen/link.h"
#include "codegen/names.h"
#include "codegen/target.h"
#include "runtime/frame_table.h"
#include "support/parallel.h"

// A full batch takes about as long at each tier: long enough to hide the milliseconds that starting a module costs,
// and short enough to keep many cores busy on a small program.
static const uint32_t batch_weights[TIER_COUNT] = {24000, 6000, 2000};
enum { FUNCTION_WEIGHT = 8 }; // what even an empty function costs, in instructions

typedef struct {
    CodegenJob *job;
    Arena arena;
    VEC(Batch) batches;
    VEC(Batch *) schedule;
    char *folder;              // of the objects; NULL if nothing is linked
    VEC(const char *) objects; // one for each batch, then these two
    const char *data_path, *tables_path;
    char *data_error;
    pthread_mutex_t progress_lock;
    uint32_t functions_done;
} Build;

// The hottest tier comes first, so that hot code lies together.
static void cut_batches(Build *build) {
    CodegenJob *job = build->job;
    for (uint32_t i = 0; i < job->code_count; i++)
        if (job->code[i].tier >= TIER_COUNT)
            internal_error("%s has tier %u", job->code[i].symbol->name, job->code[i].tier);
    for (uint8_t tier = TIER_COUNT; tier--;) {
        Batch *batch = NULL;
        for (uint32_t i = 0; i < job->code_count; i++) {
            if (job->code[i].tier != tier)
                continue;
            if (!batch || batch->weight >= batch_weights[tier]) {
                vec_push(&build->batches, (Batch){.number = build->batches.count, .tier = tier});
                batch = &vec_last(&build->batches);
            }
            vec_push(&batch->items, &job->code[i]);
            batch->weight += (uint64_t)job->code[i].weight + FUNCTION_WEIGHT;
        }
    }
}

static int slowest_first(const void *left, const void *right) {
    const Batch *first = *(Batch *const *)left, *second = *(Batch *const *)right;
    uint64_t first_time = first->weight * batch_weights[second->tier];
    uint64_t second_time = second->weight * batch_weights[first->tier];
    return (first_time < second_time) - (first_time > second_time);
}

static const char *add_object(Build *build) {
    vec_push(&build->objects, arena_format(&build->arena, "%s/%u.o", build->folder, build->objects.count));
    return vec_last(&build->objects);
}

static char *make_folder(Build *build) {
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    build->folder = mkdtemp(arena_format(&build->arena, "%s/ilc-XXXXXX", parent));
    if (!build->folder)
        return codegen_error("%s: cannot make a temporary folder: %s", parent, strerror(errno));
    vec_each (batch, &build->batches)
        batch->path = add_object(build);
    build->data_path = add_object(build);
    build->tables_path = add_object(build);
    return NULL;
}

static void emit_data(Build *build) {
    CodegenJob *job = build->job;
    for (uint32_t i = 0; i < job->data_count; i++)
        record_emitted(job, &job->data[i].emitted, job->data[i].bytes, job->data[i].size);
    if (build->folder)
        build->data_error = data_object_write(job->data, job->data_count, build->data_path);
}

static void run_task(void *context, uint32_t index) {
    Build *build = context;
    if (index == 0) {
        emit_data(build);
        return;
    }
    Batch *batch = build->schedule.items[index - 1];
    compile_batch(build->job, batch);
    pthread_mutex_lock(&build->progress_lock);
    build->functions_done += batch->items.count;
    if (build->job->progress)
        build->job->progress(build->job->context, build->functions_done, build->job->code_count);
    pthread_mutex_unlock(&build->progress_lock);
}

static char *compile_all(Build *build) {
    vec_each (batch, &build->batches)
        vec_push(&build->schedule, batch);
    vec_sort(&build->schedule, slowest_first);
    parallel_for(build->job->threads, build->schedule.count + 1, run_task, build);
    vec_each (batch, &build->batches)
        if (batch->error)
            return codegen_error("%s", batch->error);
    return build->data_error ? codegen_error("%s", build->data_error) : NULL;
}

// Writes what code generation itself owes the runtime.
static char *write_tables(Build *build) {
    FrameTable table = {0};
    vec_each (batch, &build->batches) {
        frame_table_add(&table, &batch->frames);
        frames_free(&batch->frames);
    }
    char *features = target_features(build->job->cpu);
    IrSymbol frames_symbol = {.name = ILC_FRAME_TABLE}, features_symbol = {.name = "ilc_cpu_features"};
    DataItem items[] = {
        frame_table_finish(&table, &frames_symbol),
        {&features_symbol, SECTION_CONSTANT, (uint32_t)strlen(features) + 1, .bytes = (const uint8_t *)features}};
    char *error = data_object_write(items, COUNT_OF(items), build->tables_path);
    free((void *)items[0].bytes);
    vec_free(&items[0].relocations);
    free(features);
    return error;
}

static bool has_escaped_name(const CodegenJob *job) {
    for (uint32_t i = 0; i < job->code_count; i++)
        if (name_is_escaped(job->code[i].symbol))
            return true;
    for (uint32_t i = 0; i < job->data_count; i++)
        if (name_is_escaped(job->data[i].symbol))
            return true;
    return false;
}

static char *build_executable(Build *build, const char *output) {
    char *error = make_folder(build);
    if (!error)
        error = compile_all(build);
    if (!error)
        error = write_tables(build);
    if (!error)
        error = link_executable(build->job, build->objects.items, build->objects.count, output);
    if (!error && has_escaped_name(build->job))
        error = names_restore(output);
    return error;
}

static void clean_up(Build *build) {
    vec_each (path, &build->objects)
        unlink(*path);
    if (build->folder)
        rmdir(build->folder);
    vec_each (batch, &build->batches) {
        vec_free(&batch->items);
        frames_free(&batch->frames);
        free(batch->error);
    }
    vec_free(&build->batches);
    vec_free(&build->schedule);
    vec_free(&build->objects);
    free(build->data_error);
    arena_free(&build->arena);
}

char *codegen_build(CodegenJob *job, const char *output) {
    if (!codegen_knows_cpu(job->cpu))
        return codegen_error("%s is not an x86-64 processor that LLVM knows", job->cpu);
    Build build = {.job = job, .progress_lock = PTHREAD_MUTEX_INITIALIZER};
    cut_batches(&build);
    char *error = output ? build_executable(&build, output) : compile_all(&build);
    clean_up(&build);
    return error;
}
