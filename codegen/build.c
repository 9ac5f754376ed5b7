// A build finds the shape of each function, compiles the shapes that the cache lacks, folds equal functions, lays
// everything out in one object, and links. Neither threads nor the cache change a byte of the result.
#include <errno.h>
#include <pthread.h>
#include <sha2.h>
#include <unistd.h>

#include "codegen/cache.h"
#include "codegen/compile.h"
#include "codegen/debug_info.h"
#include "codegen/files.h"
#include "codegen/fold.h"
#include "codegen/frame_table.h"
#include "codegen/layout.h"
#include "codegen/link.h"
#include "codegen/target.h"
#include "codegen/unwind_table.h"
#include "runtime/frame_table.h"
#include "support/parallel.h"
#include "support/process.h"

// A full batch takes about as long at each tier, and long enough to hide the milliseconds that starting a module costs.
// Batches shrink as the work runs out, so that all threads finish together.
static const uint32_t batch_weights[TIER_COUNT] = {64000, 16000, 5000};
enum { SMALLEST_BATCH_SHARE = 8 }; // of a full one
enum { FUNCTION_WEIGHT = 8 };      // what even an empty function costs, in instructions
enum { MAX_DATA_SIZE = 1 << 30 };  // code reaches data by 32-bit distances

typedef struct {
    CodegenJob *job;
    Function *functions; // parallel to the job's code
    Map by_symbol;
    Cache *cache;
    Functions shapes; // the first function of each
    VEC(Batch) batches;
    pthread_mutex_t progress_lock;
    uint32_t shapes_left;
} Build;

// ---- Shapes

static void find_shape(void *context, uint32_t index) {
    Build *build = context;
    Function *function = &build->functions[index];
    function->item = &build->job->code[index];
    if (function->item->tier >= TIER_COUNT)
        internal_error("%s has tier %u", function->item->symbol->name, function->item->tier);
    ir_free_function(shape_lower(build->job, function->item, &function->shape));
    function->item->was_lowered = true;
    map_free(&function->shape.mention_numbers);
}

static void find_shapes(Build *build) {
    parallel_for(build->job->threads, build->job->code_count, find_shape, build);
    Map firsts = {0};
    for (Function *function = build->functions; function < build->functions + build->job->code_count; function++) {
        map_at(&build->by_symbol, key_of(function->item->symbol, 0))->pointer = function;
        MapValue *first = map_at(&firsts, function->shape.key);
        if (!first->pointer) {
            first->pointer = function;
            function->code = cache_find(build->cache, function->shape.key);
            vec_push(&build->shapes, function);
        }
        function->first_of_shape = first->pointer;
    }
    map_free(&firsts);
}

static char *check_target(const Build *build, const Map *data, const IrSymbol *source, const IrSymbol *target) {
    if (target->is_native || map_get(target->is_function ? &build->by_symbol : data, key_of(target, 0)).pointer)
        return NULL;
    return codegen_error("%s mentions %s that is not in the program", source->name,
                         target->name          ? target->name
                         : target->is_function ? "a function"
                                               : "data");
}

static char *check_program(const Build *build) {
    const CodegenJob *job = build->job;
    Map data = {0};
    uint64_t size = 0;
    for (DataItem *item = job->data; item < job->data + job->data_count; item++) {
        map_at(&data, key_of(item->symbol, 0))->pointer = item;
        size += (uint64_t)item->size + item->alignment;
    }
    char *error = size > MAX_DATA_SIZE ? codegen_error("the program has over %d bytes of data", MAX_DATA_SIZE) : NULL;
    for (uint32_t i = 0; i < job->code_count; i++)
        vec_each (mention, &build->functions[i].shape.mentions)
            error = error ? error : check_target(build, &data, job->code[i].symbol, mention->symbol);
    for (uint32_t i = 0; i < job->data_count; i++)
        vec_each (relocation, &job->data[i].relocations)
            error = error ? error : check_target(build, &data, job->data[i].symbol, relocation->target);
    map_free(&data);
    return error;
}

// ---- Compiling

static uint64_t weight_to_compile(const Function *function, uint8_t tier) {
    return function->code || function->item->tier != tier ? 0 : (uint64_t)function->shape.weight + FUNCTION_WEIGHT;
}

static uint64_t next_batch_weight(const CodegenJob *job, uint8_t tier, uint64_t weight_left) {
    uint64_t most = batch_weights[tier], least = most / SMALLEST_BATCH_SHARE;
    uint64_t share = weight_left / (2 * (uint64_t)(job->threads ? job->threads : 1));
    return share > most ? most : share < least ? least : share;
}

static void cut_batches(Build *build, uint8_t tier) {
    uint64_t weight_left = 0, wanted = 0;
    vec_each (function, &build->shapes)
        weight_left += weight_to_compile(*function, tier);
    Batch *batch = NULL;
    vec_each (function, &build->shapes) {
        uint64_t weight = weight_to_compile(*function, tier);
        if (!weight)
            continue;
        if (!batch || batch->weight >= wanted) {
            wanted = next_batch_weight(build->job, tier, weight_left);
            vec_push(&build->batches, (Batch){.number = build->batches.count, .tier = tier});
            batch = &vec_last(&build->batches);
        }
        vec_push(&batch->functions, *function);
        batch->weight += weight;
        weight_left -= weight;
        build->shapes_left++;
    }
}

