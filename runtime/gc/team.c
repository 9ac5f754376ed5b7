#include "runtime/gc/team.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/embedder.h"

enum {
    MAX_MEMBERS = 8,              // all share one pool of work and its lock
    MEMBERS_PER_SHIFT_WORKER = 3, // the program keeps most of the processors
    SPINS = 2000 // a wait is mostly short; in a longer one, the thread that is waited for may need the processor
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static _Atomic uint32_t call_count; // helpers sleep on this
static _Atomic uint32_t helper_count;
static void (*open_job)(GcList *); // NULL when it is too late to join
static uint64_t job_number;
static GcList pool; // work that nobody has
// Members that wait spin on these, without the lock.
static _Atomic uint32_t member_count, idle_count;
static _Atomic bool has_offer, is_exhausted;

static bool (*_Atomic shift_turn)(void); // NULL outside a shift
static _Atomic uint32_t turn_count;      // under way

static void back_off(uint32_t tries) {
    if (tries < SPINS)
        ilc_pause();
    else
        usleep(1);
}

static void call_helpers(void) {
    call_count++;
    syscall(SYS_futex, &call_count, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static void *help(void *unused) {
    (void)unused;
    // Otherwise a helper that is woken may take the processor from the thread that woke it, for a whole time slice.
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    GcList list = {0};
    bool works_in_shifts = helper_count++ % MEMBERS_PER_SHIFT_WORKER == 0;
    for (uint64_t done = 0;;) {
        uint32_t seen = call_count;
        pthread_mutex_lock(&lock);
        void (*job)(GcList *) = open_job;
        if (job && done != job_number) {
            done = job_number;
            member_count++;
            pthread_mutex_unlock(&lock);
            job(&list);
            pthread_mutex_lock(&lock);
            gc_move_items(&pool, &list, list.count);
            gc_trim_list(&list);
            member_count--;
        }
        pthread_mutex_unlock(&lock);
        while (works_in_shifts && gc_work_in_shift())
            continue;
        syscall(SYS_futex, &call_count, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
    }
}

// A forked process has only the thread that forked, so no other may hold work or a lock then.
static bool (*forked_turn)(void);

static void prepare_fork(void) {
    gc_lock_world();
    forked_turn = shift_turn;
    gc_end_shift();
    pthread_mutex_lock(&lock);
}

static void resume_parent(void) {
    pthread_mutex_unlock(&lock);
    shift_turn = forked_turn;
    call_helpers();
    gc_unlock_world();
}

static void resume_child(void) {
    turn_count = 0;
    resume_parent();
}

void gc_watch_forks(void) {
    static bool is_watching;
    is_watching = is_watching || pthread_atfork(prepare_fork, resume_parent, resume_child) == 0;
}

// Helpers block every signal, so that the program's handlers run on the program's threads.
bool gc_has_team(void) {
    static bool has_tried, has_helpers;
    if (has_tried)
        return has_helpers;
    has_tried = true;
    gc_watch_forks();
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (size_t members = gc_min((size_t)RhGetProcessCpuCount(), MAX_MEMBERS); members > 1; members--)
        has_helpers |= gc_start_thread(help, "ilc marker");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_helpers;
}

// ---- Jobs

void gc_run_team(void (*job)(GcList *), GcList *list) {
    pthread_mutex_lock(&lock);
    open_job = job;
    job_number++;
    member_count = 1;
    idle_count = 0;
    is_exhausted = false;
    pthread_mutex_unlock(&lock);
    call_helpers();

    job(list);

    pthread_mutex_lock(&lock);
    open_job = NULL;
    pthread_mutex_unlock(&lock);
    for (uint32_t tries = 0; member_count > 1; tries++)
        back_off(tries);
    gc_move_items(list, &pool, pool.count);
    gc_trim_list(&pool);
}

void gc_offer_work(GcList *list) {
    if (idle_count == 0 || has_offer || list->count < 2)
        return;
    pthread_mutex_lock(&lock);
    gc_move_items(&pool, list, list->count / 2);
    GcList older = *list; // which is likely to lead to more
    *list = pool;
    pool = older;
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
    gc_move_items(list, &pool, pool.count);
    has_offer = false;
    pthread_mutex_unlock(&lock);
    return has_work;
}

// ---- Shifts

void gc_start_shift(bool (*turn)(void)) {
    shift_turn = turn;
    if (gc_has_team())
        call_helpers();
}

// Each side writes and then reads, in one order that all threads see: either the turn is counted, or it never starts.
void gc_end_shift(void) {
    shift_turn = NULL;
    for (uint32_t tries = 0; turn_count; tries++)
        back_off(tries);
}

bool gc_work_in_shift(void) {
    turn_count++;
    bool (*turn)(void) = shift_turn;
    bool has_worked = turn && turn();
    turn_count--;
    return has_worked;
}

bool gc_is_shift_ending(void) {
    return !shift_turn;
}
