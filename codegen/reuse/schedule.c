#include "codegen/reuse/schedule.h"

#include <pthread.h>

#include "codegen/error.h"
#include "codegen/llvm/compile.h"
#include "codegen/quick_code.h"
#include "support/parallel.h"

// A full batch takes about as long at each tier, and long enough to hide the milliseconds that starting a module costs.
// Batches shrink as the work runs out, so that all threads finish together.
static const uint32_t batch_weights[TIER_COUNT] = {64000, 16000, 5000};
enum { SMALLEST_BATCH_SHARE = 8 }; // of a full one
enum { FUNCTION_WEIGHT = 8 };      // what even an empty function costs, in instructions

typedef struct {
    CodegenJob *job;
    const Functions *functions;
    Cache *cache;
    Functions shapes;   // the first function of each
    VEC(Batch) batches; // of the current tier
    pthread_mutex_t progress_lock;
    uint32_t shapes_left;
} Schedule;

static void choose_shapes(Schedule *schedule) {
    Map firsts = {0};
    vec_each (item, schedule->functions) {
        Function *function = *item;
        if (function->merged_into || function->code) // a thunk or a stub has its code already
            continue;
        MapValue *first = map_at(&firsts, function->code_key);
        if (!first->pointer) {
            first->pointer = function;
            function->code = cache_find(schedule->cache, function->code_key);
            schedule->shapes_left += !function->code;
            vec_push(&schedule->shapes, function);
        }
        function->first_of_shape = first->pointer;
    }
    map_free(&firsts);
}

static uint64_t weight_to_compile(const Function *function, uint8_t tier) {
    return function->code || function->shape.tier != tier ? 0 : (uint64_t)function->shape.weight + FUNCTION_WEIGHT;
}

static uint64_t next_batch_weight(const CodegenJob *job, uint8_t tier, uint64_t weight_left) {
    uint64_t most = batch_weights[tier], least = most / SMALLEST_BATCH_SHARE;
    uint64_t share = weight_left / (2 * (uint64_t)(job->threads ? job->threads : 1));
    return share > most ? most : share < least ? least : share;
}

static void cut_batches(Schedule *schedule, uint8_t tier) {
    uint64_t weight_left = 0, wanted = 0;
    vec_each (function, &schedule->shapes)
        weight_left += weight_to_compile(*function, tier);
    Batch *batch = NULL;
    vec_each (function, &schedule->shapes) {
        uint64_t weight = weight_to_compile(*function, tier);
        if (!weight)
            continue;
        if (!batch || batch->weight >= wanted) {
            wanted = next_batch_weight(schedule->job, tier, weight_left);
            vec_push(&schedule->batches, (Batch){.number = schedule->batches.count, .tier = tier});
            batch = &vec_last(&schedule->batches);
        }
        vec_push(&batch->functions, *function);
        batch->weight += weight;
        weight_left -= weight;
    }
}

static int heaviest_first(const void *left, const void *right) {
    const Batch *first = left, *second = right;
    return (first->weight < second->weight) - (first->weight > second->weight);
}

static void run_batch(void *context, uint32_t index) {
    Schedule *schedule = context;
    CodegenJob *job = schedule->job;
    Batch *batch = &schedule->batches.items[index];
    compile_batch(job, batch);
    pthread_mutex_lock(&schedule->progress_lock);
    schedule->shapes_left -= batch->functions.count;
    if (job->progress)
        job->progress(job->context, job->code_count - schedule->shapes_left, job->code_count);
    pthread_mutex_unlock(&schedule->progress_lock);
}

static char *compile_tier(Schedule *schedule, uint8_t tier) {
    cut_batches(schedule, tier);
    vec_sort(&schedule->batches, heaviest_first);
    if (schedule->batches.count)
        compile_prepare(tier);
    parallel_for(schedule->job->threads, schedule->batches.count, run_batch, schedule);
    char *error = NULL;
    vec_each (batch, &schedule->batches) {
        error = error || !batch->error ? error : codegen_error("%s", batch->error);
        vec_free(&batch->functions);
        free(batch->error);
    }
    vec_free(&schedule->batches);
    return error;
}

static char *run_schedule(Schedule *schedule) {
    choose_shapes(schedule);
    schedule->job->counts = (CodegenCounts){.shapes = schedule->shapes.count, .compiled = schedule->shapes_left};
    char *error = compile_quickly(schedule->job, &schedule->shapes);
    schedule->shapes_left -= schedule->job->counts.quick_shapes;
    for (uint8_t tier = TIER_COUNT; !error && tier--;)
        error = compile_tier(schedule, tier);
    if (error)
        return error;
    vec_each (function, schedule->functions)
        if ((*function)->first_of_shape)
            (*function)->code = (*function)->first_of_shape->code;
    cache_update(schedule->cache, &schedule->shapes);
    return NULL;
}

char *compile_functions(CodegenJob *job, const Functions *functions, Cache *cache) {
    Schedule schedule = {job, functions, cache, .progress_lock = PTHREAD_MUTEX_INITIALIZER};
    char *error = run_schedule(&schedule);
    vec_free(&schedule.shapes);
    return error;
}