static int slowest_first(const void *left, const void *right) {
    const Batch *first = left, *second = right;
    uint64_t first_time = first->weight * batch_weights[second->tier];
    uint64_t second_time = second->weight * batch_weights[first->tier];
    return (first_time < second_time) - (first_time > second_time);
}

static void run_batch(void *context, uint32_t index) {
    Build *build = context;
    CodegenJob *job = build->job;
    Batch *batch = &build->batches.items[index];
    compile_batch(job, batch);
    pthread_mutex_lock(&build->progress_lock);
    build->shapes_left -= batch->functions.count;
    if (job->progress)
        job->progress(job->context, job->code_count - build->shapes_left, job->code_count);
    pthread_mutex_unlock(&build->progress_lock);
}

static char *compile_shapes(Build *build) {
    for (uint8_t tier = TIER_COUNT; tier--;)
        cut_batches(build, tier);
    build->job->counts = (CodegenCounts){.shapes = build->shapes.count, .compiled = build->shapes_left};
    vec_sort(&build->batches, slowest_first);
    parallel_for(build->job->threads, build->batches.count, run_batch, build);
    vec_each (batch, &build->batches)
        if (batch->error)
            return codegen_error("%s", batch->error);
    for (uint32_t i = 0; i < build->job->code_count; i++)
        build->functions[i].code = build->functions[i].first_of_shape->code;
    cache_update(build->cache, &build->shapes);
    return NULL;
}

// ---- Output

// NULL bytes stand for zeros.
static Emitted describe_bytes(const CodegenJob *job, const uint8_t *bytes, uint64_t size) {
    static const uint8_t zeros[4096];
    Emitted emitted = {.size = size};
    if (!job->want_hashes)
        return emitted;
    SHA2_CTX hash;
    SHA256Init(&hash);
    if (bytes)
        SHA256Update(&hash, bytes, size);
    for (uint64_t done = 0; !bytes && done < size; done += sizeof zeros)
        SHA256Update(&hash, zeros, size - done < sizeof zeros ? size - done : sizeof zeros);
    SHA256Final(emitted.hash, &hash);
    return emitted;
}

static void record_emitted(Build *build) {
    CodegenJob *job = build->job;
    for (uint32_t i = 0; i < job->code_count; i++) {
        const MachineCode *code = build->functions[i].code;
        job->code[i].emitted = describe_bytes(job, code_bytes(code), code_pieces(code)->size);
    }
    for (uint32_t i = 0; i < job->data_count; i++)
        job->data[i].emitted = describe_bytes(job, job->data[i].bytes, job->data[i].size);
}

// Adds what code generation itself owes the runtime.
static void add_tables(const CodegenJob *job, ObjectFile *object, const Functions *placed) {
    static IrSymbol frames_symbol = {.name = ILC_FRAME_TABLE}, features_symbol = {.name = "ilc_cpu_features"};
    char *features = target_features(job->cpu);
    DataItem items[] = {
        make_frame_table(placed, &frames_symbol),
        {&features_symbol, SECTION_CONSTANT, (uint32_t)strlen(features) + 1, .bytes = (const uint8_t *)features}};
    lay_out_data(object, items, COUNT_OF(items));
    write_unwind_table(object, placed);
    free((void *)items[0].bytes);
    vec_free(&items[0].relocations);
    free(features);
}

static char *write_object(Build *build, const char *path) {
    CodegenJob *job = build->job;
    fold_functions(job, build->functions, &build->by_symbol);
    ObjectFile object = {0};
    lay_out_data(&object, job->data, job->data_count);
    Functions placed = lay_out_code(&object, build->functions, job->code_count);
    job->counts.folded = job->code_count - placed.count;
    add_tables(job, &object, &placed);
    if (job->debug_lines)
        write_debug_info(&object, &placed);
    vec_free(&placed);
    return object_finish(&object, path);
}

static char *write_executable(Build *build, const char *output) {
    const char *folder = temporary_folder();
    Text path = {0};
    text_format(&path, "%s/ilc-XXXXXX.o", folder);
    int file = mkstemps(path.items, strlen(".o"));
    char *error = file < 0 ? codegen_error("%s: cannot make a temporary file: %s", folder, strerror(errno)) : NULL;
    if (file >= 0) {
        close(file);
        error = write_object(build, path.items);
        error = error ? error : link_output(build->job, path.items, output);
        unlink(path.items);
    }
    vec_free(&path);
    return error;
}

static void clean_up(Build *build) {
    for (Function *function = build->functions; function < build->functions + build->job->code_count; function++) {
        shape_free(&function->shape);
        if (function->is_compiled)
            free((void *)function->code);
    }
    vec_each (batch, &build->batches) {
        vec_free(&batch->functions);
        free(batch->error);
    }
    vec_free(&build->batches);
    vec_free(&build->shapes);
    cache_close(build->cache);
    map_free(&build->by_symbol);
    free(build->functions);
}

char *codegen_build(CodegenJob *job, const char *output) {
    if (!codegen_knows_cpu(job->cpu))
        return codegen_error("%s is not an x86-64 processor that LLVM knows", job->cpu);
    Build build = {job, allocate(job->code_count + 1, sizeof(Function)), .cache = cache_open(job),
                   .progress_lock = PTHREAD_MUTEX_INITIALIZER};
    find_shapes(&build);
    char *error = check_program(&build);
    error = error ? error : compile_shapes(&build);
    if (!error) {
        record_emitted(&build);
        error = output ? write_executable(&build, output) : NULL;
    }
    clean_up(&build);
    return error;
}
