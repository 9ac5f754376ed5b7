#include "support/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "support/memory.h"

// Some passes recurse once for each block of a method. Pages of the stack that are never reached take no memory.
enum { STACK_SIZE = 64 << 20 };

typedef struct {
    void (*work)(void *context, uint32_t index);
    void *context;
    uint32_t count;
    atomic_uint next;
} Job;

static void *take_work(void *argument) {
    Job *job = argument;
    for (uint32_t index = job->next++; index < job->count; index = job->next++)
        job->work(job->context, index);
    return NULL;
}

void parallel_for(uint32_t threads, uint32_t count, void (*work)(void *context, uint32_t index), void *context) {
    Job job = {.work = work, .context = context, .count = count};
    threads = threads < count ? threads : count;
    pthread_t *ids = allocate(threads, sizeof *ids);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    uint32_t started = 0;
    while (started < threads && pthread_create(&ids[started], &attributes, take_work, &job) == 0)
        started++;
    if (started == 0)
        take_work(&job);
    for (uint32_t i = 0; i < started; i++)
        pthread_join(ids[i], NULL);
    pthread_attr_destroy(&attributes);
    free(ids);
}
