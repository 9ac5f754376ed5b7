#include "runtime/gc/team.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>

#include "runtime/embedder.h"

enum {
    MAX_MEMBERS = 8, // all share one pool of work and its lock
    SPINS = 200      // a wait is mostly short; in a longer one, the thread that is waited for may need the processor
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t job_posted = PTHREAD_COND_INITIALIZER;
static void (*open_job)(GcList *); // NULL when it is too late to join
static uint64_t job_number;
static GcList pool; // work that nobody has
// Members that wait spin on these, without the lock.
static _Atomic uint32_t member_count, idle_count;
static _Atomic bool has_offer, is_exhausted;

// Moves the first `count` items. The rest may change their order.
static void move_items(GcList *to, GcList *from, size_t count) {
    if (count == 0)
        return;
    gc_make_room(to, count);
    memcpy(to->items + to->count, from->items, count * sizeof(uintptr_t));
    to->count += count;
    from->count -= count;
    size_t moved = gc_min(count, from->count);
    memcpy(from->items, from->items + from->count + count - moved, moved * sizeof(uintptr_t));
}

static void back_off(uint32_t tries) {
    if (tries < SPINS)
        ilc_pause();
    else
        sched_yield();
}

static void *help(void *unused) {
    (void)unused;
    GcList list = {0};
    pthread_mutex_lock(&lock);
    for (uint64_t done = 0;;) {
        while (!open_job || done == job_number)
            pthread_cond_wait(&job_posted, &lock);
        void (*job)(GcList *) = open_job;
        done = job_number;
        member_count++;
        pthread_mutex_unlock(&lock);
        job(&list);
        pthread_mutex_lock(&lock);
        move_items(&pool, &list, list.count);
        gc_trim_list(&list);
        member_count--;
    }
}

// Helpers block every signal, so that the program's handlers run on the program's threads.
bool gc_has_team(void) {
    static bool has_tried, has_helpers;
    if (has_tried)
        return has_helpers;
    has_tried = true;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (size_t members = gc_min((size_t)RhGetProcessCpuCount(), MAX_MEMBERS); members > 1; members--)
        has_helpers |= gc_start_thread(help, "ilc marker");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_helpers;
}

void gc_run_team(void (*job)(GcList *), GcList *list) {
    pthread_mutex_lock(&lock);
    open_job = job;
    job_number++;
    member_count = 1;
    idle_count = 0;
    is_exhausted = false;
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&job_posted);

    job(list);

    pthread_mutex_lock(&lock);
    open_job = NULL;
    pthread_mutex_unlock(&lock);
    for (uint32_t tries = 0; member_count > 1; tries++)
        back_off(tries);
    move_items(list, &pool, pool.count);
    gc_trim_list(&pool);
}

void gc_offer_work(GcList *list) {
    if (idle_count == 0 || has_offer || list->count < 2)
        return;
    pthread_mutex_lock(&lock);
    move_items(&pool, list, list->count / 2);
    has_offer = true;
    pthread_mutex_unlock(&lock);
}

bool gc_take_work(GcList *list) {
    pthread_mutex_lock(&lock);
    idle_count++;
    while (!has_offer && !is_exhausted) {
        is_exhausted = idle_count == member_count;
        pthread_mutex_unlock(&lock);
        for (uint32_t tries = 0; !has_offer && !is_exhausted; tries++)
            back_off(tries);
        pthread_mutex_lock(&lock);
    }
    idle_count--;
    bool has_work = has_offer;
    move_items(list, &pool, pool.count);
    has_offer = false;
    pthread_mutex_unlock(&lock);
    return has_work;
}
